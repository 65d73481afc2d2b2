"""The callbacks that a Python program has on a flow's outputs, and the rows that wait for them."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from headrace.connectors.rows import SIGN_TEXTS, sign_column
from headrace.runtime.batches import Emitted
from headrace.values.cells import to_python
from headrace.values.problems import HeadraceError, unknown
from headrace.values.times import to_datetime
from headrace.values.types import TIMESTAMP, Type
from headrace.values.unrolling import Term, unrolled
from headrace.values.wires import Wire

Row = dict[str, Any]
Callback = Callable[[Row], None]


class _Audience:
    """Of one output."""

    def __init__(self, wire: Wire) -> None:
        self.callbacks: tuple[Callback, ...] = ()  # replaced whole, as one of them may unsubscribe
        self._wire = wire

    @cached_property
    def named(self) -> Callable[[Sequence[Any]], Row]:
        """A row of Python's values, from its sign if it has one, and its raw values."""
        schema, relation = self._wire.schema, self._wire.relation
        sign = [("{name}: signs[row[0]], ", {"name": sign_column(schema)})] if relation else []
        fields = (_naming(name, type_, index) for index, (name, type_) in enumerate(schema.items(), relation))
        return unrolled("def function(row): return {{{}{}}}", sign, fields, signs=SIGN_TEXTS)


def _naming(name: str, type_: Type, index: int) -> Term:
    convert = to_datetime if type_ == TIMESTAMP else partial(to_python, type_=type_)
    plain = not (type_.is_time or type_.is_composite)
    value = f"row[{index}]" if plain else f"None if (raw := row[{index}]) is None else {{convert}}(raw)"
    return f"{{name}}: {value}, ", {"name": name, "convert": convert}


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
        if callback in (callbacks := list(self._audiences[output].callbacks)):
            callbacks.remove(callback)
            self._audiences[output].callbacks = tuple(callbacks)

    def collect(self, outputs: Sequence[Emitted]) -> None:
        """The rows of several outputs need their stamps."""
        rows: Any = self.waiting if len(outputs) == 1 else []
        for emitted in outputs:
            if (audience := self._audiences[emitted.stream]).callbacks:
                raws = emitted.raw_rows()
                signed = ((sign, *row) for sign, row in zip(emitted.signs, raws, strict=True))
                rows.extend((audience, row) for row in (signed if emitted.wire.relation else raws))
        if rows is not self.waiting:
            order = (place for each in outputs if self._audiences[each.stream].callbacks for place in each.order)
            self.waiting.extend(row for _, row in sorted(zip(order, rows, strict=True)))

    def collect_few(self, output: str, rows: Sequence[tuple[Any, ...]]) -> None:
        if (audience := self._audiences[output]).callbacks:
            for row in rows:
                self.waiting.append((audience, row))

    def deliver(self) -> None:
        """Only once the kernel has returned, so that a subscriber may send, or raise, and harm nothing."""
        if self.delivering:
            return
        self.delivering, waiting = True, self.waiting
        try:
            while waiting:
                audience, values = waiting.popleft()
                for callback in audience.callbacks:
                    callback(audience.named(values))
        finally:
            self.delivering = False
