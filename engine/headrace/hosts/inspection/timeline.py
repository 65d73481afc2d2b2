"""One node's windows over a trace: a lane for each group, with its tuples as dots and its windows as bars."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from headrace.flow.graph import Source
from headrace.hosts.inspection.explaining import as_typed
from headrace.hosts.inspection.trace import Tap, Trace
from headrace.kernel.links import UNSAID
from headrace.kernel.state import NEVER
from headrace.kernel.stories import Story
from headrace.kernel.taps import ARRIVALS, WINDOWS
from headrace.runtime.batches import Integers
from headrace.values.cells import to_brief_text
from headrace.values.problems import plural
from headrace.values.wires import PLUS

MOST_BARS = 20_000
Key = tuple[Any, ...]


@dataclass
class Bar:
    start: int
    end: int
    link: int = 0  # of the row that it gave, or would give now
    title: str = ""  # "[60, 120)"
    note: str = ""  # what closed it, or what will
    open: bool = False
    marked: bool = False


@dataclass
class Lane:
    group: str
    links: Integers  # of its tuples, in order of arrival
    positions: Integers
    entries: Integers
    late: Any  # a flag for each, as is `marked`
    marked: Any
    bars: list[Bar] = field(default_factory=list)

    def position_of(self, link: int) -> int:
        """Of the last tuple that arrived no later than a link."""
        return int(self.positions[max(0, int(self.links.searchsorted(link, "right")) - 1)])


@dataclass(frozen=True)
class Timeline:
    trace: Trace
    node: str
    axis: str  # blank where tuples lie in their order of arrival
    show: Callable[[int], str]
    unit: int
    lanes: Sequence[Lane]

    def values_of(self, bar: Bar) -> str:
        """Its results, apart from the group."""
        if not bar.link:
            return ""
        schema, skipped = self.trace.plan.wire(Source(self.node)).schema, self.trace.tap(self.node, WINDOWS).groups
        pairs = list(zip(schema.items(), self.trace.hop(bar.link).values, strict=True))[skipped:]
        return ", ".join(f"{name} {as_typed(raw, type_)}" for (name, type_), raw in pairs)


def timeline_of(trace: Trace, node: str, marked: Any = ()) -> Timeline:
    """`marked` are the links of rows to point out."""
    story, is_marked = trace.stories.get(node, Story()), np.zeros(len(trace.kinds), np.bool_)
    is_marked[np.asarray(marked, np.int64)] = True
    lanes = _lanes(trace, node, story, is_marked)
    if story.tell:
        _add_windows(trace, node, story, lanes, is_marked)
    else:
        _add_holdings(trace, node, story, lanes.values())
    show = story.show if story.axis else "{:,}".format
    return Timeline(trace, node, story.axis, show, story.unit if story.axis else 1, list(lanes.values()))


def _keys(notes: Tap, columns: Sequence[Sequence[Any]], count: int) -> list[Key]:
    """As text, since NaN is not itself."""
    if not notes.groups:
        return [()] * count
    floating = [type_.is_floating for type_ in notes.types]
    held = (list(map(repr, c)) if floating[n] else c for n, c in enumerate(columns[: notes.groups]))
    return list(zip(*held, strict=True))


def _lanes(trace: Trace, node: str, story: Story, is_marked: Any) -> dict[Key, Lane]:
    notes = trace.tap(node, ARRIVALS)
    arrivals, columns = notes or trace.on(trace.plan.sources[node][0]), notes.columns()
    positions = np.array(columns[-1], np.int64) if story.axis and notes else arrivals.entries
    late = np.isin(arrivals.links, [link for name, link in trace.refusals if name == node])
    late |= np.isin(arrivals.links, trace.seconds[trace.tap(node, 2).links])  # those sent to a port for late tuples
    places = defaultdict(list)
    for place, key in enumerate(_keys(notes, columns, len(arrivals))):
        places[key].append(place)
    lanes = {}
    for key, own in places.items():
        name = ", ".join(to_brief_text(columns[n][own[0]], notes.types[n]) for n in range(notes.groups))
        links = arrivals.links[at := np.array(own)]
        lanes[key] = Lane(name, links, positions[at], arrivals.entries[at], late[at], is_marked[links])
    return dict(sorted(lanes.items(), key=lambda item: (not item[1].marked.any(), _naturally(item[1].group))))


def _naturally(name: str) -> str:
    """So that 9 sorts before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _add_windows(trace: Trace, node: str, story: Story, lanes: dict[Key, Lane], is_marked: Any) -> None:
    assert story.tell
    notes = trace.tap(node, WINDOWS)
    places = np.flatnonzero(is_marked[notes.links] | (np.arange(len(notes)) >= len(notes) - MOST_BARS))
    columns, previous = notes.columns(places), dict[Key, tuple[int, int, bool]]()
    numbers = zip(*columns[notes.groups :], strict=True)
    for key, link, (start, end, *details) in zip(
        _keys(notes, columns, len(places)), notes.links[places].tolist(), numbers, strict=True
    ):
        if not (lane := lanes.get(key)):
            continue
        telling, first = story.tell(*details), int(trace.earliest[max(0, trace.firsts[link])])
        same_extent, same_window, closed = previous.get(key, (None, None, True))
        if (start, first) == (same_extent, same_window) and not closed and not lane.bars[-1].marked:
            lane.bars.pop()  # an earlier row of this same window
        fills_extent = story.axis and not (start == same_extent and first != same_window)
        left = start if fills_extent else lane.position_of(first)
        right = end if story.axis and telling.reached_end and end < NEVER else lane.position_of(link)
        is_open = link > trace.last
        note = f"waiting for {telling.awaits}" if is_open else telling.deed
        lane.bars.append(Bar(left, max(left, right), link, telling.bounds, note, is_open, bool(is_marked[link])))
        previous[key] = start, first, telling.closed


