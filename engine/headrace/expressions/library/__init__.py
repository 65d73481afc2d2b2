"""Importing this fills the catalogues of functions and of aggregates."""

from headrace.expressions.library import (
    aggregates,
    arithmetic,
    attempts,
    casts,
    date_patterns,
    lenient,
    lists,
    logic,
    maths,
    regular,
    sets,
    statistics,
    text,
    time,
    tuples,
)

__all__ = [
    "aggregates",
    "arithmetic",
    "attempts",
    "casts",
    "date_patterns",
    "lenient",
    "lists",
    "logic",
    "maths",
    "regular",
    "sets",
    "statistics",
    "text",
    "time",
    "tuples",
]
