"""Siddhi applications, translated to flows."""
