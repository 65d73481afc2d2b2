"""Siddhi's aggregators and core functions, written with a flow's."""

from collections.abc import Callable, Sequence

from headrace.languages.siddhi.extensions import EXTENSIONS
from headrace.languages.siddhi.signatures import Signature, converted, signatures
from headrace.languages.siddhi.terms import Binding, Term, applied, described
from headrace.languages.siddhi.tree import Call, Constant
from headrace.languages.siddhi.types import OBJECT, TYPES
from headrace.values.problems import refuse, unknown
from headrace.values.types import BOOL, STRING, Type

AGGREGATORS = signatures(
    {
        "count() -> long": "count()",
        "count(any) -> long": "count()",
        "distinctCount(any) -> long": "(count_distinct({0}) + long(count({0}) < count()))",
        "sum(int) -> long": "sum({0})",
        "sum(long) -> long": "wrapping_sum({0})",
        "sum(number) -> double": "sum({0})",
        "avg(number) -> double": "avg({0})",
        "stdDev(number) -> double": "stdevp({0})",
        "min(number) -> same": "min({0})",
        "max(number) -> same": "max({0})",
        "minForever(number) -> same": "min_ever({0})",
        "maxForever(number) -> same": "max_ever({0})",
        "unionSet(object) -> object": "set_union({0})",
        "and(bool) -> bool": "coalesce(andall(required({0})), false)",
        "or(bool) -> bool": "coalesce(orall(required({0})), false)",
    }
)
_INSTANCES = {"Integer": "int", "Long": "long", "Float": "float", "Double": "double", "String": "string"}
_PLAIN = EXTENSIONS | signatures(
    {
        "eventTimestamp() -> long": "to_milliseconds(event_time())",
        "currentTimeMillis() -> long": "to_milliseconds(now())",
        "createSet(typed) -> object": 'coalesce(set_of({0}), "[null]")',
        "sizeOfSet(object) -> int": "coalesce(set_size({0}), 0)",
        "UUID() -> string": "uuid()",
        **{
            f"instanceOf{name}({taken}) -> bool": answer
            for name, type_ in (_INSTANCES | {"Boolean": "bool"}).items()
            for taken, answer in ((type_, "notnull({0})"), ("typed", "false"))
        },
    }
)
Rule = Callable[[Call, Sequence[Term]], Term | None]  # None where the arguments do not fit


def _named_type(call: Call) -> Type | None:
    match call.arguments:
        case (_, Constant(value=str(name)) as argument):
            if name.lower() not in TYPES:
                raise refuse(f"{call.name} has {unknown('type', name, TYPES)}", span=argument.at)
            return TYPES[name.lower()]
    return None


def _convert(call: Call, terms: Sequence[Term]) -> Term | None:
    return converted(terms[0], type_) if (type_ := _named_type(call)) else None


def _cast(call: Call, terms: Sequence[Term]) -> Term | None:
    """A number or an object is read as the declared type where it is used. Anything else stays what it is."""
    if not (type_ := _named_type(call)):
        return None
    reads = terms[0].type == OBJECT or (type_.is_number and terms[0].type.is_number)
    return converted(terms[0], type_) if reads else terms[0]


def _alike(terms: Sequence[Term]) -> bool:
    return len({term.type for term in terms}) == 1


def _if_then_else(_: Call, terms: Sequence[Term]) -> Term | None:
    if len(terms) != 3 or terms[0].type != BOOL or not _alike(terms[1:]):
        return None
    text = f"if {terms[0].or_else(False).text} then {terms[1].within(Binding.OR)} else {terms[2].text}"
    return Term(text, terms[1].type, Binding.CHOICE)


def _coalesce(_: Call, terms: Sequence[Term]) -> Term | None:
    return applied("coalesce", terms[0].type, *terms) if _alike(terms) else None


def _default(call: Call, terms: Sequence[Term]) -> Term | None:
    return _coalesce(call, terms) if len(terms) == 2 and isinstance(call.arguments[1], Constant) else None


def _extreme(call: Call, terms: Sequence[Term]) -> Term | None:
    if _alike(terms) and terms[0].type.is_number:
        return applied(f"{call.name[:3]}nonnull", terms[0].type, *terms)
    return None


def _concat(_: Call, terms: Sequence[Term]) -> Term | None:
    return applied("concat", STRING, *(converted(term, STRING) for term in terms)) if terms else None


_RULES: dict[str, tuple[str, Rule]] = {
    "convert": ("convert(x, 'type')", _convert),
    "cast": ("cast(x, 'type')", _cast),
    "ifThenElse": ("ifThenElse(bool, a, b), with a and b of one type", _if_then_else),
    "coalesce": ("coalesce(a, b, ...), all of one type", _coalesce),
    "default": ("default(x, constant), both of one type", _default),
    "maximum": ("maximum(a, b, ...), all one type of number", _extreme),
    "minimum": ("minimum(a, b, ...), all one type of number", _extreme),
    "str:coalesce": ("str:coalesce(a, b, ...), all of one type", _coalesce),
    "str:concat": ("str:concat(a, b, ...)", _concat),
}


def usages() -> dict[str, str]:
    """How each function is called."""
    listed: dict[str, list[Signature]] = AGGREGATORS | _PLAIN
    usage = {name: " or ".join(each.usage for each in forms) for name, forms in listed.items()}
    return usage | {name: text for name, (text, _) in _RULES.items()}


def function_call(call: Call, terms: Sequence[Term]) -> Term:
    if call.name in _RULES:
        result = _RULES[call.name][1](call, terms)
    elif forms := AGGREGATORS.get(call.name) or _PLAIN.get(call.name):
        result = next(filter(None, (form.apply(terms) for form in forms)), None)
    else:
        cause = unknown("function", call.name, usages())
        raise refuse(cause if "did you mean" in cause else f"{cause} is supported", span=call.at)
    if result:
        return result
    given = ", ".join(map(described, (call,) * len(terms) if call.star else call.arguments, terms))
    hint = ", and `*` stands for every attribute" if call.star else ""
    raise refuse(f"`{call.name}` cannot take ({given}); it is {usages()[call.name]}{hint}", span=call.at)
