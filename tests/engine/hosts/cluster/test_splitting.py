"""A split flow gives a single machine's rows, rejections and exit status."""

import json
import random
from collections import defaultdict

import pytest

from headrace.expressions.python import unload_functions
from tests.engine.command import headrace, written
from tests.engine.splitting import without_spark

INPUTS = """format: 1
nodes:
  A: {type: input, schema: {k: string, n: long, v: double, t: timestamp, at: timestamp}, time_field: at}
  B: {type: input, schema: {k: string, n: int, v: double, t: timestamp, at: timestamp}, time_field: at}
"""
FIELDS = "fields: {c: count(), s: max(v), last: lastval(n), ratio: 10 / (count() - 3)}"


def aggregate(*dimensions, source="A", name="X", more=""):
    listed = ", ".join(f"D{number}: {{{each}}}" for number, each in enumerate(dimensions))
    return (
        f"{name}: {{type: aggregate, from: {source}, dimensions: {{{listed}}}, group_by: {{k: k}}, {FIELDS}, {more}}}"
    )


def window(name, source, settings="by: time, size: 5"):
    return f"{name}: {{type: window, from: {source}, {settings}}}"


FIELD, TUMBLING = "type: field, field: t", "type: field, field: t, advance: 10, size: 10"
TOTALS = "X: {type: relation_aggregate, from: W, group_by: {k: k}, fields: {c: count()}}"
STREAMS = "type: join, from: [A, B], predicate: input1.k == input2.k, fields: {k: input1.k, a: input1.n, b: input2.n}"
BY_KEY = "partition_by: [k]"
FLOWS = {
    "two dimensions": [aggregate("type: tuple, advance: 3, size: 3", TUMBLING)],
    "panes": [aggregate(f"{FIELD}, advance: 4, size: 10, offset: 1, lateness: 3")],
    "emissions": [aggregate(f"{FIELD}, advance: 10, size: 20, emit: 3")],
    "spans": [aggregate(f"{FIELD}, size: 7")],
    "empty windows": [aggregate(f"{TUMBLING}, empty_windows: true, lateness: 2")],
    "jumps": [aggregate(f"{TUMBLING}, max_jump: 25")],
    "own time": [aggregate(f"{TUMBLING}, per_group: true")],
    "two fields": [aggregate(TUMBLING, "type: field, field: v, advance: 50, size: 100")],
    "calendar": [aggregate(f"{FIELD}, calendar: day, zone: Asia/Kolkata")],
    "clock": [aggregate("type: time, advance: 3, size: 9")],
    "empty clock": [aggregate("type: time, advance: 5, size: 5, empty_windows: true")],
    "clock and field": [aggregate("type: time, advance: 7, size: 7", f"{TUMBLING}, timeout: 4")],
    "predicate": [aggregate("type: predicate, open: v > 30, close: v < 20")],
    "late port": [aggregate(TUMBLING, more="late_port: true"), 'Late: {type: output, from: "X:2"}'],
    "filtered union": [
        "U: {type: union, from: [A, B]}",
        "F: {type: filter, from: U, predicates: [100 / (n % 7) > 17]}",
        aggregate(TUMBLING, source="F"),
    ],
    "computed key": [
        "M: {type: map, from: A, fields: {let low: lower(k), k: low + 'x'}}",
        aggregate(TUMBLING, source="M"),
    ],
    "two aggregates": [
        aggregate(TUMBLING, name="P"),
        aggregate(f"{FIELD}, advance: 3, size: 6", name="Q"),
        "X: {type: union, from: [P, Q]}",
    ],
    "cascade": [
        aggregate(TUMBLING, name="P"),
        "X: {type: aggregate, from: P, dimensions: {D: {type: time, advance: 9, size: 9}}, "
        "group_by: {k: k}, fields: {c: sum(c)}}",
    ],
    "time window": [window("W", "A"), TOTALS],
    "row window": [window("W", "A", f"by: rows, size: 3, {BY_KEY}"), TOTALS],
    "field window": [window("W", "A", f"by: field, field: t, size: 9, {BY_KEY}"), TOTALS],
    "sessions": [f"W: {{type: session_window, from: A, gap: 3, {BY_KEY}}}", TOTALS],
    "batches": [
        f"W: {{type: batch_window, from: A, by: rows, size: 3, {BY_KEY}}}",
        f"X: {{type: relation_aggregate, from: W, emits: inserted, {BY_KEY}, fields: {{k: k, c: count()}}}}",
    ],
    "sorted": [f"W: {{type: sort_window, from: A, size: 2, order_by: {{v: asc}}, {BY_KEY}}}", TOTALS],
    "ticks": [window("W", "A"), TOTALS.replace("X:", "R:"), "X: {type: to_stream, from: R, net: true}", "\ntick: 2"],
    "join": [
        window("L", "A"),
        window("R", "B", "by: time, size: 8, slide: 2"),
        "X: {type: join, from: [L, R], kind: left, predicate: input1.k == input2.k, "
        "fields: {k: input1.k, a: input1.n, b: input2.n}}",
    ],
    "join of two types": [
        window("L", "A"),
        window("R", "B"),
        "X: {type: join, from: [L, R], predicate: input1.n == input2.v, fields: {k: input1.n, b: input2.k}}",
    ],
    "join by values": [f"X: {{{STREAMS}, by: values, first_field: t, first_size: 6, lateness: 1}}"],
    "join by tuples": [f"X: {{{STREAMS}, by: tuples, first_size: 9, second_size: 4}}"],
    "distinct": ["M: {type: map, from: A, keep: [k]}", window("W", "M"), "X: {type: distinct, from: W}"],
    "numbered": [
        f"S: {{type: bsort, from: A, field: t, size: 2, {BY_KEY}}}",
        f"X: {{type: sequence, from: S, {BY_KEY}}}",
    ],
    "delayed": [f"X: {{type: delay, from: A, by: 4, {BY_KEY}}}"],
    "pattern": [
        f"X: {{type: pattern, from: [A, B], template: every input1 as a -> not input2 as b for 3, {BY_KEY}, "
        "fields: {k: k, n: a.n}}"
    ],
    "partition": ["P: {type: partition, from: A, keys: [k]}", "X: {type: sequence, from: P, partition_by: [key]}"],
    "stateless": ["X: {type: map, from: A, fields: {q: 10 / (n % 5), seen: now()}}"],
}


