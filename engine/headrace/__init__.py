"""Headrace: stream processing.

`load` reads an app, `run` takes tables through it, and `start` keeps it running for rows sent one at a time.
`function` and `aggregate` let its expressions call your own Python.
"""

lazy from headrace.expressions.python import aggregate, function
lazy from headrace.flow.graph import Flow
lazy from headrace.hosts.api import Notice, load, run, start
lazy from headrace.hosts.live import LiveApp
lazy from headrace.runtime.batches import Rejection, RowsRejected
lazy from headrace.values.problems import FlowError, HeadraceError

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
