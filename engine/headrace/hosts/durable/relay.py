"""A stand-in for an application, which has each of its moves go through one function."""

from collections.abc import Callable
from functools import partial
from typing import Any

from headrace.hosts.durable.encoding import MOVES
from headrace.runtime.application import Application


class Relay:
    def __init__(self, app: Application, move: Callable[..., None]) -> None:
        self._app, self._move = app, move

    def __getattr__(self, name: str) -> Any:
        return partial(self._move, name) if name in MOVES else getattr(self._app, name)
