"""Where nodes sit on the canvas, and how much room each takes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from math import ceil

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
    ports = max(input_ports(node), len(node.operator.output_labels()))
    width = GRID * ceil((56 + 7 * len(name)) / GRID)
    return min(max(NODE_WIDTH, width), WIDEST_NODE), max(NODE_HEIGHT, GRID * (ports + 1))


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
    from fast_sugiyama import from_edges  # only when needed: most flows come with a layout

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
        found.append(_upright(cells, flow))
    found += [{name: (0, 0.0)} for name in flow.nodes if name not in wired]
    return sorted(found, key=lambda cells: rank[next(iter(cells))])


def _upright(cells: _Cells, flow: Flow) -> _Cells:
    """The layering knows nothing of ports: turn it over if it has more of them upside down than not."""
    fans: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
    for name, (_, middle) in cells.items():
        for port, source in enumerate(flow.nodes[name].sources):
            if source:
                fans["from", source.node].append((source.port, middle))
                fans["into", name].append((port, cells[source.node][1]))
    pairs = (pair for fan in fans.values() for pair in combinations(sorted(fan, key=lambda end: end[0])[:16], 2))
    upside_down = sum((upper > lower) - (upper < lower) for (_, upper), (_, lower) in pairs)
    return {name: (column, -middle) for name, (column, middle) in cells.items()} if upside_down > 0 else cells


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
