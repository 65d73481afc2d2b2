"""Types, schemas, their text forms, and problems."""
