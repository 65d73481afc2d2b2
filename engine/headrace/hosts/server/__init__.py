"""A flow served over HTTP, and the client that talks to it."""
