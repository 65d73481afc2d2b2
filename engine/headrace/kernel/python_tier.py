"""The Python tier: CPython runs the kernel's source over the program's own objects."""

from collections.abc import Sequence
from functools import reduce
from operator import attrgetter
from typing import Any

from headrace.kernel.layout import columns_of, members
from headrace.kernel.program import Column, Listener, Program, Slot, Snapshot
from headrace.kernel.state import Rows, Scratch, Struct
from headrace.values.arrays import raw_values


class PythonMachine:
    get = staticmethod(getattr)
    set = staticmethod(setattr)

    def __init__(self, program: Program, listener: Listener) -> None:
        self.listener = listener
        self._program = program
        vars(program.host)["_handle"] = lambda request, first, second: program.handlers[request](self, first, second)

    def call(self, entry: str, *arguments: int) -> None:
        self._program.namespace[entry](*arguments)

    def grow(self, rows: Rows[Any], size: int) -> None:
        rows.extend([rows.blank()] * (size - len(rows)))

    def load(self, slot: Slot, column: Column) -> None:
        values, zero = raw_values(column, slot.type), slot.type.zero
        if column.null_count:
            slot.nulls[:] = [value is None for value in values]
            slot.values[:] = [zero if value is None else value for value in values]
        else:
            slot.nulls[:] = [False] * len(values)
            slot.values[:] = values

    def load_integers(self, rows: Rows[int], numbers: Any) -> None:
        rows[:] = numbers.tolist()

    def load_row(self, slots: Sequence[Slot], values: Sequence[Any]) -> None:
        for slot, value in zip(slots, values, strict=True):
            slot.values[:] = (slot.type.zero if value is None else value,)
            slot.nulls[:] = (value is None,)

    def unload(self, slot: Slot, count: int) -> Column:
        values, nulls = slot.values[:count], slot.nulls[:count]
        if True in nulls:
            return [None if null else value for value, null in zip(values, nulls, strict=True)]
        return values

    def unload_integers(self, rows: Rows[int], count: int) -> Sequence[int]:
        return rows[:count]

    def tidy(self) -> None:
        pass

    def bytes_held(self, node: str) -> int:
        """Roughly: a pointer and a boxed number for each scalar."""
        held = (value for path, _, _, value in members(self._program) if path[0] == node)
        return sum(32 * len(rows) * len(list(columns_of(rows))) for rows in held if isinstance(rows, Rows))

    def snapshot(self) -> Snapshot:
        snapshot: Snapshot = {}
        for path, _, _, value in members(self._program):
            if not isinstance(value, Rows):
                snapshot[path] = value
            elif not isinstance(value, Scratch):
                for within, _ in columns_of(value):
                    snapshot[path + within] = list(map(attrgetter(".".join(within)), value) if within else value)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        for path, owner, name, value in list(members(self._program)):
            if not isinstance(value, Rows):
                setattr(owner, name, snapshot[path])
                continue
            value.clear()
            for within, _ in () if isinstance(value, Scratch) else columns_of(value):
                _restore_column(value, within, snapshot[path + within])


def _restore_column(rows: Rows[Any], within: tuple[str, ...], column: Sequence[Any]) -> None:
    values = column if isinstance(column, list) else column.tolist()  # type: ignore[attr-defined]
    if not within:
        rows[:] = values
        return
    rows.grow(len(values))
    for row, value in zip(rows, values, strict=True):
        owner: Struct = reduce(getattr, within[:-1], row)
        setattr(owner, within[-1], value)
