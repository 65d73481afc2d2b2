"""Siddhi's expressions as a flow's, with its rules for null, division and overflow spelled out."""

from dataclasses import dataclass

from headrace.languages.siddhi.functions import AGGREGATORS, function_call
from headrace.languages.siddhi.terms import Binding, Names, Term, applied, constant, described, infix
from headrace.languages.siddhi.tree import Attribute, Call, Constant, Expression, InTable, Query, walk
from headrace.values.problems import FlowError, refuse
from headrace.values.types import BOOL, DOUBLE, FLOAT, INT, LONG, STRING, Type

_WIDTHS = (INT, LONG, FLOAT, DOUBLE)
_WRAPPING = {"+": "wrapping_add", "-": "wrapping_subtract", "*": "wrapping_multiply", "/": "wrapping_divide"}


def value(expression: Expression, names: Names, aggregated: Names | None = None) -> Term:
    """Aggregators are allowed only where `aggregated` says what the names inside them mean."""
    return _Translator(names, aggregated).term(expression).exact


def condition(names: Names, *expressions: Expression, aggregated: Names | None = None) -> str:
    """A predicate that is true where all of them are."""
    tests = [_Translator(names, aggregated).test(expression) for expression in expressions]
    return " and ".join(test.within(Binding.AND if len(tests) > 1 else 0) for test in tests)


def aggregators_in(*expressions: Expression | None) -> list[Call]:
    calls = (part for part in walk(*expressions) if isinstance(part, Call))
    return [call for call in calls if not call.operator and call.name in AGGREGATORS]


def aggregates(query: Query) -> bool:
    return bool(aggregators_in(*query.selection.inputs, query.selection.having))


@dataclass(frozen=True)
class _Translator:
    names: Names
    aggregated: Names | None

    def term(self, expression: Expression) -> Term:
        if self.names.known and expression in self.names.known:
            return self.names.known[expression]
        match expression:
            case Constant():
                return constant(expression.value, expression.type)
            case Attribute():
                return self.names.find(expression)
            case InTable():
                raise refuse(f"`in {expression.table.text}` is not supported here", span=expression.at)
            case Call(operator=True):
                return self._operation(expression)
        return self._call(expression)

    def test(self, expression: Expression) -> Term:
        term = self.term(expression)
        if term.type != BOOL:
            raise refuse(f"expected a condition, not {described(expression, term)}", span=expression.at)
        return term

    def _call(self, call: Call) -> Term:
        inner = self
        if call.name in AGGREGATORS:
            if not self.aggregated:
                cause = f"`{call.name}` is an aggregator: it belongs in `select`, and not inside another"
                raise refuse(cause, span=call.at)
            inner = _Translator(self.aggregated, None)
        if call.star:
            return function_call(call, [term for _, term in inner.names.everything])
        return function_call(call, [inner.term(argument).exact for argument in call.arguments])

    def _operation(self, call: Call) -> Term:
        if call.name == "is null":
            return Term(f"isnull({self.term(call.arguments[0]).exact.text})", BOOL, never_null=True)
        if call.name == "not":
            negated = self.test(call.arguments[0]).or_else(False)
            return Term(f"not {negated.within(Binding.NOT)}", BOOL, Binding.NOT, never_null=True)
        if call.name in ("and", "or"):
            left, right = map(self.test, call.arguments)
            return infix(left, call.name, right, BOOL, Binding[call.name.upper()])
        left, right = (self.term(argument).exact for argument in call.arguments)
        if left.type.is_number and right.type.is_number:
            type_ = max(left.type, right.type, key=_WIDTHS.index)
            left, right = _widened(left, type_), _widened(right, type_)
            if call.name in (*_WRAPPING, "%"):
                return _arithmetic(call, left, right, type_)
        elif left.type != right.type or call.name not in ("==", "!="):
            raise _mismatch(call, left, right)
        compared = infix(left, call.name, right, BOOL, Binding.COMPARISON)
        return compared.or_else(True) if call.name == "!=" else compared


def _widened(term: Term, type_: Type) -> Term:
    """A flow widens by itself, but never to 32 bits."""
    return applied("float", FLOAT, term) if type_ == FLOAT and term.type != FLOAT else term


def _arithmetic(call: Call, left: Term, right: Term, type_: Type) -> Term:
    symbol, divisor = call.name, call.arguments[1]
    if symbol in "/%" and not (isinstance(divisor, Constant) and divisor.value):
        right = applied("nullif", right.type, right, constant(0, INT))
    if type_.is_integer and symbol in _WRAPPING:
        return applied(_WRAPPING[symbol], type_, left, right)
    result = infix(left, symbol, right, type_, Binding.SUM if symbol in "+-" else Binding.PRODUCT)
    return applied(str(type_), type_, result) if type_ in (INT, FLOAT) else result


def _mismatch(call: Call, left: Term, right: Term) -> FlowError:
    hint = "; use str:concat" if call.name == "+" and STRING in (left.type, right.type) else ""
    first, second = map(described, call.arguments, (left, right))
    return refuse(f"`{call.name}` cannot take {first} and {second}{hint}", span=call.at)
