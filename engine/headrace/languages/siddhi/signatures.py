"""Functions that translate by a template, and conversions between types."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from headrace.languages.siddhi.terms import Binding, Term, applied, constant, infix
from headrace.languages.siddhi.types import OBJECT, TYPES, type_name
from headrace.values.types import BOOL, INT, LONG, STRING, Type


@dataclass(frozen=True)
class Signature:
    usage: str  # "math:power(number, number)"
    result: str  # a type, or `same` for that of the first argument
    template: str  # it holds together as a call does

    def apply(self, terms: Sequence[Term]) -> Term | None:
        taken = re.findall(r"\w+", self.usage.partition("(")[2])
        if len(taken) != len(terms) or not all(map(_takes, taken, (term.type for term in terms))):
            return None
        text = self.template.format(*(term.text for term in terms))
        return Term(text, terms[0].type if self.result == "same" else TYPES[self.result])


def _takes(word: str, type_: Type) -> bool:
    return {"any": True, "number": type_.is_number, "integer": type_.is_integer, "typed": type_ != OBJECT}.get(
        word, word == type_name(type_)
    )


def signatures(templates: Mapping[str, str]) -> dict[str, list[Signature]]:
    """By name, from "name(type, ...) -> type" and a template for each. The first fit wins."""
    found: dict[str, list[Signature]] = {}
    for signature, template in templates.items():
        usage, result = signature.split(" -> ")
        found.setdefault(usage.partition("(")[0], []).append(Signature(usage, result, template))
    return found


def converted(term: Term, type_: Type) -> Term:
    """As `convert` does it."""
    given = STRING if term.type == OBJECT else term.type
    if type_ == BOOL:
        if given == STRING:
            term = infix(applied("lower", STRING, term), "==", constant("true", STRING), BOOL, Binding.COMPARISON)
        elif given.is_number:
            term = infix(term, "==", constant(1, INT), BOOL, Binding.COMPARISON)
        return term.or_else(False)
    if given.kind == type_.kind:
        return replace(term, type=type_)
    if type_ in (STRING, OBJECT):
        return applied("java_text" if given.is_floating else "string", type_, term)
    if given == STRING:
        return applied(f"{type_}_or_null", type_, term)
    if given.is_floating and type_.is_integer:
        return applied(f"clamp_{type_}", type_, term)
    if given == BOOL:
        return applied(str(type_), type_, term if type_.is_integer else applied("int", INT, term))
    return applied("wrap_int" if given == LONG and type_ == INT else str(type_), type_, term)