@pytest.fixture(autouse=True)
def _no_spark(monkeypatch):
    without_spark(monkeypatch)


def flow_file(folder, nodes):
    return written(
        folder / "f.flow.yaml", INPUTS + "".join(f"  {n}\n" for n in ["Out: {type: output, from: X}", *nodes])
    )


def lines(chance, count, large):
    clock, made = 66503.0, []  # shortly before midnight in India
    for _ in range(count):
        clock += chance.choice([0, 0, 0.25, 0.5, 1, 1, 2, 11])
        cells = [
            chance.choice([*"abcdeAB", "a long key", ""]),
            chance.choice([*range(8), "", large]),
            chance.choice([*range(8), "-0.0", "", *range(10, 130, 10)]),
            chance.choice([clock] * 12 + [clock - 2, clock - 5, clock - 30, clock + 3, ""]),
            chance.choice([clock] * 40 + [clock - 1, "never"]),
        ]
        made.append(",".join(map(str, cells)) + "\n")
    return made


def data_file(path, rows):
    return written(path, "k,n,v,t,at\n" + "".join(rows))


def by_key(events):
    found = defaultdict(list)
    for event in events:
        found[event["stream"], event["row"]["k"]].append(event)
    return found


def outcome(errors, *arguments):
    done = headrace("run", *arguments, "--format", "jsonl", "--errors", errors)
    assert done.status < 2, done.err
    return done.status, by_key(done.events), sorted(errors.read_text().splitlines())


