"""Plain functions of integers as machine code. They have no state, so any thread may call them, free of the GIL."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

lazy from headrace.kernel.native.cache import find_code, keep_entry, sealed
lazy from headrace.kernel.native.compiler import compile_functions
lazy from headrace.kernel.native.target import Library


class Routines:
    """They are few and small, so they compile in this process, once it has met so much work that this will pay."""

    def __init__(self, functions: Sequence[Any], worth_loading: int) -> None:
        self.worth_loading = worth_loading
        self._functions, self._work, self._tried = functions, 0, False
        self._entries: dict[Callable[..., Any], Callable[..., int]] = {}
        self._loading = threading.Lock()

    def ready_for(self, work: int) -> bool:
        """Never, if the compiler fails."""
        with self._loading:
            self._work += work
            if self._work < self.worth_loading:
                return False
            if not self._tried:
                self._tried = True
                with suppress(Exception):
                    self._load()
        return bool(self._entries)

    def _load(self) -> None:
        source = " ".join(f"{each.__module__}.{each.__name__}" for each in self._functions).encode()
        if not (object_code := find_code(source)):
            keep_entry(source, sealed(source, object_code := compile_functions(self._functions)))
        self._library = library = Library(object_code)
        self._entries = {each: library.entry(each.__name__, each.__code__.co_argcount) for each in self._functions}

    def call(self, function: Callable[..., Any], *arguments: Any) -> int:
        """An array is passed by its address."""
        return self._entries[function](*(each if isinstance(each, int) else each.ctypes.data for each in arguments))
