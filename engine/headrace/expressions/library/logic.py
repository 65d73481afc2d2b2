"""Comparisons, three-valued logic, and the functions that look at nulls."""

from collections.abc import Sequence
from functools import reduce

from headrace.expressions.functions import FUNCTIONS, Library, Rule, fits, widen
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import NO, Code, Value, either
from headrace.values.types import BOOL, NULL, Type, common_type

operators, nulls = Library("Operators"), Library("Nulls")

for symbol in ("==", "!=", "<", "<=", ">", ">="):
    for compared in ("long", "double", "string", "timestamp", "interval", "bool"):
        operators.compiled(f"{symbol}(a: {compared}, b: {compared}) -> bool", f"{{0}} {symbol} {{1}}", "Compares.")
operators.compiled("not(a: bool) -> bool", "not {0}", "Negates.")


def shared_type(arguments: Sequence[Expression]) -> Type | None:
    shared: Type | None = NULL
    for argument in arguments:
        shared = shared and common_type(shared, argument.type)
    return shared


def _connective(decisive: bool) -> Rule:
    """`or` where true decides, `and` where false does. What comes after the deciding operand cannot fail."""

    def rule(arguments: Sequence[Expression]) -> Expression | None:
        def writer(code: Code, fields: Fields, skip: str) -> Value:
            decided, null = NO, NO
            for argument in arguments:
                value = widen(code, argument.write(code, fields, either(skip, decided)), BOOL)
                decided = code.let(
                    either(decided, value.code if decisive else f"(not {either(value.code, value.null)})")
                )
                null = code.let(either(null, value.null))
            null = NO if null == NO else code.let(f"{null} and not {decided}")
            return Value(decided if decisive else code.let(f"not {either(decided, null)}"), null, BOOL)

        return Expression(BOOL, writer) if all(fits(argument.type, BOOL) for argument in arguments) else None

    return rule


all_of = operators.special("and(a: bool, b: bool) -> bool", "False if either is, even beside a null.")(
    _connective(False)
)
any_of = operators.special("or(a: bool, b: bool) -> bool", "True if either is, even beside a null.")(_connective(True))


def _testing(subject: Expression, tests: Sequence[tuple[str, Expression]], combine: Rule) -> Expression | None:
    """Several comparisons of one value, which is computed once."""

    def compare(held: Expression) -> Expression | None:
        results = [FUNCTIONS[symbol].apply([held, other]) for symbol, other in tests]
        return combine(list(filter(None, results))) if all(results) else None

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        value = subject.write(code, fields, skip)
        test = compare(Expression(subject.type, lambda *_: value))
        assert test
        return test.write(code, fields, skip)

    return compare(subject) and Expression(BOOL, writer)


@operators.special("between(x, low, high) -> bool", "`x between low and high` includes both ends.")
def _between(arguments: Sequence[Expression]) -> Expression | None:
    return _testing(arguments[0], [(">=", arguments[1]), ("<=", arguments[2])], all_of)


@operators.special("in(x, a, b, ...) -> bool", "`x in [a, b]` is true if x equals any of them.")
def _among(arguments: Sequence[Expression]) -> Expression | None:
    return _testing(arguments[0], [("==", choice) for choice in arguments[1:]], any_of)


def _pick(code: Code, first: str, a: Value, b: Value) -> Value:
    null = a.null if a.null == b.null else code.let(f"{a.null} if {first} else {b.null}")
    return Value(code.let(f"{a.code} if {first} else {b.code}"), null, a.type)


@operators.special("if(test: bool, a, b)", "`if test then a else b` is null where the test is.")
def _conditional(arguments: Sequence[Expression]) -> Expression | None:
    test, chosen, otherwise = arguments
    if not fits(test.type, BOOL) or not (result := shared_type([chosen, otherwise])):
        return None

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        holds = widen(code, test.write(code, fields, skip), BOOL)
        a = widen(code, chosen.write(code, fields, code.let(either(skip, f"(not {holds.code})"))), result)
        b = widen(code, otherwise.write(code, fields, code.let(either(skip, holds.code, holds.null))), result)
        picked = _pick(code, holds.code, a, b)
        return picked if holds.null == NO else _pick(code, holds.null, code.module.null(result), picked)

    return Expression(result, writer)


