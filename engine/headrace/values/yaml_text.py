"""YAML whose scalars are all text, so that `No`, `007` and `1:30` mean what the reader's schema says they mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from headrace.values.problems import FlowError, Problem, SettingPath

MAX_NESTING = 40
MAX_VALUES = 1_000_000  # with aliases spelled out
_UNPRINTABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Parsed:
    data: Any = ""
    places: dict[SettingPath, tuple[int, int]] = field(default_factory=dict)

    def place_of(self, path: SettingPath) -> tuple[int, int]:
        """The line and column of the value at `path`, or of the nearest one that holds it."""
        return next((self.places[path[:n]] for n in range(len(path), -1, -1) if path[:n] in self.places), (1, 1))


def parse_yaml(text: str) -> Parsed:
    if found := _UNPRINTABLE.search(text):  # libyaml would give only an offset in bytes
        line, column = text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start())
        raise FlowError(Problem(f"broken YAML: the character {found[0]!r} is not allowed", line=line, column=column))
    parsed = Parsed()
    try:
        _check_size(text)
        if root := yaml.compose(text, yaml.CBaseLoader):
            parsed.data = _plain(root, (), parsed.places)
    except yaml.MarkedYAMLError as error:
        mark, cause = error.problem_mark, ", ".join(filter(None, [error.context, error.problem]))
        if mark and text[mark.index : mark.index + 1] == "\t":
            cause = "indent with spaces, not tabs"
        raise _at(mark, f"broken YAML: {cause}") from None
    return parsed


def _events(text: str) -> Iterator[yaml.Event]:
    mark = None
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            yield event
            mark = event.end_mark
    except UnicodeDecodeError:
        raise _at(mark, "broken YAML: the next tag is not UTF-8; quote a value that starts with `!`") from None


def _check_size(text: str) -> None:
    """Ahead of composing, which recurses in C, and of spelling aliases out."""
    count, sizes = 0, dict[str | None, int]()
    around: list[tuple[str | None, int]] = []  # each open collection's anchor, and the count before it
    for event in _events(text):
        if isinstance(event, yaml.CollectionStartEvent):
            around.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = around.pop()
            sizes[anchor] = count - before
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else isinstance(event, yaml.NodeEvent)
        if len(around) > MAX_NESTING:
            raise _at(event.start_mark, f"nested more than {MAX_NESTING} deep")
        if count > MAX_VALUES:
            raise _at(event.start_mark, f"more than {MAX_VALUES:,} values and keys, counting aliases")


def _plain(node: yaml.Node, path: SettingPath, places: dict[SettingPath, tuple[int, int]]) -> Any:
    places.setdefault(path, _place(node.start_mark))
    if len(path) > MAX_NESTING or len(places) > MAX_VALUES:
        raise _at(node.start_mark, f"more than {MAX_VALUES:,} values or {MAX_NESTING} levels, counting aliases")
    if node.tag not in ("tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"):
        raise _at(node.start_mark, f"the YAML tag `{node.tag}` is not allowed; quote a value that starts with `!`")
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*path, index), places) for index, item in enumerate(node.value)]
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _at(key.start_mark, "a key must be a name, not a list or a mapping")
        if key.value in mapping:
            where = f" in {'.'.join(map(str, path))}" if path else ""
            raise _at(
                key.start_mark, f"duplicate key `{key.value}`{where}, first on line {places[*path, key.value][0]}"
            )
        if getattr(node, "flow_style", False) and value.value == "" and key.value.count(")") > key.value.count("("):
            raise _at(key.start_mark, "within { }, an expression that holds a comma needs quotes round it")
        places[*path, key.value] = _place(key.start_mark)
        mapping[key.value] = _plain(value, (*path, key.value), places)
    return mapping


def _place(mark: Any) -> tuple[int, int]:
    return (mark.line + 1, mark.column + 1) if mark else (1, 1)


def _at(mark: Any, message: str) -> FlowError:
    line, column = _place(mark)
    return FlowError(Problem(message, line=line, column=column))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


class Inline(dict[str, Any]):
    """A mapping to be written on one line."""


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    # YAML 1.1 also reads y and n as bools, and these characters as line breaks
    quoted = text in ("y", "Y", "n", "N") or any(character in text for character in "\x85\u2028\u2029")
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if quoted else "|" if "\n" in text else None)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(Inline, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
_Dumper.add_representer(tuple, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, True))


def format_yaml(data: Any) -> str:
    """In block style, one value to a line, except for tuples and `Inline` mappings."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)
