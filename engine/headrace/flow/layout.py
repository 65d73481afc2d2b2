"""Where nodes sit on the canvas, and how much room each takes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from math import ceil
from operator import itemgetter

lazy from fast_sugiyama import from_edges

from headrace.flow.graph import Flow, Node, Position

GRID = 16
NODE_WIDTH, WIDEST_NODE, NODE_HEIGHT = 160, 192, 48
COLUMN_GAP, ROW_GAP = 96, 32

_Cells = dict[str, tuple[int, float]]  # of each node: its column, and the height of its middle


def input_ports(node: Node) -> int:
    """How many to draw. An operator that takes any number always offers a spare one."""
    fewest, most = node.operator.entry.inputs
    return min(most, max(fewest, len(node.sources) + 1, 2))


def node_size(name: str, node: Node) -> tuple[int, int]:
    ports = max(input_ports(node), len(node.output_labels()))
    width = GRID * ceil((56 + 7 * len(name)) / GRID)
    height = GRID * ((ports + 1) | 1)  # an odd number of squares, so that the middles of all boxes can line up
    return min(max(NODE_WIDTH, width), WIDEST_NODE), max(NODE_HEIGHT, height)


def snapped(x: float, y: float) -> Position:
    return GRID * round(x / GRID), GRID * round(y / GRID)


def corner(places: Iterable[Position]) -> Position:
    """The top left of some places."""
    xs, ys = zip(*(list(places) or [(0, 0)]), strict=True)
    return min(xs), min(ys)


def tidy(flow: Flow, names: Collection[str] = ()) -> Flow:
    """Arrange the named nodes, or else all, left to right. The result depends only on the wires and the order."""
    part = flow.without(flow.nodes.keys() - set(names)) if names else flow
    return _placing(flow, part, snapped(*corner(part.layout.values())))


def laid_out(flow: Flow) -> Flow:
    """Give a place to each node that has none, below those that have."""
    if flow.layout.keys() >= flow.nodes.keys():
        return flow
    bottoms = (y + node_size(name, flow.nodes[name])[1] + ROW_GAP for name, (_, y) in flow.layout.items())
    return _placing(flow, flow.without(flow.layout), snapped(corner(flow.layout.values())[0], max(bottoms, default=0)))


def _placing(flow: Flow, part: Flow, origin: Position) -> Flow:
    sizes = {name: node_size(name, flow.nodes[name]) for name in part.nodes}
    layout, (left, top) = dict(flow.layout), origin
    for cells in _components(part):
        places = _places(cells, sizes)
        layout |= {name: (left + x, top + y) for name, (x, y) in places.items()}
        top += max(y + sizes[name][1] for name, (_, y) in places.items()) + ROW_GAP
    return replace(flow, layout=layout)


def _components(flow: Flow) -> list[_Cells]:
    rank = {name: index for index, name in enumerate(flow.nodes)}
    wires = [(s, name) for name, node in flow.nodes.items() for s in node.sources if s and s.node != name]
    wires.sort(key=lambda wire: (rank[wire[0].node], wire[0].port))  # the first guess at the order follows this
    wired = {name for source, reader in wires for name in (source.node, reader)}
    names = [name for name in flow.nodes if name in wired]
    number = {name: index for index, name in enumerate(names)}
    edges = list(dict.fromkeys((number[source.node], number[reader]) for source, reader in wires))
    pitch, found = NODE_HEIGHT + ROW_GAP, []
    for positions, *_ in from_edges(edges, vertex_spacing=pitch) if edges else ():
        real = sorted((index, at) for index, at in positions if index < len(names))  # the rest are bends in wires
        first = max(level for _, (_, level) in real)
        cells = {names[index]: (round((first - level) / pitch), middle) for index, (middle, level) in real}
        found.append(_in_port_order(cells, flow))
    found += [{name: (0, 0.0)} for name in flow.nodes if name not in wired]
    return sorted(_with_links_drawn_in(found, flow), key=lambda cells: rank[next(iter(cells))])


def _with_links_drawn_in(components: list[_Cells], flow: Flow) -> list[_Cells]:
    """A node with no wires, such as a Table, goes just beneath the first node that names it."""
    homes = {name: cells for cells in components for name in cells}
    for name, node in flow.nodes.items():
        for other in node.operator.links().values():
            if other != name and len(homes.get(other, ())) == 1:
                column, middle = homes[name][name]
                homes[other].clear()
                homes[other] = homes[name]
                homes[other][other] = column, middle + 1
    return list(filter(None, components))


def _in_port_order(cells: _Cells, flow: Flow) -> _Cells:
    """The layering knows nothing of ports. Turn it over if that suits more of them, then sort each node's leaves."""
    fans: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)  # the ports on one side, and their far ends
    for name in cells:
        for port, source in enumerate(flow.nodes[name].sources):
            if source:
                fans["from", source.node].append((source.port, name))
                fans["into", name].append((port, source.node))
    ends = [[name for _, name in sorted(fan, key=itemgetter(0))] for fan in fans.values()]
    pairs = ((cells[upper][1], cells[lower][1]) for fan in ends for upper, lower in pairwise(fan))
    turn = -1 if sum((upper > lower) - (upper < lower) for upper, lower in pairs) > 0 else 1
    cells = {name: (column, turn * middle) for name, (column, middle) in cells.items()}
    wires = Counter(*fan for fan in ends)
    for fan in ends:
        leaves = [name for name in fan if wires[name] == 1]
        cells.update(zip(leaves, sorted(map(cells.__getitem__, leaves)), strict=True))
    return cells


def _places(cells: _Cells, sizes: Mapping[str, tuple[int, int]]) -> dict[str, Position]:
    columns = defaultdict(list)
    for name in sorted(cells, key=cells.__getitem__):
        columns[cells[name][0]].append(name)
    highest = min(middle - sizes[name][1] / 2 for name, (_, middle) in cells.items())
    places, x = {}, 0
    for column in columns.values():
        free = 0
        for name in column:
            places[name] = x, max(free, snapped(0, cells[name][1] - sizes[name][1] / 2 - highest)[1])
            free = places[name][1] + sizes[name][1] + ROW_GAP
        x += max(sizes[name][0] for name in column) + COLUMN_GAP
    return places
