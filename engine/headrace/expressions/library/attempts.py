"""Failing on purpose, recovering from failure, and the functions that work an expression out for each element."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from headrace.expressions.functions import Library, calling, converted, fits
from headrace.expressions.library.logic import shared_type
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import NO, Code, Value, either
from headrace.kernel.host_calls import call_host
from headrace.values.composites import weight
from headrace.values.types import BOOL, LONG, NULL, STRING, list_of

errors, lists = Library("Errors"), Library("Lists")
ELEMENT = "element"
OVER_ELEMENTS = ("filterlist", "maplist")
LOOPING = ("catchexception", *OVER_ELEMENTS)  # each is written as a loop, and CPython limits how those nest
MAX_LOOPS = 8


@errors.special("error(message: string)", "Rejects the row, with this as the cause. It fits wherever a null would.")
def _error(arguments: Sequence[Expression]) -> Expression | None:
    def fail(message: str | None) -> None:
        raise ValueError(message or "error() was called")

    fitting = len(arguments) == 1 and fits(arguments[0].type, STRING)
    return calling(fail, arguments, NULL, nulls=True) if fitting else None


@contextmanager
def _loop(code: Code, head: str, reporting: str) -> Iterator[str]:
    """A failure within it only ends the loop, and sets the flag that this gives."""
    outside, failed = (code.give_up, code.reporting), code.variable(NO)
    code.give_up, code.reporting = f"{failed} = True; break", reporting
    with code.block(head):
        yield failed
    code.give_up, code.reporting = outside


@errors.special("catchexception(a, b, ...)", "The first argument that can be worked out without rejecting the row.")
def _catch(arguments: Sequence[Expression]) -> Expression | None:
    if not arguments or not (result := shared_type(arguments)):
        return None

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        held, null, done = code.variable(code.module.zero(result)), code.variable("True"), code.variable(skip)

        def attempt(argument: Expression) -> None:
            value = converted(argument, result).write(code, fields)
            code.line(f"{held} = {value.code}; {null} = {value.null}; {done} = True")

        for argument in arguments[:-1]:
            with _loop(code, f"while not {done}", NO):
                attempt(argument)
        with code.block(f"if not {done}"):
            attempt(arguments[-1])
        return Value(held, null, result)

    return Expression(result, writer)


def _over_elements(arguments: Sequence[Expression], *, filtering: bool) -> Expression | None:
    if len(arguments) != 2 or not (element := arguments[1].type.element):
        return None
    each, items = arguments
    result = list_of(element if filtering else each.type)

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        given, item = items.write(code, fields, skip), code.module.fresh("x")
        gathered, size = code.variable("[]"), code.variable("0")
        with _loop(
            code, f"for {item} in (() if {either(skip, given.null)} else {given.code})", code.reporting
        ) as failed:
            code.line("host.breathe()")
            known: dict[Any, Value] = {**fields, ELEMENT: code.unboxed(item, element)}
            value = each.write(code, known)
            if filtering:
                code.line(f"if {value.code}: {gathered}.append({item})")
            else:
                grown = call_host(code, weight, [value, Value(size, NO, LONG)], LONG, NO, nulls=True, remember=False)
                code.line(f"{size} = {grown.code}")
                code.line(f"{gathered}.append(None if {value.null} else {value.code})")
        code.line(f"if {failed}: {code.give_up}")
        return Value(code.let(f"tuple({gathered})"), given.null, result)

    return Expression(result, writer) if not filtering or fits(each.type, BOOL) else None


lists.special(
    "filterlist(test: bool, items: list)",
    "The elements that pass a test of `element`, or a function given by name: filterlist(element > 0, xs).",
)(lambda arguments: _over_elements(arguments, filtering=True))
lists.special(
    "maplist(x, items: list)",
    "For each `element`, the value of x, or of a function given by name: maplist(upper, names).",
)(lambda arguments: _over_elements(arguments, filtering=False))
