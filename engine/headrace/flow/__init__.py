"""The immutable graph, its file format, and checking."""
