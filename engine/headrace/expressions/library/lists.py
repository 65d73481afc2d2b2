"""Functions of lists. Places count from 0."""

import math
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

from headrace.expressions.functions import FUNCTIONS, Library, calling, converted, fits, literal
from headrace.expressions.library.arithmetic import OVERFLOW
from headrace.expressions.library.logic import shared_type
from headrace.expressions.library.text import check_length
from headrace.expressions.scope import Expression
from headrace.values.cells import to_text
from headrace.values.composites import bounded, check_count, sort_key, unpack
from headrace.values.problems import plural
from headrace.values.types import BOOL, DOUBLE, INT, LONG, LONG_MAX, LONG_MIN, NULL, STRING, Type, common_type, list_of

type Items = tuple[Any, ...]
lists, operators = Library("Lists"), Library("Operators")


def _on_list[F: Callable[..., Any]](
    signature: str,
    help_: str,
    result: Callable[[Type], Type | None],
    *others: Type,
    library: Library = lists,
) -> Callable[[F], F]:
    """A function of a list and then `others`. `result` gives its type from the element's, or None to refuse that."""

    def declare(function: F) -> F:
        @library.special(signature, help_)
        def rule(arguments: Sequence[Expression]) -> Expression | None:
            if len(arguments) != 1 + len(others) or not all(map(fits, (each.type for each in arguments[1:]), others)):
                return None
            type_ = (element := arguments[0].type.element) and result(element)
            return calling(function, arguments, type_) if type_ else None

        return function

    return declare


def _with_element[F: Callable[..., Any]](
    signature: str, help_: str, result: Callable[[Type], Type], library: Library = lists
) -> Callable[[F], F]:
    """A function of a list, which is not null, and a value, which may be."""

    def declare(function: F) -> F:
        def call(items: Items | None, raw: Any) -> Any:
            return None if items is None else function(items, raw)

        @library.special(signature, help_)
        def rule(arguments: Sequence[Expression]) -> Expression | None:
            element = arguments[0].type.element if len(arguments) == 2 else None
            if not (shared := element and common_type(element, arguments[1].type)):
                return None
            both = [converted(arguments[0], list_of(shared)), converted(arguments[1], shared)]
            return calling(call, both, result(shared), nulls=True)

        return function

    return declare


@lists.special("list(a, b, ...)", "A list of these values, also written [a, b]. They may be null.")
def _list(arguments: Sequence[Expression]) -> Expression | None:
    if not (shared := shared_type(arguments)):
        return None
    return calling(lambda *raws: bounded(raws), [converted(a, shared) for a in arguments], list_of(shared), nulls=True)


@lists.special("emptylist(x)", "An empty list for values of the type of x.")
def _emptylist(arguments: Sequence[Expression]) -> Expression | None:
    return literal((), list_of(arguments[0].type)) if len(arguments) == 1 else None


@lists.special("nulllist(x)", "A null in place of a list of values of the type of x.")
def _nulllist(arguments: Sequence[Expression]) -> Expression | None:
    return literal(None, list_of(arguments[0].type if arguments else NULL)) if len(arguments) < 2 else None


