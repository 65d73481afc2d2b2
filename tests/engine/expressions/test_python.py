import subprocess
import sys

import pytest

import headrace
from headrace.expressions.python import load_functions, unload_functions
from headrace.flow.checking import check_flow
from tests.engine.command import headrace as command
from tests.engine.command import written
from tests.engine.expressions.test_expressions import mapping
from tests.engine.harness import Run

SOURCE = """
from __future__ import annotations
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
import headrace

Path(__file__).with_suffix(".ran").touch()
calls = 0

@dataclass
class Span:
    start: datetime
    length: timedelta

@headrace.function
def twice(x: float, more: float = 0.0) -> float:
    return 2 * x + more

@headrace.function
def or_zero(x: int | None) -> int:
    return x or 0

@headrace.function
def span(n: int) -> Span:
    return Span(datetime(2026, 1, 1), timedelta(seconds=n))

@headrace.function
def end_of(span: Span) -> datetime:
    return span.start + span.length

def counted(x: int) -> int:
    global calls
    calls += 1
    return calls

headrace.function(counted)
headrace.function(name="remembered", pure=True)(counted)

@headrace.function
def wrong(n: int) -> list[int]:
    return [["1"], [1.0], [True], [2**63], "[1]", None, [1]][n]

type Price = float
type Prices = list[Price | None]

@headrace.function
def known(prices: Prices) -> Price:
    return sum(price for price in prices if price is not None)

@headrace.aggregate
def dot(xs: list[float], ys: list[float]) -> float:
    return sum(x * y for x, y in zip(xs, ys)) / (len(xs) - 1)
"""


@pytest.fixture
def module(tmp_path):
    yield (path := written(tmp_path / "mine.py", SOURCE))
    unload_functions(path)


def run_of(module, text, *values):
    load_functions(module)
    return Run(mapping({"n": "int"}, {"r": text})).send(*((value,) for value in values))


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("twice(n) + TWICE(0, n)", [9.0, 9.0, None]),
        ("known([n, 1])", [4.0, 4.0, 1.0]),
        ("or_zero(n)", [3, 3, 0]),
        ("get_second(end_of(span(n))) + to_seconds(span(n).length)", [6.0, 6.0, None]),
        ("counted(n)", [1, 2, None]),
        ("remembered(n)", [1, 1, None]),
        ("sum(maplist(twice, [n, 1]))", [8.0, 8.0, 2.0]),
    ],
)
def test_calls(module, text, results):
    assert run_of(module, text, 3, 3, None).rows["Out0"] == [(result,) for result in results]


def test_a_wrong_result_or_an_exception_rejects_the_row_and_names_the_function(module):
    run = run_of(module, "wrong(n)", *range(8))
    assert run.rows["Out0"] == [(None,), ((1,),)]
    assert ["wrong" in cause for cause in run.causes] == [True] * 6
    assert run.causes[-1] == "wrong raised IndexError: list index out of range"


def test_an_aggregate_sees_the_rows_of_its_window_that_have_no_null(module):
    load_functions(module)
    run = Run("""
        In: {type: input, schema: {x: int, y: double}}
        Last: {type: window, from: In, by: rows, size: 3}
        Dot: {type: relation_aggregate, from: Last, emits: inserted, fields: {d: "dot(x, y)", n: sum(x)}}
        Out: {type: output, from: Dot}
    """).send((1, None), (1, 2.0), (3, 4.0), (5, 6.0))
    assert run.out == [(None, 1), (14.0, 5), (22.0, 9)]
    assert [cause.rpartition(":")[0] for cause in run.causes] == ["dot raised ZeroDivisionError"]
    assert run.app.program.python_only == "Dot calls the Python aggregate dot"


def test_arguments_are_checked_by_the_annotations(module):
    load_functions(module)
    (problem,) = check_flow(mapping({"s": "string"}, {"r": "twice(s)"})).problems
    assert "it is twice(x: double, more: double) -> double" in problem.message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@headrace.function\ndef f(x) -> int: ...", "line 2: f cannot be registered: `x` needs an annotation"),
        ("@headrace.function\ndef f(x: set) -> int: ...", "`set` is not a type that a flow has"),
        ("type T = list[T]\n@headrace.function\ndef f(x: T) -> int: ...", "nested too deep"),
        ("@headrace.function\ndef abs(x: int) -> int: ...", "built in"),
        ("@headrace.aggregate\ndef f(x: int) -> int: ...", "each parameter is a list"),
        ("1 / 0", "line 2: ZeroDivisionError"),
        ("def", "SyntaxError"),
    ],
)
@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_faulty_file_is_refused_with_its_cause(module, source, message):
    with pytest.raises(headrace.HeadraceError, match=message):
        load_functions(written(module, f"import headrace\n{source}"))


FLOW = """format: 1
functions: mine.py
nodes:
  In: {type: input, schema: {x: double}}
  Twice: {type: map, from: In, fields: {x: twice(x)}}
  Out: {type: output, from: Twice}
"""


def test_a_flow_alone_runs_no_code_and_the_commands_name_the_option(module, tmp_path):
    flow, rows = written(tmp_path / "a.flow.yaml", FLOW), written(tmp_path / "in.csv", "x\n4\n")
    for arguments in (["check", flow], ["run", flow, "--input", rows], ["convert", flow, tmp_path / "b.flow.yaml"]):
        done = command(*arguments)
        assert (done.status, f"give --functions {module}" in done.err) == (2, True)
    with pytest.raises(headrace.FlowError):
        headrace.run(headrace.load(flow), {"In": [[4]]})
    assert not module.with_suffix(".ran").exists()
    assert command("run", flow, "--input", rows, "--functions", module, "--format", "jsonl").rows == [[8.0]]
    assert "Twice calls the Python function twice" in command("run", flow, "--input", rows, "--engine", "native").err
    assert headrace.run(headrace.load(flow), {"In": [[4]]})["Out"].to_pylist() == [{"x": 8.0}]


def test_importing_the_package_stays_light():
    script = "import sys, headrace; assert not {'numpy', 'pyarrow', 'lark'} & sys.modules.keys(); headrace.function"
    subprocess.run([sys.executable, "-c", script], check=True)
