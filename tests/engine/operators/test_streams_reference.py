"""Merge, BSort, Gather, Heartbeat, Sequence and the join of streams, each against the slow and obvious way."""

import random
from collections import defaultdict

import pytest

from tests.engine.harness import Run

SECOND = 1_000_000
pytestmark = pytest.mark.parametrize(
    ("engine", "seeds"), [("python", 12), pytest.param("native", 2, marks=pytest.mark.slow)]
)


@pytest.fixture(autouse=True)
def bounds_checked(monkeypatch):
    monkeypatch.setenv("HEADRACE_BOUNDS_CHECK", "1")


def events_of(seed, ports):
    """Each is a clock time, a port and a row (k, t, id), where t mostly rises."""
    chance, now, position, events = random.Random(seed), 0, -10, []
    for number in range(150):
        now += chance.choice([0, 0, 1, 2, 9])
        position += chance.choice([0, 1, 1, 3])
        t = position - chance.choice([0] * 12 + [1, 4, 15])
        events.append((now, chance.randrange(ports), (chance.choice(["a", "b", "a long key", None]), t, number)))
    return events


def compare(engine, seeds, ports, settings, reference, t_type="long"):
    """The reference yields (how many events have been sent, a row), with None for a row that is rejected."""
    names = [f"In{port}" for port in range(ports)]
    nodes = "".join(f"{name}: {{type: input, schema: {{k: string, t: {t_type}, id: long}}}}\n" for name in names)
    nodes += f"It: {{from: [{', '.join(names)}], {settings}}}\nOut: {{type: output, from: It}}"
    for seed in range(seeds):
        run, got, events = Run(nodes, engine), [], events_of(seed, ports)
        for sent, event in enumerate([*events, None], 1):
            if event:
                now, port, (k, t, number) = event
                run.app.advance(now * SECOND)
                run.send((k, t * SECOND if t_type == "timestamp" else t, number), stream=names[port])
            else:
                run.app.finish()
            got += [(sent, tuple(row)) for row in run.out] + [(sent, None)] * len(run.rejections)
            run.rows.clear()
            run.rejections.clear()
        assert got == list(reference(events))
        assert got


@pytest.mark.parametrize(("ports", "grouped"), [(2, False), (3, True)])
def test_merge(engine, seeds, ports, grouped):
    def reference(events):
        groups = {}
        for sent, (_, port, row) in enumerate(events, 1):
            highest, held = groups.setdefault(grouped and row[0], ({}, []))
            highest[port] = max(highest.get(port, row[1]), row[1])
            held.append((highest[port], port, sent, row))
            held.sort()
            while held and len(highest) == ports and held[0][0] <= min(highest.values()):
                yield sent, held.pop(0)[-1]
        yield from ((len(events) + 1, each[-1]) for _, held in groups.values() for each in held)

    compare(engine, seeds, ports, f"type: merge, field: t, partition_by: [{'k' * grouped}]", reference)


@pytest.mark.parametrize(("by", "size", "grouped"), [("tuples", 1, False), ("tuples", 5, True), ("values", 4, True)])
def test_bsort(engine, seeds, by, size, grouped):
    def reference(events):
        groups, seen = defaultdict(list), defaultdict(list)
        for sent, (_, _, row) in enumerate(events, 1):
            held = groups[key := grouped and row[0]]
            seen[key].append(row[1])
            held.append(row)
            held.sort(key=lambda each: each[1])
            while len(held) > size if by == "tuples" else held[0][1] <= max(seen[key]) - size:
                yield sent, held.pop(0)
        yield from ((len(events) + 1, row) for held in groups.values() for row in held)

    compare(
        engine, seeds, 1, f"type: bsort, field: t, by: {by}, size: {size}, partition_by: [{'k' * grouped}]", reference
    )


