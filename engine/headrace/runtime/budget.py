"""A limit on the memory that an application's state may take."""

import os
import re
from collections import defaultdict
from typing import Any

lazy import psutil

from headrace.kernel.layout import members
from headrace.kernel.program import Machine, Program
from headrace.kernel.state import Rows
from headrace.values.problems import HeadraceError

LIMIT = "HEADRACE_MEMORY_LIMIT"
_MIB = 2**20
_NEVER_TOO_MUCH = 64 * _MIB  # so that a small flow need not ask the system


class OutOfMemory(HeadraceError):
    pass


def _chosen_limit() -> int | None:
    if not (text := os.environ.get(LIMIT, "").strip()):
        return None
    if not (found := re.fullmatch(r"([0-9]{1,9}) *([MG])i?B?", text, re.IGNORECASE)):
        raise HeadraceError(f"{LIMIT} is `{text}`; write an amount such as 500M or 4G")
    return int(found[1]) * _MIB * (1024 if found[2] in "Gg" else 1)


class Budget:
    def __init__(self, program: Program) -> None:
        self._limit = _chosen_limit()
        self._rows: defaultdict[str, list[Rows[Any]]] = defaultdict(list)
        for (node, *_), _, _, value in members(program):
            if isinstance(value, Rows):
                self._rows[node].append(value)

    def bytes_held(self, machine: Machine, node: str) -> int:
        return machine.bytes_of(self._rows[node])

    def check(self, machine: Machine, wanted: int = 0) -> None:
        """By default a flow may hold half of the machine's memory, and take no more than is free."""
        held = {node: machine.bytes_of(rows) for node, rows in self._rows.items() if node}
        total = sum(held.values()) + machine.text_bytes() + wanted
        if total < (self._limit or _NEVER_TOO_MUCH):
            return
        if not (limit := self._limit):
            memory = psutil.virtual_memory()
            limit = min(memory.total // 2, total - wanted + memory.available * 3 // 4)
        if total > limit:
            node = max(held, key=held.__getitem__)
            raise OutOfMemory(
                f"{node}: the flow was stopped, as its state would outgrow the limit of {limit // _MIB:,} MiB, and "
                f"this node holds the most. Bound what it keeps, or set {LIMIT}"
            )
