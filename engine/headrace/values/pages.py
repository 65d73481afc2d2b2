"""Faulting in fresh pages for each block of input can cost as much as reading it."""

from functools import cache


@cache
def keep_freed_pages() -> None:
    """Once glibc has seen so large a block freed, it reuses smaller ones instead of mapping each anew: mallopt(3)."""
    bytes(2**24)
