"""One row at a time between Python and a kernel's memory."""

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from headrace.kernel.native.memory import WORD
from headrace.kernel.native.texts import PACKED_BYTES, TextPool
from headrace.kernel.program import Machine
from headrace.values import arrays
from headrace.values.unrolling import Term, unrolled

_TEXTS_REMEMBERED = 4096
_LONGEST_REMEMBERED = 256
_READING_ROWS = """
def function(count):
    rows, at = [], 0
    while at < count:
        rows.append(({}{}))
        at += 1
    return rows
"""
_WRITING_FIELD = """
    value = row[{index}]
    null = {nulls}[{null_at}] = value is None
    {values}[{at}] = 0 if null else """


class _Recent(dict[Any, Any]):
    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self._convert = convert

    def __missing__(self, given: Any) -> Any:
        found = self._convert(given)
        if len(self) >= _TEXTS_REMEMBERED:
            self.clear()
        if len(given if isinstance(given, str) else found) <= _LONGEST_REMEMBERED:
            self[given] = found
        return found


class Texts:
    """Python's strings and Arrow's, to and from the integers of a machine's pool."""

    def __init__(self, machine: Machine, pool: TextPool) -> None:
        self._machine, self._pool = machine, pool
        self._found, self._found_length = (machine.watcher(pool, name) for name in ("found", "found_length"))
        self.ids, self.strings = _Recent(self._id_of), _Recent(self._string_of)

    def forget(self) -> None:
        """A sweep frees ids for other strings."""
        self.ids.clear()
        self.strings.clear()

    def _id_of(self, text: str) -> int:
        if len(utf8 := text.encode()) <= PACKED_BYTES:
            return int.from_bytes(utf8, "little") | len(utf8) << 56
        self._machine.call("encode_one", ctypes.c_size_t.from_buffer(ctypes.c_char_p(utf8)).value, len(utf8))
        return self._found()

    def _string_of(self, text: int) -> str:
        if text >= 0:
            return text.to_bytes(8, "little")[: text >> 56].decode()
        self._machine.call("locate", text)
        return ctypes.string_at(self._found(), self._found_length()).decode()

    def encode(self, column: pa.Array) -> NDArray[np.int64]:
        _, offsets, data = column.buffers()
        machine, ids = self._machine, np.empty(len(column), np.int64)
        if len(column):
            starts = np.frombuffer(offsets, np.int32, column.offset + len(column) + 1)[column.offset :]
            machine.load_integers(self._pool.offsets, starts)
            machine.load_integers(self._pool.ids, ids)
            machine.call("encode", len(column), *((data.address, data.address + data.size) if data else (0, 0)))
        return ids

    def decode(self, ids: NDArray[np.int64], nulls: NDArray[np.bool_] | None = None) -> pa.Array:
        machine = self._machine
        machine.load_integers(self._pool.ids, ids)
        machine.load_integers(self._pool.offsets, offsets := np.empty(len(ids) + 1, np.int64))
        machine.call("measure", len(ids))
        data = pa.allocate_buffer(int(offsets[-1]) + WORD)
        machine.call("decode", len(ids), data.address)
        return arrays.from_utf8(offsets, data, nulls)


class Place(NamedTuple):
    """Where a field's value lies, and whether it is null: views of memory, and an index into each."""

    values: Any
    nulls: Any
    is_text: bool
    at: int = 0
    null_at: int = 0


def _reading(place: Place, at: str, null_at: str) -> Term:
    value = f"{{values}}[{at}]"
    return f"None if {{nulls}}[{null_at}] else {f'strings[{value}]' if place.is_text else value}, ", place._asdict()


def row_reader(places: Iterable[Place], texts: Texts) -> Callable[[], tuple[Any, ...]]:
    terms = (_reading(place, "{at}", "{null_at}") for place in places)
    return unrolled("def function(): return ({})", terms, strings=texts.strings)


def rows_reader(places: Iterable[Place], signs: Any, texts: Texts) -> Callable[[int], list[tuple[Any, ...]]]:
    """Of so many rows of some columns, each after its sign if there are `signs`."""
    sign = [] if signs is None else [("{signs}[at], ", {"signs": signs})]
    return unrolled(_READING_ROWS, sign, (_reading(place, "at", "at") for place in places), strings=texts.strings)


def row_writer(places: Mapping[int, Place], texts: Texts) -> Callable[[Sequence[Any]], None]:
    """`places` are by each field's index in the row."""

    def writing(index: int, place: Place) -> Term:
        return _WRITING_FIELD + ("ids[value]" if place.is_text else "value"), {"index": index, **place._asdict()}

    return unrolled("def function(row):\n    pass{}", map(writing, places, places.values()), ids=texts.ids)
