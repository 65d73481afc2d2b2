"""Importing this fills the catalogue of functions."""

from headrace.expressions.library import arithmetic, casts, lenient, logic, maths, sets, text, time

__all__ = ["arithmetic", "casts", "lenient", "logic", "maths", "sets", "text", "time"]
