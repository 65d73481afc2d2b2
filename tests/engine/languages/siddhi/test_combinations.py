"""Any window with any select, order, rate and partition, against a slow and obvious model of the step."""

import random
import statistics
from collections import defaultdict
from dataclasses import dataclass

import pytest

from tests.engine.harness import same
from tests.engine.languages.siddhi.running import rows, started

WINDOWS = {
    "": "",
    "time": "time(4 sec)",
    "length": "length(3)",
    "timeLength": "timeLength(4 sec, 3)",
    "externalTime": "externalTime(ts, 4)",
    "timeBatch": "timeBatch(4 sec)",
    "eagerTimeBatch": "timeBatch(4 sec, true)",
    "lengthBatch": "lengthBatch(3)",
    "eagerLengthBatch": "lengthBatch(3, true)",
    "externalTimeBatch": "externalTimeBatch(ts, 4)",
    "session": "session(4 sec)",
    "sort": "sort(3, k, 'desc', ts)",
    "delay": "delay(4 sec)",
}


class Window:
    """Its steps are lists of a sign and a row. A row is (p, k, v, ts, arrival)."""

    def __init__(self, kind):
        self.kind, self.held, self.open, self.end = kind, [], [], None

    def leave(self, count):
        gone, self.held = self.held[:count], self.held[count:]
        return [(-1, row) for row in gone]

    def close(self):
        step = self.leave(len(self.held)) + [(1, row) for row in self.open]
        self.held, self.open = self.open, []
        return step

    def tick(self, now):
        due = sum(row[4] + 4 <= now for row in self.held)
        if self.kind in ("time", "timeLength") or (self.kind == "session" and due == len(self.held)):
            return self.leave(due)
        if self.kind == "delay":
            return [(1, row) for _, row in self.leave(due)]
        boundary = self.kind in ("timeBatch", "eagerTimeBatch") and self.end is not None and not (now - self.end) % 4
        return self.close() if boundary else []

    def arrive(self, row):
        kind, step = self.kind, []
        self.end = (row[3] + 4 if kind == "externalTimeBatch" else row[4]) if self.end is None else self.end
        if kind in ("timeBatch", "lengthBatch", "externalTimeBatch"):
            if kind == "externalTimeBatch" and row[3] >= self.end:
                step, self.end = self.close(), row[3] + 4 - (row[3] - self.end) % 4
            self.open.append(row)
            return self.close() if kind == "lengthBatch" and len(self.open) == 3 else step
        if kind in ("length", "timeLength", "eagerLengthBatch") and len(self.held) == 3:
            step = self.leave(3 if kind == "eagerLengthBatch" else 1)
        while kind == "externalTime" and self.held and self.held[0][3] + 4 <= row[3]:
            step += self.leave(1)
        self.held.append(row)
        step += [] if kind == "delay" else [(1, row)]
        if kind == "sort" and len(self.held) > 3:
            self.held.sort(key=lambda row: (-ord(row[1]), row[3]))
            step.append((-1, self.held.pop()))
        return step


@dataclass
class Query:
    window: str
    partitioned: bool
    aggregated: bool
    grouped: bool
    having: bool
    order: str
    limit: int
    rate: str
    events: str

    def text(self):
        items = "count() as n, sum(v) as x, min(v) as m, stdDev(v) as d, distinctCount(v) as c"
        clauses = {
            f"from S#window.{WINDOWS[self.window]}" if self.window else "from S": True,
            f"select p, k, {items if self.aggregated else 'ts as n, v as x'}": True,
            "group by k": self.grouped,
            "having x != 3": self.having,
            f"order by x {self.order}": self.order,
            f"limit {self.limit} offset {self.limit - 1}": self.limit,
            f"output {self.rate} every 3 events": self.rate,
            f"insert {self.events} events into Out": True,
        }
        query = " ".join(clause for clause, wanted in clauses.items() if wanted)
        query = f"partition with (p of S) begin {query} end" if self.partitioned else query
        return f"define stream S (p int, k string, v int, ts long); {query}"


class Model:
    def __init__(self, query):
        self.query, self.window = query, Window(query.window)
        self.groups, self.counts, self.waiting, self.out = defaultdict(list), defaultdict(int), [], []

    def candidate(self, sign, row):
        values = self.groups[self.query.grouped and row[1]]
        (values.append if sign > 0 else values.remove)(row[2])
        known = [value for value in values if value is not None]
        results = (sum(known), min(known), float(statistics.pstdev(known))) if known else (None,) * 3
        return (
            (*row[:2], len(values), *results, len(set(values))) if self.query.aggregated else (*row[:2], row[3], row[2])
        )

    def step(self, changes):
        query, survivors = self.query, {}
        for number, (sign, row) in enumerate(changes):
            result = self.candidate(sign, row)
            if query.events in ("all", "current" if sign > 0 else "expired") and not (query.having and result[3] == 3):
                survivors[row[1] if query.grouped else 0 if query.aggregated else number] = sign, result
        runs, direction = [], {"asc": 1, "desc": -1, "": 0}[query.order]
        for sign, result in survivors.values():
            runs.append((runs[-1][0] + (runs[-1][1] != sign) if runs else 0, sign, result))
        if query.order:
            runs.sort(key=lambda each: (each[0], each[2][3] is None, direction * (each[2][3] or 0)))
        for *_, result in runs[query.limit - 1 :][: query.limit] if query.limit else runs:
            self.rated(result)

    def rated(self, result):
        rate, group = self.query.rate, self.query.grouped and result[1]
        self.waiting.append((group if rate == "last" else len(self.waiting), result))
        self.counts[group] += 1
        if not rate or (rate == "first" and self.counts[group] % 3 == 1):
            self.out.append(result)
        if rate in ("all", "last") and len(self.waiting) == 3:
            self.out += dict(self.waiting).values()
            self.waiting = []


def compare(window, chance, engine):
    def maybe(*choices):
        return chance.choice(choices or (True, False))

    rate, events = maybe("", "", "all", "first", "last"), maybe("current", "all", "all", "expired")
    query = Query(window, maybe(), maybe(), maybe(), maybe(), maybe("", "asc", "desc"), maybe(0, 0, 1, 2), rate, events)
    run, models = started(query.text(), engine), [Model(query), Model(query)]
    for now in range(60):
        run.app.advance(now * 1_000_000)
        for model in models:
            model.step(model.window.tick(now))
        for _ in range(0 if 25 < now < 38 else maybe(0, 0, 1, 1, 3)):
            row = (maybe(0, 1), maybe(*"abc"), maybe(1, 2, 3, 5, None), now + maybe(0, 0, -3))
            run.app.send("S", row)
            model = models[row[0] * query.partitioned]
            model.step(model.window.arrive((*row, now)))
        for key, model in enumerate(models):
            got = [row for row in rows(run) if row[0] * query.partitioned == key]
            assert same(model.out, got), f"{query.text()}, at {now}"


@pytest.mark.parametrize("window", WINDOWS)
def test_on_the_python_tier(window):
    for seed in range(14):
        compare(window, random.Random(f"{window}{seed}"), "python")


@pytest.mark.slow
@pytest.mark.parametrize("window", WINDOWS)
def test_on_the_native_tier(window, monkeypatch):
    monkeypatch.setenv("HEADRACE_BOUNDS_CHECK", "1")
    for seed in range(2):
        compare(window, random.Random(f"{window}{seed}"), "native")