@lists.special("range(from: long, to: long[, step: long])", "The whole numbers from `from` up to, but without, `to`.")
def _range(arguments: Sequence[Expression]) -> Expression | None:
    def numbers(start: int, stop: int, step: int = 1) -> Items:
        if not step:
            raise ValueError("the step of a range cannot be 0")
        check_count(-((start - stop) // step))
        return tuple(range(start, stop, step))

    if len(arguments) not in (2, 3) or not all(fits(argument.type, LONG) for argument in arguments):
        return None
    return calling(numbers, arguments, list_of(INT if all(each.type == INT for each in arguments) else LONG))


@_on_list("[](items: list, place: long)", "", lambda element: element, LONG, library=operators)
def _item(items: Items, place: int) -> Any:
    if not 0 <= place < len(items):
        raise ValueError(f"there is no element {place} in a list of {plural(len(items), 'element')}, counting from 0")
    return items[place]


_on_list("length(items: list) -> int", "The number of elements, or of characters.", lambda _: INT)(len)
lists.hosted("length(text: string) -> int")(len)
_on_list("reverse(items: list)", "", list_of)(lambda items: items[::-1])


@_on_list("sublist(items: list, from: long)", "", list_of, LONG)
@_on_list(
    "sublist(items: list, from: long, to: long)",
    "The elements from `from` up to, but without, `to`.",
    list_of,
    LONG,
    LONG,
)
def _sublist(items: Items, start: int, stop: int | None = None) -> Items:
    if start < 0 or (stop or 0) < 0:
        raise ValueError("sublist takes no negative place")
    return items[start:stop]


@lists.special("sort(items: list)", "In ascending order, nulls last. Tuples go by their fields in turn.")
def _sort(arguments: Sequence[Expression]) -> Expression | None:
    if len(arguments) != 1 or not (element := arguments[0].type.element):
        return None
    key = partial(_order_of, type_=element)
    return calling(lambda items: tuple(sorted(items, key=key)), arguments, arguments[0].type)


def _order_of(raw: Any, type_: Type) -> Any:
    if raw is None or not type_.is_composite:
        return sort_key(raw)
    parts = zip(raw, repeat(type_.element)) if type_.element else zip(unpack(raw, type_), type_.parts, strict=True)
    return 0, tuple(_order_of(*part) for part in parts)


@_on_list("unique(items: list)", "Only the first of equal elements.", list_of)
def _unique(items: Items) -> Items:
    firsts: dict[Any, Any] = {}
    for item in items:
        firsts.setdefault(sort_key(item), item)
    return tuple(firsts.values())


@_on_list("filternull(items: list)", "Without its nulls.", list_of)
def _known(items: Items) -> Items:
    return tuple(item for item in items if item is not None)


_with_element("append(items: list, x)", "With x at the end.", list_of)(lambda items, raw: bounded((*items, raw)))
_with_element("prepend(items: list, x)", "With x at the start.", list_of)(lambda items, raw: bounded((raw, *items)))


@_with_element("indexof(items: list, x) -> int", "", lambda _: INT)
def _first_place(items: Items, raw: Any) -> int | None:
    keys, key = list(map(sort_key, items)), sort_key(raw)
    return None if raw is None else keys.index(key) if key in keys else -1


@_with_element("lastindexof(items: list, x) -> int", "", lambda _: INT)
def _last_place(items: Items, raw: Any) -> int | None:
    place = _first_place(items[::-1], raw)
    return place if place is None or place < 0 else len(items) - 1 - place


@_with_element("contains(items: list, x) -> bool", "", lambda _: BOOL)
def _contains(items: Items, raw: Any) -> bool | None:
    return None if raw is None else sort_key(raw) in map(sort_key, items)


@_with_element("holds x(items: list, x) -> bool", "", lambda _: BOOL, operators)
def _holds(items: Items, raw: Any) -> bool | None:
    """As `==` with each element would say."""
    found = bool(items) and raw == raw and _contains(items, raw)
    return found or (None if None in items else found)


@operators.special("holds x(a, x) -> bool")
def _is_the_one(arguments: Sequence[Expression]) -> Expression | None:
    """`x in (a)`."""
    return FUNCTIONS["=="].apply(arguments)


@lists.special("concat(a: list, b: list, ...)")
def _concat(arguments: Sequence[Expression]) -> Expression | None:
    def joined(*parts: Items) -> Items:
        check_count(sum(map(len, parts)))
        return bounded(chain(*parts))

    if not (shared := shared_type(arguments)) or not shared.element:
        return None
    return calling(joined, [converted(argument, shared) for argument in arguments], shared)


@lists.special("split(text: string, separator: string)", "The parts between separators; with none, the characters.")
def _split(arguments: Sequence[Expression]) -> Expression | None:
    def parts(text: str, separator: str) -> Items:
        check_count(text.count(separator))
        return tuple(text.split(separator) if separator else text)

    fitting = len(arguments) == 2 and all(fits(argument.type, STRING) for argument in arguments)
    return calling(parts, arguments, list_of(STRING)) if fitting else None


@lists.special("join(separator: string, items: list) -> string", "The elements as text, a null as `null`.")
def _join(arguments: Sequence[Expression]) -> Expression | None:
    if len(arguments) != 2 or not fits(arguments[0].type, STRING) or not (element := arguments[1].type.element):
        return None

    def joined(separator: str, items: Items) -> str:
        texts = [to_text(item, element) for item in items]
        check_length(sum(map(len, texts)) + len(separator) * (len(texts) - 1))
        return separator.join(texts)

    return calling(joined, arguments, STRING)


def _total(numbers: Items) -> Any:
    if type(numbers[0]) is float:
        return math.fsum(numbers) if math.isfinite(plain := sum(numbers)) else plain
    if not LONG_MIN <= (total := sum(numbers)) <= LONG_MAX:
        raise ValueError(OVERFLOW)
    return total


def _mean(numbers: Items) -> float:
    return float((_total if type(numbers[0]) is float else sum)(numbers) / len(numbers))


def _spread(numbers: Items, spare: int, power: float) -> float | None:
    mean = _mean(numbers)
    squares = _total(tuple((number - mean) * (number - mean) for number in numbers))
    return float((squares / (len(numbers) - spare)) ** power) if len(numbers) > spare else None


def _statistic(name: str, word: str, result: Callable[[Type], Type | None], of_known: Callable[[Items], Any]) -> None:
    @_on_list(f"{name}(items: list)", f"The {word} of the elements that are not null.", result)
    def statistic(items: Items) -> Any:
        if any(item != item for item in items):
            return math.nan
        return of_known(known) if (known := _known(items)) else None


_statistic("sum", "total", lambda each: LONG if each.is_integer else DOUBLE if each.is_floating else None, _total)
_statistic("avg", "mean", lambda each: DOUBLE if each.is_number else None, _mean)
_statistic("median", "median", lambda each: DOUBLE if each.is_number else None, lambda x: float(statistics.median(x)))
_statistic("min", "least", lambda each: each if each.is_ordered else None, min)
_statistic("max", "greatest", lambda each: each if each.is_ordered else None, max)
for name, word, spare, power in (
    ("variance", "sample variance", 1, 1),
    ("variancep", "population variance", 0, 1),
    ("stdev", "sample standard deviation", 1, 0.5),
    ("stdevp", "population standard deviation", 0, 0.5),
):
    _statistic(name, word, lambda each: DOUBLE if each.is_number else None, partial(_spread, spare=spare, power=power))
