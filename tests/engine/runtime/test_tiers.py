import itertools
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from headrace.flow.file import save_flow
from headrace.kernel.native.cache import cache_folder
from headrace.runtime.application import Stopped
from headrace.runtime.budget import OutOfMemory
from headrace.runtime.compilation import CompilerFailed
from tests.engine.command import written
from tests.engine.harness import Run, both_tiers, flow_of

DOUBLING = """
    In: {type: input, schema: {n: long}}
    Op: {type: map, from: In, fields: {n: n * 2}}
    Out: {type: output, from: Op}
"""
BY_KEY = """
    In: {type: input, schema: {t: long, k: string}}
    Op:
      type: aggregate
      from: In
      dimensions: {T: {type: field, field: t, advance: 1000, size: 1000}}
      group_by: {k: k}
      fields: {n: count(), again: "lastval(k) + ' and a constant that is long'"}
    Out: {type: output, from: Op}
"""


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))


@both_tiers
def test_a_flow_of_a_hundred_nodes(engine):
    kinds = [
        "{{type: map, from: {0}, fields: {{n: n + 1}}}}",
        "{{type: filter, from: {0}, predicates: [n > 0]}}",
        "{{type: split, from: {0}}}",
        "{{type: union, from: ['{0}:2']}}",
    ] * 2 + [
        "{{type: aggregate, from: {0}, dimensions: {{N: {{type: tuple, advance: 1, size: 1}}}}, fields: {{n: sum(n)}}}}"
    ]
    nodes = [f"N{number + 1}: " + kinds[number % len(kinds)].format(f"N{number}") for number in range(99)]
    flow = "\n".join(["N0: {type: input, schema: {n: long}}", *nodes, "Out: {type: output, from: N99}"])
    assert Run(flow, engine).send((1,), (-5,), (10,), stream="N0").out == [(23,), (32,)]


def test_a_chain_longer_than_the_usual_stack():
    nodes = [f"N{number + 1}: {{type: union, from: N{number}}}" for number in range(1500)]
    flow = "\n".join(["N0: {type: input, schema: {n: long}}", *nodes, "Out: {type: output, from: N1500}"])
    assert Run(flow).send((1,), stream="N0").out == [(1,)]


def test_branches_run_in_port_order_and_then_in_the_order_of_the_file():
    run = Run("""
        Out: {type: output, from: All}
        All: {type: union, from: [A, B, C]}
        A: {type: map, from: "Fork:2", fields: {n: 3}}
        C: {type: map, from: Fork, fields: {n: 1}}
        B: {type: map, from: Fork, fields: {n: 2}}
        Fork: {type: split, from: In}
        In: {type: input, schema: {n: int}}
    """)
    assert run.send((0,)).out == [(1,), (2,), (3,)]
    assert run.app.counts()["All", 1] == 3


def test_a_small_run_stays_on_the_python_tier_and_a_large_one_moves(own_cache):
    run = Run(DOUBLING, "auto").play([(1,)] * 100)
    assert run.app.tiers.current == "python"
    assert not cache_folder().exists()
    sent, deadline = 100, time.monotonic() + 100
    while run.app.tiers.current == "python" and "failed" not in run.app.tiers.reason and time.monotonic() < deadline:
        run.play([(1,)] * 10_000)
        sent += 10_000
        time.sleep(0.05)
    assert run.app.tiers.current == "native"
    assert run.send((4,)).out == [(2,)] * sent + [(8,)]
    assert run.app.counts()["Op", 1] == sent + 1


def test_few_rows_that_take_much_work_start_the_compiler(own_cache, monkeypatch):
    monkeypatch.setattr("headrace.runtime.tiers.thread_time", itertools.count().__next__)  # a second for each part
    run = Run(DOUBLING, "auto").play([(n,) for n in range(100)])
    assert run.app.tiers.reason in ("the compiler is at work", "compiled to machine code")
    assert run.out == [(2 * n,) for n in range(100)]
    run.app.close()


def test_a_damaged_or_unwritable_cache_changes_no_result(own_cache):
    Run(DOUBLING, "native")
    (kernel,) = cache_folder().iterdir()
    kernel.write_bytes(kernel.read_bytes()[:-100] + bytes(100))
    assert Run(DOUBLING, "native").send((2,)).out == [(4,)]
    kernel.unlink()
    cache_folder().rmdir()
    cache_folder().write_text("a file in the folder's way")
    assert Run(DOUBLING, "native").send((2,)).out == [(4,)]


def test_a_compiler_that_fails_leaves_the_flow_on_the_python_tier(own_cache, monkeypatch):
    monkeypatch.setattr(sys, "executable", os.devnull)
    run = Run(DOUBLING, "auto").play([(1,)] * 30_000)
    assert (len(run.out), run.app.tiers.current) == (30_000, "python")
    assert "the compiler could not start" in run.app.tiers.reason
    with pytest.raises(CompilerFailed):
        Run(DOUBLING, "native")


