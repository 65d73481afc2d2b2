"""The callbacks that a Python program has on a flow's outputs, and the rows that wait for them."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from headrace.connectors.rows import SIGN_TEXTS, sign_column
from headrace.runtime.batches import Emitted
from headrace.values.arrays import raw_values
from headrace.values.cells import to_python
from headrace.values.problems import HeadraceError, unknown
from headrace.values.wires import Wire

Row = dict[str, Any]
Callback = Callable[[Row], None]


class _Audience:
    """Of one output."""

    def __init__(self, wire: Wire) -> None:
        self.callbacks: tuple[Callback, ...] = ()  # replaced whole, as one of them may unsubscribe
        self.names = (*([sign_column(wire.schema)] if wire.relation else []), *wire.schema)
        self._types = list(wire.schema.values())
        self._converted = [(place, each) for place, each in enumerate(self._types) if each.is_time or each.is_composite]

    def columns_of(self, emitted: Emitted) -> Sequence[list[Any]]:
        """One for each name, of Python's values."""
        columns = emitted.columns
        if emitted.count > 1 or self._converted:
            columns = list(map(raw_values, columns, self._types))
            for place, type_ in self._converted:
                columns[place] = [to_python(raw, type_) for raw in columns[place]]
        return [[SIGN_TEXTS[sign] for sign in emitted.signs], *columns] if emitted.wire.relation else columns


class Subscribers:
    def __init__(self, outputs: Mapping[str, Wire]) -> None:
        self._audiences = {name: _Audience(wire) for name, wire in outputs.items()}
        self.waiting: deque[tuple[_Audience, tuple[Any, ...]]] = deque()
        self.delivering = False

    def add(self, output: str, callback: Callback) -> None:
        if output not in self._audiences:
            raise HeadraceError(unknown("output", output, self._audiences))
        self._audiences[output].callbacks += (callback,)

    def remove(self, output: str, callback: Callback) -> None:
        callbacks = list(self._audiences[output].callbacks)
        callbacks.remove(callback)
        self._audiences[output].callbacks = tuple(callbacks)

    def collect(self, outputs: Sequence[Emitted]) -> None:
        """The rows of several outputs need their stamps."""
        rows: Any = self.waiting if len(outputs) == 1 else []
        for emitted in outputs:
            if (audience := self._audiences[emitted.stream]).callbacks:
                for values in zip(*audience.columns_of(emitted)):  # noqa: B905
                    rows.append((audience, values))
        if rows is not self.waiting:
            order = (place for each in outputs if self._audiences[each.stream].callbacks for place in each.order)
            self.waiting.extend(row for _, row in sorted(zip(order, rows, strict=True)))

    def deliver(self) -> None:
        """Only once the kernel has returned, so that a subscriber may send, or raise, and harm nothing."""
        if self.delivering:
            return
        self.delivering, waiting = True, self.waiting
        try:
            while waiting:
                audience, values = waiting.popleft()
                for callback in audience.callbacks:
                    callback(dict(zip(audience.names, values)))  # noqa: B905
        finally:
            self.delivering = False
