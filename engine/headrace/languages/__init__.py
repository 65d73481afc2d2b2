"""Other languages, translated to flows."""