def test_a_flow_with_a_list_says_why_it_cannot_compile():
    flow = "In: {type: input, schema: {xs: list(int)}}\nOut: {type: output, from: In}"
    assert Run(flow, "auto").play([((1, None),), (None,)]).out == [((1, None),), (None,)]
    with pytest.raises(CompilerFailed, match="In has a field that is a list"):
        Run(flow, "native")


def test_long_strings_survive_the_sweeping_of_their_pool():
    run, keys = Run(BY_KEY, "native"), [f"{'key ' * 30}{t // 2}" for t in range(60_000)]
    for start in range(0, len(keys), 1501):
        run.play(list(enumerate(keys))[start : start + 1501])
    run.app.finish()
    assert run.out == [(key, 2, f"{key} and a constant that is long") for key in keys[::2]]


@pytest.mark.parametrize(("first", "second"), [("python", "native"), ("native", "python"), ("native", "native")])
def test_a_snapshot_carries_on_in_a_flow_with_other_stateless_nodes(first, second):
    before = Run(BY_KEY, first).send((1, "a rather long key"), (2, "b"))
    after = Run(BY_KEY.replace("Op:", "Tap: {type: output, from: In}\n    Op:").replace("is long", "differs"), second)
    assert after.app.state_shapes() == before.app.state_shapes()
    after.app.restore(before.app.snapshot())
    after.send((3, "a rather long key"), (1000, "b"))
    assert after.out == [
        ("a rather long key", 2, "a rather long key and a constant that differs"),
        ("b", 1, "b and a constant that differs"),
    ]


@both_tiers
def test_one_endless_clock_jump_can_be_interrupted(engine):
    run = Run(
        """
        In: {type: input, schema: {n: long}}
        Op: {type: aggregate, from: In, dimensions: {T: {type: time, emit: 1 us}}, fields: {n: count()}}
        """,
        engine,
    ).send((1,))
    threading.Timer(0.05, run.app.interrupt).start()
    with pytest.raises(Stopped):
        run.app.advance(10**17)


@both_tiers
def test_an_output_that_fills_within_one_call_is_drained_in_order(engine):
    run = Run(
        """
        In: {type: input, schema: {n: long}}
        Op: {type: aggregate, from: In, dimensions: {T: {type: time, emit: 1 us}}, fields: {at: now()}}
        Out: {type: output, from: Op}
        """,
        engine,
    ).send((1,))
    run.app.advance(70_000)
    assert run.out == [(moment,) for moment in range(1, 70_001)]


@both_tiers
def test_state_that_outgrows_the_limit_stops_the_flow_and_names_the_node(engine, monkeypatch):
    monkeypatch.setenv("HEADRACE_MEMORY_LIMIT", "8M")
    run = Run(
        """
        In: {type: input, schema: {n: long}}
        Few: {type: window, from: In, by: rows, size: 10}
        Seen: {type: distinct, from: In}
        """,
        engine,
    )
    batches = ([(n,) for n in range(start, start + 10_000)] for start in range(0, 3_000_000, 10_000))
    with pytest.raises(OutOfMemory, match=r"Seen: .* the limit of 8 MiB"):
        list(map(run.play, batches))
    with pytest.raises(Stopped):
        run.send((1,))


def test_long_strings_sent_one_at_a_time_survive_the_sweeping_of_their_pool():
    run, keys = Run(BY_KEY, "native"), [f"{'key ' * 30}{t // 2 % 20_000}" for t in range(90_000)]
    run.send(*enumerate(keys)).app.finish()
    assert run.out == [(key, 2, f"{key} and a constant that is long") for key in keys[::2]]


def test_a_compiler_that_is_killed_changes_no_result(own_cache):
    run = Run(DOUBLING, "auto").play([(1,)] * 20_000)
    for child in psutil.Process().children():
        if "headrace.runtime.compiler" in child.cmdline():
            child.kill()
    while run.app.tiers.may_move:
        run.send((1,))
    assert (run.app.tiers.current, set(run.out)) == ("python", {(2,)})
    assert "the compiler failed" in run.app.tiers.reason


def test_processes_that_compile_at_once_agree_and_leave_a_sound_cache(own_cache, tmp_path):
    save_flow(flow_of(DOUBLING), app := tmp_path / "a.flow.yaml")
    numbers = written(tmp_path / "n.csv", "n\n" + "".join(f"{n}\n" for n in range(60_000)))
    command = [sys.executable, "-m", "headrace.cli", "run", app, "--input", numbers, "--engine", "native"]
    with ThreadPoolExecutor() as pool:
        printed = list(pool.map(subprocess.check_output, [command] * 2))
    entries = {path: path.stat().st_mtime_ns for path in cache_folder().iterdir()}
    printed.append(subprocess.check_output(command))
    assert set(printed) == {b"n\n" + b"".join(b"%d\n" % (2 * n) for n in range(60_000))}
    assert len(entries) == 2  # the flow's kernel, and the scanner
    assert entries == {path: path.stat().st_mtime_ns for path in cache_folder().iterdir()}
