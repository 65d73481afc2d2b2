"""Importing this fills the catalogue of functions."""

from headrace.expressions.library import (
    arithmetic,
    attempts,
    casts,
    lenient,
    lists,
    logic,
    maths,
    regular,
    sets,
    text,
    time,
    tuples,
)

__all__ = [
    "arithmetic",
    "attempts",
    "casts",
    "lenient",
    "lists",
    "logic",
    "maths",
    "regular",
    "sets",
    "text",
    "time",
    "tuples",
]
