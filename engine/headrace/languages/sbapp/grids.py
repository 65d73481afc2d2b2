"""Target lists: which fields come out, in which order, and from what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from headrace.expressions.grids import LOCAL
from headrace.expressions.syntax import quote_name
from headrace.languages.sbapp.boxes import Box, Names
from headrace.languages.sbapp.elements import Element
from headrace.languages.sbapp.wording import Wording, null_of

FILLER = "nothing"  # a flow's streams need a field
_SPREAD = re.compile(r"(\w+)\s*(\(\s*\))?\s*\.\s*\*(?:\s+as\s+\*)?", re.IGNORECASE)
_EACH_FIELD = re.compile(r"(?<=[(,])\s*(?:input1?\.)?\*\s*(?=[),])")


@dataclass
class Grid:
    box: Box
    wording: Wording
    sides: Mapping[str, Names]  # by the name of an `item`
    fields: dict[str, str] = field(default_factory=dict)
    passed: set[str] = field(default_factory=set)  # those that are just the input's field of that name
    exact: bool = True  # whether `fields` names all that come out

    @property
    def names(self) -> Names:
        return tuple(name for name in self.fields if not name.startswith(LOCAL)) if self.exact else None

    @property
    def passes_all(self) -> bool:
        """Of an input whose fields are not known."""
        return next(iter(self.fields.items()), None) == ("*", "input.*")

    def read(self, name: str = "", old_names: str = "expression-name", old_values: str = "expression") -> Grid:
        """The target list of that name, and the numbered parameters that older files have instead."""
        element = self.box.element
        if not name and element.flag("delta-mode"):
            self.pass_all("input")
        for targets in (each for each in element.all("target-list") if each["name"] == name):
            for child in targets.children:
                if child.tag == "item":
                    self._item(child, targets.one("expressions").all("remove"))
                else:
                    self._rows(child, "")
        for key, text in element.paired(old_names, old_values).items():
            self._compute(key, text)
        return self

    def pass_all(self, side: str, prefix: str = "", suffix: str = "", removed: Sequence[str] = ()) -> None:
        if (names := self.sides.get(side)) is None:
            exceptions = f" except ({', '.join(map(quote_name, removed))})" if removed else ""
            self._add_wildcard(f"{prefix}*{suffix}", f"{self._qualifier(side)}.*{exceptions}")
        self._spend(len(names or ()) * (1 + len(removed) + len(prefix + suffix)))
        for name in (name for name in names or () if name not in removed):
            self._pass(side, name, prefix + name + suffix)

    def split(self) -> tuple[str | tuple[str, ...], dict[str, str]]:
        """As `keep` and `fields`. Kept fields come first, so only a leading run can be kept."""
        if self.names == ():
            self.box.remark(f"it had no output fields, and now has one, `{FILLER}`")
            self.fields[FILLER] = "bool(null)"
        if self.passes_all:
            return "all", dict(list(self.fields.items())[1:])
        kept: list[str] = []
        for name in self.fields:
            if name not in self.passed:
                break
            kept.append(name)
        keep = "all" if kept and tuple(kept) == self.box.given else tuple(kept) or "none"
        return keep, dict(list(self.fields.items())[len(kept) :])

    def _qualifier(self, side: str) -> str:
        return self.wording.qualifiers.get(side, side)

    def _add_wildcard(self, pattern: str, text: str) -> str:
        while pattern in self.fields:
            pattern = pattern.replace("*", "**", 1)
            self._spend(len(pattern))
        self.fields[pattern], self.exact = text, False
        return pattern

    def _spend(self, amount: int) -> None:
        self.box.part.instance.conversion.spend(amount, self.box.element)

    def _pass(self, side: str, name: str, under: str) -> None:
        self.fields[under] = f"{self._qualifier(side)}.{quote_name(name)}"
        if side == "input" and name == under:
            self.passed.add(name)
        else:
            self.passed.discard(under)

    def _item(self, item: Element, dropped: Sequence[Element]) -> None:
        side = "input" if item["name"] == "input1" and "input1" not in self.sides else item["name"]
        if side not in self.sides:
            return  # rows that this operation does not have
        if item["selection"] == "all":
            removals = (*item.all("remove"), *(dropped if side == "input" else ()))
            self.pass_all(side, item["prefix"], item["suffix"], [row["field"] for row in removals])
        self._rows(item, side)

    def _rows(self, parent: Element, side: str) -> None:
        for row in parent.children:
            name = parent["prefix"] + row["field"] + parent["suffix"]
            if row.tag == "remove":
                if not side:  # an item's own were never passed
                    self.fields.pop(name, None)
            elif row.tag == "declare":
                self._compute(LOCAL + name, row.text)
            elif side and not row.text:
                self._pass(side, row["field"], name)
            elif "*" in name or not name:
                self._wildcard(name or "*", row.text)
            else:
                self._compute(name, row.text)

    def _compute(self, name: str, text: str) -> None:
        self.fields[name] = self.wording.expression(text)
        self.passed.discard(name)
        self._spend(len(self.wording.fields) // 4)
        self.wording = replace(self.wording, fields={*self.wording.fields, name.removeprefix(LOCAL)})

    def _wildcard(self, pattern: str, text: str) -> None:
        spread, (prefix, _, suffix) = _SPREAD.fullmatch(text), pattern.partition("*")
        side = "input" if text == "*" else spread and self._qualifier(spread[1])
        if spread and spread[2] and (schema := self.box.part.instance.file.named_schema(spread[1])):
            self.fields |= {prefix + name + suffix: null_of(type_) for name, type_ in schema.items()}
        elif side and side in self.sides:
            self.pass_all(side, prefix, suffix)
        elif _EACH_FIELD.search(text) and self.box.given is not None:
            for name in self.box.given:
                self._compute(prefix + name + suffix, quote_name(name).join(_EACH_FIELD.split(text)))
        else:
            self._add_wildcard(pattern, self.wording.expression(re.sub(r"(?i)\sas\s+\*$", "", text)))


def grid_of(box: Box) -> Grid:
    """For a box whose grid sees only its inputs."""
    sides = {f"input{port}": names for port, names in enumerate(box.inputs, 1)}
    return Grid(box, box.wording, sides if len(sides) > 1 else {"input": box.given})
