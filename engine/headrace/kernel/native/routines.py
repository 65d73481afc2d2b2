"""Plain functions of integers as machine code. They have no state, so any thread may call them, free of the GIL."""

from collections.abc import Callable, Sequence
from typing import Any

from headrace.kernel.native.cache import find_code, keep_entry, sealed
from headrace.kernel.native.target import Library
lazy from headrace.kernel.native.compiler import compile_functions


class Routines:
    """They are few and small, so they compile in this process."""

    def __init__(self, functions: Sequence[Any]) -> None:
        source = " ".join(f"{each.__module__}.{each.__name__}" for each in functions).encode()
        if not (object_code := find_code(source)):
            keep_entry(source, sealed(source, object_code := compile_functions(functions)))
        self._library = Library(object_code)
        self._entries = {each: self._library.entry(each.__name__, each.__code__.co_argcount) for each in functions}

    def call(self, function: Callable[..., Any], *arguments: Any) -> int:
        """An array is passed by its address."""
        return self._entries[function](*(each if isinstance(each, int) else each.ctypes.data for each in arguments))
