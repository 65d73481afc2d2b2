"""Headrace: stream processing.

`load` reads an app, `run` takes tables through it, and `start` keeps it running for rows sent one at a time.
`function` and `aggregate` let its expressions call your own Python.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from headrace.expressions.python import aggregate, function
    from headrace.flow.graph import Flow
    from headrace.hosts.api import Notice, load, run, start
    from headrace.hosts.live import LiveApp
    from headrace.runtime.batches import Rejection, RowsRejected
    from headrace.values.problems import FlowError, HeadraceError

__all__ = [
    "Flow",
    "FlowError",
    "HeadraceError",
    "LiveApp",
    "Notice",
    "Rejection",
    "RowsRejected",
    "aggregate",
    "function",
    "load",
    "run",
    "start",
]
_HOMES = {
    "Flow": "flow.graph",
    **dict.fromkeys(("aggregate", "function"), "expressions.python"),
    "LiveApp": "hosts.live",
    **dict.fromkeys(("FlowError", "HeadraceError"), "values.problems"),
    **dict.fromkeys(("Rejection", "RowsRejected"), "runtime.batches"),
    **dict.fromkeys(("Notice", "load", "run", "start"), "hosts.api"),
}


def __getattr__(name: str) -> Any:
    """On first use, since importing any part of the package runs this file."""
    if name not in _HOMES:
        raise AttributeError(f"module 'headrace' has no attribute '{name}'")
    return getattr(importlib.import_module(f"headrace.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
