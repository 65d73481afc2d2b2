"""The drawing: StreamBase's boxes are small, so its layout is stretched, and each module goes below the last."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from headrace.flow.graph import Flow, Note, Position
from headrace.flow.layout import ROW_GAP, corner, laid_out, node_size, snapped
from headrace.languages.sbapp.elements import Element, parse_xml
from headrace.languages.sbapp.instances import Conversion, Instance
from headrace.languages.sbapp.project import AppFile
from headrace.values.files import read_document
from headrace.values.problems import FlowError

_STRETCH = 2.5, 1.2
_FURTHEST = 20_000
_NOTE_WIDTH, _LETTERS, _LINE = 480, 64, 18

Size = tuple[int, int]


def drawn(flow: Flow, conversion: Conversion) -> Flow:
    layout: dict[str, Position] = {}
    notes: list[Note] = []
    layouts = {
        file: _layout_file(file, conversion) for file in dict.fromkeys(each.file for each in conversion.instances)
    }
    top = 0
    for instance in conversion.instances:
        if instance.outer:
            about = (instance.reference.param("description"), description_of(instance.file))
            notes.append(
                _note("\n\n".join(filter(None, [f"{instance.prefix[:-1]}: {instance.file.path.name}", *about])), top)
            )
            top += notes[-1].size[1] + ROW_GAP
        top = _draw(flow, instance, layouts[instance.file], top, layout, notes)
    return replace(flow, layout={name: layout[name] for name in flow.nodes}, notes=tuple(notes))


def description_of(file: AppFile) -> str:
    return (file.body.one("gui.metadata").param("description") or file.body.param("description")).strip()


def _layout_file(file: AppFile, conversion: Conversion) -> dict[str, Element]:
    path = file.path.parent / f"{file.path.stem}.sblayout"
    try:
        components = parse_xml(read_document(path), str(path)).all("component") if path.is_file() else []
    except FlowError as error:
        conversion.remark(file.body, f"the layout is made anew, as its file is at fault: {error}")
        return {}
    return {each["name"]: each for each in components}


def _draw(
    flow: Flow,
    instance: Instance,
    saved: Mapping[str, Element],
    top: int,
    layout: dict[str, Position],
    notes: list[Note],
) -> int:
    """Adds to the layout and the notes, and gives the first free height."""
    parts = instance.nodes
    sizes = {part.name: node_size(part.name, flow.nodes[part.name]) for part in parts}
    places = {part.name: at for part in parts if (at := _position(part.element, saved))}
    unplaced = []
    texts = {}
    for number, element in enumerate(instance.file.body.all("gui.note", "gui.group")):
        text = "\n".join(filter(None, _note_lines(element)))
        if at := _position(element, saved):
            texts[key := f"note {number}"], places[key], sizes[key] = text, at, _note_size(text, _NOTE_WIDTH // 2)
        else:
            unplaced.append(text)
    left, highest = corner(places.values())
    places = _apart({name: snapped(x - left, y - highest + top) for name, (x, y) in places.items()}, sizes)
    notes += [Note(text, places[key], sizes[key]) for key, text in texts.items()]
    top = max((y + sizes[name][1] + ROW_GAP for name, (_, y) in places.items()), default=top)
    rest = {part.name: flow.nodes[part.name] for part in parts if part.name not in places}
    among = {
        name: node.wired([s if s and s.node in rest else None for s in node.sources]) for name, node in rest.items()
    }
    places |= {name: snapped(x, y + top) for name, (x, y) in laid_out(Flow(among)).layout.items()}
    top = max((y + sizes[name][1] + ROW_GAP for name, (_, y) in places.items()), default=top)
    layout |= places
    for text in unplaced:
        notes.append(_note(text, top))
        top += notes[-1].size[1] + ROW_GAP
    return top + ROW_GAP


def _note_lines(element: Element) -> Iterator[str]:
    yield element["name"] if element.tag == "gui.group" else ""
    yield element.param("description").strip()
    members = ", ".join(child["name"] for child in element.children if child["name"])
    yield members and f"({members})"


def _position(element: Element, saved: Mapping[str, Element]) -> Position | None:
    params = element.params | saved.get(element["name"], element).params
    try:
        x, y = (float(params[f"gui:{axis}"]) for axis in "xy")
    except KeyError, ValueError:
        return None
    return snapped(x * _STRETCH[0], y * _STRETCH[1]) if abs(x) < _FURTHEST and abs(y) < _FURTHEST else None


def _apart(places: Mapping[str, Position], sizes: Mapping[str, Size]) -> dict[str, Position]:
    """What would cover something else moves down."""
    step, moved = ROW_GAP // 2, {}
    free: dict[int, int] = {}  # for each narrow column, the height from which it is empty
    for name, (x, y) in sorted(places.items(), key=lambda item: item[1][::-1]):
        columns = range(x // step, (x + sizes[name][0]) // step)
        y = max(y, *(free.get(column, y) for column in columns))
        free |= dict.fromkeys(columns, y + sizes[name][1] + step)
        moved[name] = x, y
    return moved


def _note(text: str, top: int) -> Note:
    return Note(text, snapped(0, top), _note_size(text, _NOTE_WIDTH))


def _note_size(text: str, width: int) -> Size:
    lines = sum(math.ceil(max(len(line), 1) * _NOTE_WIDTH / width / _LETTERS) for line in text.split("\n"))
    return snapped(width, min(lines, 40) * _LINE + 32)


def with_heading(flow: Flow, text: str) -> Flow:
    """A note above everything else."""
    width, height = _note_size(text, 2 * _NOTE_WIDTH)
    return replace(flow, notes=(Note(text, (0, -height - ROW_GAP), (width, height)), *flow.notes))
