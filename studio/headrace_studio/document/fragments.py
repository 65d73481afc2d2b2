"""Parts of a flow, for the clipboard. A fragment is itself a flow, so its text can go through a chat and back."""

import string
from collections.abc import Collection
from dataclasses import replace
from itertools import count

from headrace.flow.graph import Flow, Position
from headrace.flow.layout import corner, laid_out
from headrace_studio.document.arranging import clear_of_others, moved


def fragment(flow: Flow, names: Collection[str], notes: Collection[int]) -> Flow:
    part = flow.without(flow.nodes.keys() - set(names))
    return Flow(part.nodes, part.layout, tuple(flow.notes[index] for index in sorted(notes)))


def origin(part: Flow) -> Position:
    return corner([*part.layout.values(), *(note.at for note in part.notes)])


def merged(flow: Flow, part: Flow, at: Position) -> tuple[Flow, list[str]]:
    """With a fragment added at `at` or the first free place below, and the names that its nodes now have."""
    part = laid_out(part)
    left, top = origin(part)
    part = moved(part, part.nodes, at[0] - left, at[1] - top, range(len(part.notes)))
    for name in [name for name in part.nodes if name in flow.nodes]:
        candidates = (f"{name.rstrip(string.digits)}{number}" for number in count(2))
        part = part.renamed(name, next(new for new in candidates if new not in flow.nodes and new not in part.nodes))
    both = replace(
        flow, nodes={**flow.nodes, **part.nodes}, layout={**flow.layout, **part.layout}, notes=flow.notes + part.notes
    )
    return clear_of_others(both, part.nodes, range(len(flow.notes), len(both.notes))), list(part.nodes)
