"""The expression language: grammar, typing, functions and aggregates."""
