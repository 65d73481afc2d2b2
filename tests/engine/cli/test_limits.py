"""One step past each limit of docs/limits.md."""

import pytest

from tests.engine.command import headrace, written

CQL, SIDDHI = "REGISTER STREAM S (v INTEGER);", "define stream S (v int);"


def flow(*nodes, type_="long"):
    lines = [f"In: {{type: input, schema: {{v: '{type_}'}}}}", *nodes]
    return "format: 1\nnodes:\n" + "".join(f"  {line}\n" for line in lines)


def mapped(expression):
    return flow(f"Op: {{type: map, from: In, fields: {{w: '{expression}'}}}}", "Out: {type: output, from: Op}")


def aggregated(*dimensions):
    named = ", ".join(f"D{number}: {{{each}}}" for number, each in enumerate(dimensions))
    node = f"Op: {{type: aggregate, from: In, dimensions: {{{named}}}, fields: {{m: median(v)}}}}"
    return flow(node, "Out: {type: output, from: Op}")


def nested(depth, opening="(", core="v"):
    return opening * depth + core + ")" * depth


def aliases():
    return "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9))


APPS = {
    "larger than 8 MiB": ("flow.yaml", lambda: "#" * (8 * 2**20 + 1)),
    "nested more than 40 deep": ("flow.yaml", lambda: "[" * 41 + "]" * 41),
    "more than 1,000,000 values": ("flow.yaml", aliases),
    "at most 5,000 nodes": ("flow.yaml", lambda: flow(*(f"N{n}: {{type: union}}" for n in range(5000)))),
    "at most 100,000 characters": ("flow.yaml", lambda: mapped("v" * 100_001)),
    "nested at most 200 deep": ("flow.yaml", lambda: mapped(nested(201, "abs("))),
    "nested at most 16 deep": ("flow.yaml", lambda: flow(type_=nested(17, "list(", "int"))),
    "at most 8 dimensions": ("flow.yaml", lambda: aggregated(*["type: tuple, size: 2"] * 9)),
    "more than 100,000 windows": ("flow.yaml", lambda: aggregated("type: tuple, advance: 1, size: 100001, emit: 2")),
    "at most 256 predicates": (
        "flow.yaml",
        lambda: flow(f"Op: {{type: filter, from: In, predicates: [{'v > 0, ' * 257}]}}"),
    ),
    "at most 60 steps": (
        "flow.yaml",
        lambda: flow(f"Op: {{type: pattern, from: In, template: {' then '.join(['input1'] * 61)}}}"),
    ),
    "at most 300,000 characters": ("cql", lambda: " " * 300_001),
    "nested at most 32 deep": ("cql", lambda: f"{CQL} SELECT {nested(33)} FROM S"),
    "nested at most 150 deep": ("cql", lambda: f"{CQL} SELECT {'v + ' * 151} v FROM S"),
    "at most 64 tables": ("cql", lambda: f"{CQL} SELECT 1 FROM {', '.join(f'S AS S{n}' for n in range(65))}"),
    "at most 1,000 columns": ("cql", lambda: f"{CQL} SELECT {'v, ' * 1000} v FROM S"),
    "may have at most 300,000": ("siddhi", lambda: SIDDHI + "from S select v insert into O;" * 10_000),
    "nested at most 40 deep": ("siddhi", lambda: f"{SIDDHI} from S select {nested(41)} as w insert into O"),
    "at most 150 deep": ("siddhi", lambda: f"{SIDDHI} from S select {'v + ' * 151} v as w insert into O"),
}
RUNS = {
    "longer than 16,777,216 characters": lambda: mapped('repeat("x", 16777216 + v)'),
    "more than 1,000,000 values": lambda: mapped("range(0, 1000000 + v)"),
    "1,000": lambda: flow("Again: {type: union, from: [In, Op], most_turns: 1000}", "Op: {type: map, from: Again}"),
}


@pytest.mark.parametrize("cause", APPS)
def test_an_app_past_a_limit_is_refused(tmp_path, cause):
    suffix, make = APPS[cause]
    done = headrace("check", written(tmp_path / f"a.{suffix}", make()))
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize("cause", RUNS)
def test_a_row_past_a_limit_is_rejected(tmp_path, cause):
    app, rows = written(tmp_path / "a.flow.yaml", RUNS[cause]()), written(tmp_path / "t.csv", "v\n1\n")
    done = headrace("run", app, "--input", rows, "--engine", "python")
    assert done.status == 1
    assert cause in done.err


def test_modules_that_go_too_deep(tmp_path):
    for depth in range(18):
        inner = f"M: {{type: module, from: In, file: m{depth + 1}.flow.yaml}}"
        written(tmp_path / f"m{depth}.flow.yaml", flow(inner) if depth < 17 else flow())
    assert headrace("check", tmp_path / "m1.flow.yaml").status == 0
    assert "16 deep" in headrace("check", tmp_path / "m0.flow.yaml").err


@pytest.mark.parametrize("option", ["--input", "--events"])
def test_a_line_that_is_too_long(tmp_path, option):
    rows = written(tmp_path / "t.jsonl", b'{"v": 1}\n' + b"1" * (16 * 2**20 + 9))
    done = headrace("run", written(tmp_path / "a.flow.yaml", flow()), option, rows)
    assert done.status == 2
    assert "a line is longer than 16 MiB" in done.err
