"""The Python tier: CPython runs the kernel's source over the program's own objects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from operator import attrgetter
from typing import Any

from headrace.kernel.layout import Path, columns_of, field_names
from headrace.kernel.program import Column, Listener, Port, Program, Pusher, Slot
from headrace.kernel.state import Record, Rows, Struct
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

    def read(self, record: Record) -> tuple[Any, ...]:
        return tuple([None if getattr(record, null) else getattr(record, value) for value, null in field_names(record)])

    def write(self, record: Record, row: Sequence[Any]) -> None:
        for (value, null), raw in zip(field_names(record), row, strict=True):
            setattr(record, value, getattr(type(record)(), value) if raw is None else raw)
            setattr(record, null, raw is None)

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

    def pusher(self, port: Port, source: int) -> Pusher:
        cells = [(index, slot.values, slot.nulls, slot.type.zero) for index, slot in port.numbered_slots()]
        arrival, play = self._program.arrival, self._program.namespace["push"]

        def push(row: Sequence[Any], time: int) -> None:
            port.count, arrival.source, arrival.time = 0, source, time
            for index, values, nulls, zero in cells:
                if not values:
                    values.grow(1)
                    nulls.grow(1)
                value = row[index]
                nulls[0], values[0] = value is None, zero if value is None else value
            play()

        return push

    def watcher(self, struct: Struct, name: str) -> Callable[[], int]:
        return partial(getattr, struct, name)

    def unload(self, port: Port, count: int) -> list[Column]:
        port.count, columns = 0, []
        for slot in port.slots.values():
            values, nulls = slot.values[:count], slot.nulls[:count]
            if True in nulls:
                values = [None if null else value for value, null in zip(values, nulls, strict=True)]
            columns.append(values)
        return columns

    def unload_rows(self, port: Port, count: int) -> list[tuple[Any, ...]]:
        return list(zip(*([port.signs[:count]] if port.wire.relation else []), *self.unload(port, count), strict=True))

    def unload_integers(self, rows: Rows[int], count: int) -> Sequence[int]:
        return rows[:count]

    def tidy(self) -> None:
        pass

    def text_bytes(self) -> int:
        return 0

    def bytes_of(self, held: Iterable[Rows[Any]]) -> int:
        """Roughly: a pointer and a boxed number for each scalar."""
        return sum(32 * len(rows) * len(list(columns_of(rows))) for rows in held if rows)

    def column(self, rows: Rows[Any], within: Path) -> list[Any]:
        return list(map(attrgetter(".".join(within)), rows) if within else rows)

    def refill(self, rows: Rows[Any], columns: Mapping[Path, Any]) -> None:
        rows.clear()
        for within, column in columns.items():
            values = column if isinstance(column, list) else column.tolist()
            if not within:
                rows[:] = values
                continue
            rows.grow(len(values))
            for row, value in zip(rows, values, strict=True):
                setattr(reduce(getattr, within[:-1], row), within[-1], value)
