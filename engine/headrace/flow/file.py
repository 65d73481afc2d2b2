"""The `.flow.yaml` format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from headrace.flow.feeds import FEEDS, Feed
from headrace.flow.graph import Flow, FlowSettings, Node, NodeSettings, Note, Position, Source
from headrace.operators import operator_of, palette
from headrace.operators.settings import TEXT, Count, Group, ListOf, as_mapping, settings_of
from headrace.values.files import read_document, write_document
from headrace.values.problems import FlowError, Problem, plural, refuse, shorten, unknown, within
from headrace.values.types import check_name
from headrace.values.yaml_text import Inline, Parsed, format_yaml, parse_yaml

FORMAT = 1
SUFFIX = ".flow.yaml"
MAX_NODES = 5000
_FLOW_SETTINGS, _NODE_SETTINGS = settings_of(FlowSettings), settings_of(NodeSettings)


def load_flow(path: Path) -> Flow:
    return parse_flow(read_document(path), str(path))


def save_flow(flow: Flow, path: Path) -> None:
    write_document(path, format_flow(flow))


def parse_flow(text: str, file: str = "") -> Flow:
    """Refuses what is malformed. What is merely unfinished or wrong is for the checker to report."""
    flow, parsed = _parse(text, file, _read_flow)
    lines = {name: parsed.place_of(("nodes", name))[0] for name in flow.nodes}
    lines |= {f".{name}": parsed.place_of((name,))[0] for name in _FLOW_SETTINGS if name in parsed.data}
    return replace(flow, file=file, lines=lines)


def feeds_path(app: Path) -> Path:
    """Where an app in another language keeps its `feeds` section."""
    return app.with_name(f"{app.name}.feeds.yaml")


def load_feeds(app: Path) -> Mapping[str, Feed]:
    path = feeds_path(app)
    return _parse(read_document(path), str(path), _read_feeds)[0] if path.exists() else {}


def save_feeds(feeds: Mapping[str, Feed], app: Path) -> None:
    if feeds or feeds_path(app).exists():
        write_document(feeds_path(app), format_flow(Flow(feeds=feeds)))


def _parse[T](text: str, file: str, read: Callable[[Any], T]) -> tuple[T, Parsed]:
    with within(file=file):
        parsed = parse_yaml(text)
        try:
            return read(parsed.data), parsed
        except FlowError as error:
            raise FlowError(*(_placed(problem, parsed) for problem in error.problems)) from None


def _placed(problem: Problem, parsed: Parsed) -> Problem:
    line, column = parsed.place_of(problem.setting)
    problem = replace(problem, line=line, column=column)
    match problem.setting:
        case ("nodes", str(node), *setting):
            return replace(problem, node=node, setting=tuple(setting))
    return problem


def _check_format(data: Any) -> None:
    if not isinstance(data, dict) or "format" not in data:
        raise refuse(f"this is not a flow: a flow file starts with `format: {FORMAT}`")
    with within("format"):
        if (version := Count(least=1).read(data["format"])) > FORMAT:
            raise refuse(f"format {version} is newer than this Headrace, which reads format {FORMAT}; please upgrade")


def _read_feeds(data: Any) -> Mapping[str, Feed]:
    _check_format(data)
    _refuse_unknown(data, ["format", "feeds"])
    with within("feeds"):
        return FEEDS.read(data.get("feeds", ""))


def _read_flow(data: Any) -> Flow:
    _check_format(data)
    _refuse_unknown(data, ["format", *_FLOW_SETTINGS, "nodes", "feeds", "layout", "notes"])
    with within("nodes"):
        nodes = _read_nodes(as_mapping(data.get("nodes", "")))
    with within("layout"):
        places = {name: _read_pair(name, at) for name, at in as_mapping(data.get("layout", "")).items()}
    with within("notes"):
        if not isinstance(notes := data.get("notes") or [], list):
            raise refuse("expected a list of notes")
        notes = [_read_note(index, note) for index, note in enumerate(notes)]
    with within("feeds"):
        _refuse_unknown(feeds := as_mapping(data.get("feeds", "")), list(nodes), "input")
        feeds = FEEDS.read(feeds)
    layout = {name: places[name] for name in nodes if name in places}
    return Flow(nodes, layout, tuple(notes), feeds=feeds, **_read_settings(data, FlowSettings))


def _refuse_unknown(data: dict[str, Any], known: list[str], what: str = "setting") -> None:
    for key in data:
        if key not in known:
            raise refuse(unknown(what, key, known), key)


def _read_settings(data: dict[str, Any], declared: type) -> dict[str, Any]:
    return dict(
        vars(Group(declared).read({name: value for name, value in data.items() if name in settings_of(declared)}))
    )


def _read_nodes(data: dict[str, Any]) -> dict[str, Node]:
    if len(data) > MAX_NODES:
        raise refuse(f"a flow may have at most {MAX_NODES:,} nodes")
    nodes = {}
    for name, node in data.items():
        with within(name):
            nodes[check_name(name)] = _read_node(as_mapping(node))
    for name, node in nodes.items():
        for source in filter(None, node.sources):
            if source.node not in nodes:
                raise refuse(f"a wire to nowhere: {unknown('node', source.node, nodes)}", name, "from")
    return nodes


def _read_node(data: dict[str, Any]) -> Node:
    with within("type"):
        if "type" not in data:
            raise refuse("a node needs a type")
        if not (declared := operator_of(type_ := TEXT.read(data["type"]))):
            raise refuse(unknown("type of node", type_, palette()))
    settings = settings_of(declared)
    _refuse_unknown(data, ["type", "from", *settings, *_NODE_SETTINGS])
    operator = declared(**_read_settings(data, declared))
    with within("from"):
        sources = [_read_source(text) for text in ListOf(TEXT).read(data.get("from", ""))]
        if len(sources) > (most := declared.entry.inputs[1]):
            raise refuse(f"{declared.entry.title} takes {plural(most, 'input')}, not {len(sources)}")
    return Node(operator, **_read_settings(data, NodeSettings)).wired(sources)


def _read_source(text: str) -> Source | None:
    if text in ("", "~"):
        return None
    if not (found := re.fullmatch(r"([^:]+)(?::\s*([1-9][0-9]{0,5}))?", text.strip())):
        raise refuse(f"`{shorten(text)}` is not a node or `Node:port`; ports count from 1")
    return Source(found[1].rstrip(), int(found[2] or 1))


def _read_pair(key: str, data: Any) -> Position:
    try:
        x, y = (round(float(number)) for number in (data if isinstance(data, list) else ()))
    except TypeError, ValueError, OverflowError:
        raise refuse("expected two numbers, such as [0, 0]", key) from None
    if max(abs(x), abs(y)) > 10**7:
        raise refuse("this lies too far off the canvas", key)
    return x, y


def _read_note(index: int, data: Any) -> Note:
    with within(index):
        _refuse_unknown(note := as_mapping(data), ["text", "at", "size"])
        pairs = {key: _read_pair(key, note[key]) for key in ("at", "size") if key in note}
        return Note(TEXT.read(note.get("text", "")), **pairs)


def format_flow(flow: Flow) -> str:
    """Stable in order and free of defaults, so that a diff shows only the edit."""
    sections = {
        "nodes": {name: _write_node(node) for name, node in flow.nodes.items()},
        "feeds": {name: _compact_each(feed) for name, feed in FEEDS.write(flow.feeds).items()},
        "layout": {name: tuple(flow.layout[name]) for name in flow.nodes if name in flow.layout},
        "notes": [{"text": note.text, "at": tuple(note.at), "size": tuple(note.size)} for note in flow.notes],
    }
    filled = {key: section for key, section in sections.items() if section}
    return format_yaml({"format": FORMAT, **Group(FlowSettings).write(flow), **filled})


def _write_node(node: Node) -> dict[str, Any]:
    data: dict[str, Any] = {"type": node.operator.entry.type}
    if sources := tuple(str(source or "") for source in node.sources):
        data["from"] = sources if len(sources) > 1 else sources[0]
    settings = Group(type(node.operator)).write(node.operator)
    return data | Group(NodeSettings).write(node) | _compact_each(settings)


def _compact_each(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _compact(value) for name, value in settings.items()}


def _compact(value: Any) -> Any:
    """One line for each field, predicate or dimension."""
    if isinstance(value, dict):
        return {name: Inline(item) if isinstance(item, dict) else item for name, item in value.items()}
    if isinstance(value, list):
        return [Inline(item) if isinstance(item, dict) else item for item in value]
    return value
