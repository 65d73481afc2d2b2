"""Aggregate, slowly and obviously: a window is a list of tuples, and every result is computed from scratch.

A tuple is (id, key, value, t, u, flag). Times and positions are whole numbers.
"""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

COLUMNS = {"t": 3, "u": 4}


def known(rows):
    return [row[2] for row in rows if row[2] is not None]


def if_any(function, least=1):
    return lambda rows: function(known(rows)) if len(known(rows)) >= least else None


def vwap(rows):
    weighed = [row for row in rows if row[2] is not None]
    return sum(row[2] * row[0] for row in weighed) / sum(row[0] for row in weighed) if weighed else None


def picked(choose):
    return lambda rows: choose((row for row in rows if row[2] is not None), key=lambda row: row[2], default=[None])[0]


MERGEABLE = {
    "count()": len,
    "countif(v > 5)": lambda rows: sum(value > 5 for value in known(rows)),
    "sum(v)": if_any(math.fsum),
    "sum(id)": lambda rows: sum(row[0] for row in rows),
    "avg(v)": if_any(statistics.fmean),
    "min(v)": if_any(min),
    "max(v)": if_any(max),
    "stdev(v)": if_any(statistics.stdev, least=2),
    "variancep(v)": if_any(statistics.pvariance),
    "firstval(v)": lambda rows: rows[0][2],
    "lastval(id)": lambda rows: rows[-1][0],
    "withmin(v, id)": picked(min),
    "withmax(v, id)": picked(max),
    "vwap(v, id)": vwap,
}
HOLISTIC = {
    "count_distinct(v)": lambda rows: len(set(known(rows))),
    "median(v)": if_any(statistics.median),
    "percentile(v, 90)": if_any(
        lambda values: statistics.quantiles(values * (1 + (len(values) == 1)), n=10, method="inclusive")[8]
    ),
}
CONDITIONS = {
    "flag": lambda rows: bool(rows[-1][5]),
    "count() >= 4": lambda rows: len(rows) >= 4,
    "v > 7": lambda rows: (rows[-1][2] or 0) > 7,
}


@dataclass(eq=False)
class Window:
    key: object
    starts: tuple
    opened_at: int
    rows: list = field(default_factory=list)
    marks: dict = field(default_factory=dict)  # by dimension: where it last emitted, or opened