def _add_holdings(trace: Trace, node: str, story: Story, lanes: Collection[Lane]) -> None:
    """For a node that sends its tuples on: those that it sent together, those that it holds, and those marked."""
    sent = trace.on(Source(node))
    origins = np.where(trace.firsts[sent.links] == UNSAID, trace.seconds[sent.links], trace.firsts[sent.links])
    balance, batches = Counter[int](), dict[int, tuple[int, int]]()
    stamps = (column.tolist() for column in (origins, sent.signs, sent.entries, sent.times))
    for origin, sign, entry, time in zip(*stamps, strict=True):
        balance[origin] += sign
        if sign == PLUS and not story.awaits:
            batches[origin] = entry, time
    for lane in lanes:
        links, together = lane.links.tolist(), defaultdict(list)
        for place, link in enumerate(links):
            if link in batches:
                together[batches[link]].append(place)
        if all(len(own) == 1 for own in together.values()):  # it sends them one at a time
            together.clear()
        lane.bars += [_spanning(lane, own, "sent together") for own in together.values()]
        held = [place for place, link in enumerate(links) if balance.get(link, 1) > 0 and not lane.late[place]]
        if lane.marked.sum() > 1 and not together:
            lane.bars.append(_spanning(lane, np.flatnonzero(lane.marked).tolist(), "held together at that moment"))
        if held and (not together or (held := [place for place in held if links[place] not in batches])):
            sure = trace.from_start or len(held) < len(links)
            awaits = story.awaits(int(lane.positions[held[0]]), len(held)) if story.awaits and sure else ""
            lane.bars.append(bar := _spanning(lane, held, awaits))
            bar.title, bar.open, bar.marked = f"{'' if sure else 'at least '}{bar.title} held", True, False


def _spanning(lane: Lane, places: Sequence[int], note: str) -> Bar:
    positions, marked = lane.positions[places], bool(lane.marked[places].all())
    return Bar(int(positions.min()), int(positions.max()), 0, plural(len(places), "row"), note, marked=marked)
