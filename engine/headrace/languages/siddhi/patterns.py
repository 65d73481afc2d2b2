"""Patterns and sequences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from headrace.expressions.syntax import quote_name
from headrace.languages.drafting import numbered
from headrace.languages.siddhi.builder import Builder, Pipe, amount
from headrace.languages.siddhi.expressions import condition
from headrace.languages.siddhi.tables import with_lookups
from headrace.languages.siddhi.terms import Names, Term
from headrace.languages.siddhi.tree import Absent, Attribute, Element, Every, Logical, Pattern, Query, Step, walk
from headrace.operators import pattern as operators
from headrace.operators.map import Map
from headrace.operators.pattern.names import MOST_BACK, pick_name
from headrace.values.problems import refuse, unknown
from headrace.values.types import BOOL

_RESERVED = ("and", "as", "every", "for", "not", "or", "then", "input", "input1")


def pattern_pipe(builder: Builder, query: Query, pattern: Pattern) -> Pipe:
    """The matches, each a step of its own. Inside a partition they carry the field `builder.key`."""
    steps = _Steps(builder, list(_steps_in(pattern.elements)))
    conditions = {steps.labels[number]: text for number in steps.numbers if (text := steps.condition(number))}
    wanted = [part for part in walk(*query.selection.inputs) if isinstance(part, Attribute)]
    starred = [] if query.selection.items else steps.every_attribute()
    fields: dict[str, str] = {}
    terms: dict[str, Term] = {}
    for term in (*map(steps.find, wanted), *(term for _, term in starred)):
        if term.text not in terms:
            fields[name := builder.fresh_name(re.sub(r"\W+", "_", term.text))] = term.text
            terms[term.text] = Term(quote_name(name), term.type)
    pipes = steps.pipes()
    operator = operators.Pattern(
        template=" -> ".join(map(steps.template, pattern.elements)),
        conditions=conditions,
        match="consecutive" if pattern.sequence else "next",
        partition_by=pipes[0].keys,
        within="" if pattern.within is None else amount(pattern.within),
        fields=fields | {key: quote_name(key) for key in [pipes[0].key] if key} or {"matched": "true"},
    )
    source = builder.add("Pattern", operator, *(pipe.source for pipe in pipes), at=pattern.at)
    everything = tuple((name, terms[term.text]) for name, term in starred)
    return Pipe(source, Names(lambda attribute: terms[steps.find(attribute).text], everything), key=pipes[0].key)


def _steps_in(elements: Sequence[Element]) -> Iterator[Step]:
    for element in elements:
        if isinstance(element, Every):
            yield from _steps_in(element.elements)
        elif isinstance(element, Logical):
            yield from _steps_in((element.left, element.right))
        else:
            yield element.step if isinstance(element, Absent) else element


class _Steps:
    """Each stream has one port, however many steps read it."""

    def __init__(self, builder: Builder, steps: Sequence[Step]) -> None:
        self._builder, self._steps, self.numbers = builder, steps, range(len(steps))
        self._pipes: dict[str, Pipe] = {}
        self._presence: dict[str, str] = {}  # of a stream: a field that is never null, for `e1 is null`
        self.labels: list[str] = []
        first = {step.alias: step for step in reversed(steps)}
        spare = (label for label in numbered("step") if label not in first)
        for step in steps:
            if step.alias and first[step.alias] is not step:
                raise refuse(f"two steps are called `{step.alias}`", span=step.at)
            # With no `_` in any label, none can be taken for a place within another step.
            plain = step.alias.isalnum() and step.alias.isidentifier() and step.alias.lower() not in _RESERVED
            self.labels.append(step.alias if plain else next(spare))
            if step.stream.text not in self._pipes:
                self._pipes[step.stream.text] = builder.only(builder.read(step.stream), "current", step.at)

    def pipes(self) -> list[Pipe]:
        marked = dict(self._pipes)
        for stream, field in self._presence.items():
            marked[stream] = self._builder.then(marked[stream], "Mark", Map(fields={field: "true"}), self._steps[0].at)
        return list(marked.values())

    def template(self, element: Element) -> str:
        if isinstance(element, Every):
            inner = " -> ".join(map(self.template, element.elements))
            return f"every ({inner})" if len(element.elements) > 1 else f"every {inner}"
        if isinstance(element, Logical):
            return f"({self.template(element.left)} {element.operator} {self.template(element.right)})"
        if isinstance(element, Absent):
            return f"not {self.template(element.step)}" + (
                "" if element.wait is None else f" for {amount(element.wait)}"
            )
        label = next(label for label, step in zip(self.labels, self._steps, strict=True) if step is element)
        least, most = element.count or (1, 1)
        count = (
            "" if least == most == 1 else f"<{least}>" if least == most else f"<{least}:{'' if most is None else most}>"
        )
        return f"input{list(self._pipes).index(element.stream.text) + 1} as {label}{count}"

    def condition(self, number: int) -> str:
        step = self._steps[number]
        pipe = self._pipes[step.stream.text]

        def before_matching(attribute: Attribute) -> Term:
            if attribute.index is not None or attribute.stream not in ("", step.alias, step.stream.text):
                raise refuse("a test with `in` that names another step is not supported", span=attribute.at)
            return pipe.names.find(replace(attribute, stream=""))

        looked_up = with_lookups(self._builder, replace(pipe, names=Names(before_matching)), step.filters)
        self._pipes[step.stream.text] = replace(pipe, source=looked_up.source)
        return condition(replace(looked_up.names, find=lambda attribute: self.find(attribute, number)), *step.filters)

    def every_attribute(self) -> list[tuple[str, Term]]:
        return [
            (name, self._field(number, name, 0 if step.count else None))
            for number, step in enumerate(self._steps)
            for name in self._pipes[step.stream.text].schema
        ]

    def find(self, attribute: Attribute, own: int | None = None) -> Term:
        """`own` is the step whose filter this is in."""
        aliases = [step.alias for step in self._steps]
        if not attribute.stream and attribute.name in aliases and not self._holders(attribute.name, own):
            attribute = replace(attribute, name="", stream=attribute.name)
        number = self._step_of(attribute, own)
        step, index = self._steps[number], attribute.index
        if not attribute.name:
            stream = step.stream.text
            if stream not in self._presence:
                self._presence[stream] = self._builder.fresh_name("present")
            return Term(f"{self._pick(number, index)}.{self._presence[stream]}", BOOL)
        if attribute.name not in (schema := self._pipes[step.stream.text].schema):
            raise refuse(unknown("attribute", attribute.name, schema), span=attribute.at)
        if index is None and own is None and step.count and step.count[1] != 1:
            label = step.alias or step.stream.text
            cause = f"`{label}` stands for several events: pick one, as in {label}[0] or {label}[last]"
            raise refuse(cause, span=attribute.at)
        if index is not None and index < -1 - MOST_BACK:
            raise refuse(f"an index may go at most {MOST_BACK} back from the last event", span=attribute.at)
        if number == own and index is None:
            return Term(quote_name(attribute.name), schema[attribute.name])
        return self._field(number, attribute.name, index)

    def _pick(self, number: int, index: int | None) -> str:
        return quote_name(self.labels[number] if index is None else pick_name(self.labels[number], index))

    def _field(self, number: int, name: str, index: int | None) -> Term:
        schema = self._pipes[self._steps[number].stream.text].schema
        return Term(f"{self._pick(number, index)}.{quote_name(name)}", schema[name])

    def _holders(self, name: str, own: int | None) -> list[int]:
        searched = self.numbers if own is None else [own]
        return [number for number in searched if name in self._pipes[self._steps[number].stream.text].schema]

    def _step_of(self, attribute: Attribute, own: int | None) -> int:
        names = [step.alias or step.stream.text for step in self._steps]
        if own is not None and attribute.stream in ("", names[own]):
            return own
        if attribute.stream and attribute.stream not in names:
            raise refuse(unknown("step", attribute.stream, names), span=attribute.at)
        holders = [names.index(attribute.stream)] if attribute.stream else self._holders(attribute.name, own)
        if len(holders) > 1:
            choices = " or ".join(f"{names[number]}.{attribute.name}" for number in holders)
            raise refuse(f"`{attribute.name}` is ambiguous: write {choices}", span=attribute.at)
        if not holders:
            known = (*pipe.schema for pipe in self._pipes.values())
            raise refuse(unknown("attribute", attribute.name, known), span=attribute.at)
        return holders[0]
