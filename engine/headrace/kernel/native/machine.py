"""The native tier: machine code runs the kernel over flat memory, which numpy arrays own."""

import ctypes
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headrace.kernel.layout import Path, columns_of, field_names, members
from headrace.kernel.native.exchange import Place, Texts, row_reader, row_writer, rows_reader
from headrace.kernel.native.memory import ARGUMENTS, ASK, GROW, WORD, Memory
from headrace.kernel.native.target import Library
from headrace.kernel.native.texts import TEXT_ENTRIES
from headrace.kernel.program import ENTRIES, FEW_ROWS, Column, Listener, Port, Program, Pusher, Slot
from headrace.kernel.state import Record, Rows, Scratch, Struct
from headrace.values import arrays
from headrace.values.problems import HeadraceError
from headrace.values.types import STRING

_DTYPES = {bool: np.bool_, int: np.int64, float: np.float64, str: np.int64}
_WORTH_ASKING = 2**20  # bytes
_LEAST_WORDS_TO_SWEEP = 2**18


class NativeMachine:
    def __init__(self, program: Program, listener: Listener, object_code: bytes) -> None:
        self.listener = listener
        self._program = program
        self._memory = Memory(program)
        self._pool = self._memory.texts
        self._library = Library(object_code)
        self._base = self._library.state_address()
        state = memoryview((ctypes.c_char * self._memory.size).from_address(self._base)).cast("B")
        self._words = state.cast("q")
        self._cells: dict[type, Any] = {
            bool: state.cast("?"),
            int: self._words,
            float: state.cast("d"),
            str: self._words,
        }
        self._known_cells: dict[tuple[int, str], tuple[Any, int, bool]] = {}
        self._arrays: dict[int, NDArray[Any]] = {}  # by the offset of their `Rows`
        self._items = {offset: shape.item for offset, shape in self._memory.places.values() if shape.item}
        self._pointing: set[Port] = set()  # the inputs whose slots point at their pushers' own cells
        self._grown: dict[int, Any] = {}  # of the columns of outputs, memory views: quicker than numpy for a few items
        self._outlets: dict[int, tuple[int, Callable[[int], Any]]] = {}  # each one's count's word, and its reader
        self._readers: dict[int, Callable[[], tuple[Any, ...]]] = {}
        self._writers: dict[int, Callable[[Sequence[Any]], None]] = {}
        self._no_nulls = np.zeros(0, np.bool_)
        self._sweep_at, (_, self._used_at, _) = _LEAST_WORDS_TO_SWEEP, self._cell(self._pool.store, "used")
        self._texts = Texts(self, self._pool)
        self._error: BaseException | None = None
        self._callbacks = [self._callback(ASK, self._serve_request), self._callback(GROW, self._serve_growth)]
        self._entries = {name: self._library.entry(name, count) for name, count in (ENTRIES | TEXT_ENTRIES).items()}

    # Calls, in and out

    def call(self, entry: str, *arguments: int) -> None:
        if self._entries[entry](*arguments):
            raise self._failure()

    def _failure(self) -> BaseException:
        return self._error or HeadraceError("the application's state is not consistent, so it was stopped")

    def _callback(self, word: int, serve: Callable[[int, int, int], None]) -> Any:
        """A generator resumes inside its `try`, so even a Ctrl+C that came while the kernel ran is caught."""

        def serving() -> Iterator[int]:
            try:
                while True:
                    yield 1
                    serve(*self._words[ARGUMENTS : ARGUMENTS + 3])
            except (Exception, KeyboardInterrupt, SystemExit) as error:
                self._error = error
            while True:
                yield 0

        next(servant := serving())
        callback = ctypes.CFUNCTYPE(ctypes.c_int64)(servant.__next__)
        self._words[word] = ctypes.cast(callback, ctypes.c_void_p).value or 0
        return callback

    def _serve_request(self, request: int, first: int, second: int) -> None:
        self._program.handlers[request](self, first, second)

    def _serve_growth(self, address: int, size: int, _: int) -> None:
        if (wanted := size * self._items[address - self._base].size) > _WORTH_ASKING:
            self.listener.make_room(wanted)
        self._resize(address - self._base, size)

    # Memory

    def _offset(self, thing: Any) -> int:
        return self._memory.places[id(thing)][0]

    def _point(self, offset: int, array: NDArray[Any], length: int) -> None:
        self._arrays[offset] = array
        self._words[offset // WORD] = array.__array_interface__["data"][0]
        self._words[offset // WORD + 1] = length

    def _resize(self, offset: int, size: int) -> None:
        item = self._items[offset]
        if size > (length := self._words[offset // WORD + 1]):
            grown = np.zeros(size, _DTYPES.get(item.kind) or np.dtype((np.void, item.size)))
            if length:
                grown[:length] = self._arrays[offset][:length]
            self._point(offset, grown, size)

    def _column(self, rows: Rows[Any], within: Path) -> NDArray[Any]:
        """One scalar of every item, in place."""
        item = self._items[offset := self._offset(rows)]
        start, scalar = item.find(within)
        if not (length := self._words[offset // WORD + 1]):
            return np.empty(0, _DTYPES[scalar.kind])
        return np.ndarray(length, _DTYPES[scalar.kind], self._arrays[offset], start, (item.size,))

    def _cell(self, struct: Struct, name: str) -> tuple[Any, int, bool]:
        """A view of the state in which it is an item, its index there, and whether it is text."""
        if (key := (id(struct), name)) not in self._known_cells:
            offset, shape = self._memory.places[id(struct)]
            within, scalar = shape.fields[name]
            self._known_cells[key] = self._cells[scalar.kind], (offset + within) // scalar.size, scalar.kind is str
        return self._known_cells[key]

    def get(self, struct: Struct, name: str) -> Any:
        view, index, is_text = self._known_cells.get((id(struct), name)) or self._cell(struct, name)
        return self._texts.strings[view[index]] if is_text else view[index]

    def set(self, struct: Struct, name: str, value: Any) -> None:
        view, index, is_text = self._known_cells.get((id(struct), name)) or self._cell(struct, name)
        view[index] = self._texts.ids[value] if is_text else value

    def read(self, record: Record) -> tuple[Any, ...]:
        if id(record) not in self._readers:
            self._readers[id(record)] = row_reader(self._places(record), self._texts)
        return self._readers[id(record)]()

    def write(self, record: Record, row: Sequence[Any]) -> None:
        if id(record) not in self._writers:
            self._writers[id(record)] = row_writer(dict(enumerate(self._places(record))), self._texts)
        self._writers[id(record)](row)

    def _places(self, record: Record) -> Iterator[Place]:
        for value, null in field_names(record):
            (values, at, is_text), (nulls, null_at, _) = self._cell(record, value), self._cell(record, null)
            yield Place(values, nulls, is_text, at, null_at)

    def grow(self, rows: Rows[Any], size: int) -> None:
        self._resize(self._offset(rows), size)
        self._grown[id(rows)] = self._arrays[self._offset(rows)].data
        self._outlets.clear()

    def text_bytes(self) -> int:
        return self.bytes_of([self._pool.store.words, self._pool.table.rows, self._pool.table.buckets])

    def bytes_of(self, held: Iterable[Rows[Any]]) -> int:
        return sum(self._arrays[offset].nbytes for offset in map(self._offset, held) if offset in self._arrays)

    # Columns

    def load(self, slot: Slot, column: Column) -> None:
        if slot.type.fields:
            column = arrays.to_array(arrays.raw_values(column, slot.type), STRING)
        if slot.type.is_text:
            values = self._texts.encode(column)
        else:
            values = arrays.numbers_of(column, slot.type).astype(_DTYPES[type(slot.type.zero)], copy=False)
        if column.null_count:
            nulls = arrays.nulls_of(column)
            values = np.where(nulls, np.zeros(1, values.dtype), values)
        else:
            nulls = self._no_nulls = self._no_nulls if len(self._no_nulls) >= len(column) else arrays.nulls_of(column)
        self._point(self._offset(slot.values), values, len(column))
        self._point(self._offset(slot.nulls), nulls, len(column))
        self._pointing.clear()

    def load_integers(self, rows: Rows[int], numbers: Any) -> None:
        self._point(self._offset(rows), np.ascontiguousarray(numbers, np.int64), len(numbers))

    def pusher(self, port: Port, source: int) -> Pusher:
        columns = [rows for slot in port.slots.values() for rows in (slot.values, slot.nulls)]
        own: dict[int, NDArray[Any]] = {id(rows): np.zeros(1, _DTYPES[type(rows.blank())]) for rows in columns}
        places = {
            index: Place(own[id(slot.values)].data, own[id(slot.nulls)].data, slot.type.is_text)
            for index, slot in port.numbered_slots()
        }
        write, play = row_writer(places, self._texts), self._entries["push"]
        words, arrival = self._words, self._program.arrival
        count_at, source_at, time_at = (
            self._cell(*cell)[1] for cell in ((port, "count"), (arrival, "source"), (arrival, "time"))
        )

        def push(row: Sequence[Any], time: int) -> None:
            if port not in self._pointing:
                self._pointing.add(port)
                for rows in columns:
                    self._point(self._offset(rows), own[id(rows)], 1)
            write(row)
            words[count_at], words[source_at], words[time_at] = 0, source, time
            if play():
                raise self._failure()

        return push

    def watcher(self, struct: Struct, name: str) -> Callable[[], int]:
        return partial(self._words.__getitem__, self._cell(struct, name)[1])

    def unload(self, port: Port, count: int) -> list[Column]:
        self.set(port, "count", 0)
        return [self._unload_slot(slot, count) for slot in port.slots.values()]

    def unload_rows(self, port: Port, count: int) -> list[tuple[Any, ...]]:
        counter, read = self._outlets.get(id(port)) or self._outlet(port)
        self._words[counter] = 0
        return read(count)  # type: ignore[no-any-return]

    def _outlet(self, port: Port) -> tuple[int, Callable[[int], Any]]:
        views = self._grown
        places = (Place(views[id(s.values)], views[id(s.nulls)], s.type.is_text) for s in port.slots.values())
        read = rows_reader(places, views[id(port.signs)] if port.wire.relation else None, self._texts)
        return self._outlets.setdefault(id(port), (self._cell(port, "count")[1], read))

    def _unload_slot(self, slot: Slot, count: int) -> Column:
        values, nulls = self._grown[id(slot.values)], self._grown[id(slot.nulls)]
        is_text = slot.values.blank is str
        if count < FEW_ROWS or slot.type.fields:
            raws = map(self._texts.strings.__getitem__, values[:count]) if is_text else values[:count]
            return [None if null else raw for raw, null in zip(raws, nulls, strict=False)]
        numbers, flags = np.asarray(values[:count]), np.asarray(nulls[:count])
        return self._texts.decode(numbers, flags) if is_text else arrays.from_numbers(numbers, flags, slot.type)

    def unload_integers(self, rows: Rows[int], count: int) -> Any:
        numbers = self._grown[id(rows)][:count]
        return numbers.tolist() if count < FEW_ROWS else np.array(numbers)

    def tidy(self) -> None:
        if (used := self._words[self._used_at]) < self._sweep_at:
            return
        wanted, cells = np.zeros(self.get(self._pool.table, "top") + 1, np.bool_), 0
        for _, owner, name, value in members(self._program):
            if isinstance(value, str):
                wanted[max(0, -self._words[self._cell(owner, name)[1]])] = True
            for within, zero in columns_of(value) if isinstance(value, Rows) and not isinstance(value, Scratch) else ():
                if isinstance(zero, str):
                    ids = self._column(value, within)
                    wanted[-ids[ids < 0]], cells = True, cells + len(ids)
        self._point(self._offset(self._pool.wanted), wanted, len(wanted))
        self.load_integers(self._pool.compacted, np.empty(used, np.int64))
        self.call("sweep")
        self._texts.forget()
        self.load_integers(self._pool.compacted, [])
        self._sweep_at = max(_LEAST_WORDS_TO_SWEEP, 2 * self._words[self._used_at] + cells)

    # Snapshots

    def column(self, rows: Rows[Any], within: Path) -> Any:
        column = self._column(rows, within).copy()
        return self._texts.decode(column) if self._holds_text(rows, within) else column

    def refill(self, rows: Rows[Any], columns: Mapping[Path, Any]) -> None:
        self._pointing.clear()
        self._point(self._offset(rows), np.empty(0, np.bool_), 0)
        for within, column in columns.items():
            self._resize(self._offset(rows), len(column))
            is_text = self._holds_text(rows, within)
            self._column(rows, within)[:] = self._texts.encode(arrays.to_array(column, STRING)) if is_text else column

    def _holds_text(self, rows: Rows[Any], within: Path) -> bool:
        return self._items[self._offset(rows)].find(within)[1].kind is str