class Reference:
    def __init__(self, dimensions, functions):
        self.dimensions, self.functions = dimensions, functions
        self.windows, self.out, self.late = [], [], 0
        self.counts = defaultdict(int)
        self.first, self.highest = {}, {}
        self.spans = defaultdict(list)
        self.now = self.entry = 0
        self.timeout = min((d["timeout"] for d in dimensions if "timeout" in d), default=math.inf)

    def lane(self, number, key):
        return number, key if self.dimensions[number].get("per_group") else "all"

    def frontier(self, number, key):
        dimension = self.dimensions[number]
        if dimension["type"] == "field":
            return self.highest.get(self.lane(number, key), -math.inf) - dimension.get("lateness", 0)
        return self.now if dimension["type"] == "time" else self.counts[key]

    def emit(self, window):
        self.out.append((self.entry, (window.key, *(function(window.rows) for function in self.functions))))

    def close(self, window, emits=True):
        self.windows.remove(window)
        if emits:
            self.emit(window)

    def due(self, window, number):
        """The next end or intermediate emission of a window along a field or the clock, and whether it is the end."""
        dimension, start = self.dimensions[number], window.starts[number]
        end = start + dimension.get("size", math.inf)
        mark = math.inf
        if every := dimension.get("emit"):
            mark = start + every * (max(window.marks[number] - start, 0) // every + 1)
        return (end, True) if end <= max(mark, self.frontier(number, window.key)) else (mark, False)

    def close_due(self, per_group):
        while True:
            events = []
            for order, window in enumerate(self.windows):
                for number, dimension in enumerate(self.dimensions):
                    if dimension["type"] in ("field", "time") and per_group in (None, bool(dimension.get("per_group"))):
                        at, ends = self.due(window, number)
                        if at <= self.frontier(number, window.key):
                            events.append((at, order, number, ends))
                if window.opened_at + self.timeout <= self.now:
                    events.append((window.opened_at + self.timeout, order, len(self.dimensions), True))
            if not events:
                return
            _, order, number, ends = min(events)
            window = self.windows[order]
            if number == len(self.dimensions):
                timed_out = [
                    n for n, d in enumerate(self.dimensions) if d.get("timeout") == self.timeout and "advance" not in d
                ]
                for other in self.sharing_spans(window, timed_out):
                    self.close(other)
            elif ends:
                self.close(window)
            else:
                window.marks[number] = self.frontier(number, window.key)
                self.emit(window)

    def sharing_spans(self, window, numbers):
        """End the window's spans in these dimensions."""
        for number in numbers:
            self.spans[number, window.key] = [s for s in self.spans[number, window.key] if s != window.starts[number]]
        shares = lambda other: other.key == window.key and any(other.starts[n] == window.starts[n] for n in numbers)  # noqa: E731
        return [other for other in self.windows if other is window or shares(other)]

    def advance(self, time):
        while self.now < time:
            self.now += 1
            self.close_due(per_group=False)

    def position(self, number, row):
        dimension = self.dimensions[number]
        return row[COLUMNS[dimension["field"]]] if dimension["type"] == "field" else self.frontier(number, row[1])

    def extents(self, number, row):
        dimension, key, position = self.dimensions[number], row[1], self.position(number, row)
        size, frontier = dimension.get("size", math.inf), self.frontier(number, key)
        if advance := dimension.get("advance"):
            grid = [start for start in range(-200, position + 1) if (start - dimension.get("offset", 0)) % advance == 0]
            first = 0 if dimension["type"] == "tuple" else self.first[self.lane(number, key)]
            origin = -math.inf if dimension.get("partial") else first - (first - dimension.get("offset", 0)) % advance
            return [start for start in grid if start >= origin and start + size > max(position, frontier)]
        spans = [start for start in self.spans[number, key] if start + size > frontier]
        holding = [start for start in spans if size == math.inf or start <= position < start + size]
        if "open" in dimension:
            return holding + [position] * CONDITIONS[dimension["open"]]([row])
        opens = position >= spans[-1] + size if spans else position >= frontier or size == math.inf
        return holding + [position] * opens

    def arrive(self, row, time):
        self.entry += 1
        self.advance(time)
        key = row[1]
        for per_group in (False, True):
            for number, dimension in enumerate(self.dimensions):
                if dimension["type"] in ("field", "time") and bool(dimension.get("per_group")) == per_group:
                    lane, position = self.lane(number, key), self.position(number, row)
                    self.first.setdefault(lane, position)
                    self.highest[lane] = max(self.highest.get(lane, position), position)
            self.close_due(per_group)
        extents = [self.extents(number, row) for number in range(len(self.dimensions))]
        if [] in extents:
            self.late += self.dimensions[extents.index([])]["type"] != "predicate"
            return
        for number, starts in enumerate(extents):
            self.spans[number, key] = sorted({*self.spans[number, key], *starts})
        for starts in product(*extents):
            if not any(window.key == key and window.starts == starts for window in self.windows):
                marks = {number: self.frontier(number, key) for number in range(len(starts))}
                self.windows.append(Window(key, starts, self.now, marks=marks))
        for window in self.windows:
            if window.key == key and all(start in starts for start, starts in zip(window.starts, extents, strict=True)):
                window.rows.append(row)
        self.counts[key] += 1
        self.review([window for window in self.windows if window.key == key], row)

    def review(self, windows, row):
        closing, emitting = {}, []  # whether each that closes emits as it does
        for window in windows:
            emits = False
            for number, dimension in enumerate(self.dimensions):
                if dimension["type"] == "tuple":
                    length = self.counts[window.key] - window.starts[number]
                    emits |= "emit" in dimension and length % dimension["emit"] == 0
                    if length == dimension.get("size"):
                        closing[window] = True
                elif dimension["type"] == "predicate" and window.rows[-1] is row:
                    emits |= "emit" in dimension and CONDITIONS[dimension["emit"]](window.rows)
                    if "close" in dimension and CONDITIONS[dimension["close"]](window.rows):
                        for other in self.sharing_spans(window, [number]):
                            closing[other] = closing.get(other) or "emit" not in dimension
            emitting += [window] * emits
        for window in emitting:
            if not closing.get(window):
                self.emit(window)
        for window in windows:
            if window in closing:
                self.close(window, closing[window])

    def finish(self):
        for lane in self.highest:
            if self.dimensions[lane[0]]["type"] == "field" and "size" in self.dimensions[lane[0]]:
                self.highest[lane] = 10**9
        self.close_due(per_group=None)
        timed = [(n, d["size"]) for n, d in enumerate(self.dimensions) if d["type"] == "time" and "size" in d]
        ends = (min([w.opened_at + self.timeout, *(w.starts[n] + size for n, size in timed)]) for w in self.windows)
        self.advance(max((end for end in ends if end < math.inf), default=0))