@pytest.mark.parametrize(
    ("ports", "duplicates", "timeout", "span"),
    [(2, "last", 0, 0), (3, "first", 12, 0), (3, "error", 0, 6), (2, "last", 9, 5)],
)
def test_gather(engine, seeds, ports, duplicates, timeout, span):
    def reference(events):
        waiting, highest = {}, float("-inf")

        def out(key):
            rows = waiting.pop(key)["rows"]
            return key, *(value for port in range(ports) for value in rows.get(port, (None,) * 3)[1:])

        def behind(edge):
            keys = [key for key in waiting if span and waiting[key]["t"] + span < edge]
            return map(out, sorted(keys, key=lambda key: waiting[key]["t"]))

        def timed_out(now):
            return map(out, [key for key in waiting if timeout and waiting[key]["at"] + timeout <= now])

        for sent, (now, port, row) in enumerate(events, 1):
            yield from ((sent, each) for each in timed_out(now))
            if row[0] is None:
                yield sent, None
                continue
            highest = max(highest, row[1])
            yield from ((sent, each) for each in behind(highest))
            rows = waiting.setdefault(row[0], {"at": now, "t": row[1], "rows": {}})["rows"]
            if port not in rows or duplicates == "last":
                rows[port] = row
            elif duplicates == "error":
                yield sent, None
            yield from ((sent, each) for each in ([out(row[0])] if len(rows) == ports else behind(highest)))
        for ending in (behind, timed_out):
            yield from ((len(events) + 1, each) for each in ending(float("inf")))

    limits = f", timeout: {timeout}" * bool(timeout) + f", field: t, span: {span}" * bool(span)
    compare(engine, seeds, ports, f"type: gather, key: k, duplicates: {duplicates}{limits}", reference)


@pytest.mark.parametrize(("every", "slack"), [(1, 0), (4, 3)])
def test_heartbeat(engine, seeds, every, slack):
    def reference(events):
        then, _, (_, last, _) = events[0]
        beaten = last
        for sent, (now, _, (k, t, number)) in enumerate(events, 1):
            reached = max(t, last + now - then - slack)
            yield from ((sent, (None, m * SECOND, None)) for m in range(beaten + 1, reached + 1) if not m % every)
            yield sent, (k, t * SECOND, number)
            beaten, then, last = max(beaten, reached), now, t

    compare(engine, seeds, 1, f"type: heartbeat, field: t, every: {every}, slack: {slack}", reference, "timestamp")


def test_sequence(engine, seeds):
    def reference(events):
        for sent, (_, _, row) in enumerate(events, 1):
            yield sent, (*row, sum(each[1] for _, _, each in events[:sent] if each[0] == row[0]) - 5)

    compare(engine, seeds, 1, "type: sequence, field: n, update: n + t, initial: -5, partition_by: [k]", reference)


def matches(a, b):
    return a[0] is not None and a[0] == b[0] and (a[2] + b[2]) % 3


JOIN = "type: join, predicate: input1.k == input2.k and (input1.id + input2.id) % 3 != 0"


@pytest.mark.parametrize("kind", ["inner", "full"])
def test_join_by_tuples(engine, seeds, kind):
    def reference(events):
        sides, met = ([], []), set()

        def leaving(port, sent):
            row, nulls = sides[port].pop(0), (None,) * 3
            return [(sent, nulls + row if port else row + nulls)] * (kind == "full" and row not in met)

        for sent, (_, port, row) in enumerate(events, 1):
            for other in (other for other in sides[1 - port] if matches(row, other)):
                met |= {row, other}
                yield sent, other + row if port else row + other
            sides[port].append(row)
            if len(sides[port]) > (5, 2)[port]:
                yield from leaving(port, sent)
        for port in (0, 1):
            while sides[port]:
                yield from leaving(port, len(events) + 1)

    compare(engine, seeds, 2, f"{JOIN}, kind: {kind}, by: tuples, first_size: 5, second_size: 2", reference)


@pytest.mark.parametrize("lateness", [0, 15])
def test_join_by_values(engine, seeds, lateness):
    """A tuple meets every earlier one within reach, however long ago that came; or else it is rejected."""
    sizes = (7, 3)

    def reference(events):
        sides, gone = ([], []), [0, 0]
        for sent, (_, port, row) in enumerate(events, 1):
            if any(other[1] + sizes[1 - port] >= row[1] for other in sides[1 - port][: gone[1 - port]]):
                assert not lateness
                yield sent, None
                continue
            pairs = ((other, row) if port else (row, other) for other in sides[1 - port])
            yield from ((sent, a + b) for a, b in pairs if matches(a, b) and -sizes[1] <= b[1] - a[1] <= sizes[0])
            sides[port].append(row)
            for side, rows in enumerate(sides):
                edge = max((other[1] for other in sides[1 - side]), default=-99) - lateness
                while gone[side] < len(rows) and rows[gone[side]][1] + sizes[side] < edge:
                    gone[side] += 1

    settings = f"{JOIN}, by: values, first_field: t, first_size: 7, second_size: 3, lateness: {lateness}"
    compare(engine, seeds, 2, settings, reference)
