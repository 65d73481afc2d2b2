"""One row at a time: from a mapping, a list, a record or typed text to raw values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import MAXYEAR, MINYEAR, datetime
from functools import cached_property, partial
from typing import Any

import numpy as np

from headrace.values.cells import named_values, read_text, read_value
from headrace.values.problems import HeadraceError, plural, shorten, unknown
from headrace.values.times import EPOCH_UNITS, from_datetime
from headrace.values.types import INT_MAX, LONG_MAX, TIMESTAMP, Kind, Schema, Type
from headrace.values.unrolling import Term, unrolled
from headrace.values.wires import MINUS, PLUS

SIGN = "sign"  # the column that holds a relation's `+` and `-`
SIGN_TEXTS = {PLUS: "+", MINUS: "-"}
_SIGNS = {"+": PLUS, "-": MINUS, "1": PLUS, "+1": PLUS, "-1": MINUS}
_VARIED = str.maketrans("", "", " \t\xa0_-")
_FINE_ENOUGH = 2**51  # microseconds, up to which a double is within a quarter of one
_WHOLE = "int and {least} <= value <= {most}"
_ALREADY = {
    Kind.BOOL: "bool",
    Kind.INT: _WHOLE,
    Kind.LONG: _WHOLE,
    Kind.DOUBLE: "float",
    Kind.STRING: "str and value.isascii() and len(value) <= {most}",
}
_READING = """
def function(given):
    try:
        if type(row := given) is dict:
            return [{}]
        row = in_order(given)
        return [{}]
    except (KeyError, ValueError):
        return carefully(given)
"""


class BadRow(HeadraceError, ValueError):
    """`causes` has one for each field at fault. The key is "" where it is the row as a whole."""

    def __init__(self, causes: Mapping[str, str]) -> None:
        super().__init__(causes)
        self.causes = causes

    def __str__(self) -> str:
        return "; ".join(f"{field}: {cause}" if field else cause for field, cause in self.causes.items())


def read_sign(value: Any) -> int:
    if (sign := _SIGNS.get(str(value).strip())) is None:
        raise ValueError(f"`{shorten(str(value))}` is not a sign: write + or -")
    return sign


def sign_column(schema: Schema) -> str:
    """`sign`, unless a field has that name."""
    name, taken = SIGN, set(map(str.casefold, schema))
    while name in taken:
        name = f"_{name}"
    return name


def loosely(name: str) -> str:
    """A name without what people vary: `Trade Price` is `trade_price`."""
    return name.casefold().translate(_VARIED)


def find_name(name: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that stand for `name` best: exactly, else in another case, else loosely."""
    names = list(names)
    spellings: tuple[Callable[[str], str], ...] = (str.strip, lambda text: text.strip().casefold(), loosely)
    return next(filter(None, ([other for other in names if same(other) == same(name)] for same in spellings)), [])


class RowReader:
    """A field that a mapping leaves out is null, and keys to spare are ignored; both at once is a misspelling."""

    def __init__(self, schema: Schema, unit: str = "s") -> None:
        self._schema, self._unit = schema, unit
        self.read_moment = moment_reader(unit)

    @cached_property
    def read(self) -> Callable[[Any], list[Any]]:
        """Of Python objects, or of JSON's. Raises `BadRow`."""
        fields = list(self._schema.items())
        return unrolled(
            _READING,
            (self._reading(type_, name) for name, type_ in fields),
            (self._reading(type_, index) for index, (_, type_) in enumerate(fields)),
            in_order=self.in_order,
            carefully=lambda row: self._read_each(self.in_order(row), read_value),
        )

    def _reading(self, type_: Type, key: str | int) -> Term:
        """`read_value`, with a short cut for a value that is already what the field holds."""
        if type_ == TIMESTAMP:
            return "{read}(row[{key}]), ", {"read": self.read_moment, "key": key}
        most = {Kind.INT: INT_MAX, Kind.STRING: type_.size}.get(type_.kind) or LONG_MAX
        names = {"key": key, "most": most, "least": -most, "read": partial(read_value, type_=type_, unit=self._unit)}
        if test := _ALREADY.get(type_.kind):
            return f"value if type(value := row[{{key}}]) is {test} else {{read}}(value), ", names
        return "{read}(row[{key}]), ", names

    def read_typed(self, texts: Mapping[str, str] | Sequence[str]) -> list[Any]:
        """Of what a person typed, where `null` is a null of any type. Raises `BadRow`."""
        return self._read_each(self.in_order(texts), read_text)

    def _read_each(self, values: Sequence[Any], read: Callable[[Any, Type, str], Any]) -> list[Any]:
        raws, causes = [], {}
        for (field, type_), value in zip(self._schema.items(), values, strict=True):
            try:
                raws.append(read(value, type_, self._unit))
            except ValueError as error:
                causes[field] = str(error)
        if causes:
            raise BadRow(causes)
        return raws

    def in_order(self, row: Any) -> Sequence[Any]:
        if type(row) in (list, tuple) and len(row) == len(self._schema):
            return row  # type: ignore[no-any-return]
        if type(row) is dict:
            try:
                return [row[field] for field in self._schema]
            except KeyError:
                return self._by_name(row)
        if (named := named_values(row)) is not None:
            return self._by_name(named)
        if not isinstance(row, list | tuple | np.ndarray):
            raise BadRow({"": f"a row is a list of values or a mapping of fields, not `{shorten(repr(row))}`"})
        if len(row) != len(self._schema):
            wanted = f"{plural(len(self._schema), 'value')} ({shorten(', '.join(self._schema))})"
            raise BadRow({"": f"expected {wanted}, not {len(row)}"})
        return list(row)

    def _by_name(self, row: Mapping[Any, Any]) -> list[Any]:
        spare = {str(key): value for key, value in row.items() if key not in self._schema}
        values, missing = [], []
        for field in self._schema:
            if field in row:
                values.append(row[field])
            elif found := find_name(field, spare):
                values.append(spare.pop(found[0]))
            else:
                values.append(None)
                missing.append(field)
        if missing and spare:
            raise BadRow({"": unknown("field", next(iter(spare)), missing)})
        return values


def moment_reader(unit: str) -> Callable[[Any], int | None]:
    """`read_value` for a timestamp, with short cuts for a `datetime` and for a number that is not near a tie."""
    length = float(EPOCH_UNITS[unit])
    most = _FINE_ENOUGH / length

    def read(value: Any) -> Any:
        if type(value) is datetime and MINYEAR < value.year < MAXYEAR:
            return from_datetime(value)
        if type(value) in (int, float) and 0 <= value < most:
            nearest = round(scaled := value * length)
            if abs(scaled - nearest) <= 0.125:
                return nearest
        return read_value(value, TIMESTAMP, unit)

    return read
