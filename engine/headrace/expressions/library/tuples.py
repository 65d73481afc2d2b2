"""Making nested tuples and reading their fields, and what lists and tuples have in common."""

from collections.abc import Sequence
from functools import partial
from hashlib import blake2b
from typing import Any

from headrace.expressions.functions import FUNCTIONS, Library, Rule, calling, converted, fits
from headrace.expressions.library.logic import shared_type
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import Code, Value, either
from headrace.values.cells import read_value, to_python, to_text
from headrace.values.composites import MAX_VALUES, bounded, member, pack, sort_key, unpack
from headrace.values.types import BOOL, FLOAT, INT, LONG, NULL, STRING, Type, tuple_of

tuples, operators = Library("Tuples"), Library("Operators")


def making(type_: Type, arguments: Sequence[Expression]) -> Expression:
    def made(*raws: Any) -> str:
        if len(text := pack(raws, type_)) > MAX_VALUES:  # or else it cannot hold so many
            bounded(raws)
        return text

    return calling(made, arguments, type_, nulls=True)


def labelled(names: Sequence[str], arguments: Sequence[Expression]) -> Expression:
    return making(tuple_of(zip(names, (argument.type for argument in arguments), strict=True)), arguments)


def member_of(whole: Expression, name: str) -> Expression:
    schema = whole.type.schema
    return calling(partial(member, type_=whole.type, place=list(schema).index(name)), [whole], schema[name])


def fitted(expression: Expression, wanted: Type) -> Expression | None:
    """For a field that is declared: a number narrows, and a value too large for it rejects the row."""
    given = expression.type
    if given in (NULL, wanted):
        return converted(expression, wanted)
    if not _may_narrow(given, wanted):
        return None
    if wanted in (INT, FLOAT):
        return FUNCTIONS[str(wanted)].apply([expression])
    if wanted.is_composite or (wanted.size and not (given.size and given.size <= wanted.size)):
        return calling(lambda raw: read_value(to_python(raw, given), wanted), [expression], wanted)
    return converted(expression, wanted)


def _may_narrow(given: Type, wanted: Type) -> bool:
    if given.is_composite and given.is_shaped_like(wanted):
        return all(map(_may_narrow, given.parts, wanted.parts))
    return fits(given, wanted) or (wanted == INT and given.is_integer) or (wanted == FLOAT and given.is_number)


@tuples.special("tuple(a AS name, b, ...)", "A tuple of these fields. A bare field keeps its name.")
def _tuple(_: Sequence[Expression]) -> None:
    """The checker makes it, since it alone knows the names."""


@tuples.special("coalesce_tuples(a, b, ...)", "A tuple, each of whose fields is the first that is not null.")
def _coalesce(arguments: Sequence[Expression]) -> Expression | None:
    if not (type_ := shared_type(arguments)) or not type_.fields:
        return None

    def merged(*texts: str | None) -> str | None:
        rows = [unpack(text, type_) for text in texts if text is not None]
        firsts = (next((raw for raw in column if raw is not None), None) for column in zip(*rows, strict=True))
        return pack(firsts, type_) if rows else None

    return calling(merged, [converted(argument, type_) for argument in arguments], type_, nulls=True)


def _comparison(symbol: str) -> Rule:
    def rule(arguments: Sequence[Expression]) -> Expression | None:
        if len(arguments) != 2 or not (type_ := shared_type(arguments)) or not type_.is_composite:
            return None

        def writer(code: Code, fields: Fields, skip: str) -> Value:
            values = [converted(argument, type_).write(code, fields, skip) for argument in arguments]
            a, b = (code.call(sort_key, value.code) if type_.element else value.code for value in values)
            null = code.let(either(*(value.null for value in values)))
            return Value(code.let(f"not {null} and {a} {symbol} {b}"), null, BOOL)

        return Expression(BOOL, writer)

    return rule


for symbol in ("==", "!="):
    operators.special(f"{symbol}(a: list or tuple, b: list or tuple) -> bool")(_comparison(symbol))


@Library("Conversions").special("string(x: list or tuple) -> string")
def _string(arguments: Sequence[Expression]) -> Expression | None:
    if len(arguments) == 1 and arguments[0].type.is_composite:
        return calling(partial(to_text, type_=arguments[0].type), arguments, STRING)
    return None


@Library("Maths").special("hash(x) -> long", "A number from 0 up, the same for equal values in every run.")
def _hash(arguments: Sequence[Expression]) -> Expression | None:
    def digest(raw: Any) -> int:
        text = to_text(raw + 0.0 if type(raw) is float else raw, arguments[0].type)
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1

    return calling(digest, arguments, LONG) if len(arguments) == 1 else None