def compare_batches(folder, nodes, seed, *options, count=150):
    chance = random.Random(seed)
    a, b = (
        data_file(folder / "a.csv", lines(chance, count, 2**62 + 1)),
        data_file(folder / "b.csv", lines(chance, count, 9)),
    )
    arguments = [folder / "e.jsonl", flow_file(folder, nodes), "--input", f"A={a}", "--input", f"B={b}", *options]
    alone = outcome(*arguments)
    assert alone[1]
    assert outcome(*arguments, "--cluster", "here", "--partitions", chance.randint(2, 4)) == alone


@pytest.mark.parametrize("name", FLOWS)
def test_a_batch_equals_a_single_machine(tmp_path, name):
    compare_batches(tmp_path, FLOWS[name], name)


@pytest.mark.slow
@pytest.mark.parametrize("name", FLOWS)
def test_so_it_does_on_more_data(tmp_path, name):
    for seed, options in enumerate([(), ("--keep-open",), ("--start", "66490")]):
        compare_batches(tmp_path, FLOWS[name], seed, *options, count=400)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["clock and field", "join by values"])
def test_so_it_does_once_the_scout_and_the_members_are_compiled(tmp_path, monkeypatch, name):
    monkeypatch.setattr("headrace.runtime.tiers.WORTH_COMPILING", 0)
    monkeypatch.setattr("headrace.runtime.compilation.Compilation.done", True)
    compare_batches(tmp_path, FLOWS[name], 1, "--engine", "native")


def test_modules_constants_and_the_users_functions_reach_the_partitions(tmp_path):
    source = "import headrace\n\n@headrace.function(pure=True)\ndef shout(text: str) -> str:\n    return text.upper()\n"
    functions = written(tmp_path / "mine.py", source)
    inner = ["M: {type: map, from: A, fields: {k: shout(k) + END}}", aggregate(TUMBLING, source="M")]
    text = flow_file(tmp_path, [*inner, "\nconstants: {END: \"'!'\"}"]).read_text()
    written(tmp_path / "inner.flow.yaml", text)
    try:
        compare_batches(
            tmp_path, ["X: {type: module, from: [A, B], file: inner.flow.yaml}"], 1, "--functions", functions
        )
    finally:
        unload_functions(functions)


def rows_in(folder):
    return [json.loads(line) for part in sorted(folder.glob("part-*")) for line in part.read_text().splitlines()]


def rows_by_key(rows):
    return by_key({"stream": "Out", "row": row} for row in rows)


@pytest.mark.parametrize(
    "name", ["two dimensions", "panes", "empty windows", "jumps", "clock", "cascade", "ticks", "sessions"]
)
def test_rounds_and_restarts_equal_a_single_machine(tmp_path, name):
    flow, rows = flow_file(tmp_path, FLOWS[name]), lines(random.Random(name), 150, 2**62 + 1)
    (folder := tmp_path / "in").mkdir()
    out, errors = tmp_path / "out.jsonl", tmp_path / "errors"
    for number, (start, stop) in enumerate([(0, 1), (1, 70), (70, 70), (70, 150)]):
        data_file(folder / f"{number}.csv", rows[start:stop])
        options = ["--state", tmp_path / "state", "--once", "--partitions", 3, "--output", out, "--errors", errors]
        done = headrace("run", flow, "--input", f"A={folder}", "--cluster", "here", *options)
        assert done.status < 2, done.err
    whole, all_rows, all_errors = data_file(tmp_path / "a.csv", rows), tmp_path / "all.jsonl", tmp_path / "e.jsonl"
    headrace("run", flow, "--input", f"A={whole}", "--output", all_rows, "--errors", all_errors)

    def placeless(rejections):
        return sorted((each["entry"], each["node"], each["cause"], str(each["row"])) for each in rejections)

    assert rows_by_key(rows_in(out)) == rows_by_key(map(json.loads, all_rows.read_text().splitlines()))
    assert placeless(rows_in(errors)) == placeless(map(json.loads, all_errors.read_text().splitlines()))
