"""What the translation of one element is given, and what it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from headrace.languages.sbapp.elements import Element
from headrace.languages.sbapp.instances import Part
from headrace.languages.sbapp.wording import Wording
from headrace.operators.operator import Operator

Names = tuple[str, ...] | None  # of a stream's fields; None where they cannot be known, as after a Java operator
Translated = tuple[Operator, Names]


@dataclass(frozen=True)
class Box:
    part: Part
    inputs: Sequence[Names]
    read_ports: frozenset[int]  # the outputs that something reads

    @property
    def element(self) -> Element:
        return self.part.element

    @property
    def given(self) -> Names:
        """The fields of its first input."""
        return self.inputs[0] if self.inputs else None

    @cached_property
    def wording(self) -> Wording:
        fields = {*(names or ()) for names in self.inputs}
        qualifiers = {"input1": "input"} if len(self.inputs) < 2 else {}
        return Wording(self.part.instance, self.element, self.part.name, fields, qualifiers)

    def remark(self, message: str) -> None:
        self.wording.remark(message)

    def text(self, param: str) -> str:
        return self.wording.filled_in(self.element.param(param).strip())

    def expression(self, param: str) -> str:
        return self.wording.expression(self.element.param(param))

    def expressions(self, param: str) -> tuple[str, ...]:
        return tuple(map(self.wording.expression, self.element.numbered(param)))

    def amount(self, param: str) -> str:
        return self.wording.amount(self.element.param(param))

    def choice(self, param: str, meanings: Mapping[str, str]) -> str:
        """The first is the default."""
        word, default = self.element.word(param), next(iter(meanings))
        if word and word not in meanings:
            self.remark(f"`{param}` is `{word}`, which has no equivalent; it is taken as `{default}`")
        return meanings.get(word, meanings[default])

    def groups(self, wording: Wording) -> dict[str, str]:
        texts = self.element.numbered("group-by")
        names = self.element.numbered("group-by-name") or texts
        if self.element.word("output-group-by") == "false" and texts:
            self.remark("the group's fields now come out too")
        return {name or text: wording.expression(text) for name, text in zip(names, texts, strict=False)}

    def saying(self, names: Mapping[str, str]) -> Wording:
        return replace(self.wording, names=names)
