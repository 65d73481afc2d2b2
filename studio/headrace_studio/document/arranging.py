"""Edits that place nodes and notes."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QRect

from headrace.flow.graph import Flow, Node, Note, Position
from headrace.flow.layout import GRID, ROW_GAP, node_size
from headrace.operators.operator import Operator

type Axis = Literal[0, 1]
ACROSS: Axis = 0
DOWN: Axis = 1


def box(flow: Flow, name: str) -> QRect:
    return QRect(*flow.layout[name], *node_size(name, flow.nodes[name]))


def added(flow: Flow, operator: Operator, at: Position) -> tuple[Flow, str]:
    """With a new node, and that node's name."""
    name = flow.unused_name("".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", operator.entry.title)))
    return replace(flow.with_node(name, Node(operator)), layout={**flow.layout, name: at}), name


def moved(flow: Flow, names: Collection[str], dx: int, dy: int, notes: Collection[int] = ()) -> Flow:
    def shifted(at: Position) -> Position:
        return at[0] + dx, at[1] + dy

    return replace(
        flow,
        layout={**flow.layout, **{name: shifted(flow.layout[name]) for name in names}},
        notes=tuple(replace(n, at=shifted(n.at)) if index in notes else n for index, n in enumerate(flow.notes)),
    )


def clear_of_others(flow: Flow, names: Collection[str], notes: Collection[int] = ()) -> Flow:
    """With some nodes and notes moved down together until those nodes cover no other."""
    bounds = QRect()
    for name in names:
        bounds |= box(flow, name)
    return moved(flow, names, 0, _drop_to_clear(bounds, flow, flow.nodes.keys() - set(names)), notes)


def new_note(flow: Flow, at: Position) -> Note:
    """There, or as far below as it takes for no node to hide its text."""
    bounds = QRect(*at, *Note("").size)
    hidden = any(box(flow, name).intersects(bounds) for name in flow.nodes)
    return Note("", (at[0], at[1] + _drop_to_clear(bounds, flow, flow.nodes)) if hidden else at)


def _drop_to_clear(bounds: QRect, flow: Flow, names: Collection[str]) -> int:
    margin, drop = ROW_GAP - 1, 0
    for other in sorted((box(flow, name).adjusted(0, -margin, 0, margin) for name in names), key=QRect.top):
        while other.intersects(bounds.translated(0, drop)):
            drop += GRID
    return drop


def aligned(flow: Flow, names: Collection[str], axis: Axis, side: float) -> Flow:
    """`side` is 0 for the left or top edges, 0.5 for the middles, and 1 for the right or bottom edges."""
    spans = _spans(flow, names, axis)
    low, high = min(start for start, _ in spans.values()), max(start + size for start, size in spans.values())
    return _at(flow, axis, {name: low + side * (high - low - size) for name, (_, size) in spans.items()})


def distributed(flow: Flow, names: Collection[str], axis: Axis) -> Flow:
    """With equal gaps between the outermost two."""
    spans = sorted(_spans(flow, names, axis).items(), key=lambda item: item[1])
    (_, (start, _)), (_, last) = spans[0], spans[-1]
    gap = (sum(last) - start - sum(size for _, (_, size) in spans)) / max(1, len(spans) - 1)
    places, at = {}, float(start)
    for name, (_, size) in spans:
        places[name], at = at, at + size + gap
    return _at(flow, axis, places)


def _spans(flow: Flow, names: Collection[str], axis: Axis) -> dict[str, tuple[int, int]]:
    return {name: (flow.layout[name][axis], node_size(name, flow.nodes[name])[axis]) for name in names}


def _at(flow: Flow, axis: Axis, places: dict[str, float]) -> Flow:
    layout = dict(flow.layout)
    for name, at in places.items():
        layout[name] = (round(at), layout[name][1]) if axis == ACROSS else (layout[name][0], round(at))
    return replace(flow, layout=layout)


def neighbour(flow: Flow, name: str | None, dx: int, dy: int) -> str | None:
    """The nearest node in a direction, preferring one in line. From no node, the top left one."""
    if name is None:
        return min(flow.nodes, key=flow.layout.__getitem__, default=None)
    (x, y), costs = flow.layout[name], {}
    for other, (other_x, other_y) in flow.layout.items():
        if (ahead := (other_x - x) * dx + (other_y - y) * dy) > 0:
            costs[other] = ahead + 3 * abs((other_x - x) * dy + (other_y - y) * dx)
    return min(costs, key=costs.__getitem__, default=None)


def with_note(flow: Flow, index: int, note: Note) -> Flow:
    """An index past the last adds the note."""
    return replace(flow, notes=(*flow.notes[:index], note, *flow.notes[index + 1 :]))


def without_notes(flow: Flow, indices: Collection[int]) -> Flow:
    return replace(flow, notes=tuple(note for index, note in enumerate(flow.notes) if index not in indices))
