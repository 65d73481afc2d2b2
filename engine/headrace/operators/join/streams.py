"""A join of two streams: each side keeps its recent tuples, for the other's arrivals to meet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from headrace.kernel.driver import Clock, Host
from headrace.kernel.row_store import RowStore
from headrace.kernel.state import NEVER, Record, Rows, Struct, reserve
from headrace.operators.join.sides import Side
from headrace.operators.lanes import Line, Lines, Waiting
from headrace.operators.scales import Scale
from headrace.values.wires import PLUS


@dataclass(frozen=True)
class Reach:
    """How long each side's tuples stay: a number of tuples, or else a distance along its scale."""

    sizes: Sequence[int]
    scales: Sequence[Scale] = ()
    lateness: int = 0


class Recent(Struct):
    """The tuples of one side, in the order that they came."""

    emit_alone: Callable[[Record, int, int], None]

    def __init__(self, host: Host, clock: Clock, store: RowStore, reach: Reach, port: int) -> None:
        key: type[Record] = type(store.chains.probe)
        self.host = host
        self.clock = clock
        self.store = store
        self.keys = Lines(lambda: Waiting(key()))  # each with its tuple's position as its time
        self.line = Line()
        self.positions = Rows(int)  # by row of the store
        self.most = NEVER if reach.scales else reach.sizes[port]
        self.size = reach.sizes[port] if reach.scales else 0
        self.lateness = reach.lateness
        self.outer = False
        self.highest = -NEVER
        self.gone = -NEVER  # the furthest position that a tuple which has left could reach
        self.come = 0  # how many tuples have, counted only where the join is split among machines

    def hold(self, position: int, matches: int) -> None:
        index = self.store.add()
        self.store.rows.rows[index].matches = matches
        reserve(self.positions, index + 1)
        self.positions[index] = position

    def add(self, position: int, matches: int) -> None:
        self.hold(position, matches)
        self.keys.append(self.line, self.store.chains.probe, position)
        self.highest = max(self.highest, position)

    def expire(self, edge: int) -> None:
        """`edge` is how far the other side has come."""
        while self.line.first:
            reach = self.keys.rows[self.line.first].time + self.size
            if self.line.length <= self.most and reach + self.lateness >= edge:
                return
            self.gone = max(self.gone, reach)
            self.drop_first()
            self.host.breathe()

    def drop_first(self) -> None:
        self.store.chains.probe.copy(self.keys.pop(self.line).values)
        row = self.store.rows.rows[self.store.take_out()]
        if self.outer and not row.matches:
            self.emit_alone(row.values, PLUS, self.clock.now)

    def finish(self) -> int:
        if self.outer:
            self.expire(NEVER)
        return self.clock.now


class StreamSide(Side):
    """Where the join is by tuples, every position is 0."""

    def __init__(self, host: Host, mine: Recent, theirs: Recent) -> None:
        super().__init__(host, mine.store, theirs.store)
        self.mine = mine
        self.theirs = theirs

    def arrive(self, position: int, time: int, keyed: bool) -> None:
        met, index = 0, self.other.first() if keyed else 0
        while index:
            row, ahead = self.other.rows.rows[index], position - self.theirs.positions[index]
            if ahead <= self.theirs.size and -ahead <= self.mine.size and self.matches(self.own.row, row.values, PLUS):
                met += 1
                row.matches += 1
                self.emit_pair(self.own.row, row.values, PLUS, time)
            self.host.breathe()
            index = row.next
        self.mine.add(position, met)
        self.theirs.expire(self.mine.highest)
        self.mine.expire(self.theirs.highest)
