"""The rows that a test expects, against those that came out."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from headrace.connectors.rows import SIGN_TEXTS
from headrace.hosts.flow_tests.cases import Expected
from headrace.values.cells import read_value, to_brief_text, to_json
from headrace.values.problems import plural
from headrace.values.times import to_seconds
from headrace.values.types import TIMESTAMP, Kind, Type
from headrace.values.wires import Wire

_MOST_LINES = 20
_LOOK_AHEAD = 50  # rows, for where the two sides agree again


class Actual(NamedTuple):
    after: int
    at: int
    sign: int
    values: tuple[Any, ...]  # raw


@dataclass(frozen=True)
class Comparison:
    """Each method gives the lines of a difference: `expected` for a row that is missing, `got` for one too many."""

    wire: Wire
    tolerance: float
    exact_types: bool = False  # whether 22 fails to match 22.0

    def in_order(self, expected: Sequence[Expected], actual: Sequence[Actual]) -> list[str]:
        lines, want, got = list[str](), 0, 0
        while (want < len(expected) or got < len(actual)) and len(lines) < _MOST_LINES:
            missing, extra = self._gap(expected[want : want + _LOOK_AHEAD], actual[got : got + _LOOK_AHEAD])
            lines += [f"row {want + n + 1}: expected {self._wanted(expected[want + n])}" for n in range(missing)]
            lines += [f"row {got + n + 1}: got      {self._seen(actual[got + n])}" for n in range(extra)]
            if missing == extra == 1:
                lines[-1] += self._fields_at_fault(expected[want], actual[got])
            want, got = (want + missing, got + extra) if missing or extra else (want + 1, got + 1)
        counts = [f"expected {plural(len(expected), 'row')}, got {len(actual):,}"] * (len(expected) != len(actual))
        return _shortened(lines) + counts

    def _gap(self, expected: Sequence[Expected], actual: Sequence[Actual]) -> tuple[int, int]:
        """How many rows of each side come before the two agree."""
        for distance in range(len(expected) + len(actual)):
            for missing in range(max(0, distance - len(actual) + 1), min(distance + 1, len(expected))):
                if self._matches(expected[missing], actual[distance - missing]):
                    return missing, distance - missing
        return min(1, len(expected)), min(1, len(actual))

    def as_net_changes(self, expected: Sequence[Expected], actual: Sequence[Actual]) -> list[str]:
        """At each instant, in any order, with equal rows that enter and leave cancelling out."""
        instants: defaultdict[int, tuple[list[Expected], list[Actual]]] = defaultdict(lambda: ([], []))
        for want in expected:
            instants[read_value(want.at, TIMESTAMP)][0].append(want)
        for got in actual:
            instants[got.at][1].append(got)
        return _shortened([line for at in sorted(instants) for line in self._at_one_instant(at, *instants[at])])

    def _at_one_instant(self, at: int, expected: list[Expected], actual: list[Actual]) -> Iterator[str]:
        def undoes(one: Actual, other: Actual) -> bool:
            values = list(map(to_json, one.values, self.wire.schema.values()))
            return one.sign != other.sign and self._same_row(values, other)

        expected = _cancelled(expected, lambda a, b: (a.sign or "+") != (b.sign or "+") and a.row == b.row)
        actual = _cancelled(actual, undoes)
        for want in expected:
            twins = (
                got for got in actual if (want.sign or "+") == SIGN_TEXTS[got.sign] and self._same_row(want.row, got)
            )
            if twin := next(twins, None):
                actual.remove(twin)
            else:
                yield f"at {to_seconds(at)}: expected {self._wanted(Expected(want.row, sign=want.sign))}"
        yield from (f"at {to_seconds(at)}: got      {self._seen(got, when=False)}" for got in actual)

    def _matches(self, want: Expected, got: Actual) -> bool:
        on_time = want.after in (None, got.after) and (want.at is None or self._same(want.at, got.at, TIMESTAMP))
        return on_time and want.sign in (None, SIGN_TEXTS[got.sign]) and self._same_row(want.row, got)

    def _same_row(self, row: Any, got: Actual) -> bool:
        if isinstance(row, str):
            sign = f"{SIGN_TEXTS[got.sign]} " if self.wire.relation else ""
            return row == sign + ", ".join(map(to_brief_text, got.values, self.wire.schema.values()))
        fits = row.keys() <= self.wire.schema.keys() if isinstance(row, dict) else len(row) == len(got.values)
        return fits and not self._differing(row, got)

    def _differing(self, row: Any, got: Actual) -> list[str]:
        named = row if isinstance(row, dict) else dict(zip(self.wire.schema, row, strict=False))
        fields = zip(self.wire.schema.items(), got.values, strict=True)
        return [name for (name, type_), raw in fields if name in named and not self._same(named[name], raw, type_)]

    def _same(self, want: Any, raw: Any, type_: Type) -> bool:
        if want is None or raw is None:
            return want is raw
        if type_.element:
            fits = isinstance(want, list) and len(want) == len(raw)
            return fits and all(map(self._same, want, raw, repeat(type_.element)))
        if self.exact_types and type_.kind != Kind.TIMESTAMP and type(want) is not type(to_json(raw, type_)):
            return False
        try:
            value = read_value(want, type_)
        except ValueError:
            return False
        if not type_.is_floating or value is None:
            return bool(value == raw)
        both_nan = math.isnan(value) and math.isnan(raw)
        return both_nan or math.isclose(value, raw, rel_tol=self.tolerance, abs_tol=self.tolerance)

    def _fields_at_fault(self, want: Expected, got: Actual) -> str:
        names = [] if isinstance(want.row, str) else self._differing(want.row, got)
        return f"  <- {', '.join(names)}" if names else ""

    def _wanted(self, want: Expected) -> str:
        row = f"[{want.row}]" if isinstance(want.row, str) else json.dumps(want.row, ensure_ascii=False, default=str)
        when = "".join(
            [f" after event {want.after}" * (want.after is not None), f" at {want.at}" * (want.at is not None)]
        )
        return f"{f'{want.sign} ' if want.sign else ''}{row}{when}"

    def _seen(self, got: Actual, when: bool = True) -> str:
        row = json.dumps(list(map(to_json, got.values, self.wire.schema.values())), ensure_ascii=False)
        sign = f"{SIGN_TEXTS[got.sign]} " if self.wire.relation else ""
        return f"{sign}{row}{f' after event {got.after}' if when else ''}"


def _cancelled(rows: Sequence[Any], undoes: Callable[[Any, Any], bool]) -> list[Any]:
    left: list[Any] = []
    for row in rows:
        if (place := next((n for n, other in enumerate(left) if undoes(other, row)), None)) is None:
            left.append(row)
        else:
            del left[place]
    return left


def _shortened(lines: list[str]) -> list[str]:
    return lines if len(lines) < _MOST_LINES else [*lines[:_MOST_LINES], "and perhaps more"]
