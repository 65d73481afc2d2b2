"""Taking a condition apart, to find what an index can serve."""

from collections.abc import Iterator

from headrace.expressions.functions import FUNCTIONS
from headrace.expressions.syntax import Call, Literal, Tree


def call(function: str, *arguments: Tree) -> Call:
    return Call(function, arguments, arguments[0].span, 1 + max(argument.depth for argument in arguments))


def conjuncts(tree: Tree) -> Iterator[Tree]:
    """The tests that must all be true for `tree` to be."""
    match tree:
        case Call("and", arguments):
            for argument in arguments:
                yield from conjuncts(argument)
        case Call("coalesce", (test, Literal(value=False))):
            yield from conjuncts(test)
        case Call("between", (value, low, high)) if is_repeatable(value):
            yield from (call(">=", value, low), call("<=", value, high))
        case _:
            yield tree


def alternatives(tree: Tree) -> Iterator[Tree]:
    """The tests of which one must be true for `tree` to be."""
    match tree:
        case Call("or", arguments):
            for argument in arguments:
                yield from alternatives(argument)
        case Call("in", (value, *choices)):
            yield from (call("==", value, choice) for choice in choices)
        case _:
            yield tree


def is_repeatable(tree: Tree) -> bool:
    if not isinstance(tree, Call):
        return True
    volatile = tree.function in FUNCTIONS and FUNCTIONS[tree.function].volatile
    return not volatile and all(map(is_repeatable, tree.arguments))