@nulls.special("coalesce(a, b, ...)", "The first argument that is not null.")
def _coalesce(arguments: Sequence[Expression]) -> Expression | None:
    if not arguments or not (result := shared_type(arguments)):
        return None

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        def fall_back(value: Value, argument: Expression) -> Value:
            other = argument.write(code, fields, code.let(either(skip, f"(not {value.null})")))
            return _pick(code, value.null, widen(code, other, result), value)

        return reduce(fall_back, arguments[1:], widen(code, arguments[0].write(code, fields, skip), result))

    return Expression(result, writer)


def _null_test(template: str) -> Rule:
    def rule(arguments: Sequence[Expression]) -> Expression | None:
        def writer(code: Code, fields: Fields, skip: str) -> Value:
            return Value(code.let(template.format(arguments[0].write(code, fields, skip).null)), NO, BOOL)

        return Expression(BOOL, writer) if len(arguments) == 1 else None

    return rule


nulls.special("isnull(x) -> bool", "Whether x is null.")(_null_test("{0}"))
nulls.special("notnull(x) -> bool", "Whether x is not null.")(_null_test("not {0}"))
nulls.compiled("isnan(x: double) -> bool", "{0} != {0}", "Whether x is NaN.")
nulls.compiled("notnan(x: double) -> bool", "{0} == {0}", "Whether x is not NaN.")


@nulls.special("nullif(a, b)", "Null where a equals b, and otherwise a.")
def _nullif(arguments: Sequence[Expression]) -> Expression | None:
    def writer(code: Code, fields: Fields, skip: str) -> Value:
        value = arguments[0].write(code, fields, skip)
        same = FUNCTIONS["=="].apply([Expression(value.type, lambda *_: value), arguments[1]])
        assert same
        return _pick(code, same.write(code, fields, skip).code, code.module.null(value.type), value)

    return FUNCTIONS["=="].apply(arguments) and Expression(arguments[0].type, writer)


@nulls.special("required(x)", "x. If it is null, the row is rejected.")
def _required(arguments: Sequence[Expression]) -> Expression | None:
    def writer(code: Code, fields: Fields, skip: str) -> Value:
        value = arguments[0].write(code, fields, skip)
        code.reject_if(f"{value.null} and not {skip}", "a value that is required here is null")
        return value

    return Expression(arguments[0].type, writer) if len(arguments) == 1 else None


def extreme_of_known(symbol: str) -> Rule:
    """The least or the greatest of those values that are not null."""

    def rule(arguments: Sequence[Expression]) -> Expression | None:
        if not arguments or not (result := shared_type(arguments)) or not result.is_ordered:
            return None

        def writer(code: Code, fields: Fields, skip: str) -> Value:
            def better(best: Value, other: Value) -> Value:
                beats = f"{best.null} or (not {other.null} and {other.code} {symbol} {best.code})"
                return _pick(code, code.let(beats), other, best)

            return reduce(better, [widen(code, each.write(code, fields, skip), result) for each in arguments])

        return Expression(result, writer)

    return rule


def extreme(symbol: str) -> Rule:
    """The least or the greatest of several values. Null if any is, and NaN if any is."""

    def rule(arguments: Sequence[Expression]) -> Expression | None:
        if len(arguments) < 2 or not (result := shared_type(arguments)) or not result.is_ordered:
            return None

        def writer(code: Code, fields: Fields, skip: str) -> Value:
            values = [widen(code, argument.write(code, fields, skip), result) for argument in arguments]
            best = values[0].code
            for other in (value.code for value in values[1:]):
                best = code.let(f"{other} if {other} {symbol} {best} or {other} != {other} else {best}")
            null = code.let(either(*(value.null for value in values)))
            return Value(code.let(f"{code.module.zero(result)} if {null} else {best}"), null, result)

        return Expression(result, writer)

    return rule
