"""A stand-in for an application, which has each of its moves go through one function."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from headrace.hosts.durable.encoding import MOVES
from headrace.runtime.application import Application


class Relay:
    def __init__(
        self, app: Application, move: Callable[..., None], as_one: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._app, self._move, self._as_one = app, move, as_one

    def send(self, stream: str, row: Sequence[Any], sign: int, time: int | None = None) -> None:
        with self._as_one():
            if time is not None:
                self._move("advance", time)
            self._move("send", stream, row, sign)

    def __getattr__(self, name: str) -> Any:
        return partial(self._move, name) if name in MOVES else getattr(self._app, name)
