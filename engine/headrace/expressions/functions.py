"""The catalogue of functions and operators. The modules of `library` fill it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import NO, YES, Code, Value, either
from headrace.kernel.host_calls import call_host
from headrace.values.composites import widened
from headrace.values.types import DOUBLE, LONG, NULL, Type, parse_type

type Source = str | Callable[..., Any]  # a template such as "{0} + {1}", or a function that both tiers can run
type Rule = Callable[[Sequence[Expression]], Expression | None]  # None where the arguments do not fit


@dataclass
class Function:
    name: str
    group: str
    help: str
    signatures: list[str] = field(default_factory=list)  # as shown: "sqrt(x: double) -> double"
    rules: list[Rule] = field(default_factory=list)
    volatile: bool = False  # whether equal arguments may give different values

    @property
    def is_operator(self) -> bool:
        return self.group == "Operators"

    def apply(self, arguments: Sequence[Expression]) -> Expression | None:
        return next(filter(None, (rule(arguments) for rule in self.rules)), None)


FUNCTIONS: dict[str, Function] = {}


def fits(given: Type, wanted: Type) -> bool:
    if given.is_composite:
        return given.is_shaped_like(wanted) and all(map(fits, given.parts, wanted.parts))
    if given == NULL or given.kind == wanted.kind:
        return True
    return given.is_integer if wanted == LONG else given.is_number and wanted == DOUBLE


def widen(code: Code, value: Value, wanted: Type) -> Value:
    if value.type == NULL:
        return code.module.null(wanted)
    if value.type.is_composite and value.type != wanted:
        return call_host(code, partial(widened, given=value.type, wanted=wanted), [value], wanted, NO)
    if value.type.is_integer and wanted.is_floating:
        return Value(code.let(f"float({value.code})"), value.null, wanted)
    return Value(value.code, value.null, wanted)


def converted(expression: Expression, wanted: Type) -> Expression:
    return Expression(wanted, lambda code, fields, skip: widen(code, expression.write(code, fields, skip), wanted))


def calling(
    function: Callable[..., Any],
    arguments: Sequence[Expression],
    result: Type,
    *,
    nulls: bool = False,
    remember: bool = True,
) -> Expression:
    """An ordinary function of raw values, as `call_host` describes."""

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        values = [argument.write(code, fields, skip) for argument in arguments]
        return call_host(code, function, values, result, skip, nulls=nulls, remember=remember)

    return Expression(result, writer)


def python_only(expression: Expression, reason: str) -> Expression:
    def writer(code: Code, fields: Fields, skip: str) -> Value:
        code.module.keep_to_python(f"{code.node} {reason}")
        return expression.write(code, fields, skip)

    return replace(expression, writer=writer)


def apply_source(code: Code, source: Source, values: Sequence[Value]) -> str:
    codes = [value.code for value in values]
    return f"({source.format(*codes)})" if isinstance(source, str) else code.call(source, *codes)


@dataclass(frozen=True)
class Library:
    """Declares the functions of one group. A name's first declaration carries its help; the first fit wins."""

    group: str

    def special(self, signature: str, help_: str = "", *, volatile: bool = False) -> Callable[[Rule], Rule]:
        """A rule that does its own typing, or its own handling of null."""

        def declare(rule: Rule) -> Rule:
            name = signature[: signature.index("(", 1)]
            function = FUNCTIONS.setdefault(name, Function(name, self.group, help_, volatile=volatile))
            function.signatures.append(signature)
            function.rules.append(rule)
            return rule

        return declare

    def compiled(self, signature: str, source: Source, help_: str = "", *fails: tuple[Source, str]) -> None:
        """Null if any argument is. Each of `fails` is a test, made first, and the cause to reject the row with."""

        def write(code: Code, values: Sequence[Value], result: Type, skip: str) -> Value:
            null = code.let(either(skip if fails else NO, *(value.null for value in values)))
            if null == YES:
                return code.module.null(result)
            for test, cause in fails:
                code.reject_if(("" if null == NO else f"not {null} and ") + apply_source(code, test, values), cause)
            computed = apply_source(code, source, values)
            return Value(
                code.let(computed if null == NO else f"{code.module.zero(result)} if {null} else {computed}"),
                null,
                result,
            )

        self.typed(signature, help_, write)

    def hosted[F: Callable[..., Any]](
        self, signature: str, help_: str = "", quick: tuple[str, str] | None = None
    ) -> Callable[[F], F]:
        """Null if any argument is. Otherwise an ordinary function of raw values, which may raise `ValueError`.

        `quick` is a test, and source that gives the same value where it holds, which spares a call to the host.
        """

        def declare(function: F) -> F:
            def write(code: Code, values: Sequence[Value], result: Type, skip: str) -> Value:
                if not quick:
                    return call_host(code, function, values, result, skip)
                test, source = (apply_source(code, part, values) for part in quick)
                easy = code.let(f"not {either(skip, *(value.null for value in values))} and {test}")
                hard = call_host(code, function, values, result, either(skip, easy))
                return Value(
                    code.let(f"{source} if {easy} else {hard.code}"), code.let(f"not {easy} and {hard.null}"), result
                )

            self.typed(signature, help_, write)
            return function

        return declare

    def typed(self, signature: str, help_: str, write: Callable[[Code, Sequence[Value], Type, str], Value]) -> None:
        """`write` is given the arguments as the types that the signature names."""
        *parameters, result = map(parse_type, re.findall(r"(?::|->) (\w+)", signature))

        @self.special(signature, help_)
        def rule(arguments: Sequence[Expression]) -> Expression | None:
            if len(arguments) != len(parameters) or not all(map(fits, (a.type for a in arguments), parameters)):
                return None

            def writer(code: Code, fields: Fields, skip: str) -> Value:
                values = [
                    widen(code, a.write(code, fields, skip), p) for a, p in zip(arguments, parameters, strict=True)
                ]
                return write(code, values, result, skip)

            return Expression(result, writer)


def literal(raw: Any, type_: Type) -> Expression:
    def writer(code: Code, _: Fields, __: str) -> Value:
        return code.module.null(type_) if raw is None else Value(code.module.constant(raw), NO, type_)

    return Expression(type_, writer, constant=raw)
