import random
import threading
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path

import pytest

import headrace
from headrace.connectors import streams
from headrace.flow.checking import check_flow
from headrace.flow.feeds import Feed
from headrace.flow.file import format_flow, load_feeds, load_flow, parse_flow, save_feeds
from headrace.hosts.driving import Driver
from headrace.hosts.feeds import folder_of, open_feed, preview, propose_input
from headrace.hosts.playing import Pace, Player
from headrace.samples import samples
from tests.engine.command import echo_flow, written
from tests.engine.command import headrace as command

GENERATED = """feeds:
  In:
    source: generator
    rows: 40000
    seed: 7
    fields:
      n: {kind: sequence, start: 10, step: 2}
      k: {kind: choice, choices: [A, "No"], nulls: 10}
      p: {kind: walk, low: 99, high: 101, start: 100, step: 0.5}
      q: {kind: range, low: 1, high: 3}
"""
GENERATED_SCHEMA = "n: long, k: string, p: double, q: int, t: timestamp, b: bool, i: interval"


def test_feeds_are_saved_and_follow_their_input(tmp_path):
    flow = load_flow(echo_flow(tmp_path, GENERATED_SCHEMA, more=GENERATED))
    assert parse_flow(format_flow(flow)) == flow
    assert flow.renamed("In", "Trades").feeds == {"Trades": flow.feeds["In"]}
    assert flow.without(["In"]).feeds == flow.with_feed("In", None).feeds == {}
    save_feeds(flow.feeds, tmp_path / "app.cql")
    assert load_feeds(tmp_path / "app.cql") == flow.feeds


def test_an_app_in_another_language_plays_the_feeds_beside_it(tmp_path):
    app = written(tmp_path / "t.cql", "REGISTER STREAM R (v INTEGER);\nREGISTER QUERY Out AS SELECT v FROM R;\n")
    written(tmp_path / "R.dat", "i,i\n1,7\n")
    save_feeds({"R": Feed(file="R.dat")}, app)
    assert command("run", app, "--format", "jsonl").rows == [[7]]


@pytest.mark.parametrize("name", ["AggregateByDim", "AggregateByTime"])
def test_a_sample_plays_its_saved_feed(name):
    (tables,) = headrace.run(Path(__file__).parents[3] / "samples" / name / f"{name}.flow.yaml").values()
    assert len(tables) > 1


def test_a_generator_follows_its_recipes_and_its_seed(tmp_path):
    path = echo_flow(tmp_path, GENERATED_SCHEMA, more=GENERATED)
    table = headrace.run(path, engine="python")["Out"]
    made = table.to_pydict()
    assert made["n"] == list(range(10, 80010, 2))
    assert (set(made["k"]), set(made["q"]), set(made["b"])) == ({"A", "No", None}, {1, 2, 3}, {True, False})
    assert (made["p"][0], min(made["p"]), max(made["p"])) == (100, 99, 101)
    assert max(abs(a - b) for a, b in pairwise(made["p"])) < 0.511
    assert {(b - a).total_seconds() for a, b in pairwise(made["t"])} == {1}
    shorter = path.read_text().replace("40000", "50")
    assert headrace.run(written(path, shorter))["Out"] == table[:50]
    assert headrace.run(written(path, shorter.replace("seed: 7", "seed: 8")))["Out"] != table[:50]
    with pytest.raises(headrace.FlowError, match=r"feeds\.In\.fields\.q\.low"):
        headrace.run(written(path, shorter.replace("low: 1,", "low: 5,")))


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.name)
def test_a_proposed_input_reads_each_sample_s_files(sample):
    for file in sample.feeds.values():
        shown = preview("In", *propose_input(file, file.parent), file.parent)
        assert shown.rows
        assert not any(row.cause for row in shown.rows)


def test_a_proposed_schema_and_its_preview(tmp_path):
    file = written(
        tmp_path / "t.csv", "Trades\nid;Price (€);Trade Time;ok;n\n007;1,5;14.03.2026 09:30;true;3\n7;2;;false;4\n"
    )
    declared, feed = propose_input(file, tmp_path)
    assert declared.schema == {"id": "string", "Price": "double", "Trade_Time": "timestamp", "ok": "bool", "n": "long"}
    assert (declared.time_field, feed.file) == ("Trade_Time", "t.csv")
    shown = preview("In", declared, feed, tmp_path)
    assert [row.values for row in shown.rows] == [("007", 1.5, 1773480600000000, True, 3), ("7", 2.0, None, False, 4)]
    assert shown.columns["Price"] == "Price (€)"
    assert "no column `Price`" in preview("In", declared, Feed(file="t.csv"), tmp_path).problem


@pytest.mark.parametrize("seed", range(4))
def test_files_merge_in_time_order(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 64)
    more = "  Other: {type: input, schema: {t: long, v: int}, time_field: t}\n  Also: {type: output, from: Other}\n"
    flow, options, rows = echo_flow(tmp_path, "t: long, v: int", "time_field: t", more), [], []
    for number, stream in enumerate(["In", "Other", "In"]):
        times = sorted(chance.randrange(60) for _ in range(300))
        rows += (own := [[time, 1000 * number + index] for index, time in enumerate(times)])
        lines = [f"{t},{v}\n" for t, v in own]
        lines.insert(100 + number, "5,oops\n")
        options += ["--input", f"{stream}={written(tmp_path / f'{number}.csv', ''.join(lines))}"]
    done = command("run", flow, *options, "--format", "jsonl")
    assert done.rows == sorted(rows)
    assert all(f"{number}.csv, line {101 + number}:" in done.err for number in range(3))


class Timer:
    now = 0.0

    def __call__(self):
        return self.now


@contextmanager
def playing(folder, text, pace, settings=""):
    written(folder / "t.csv", text)
    flow = load_flow(echo_flow(folder, "t: long", "time_field: t", f"feeds:\n  In: {{file: t.csv, {settings}}}\n"))
    plan, seen, timer, threads = check_flow(flow), [], Timer(), set(threading.enumerate())
    track = open_feed("In", plan.inputs["In"], flow.feeds["In"], folder_of(flow))

    def keep(outputs):
        seen.extend(row[0] for row in outputs[0].raw_rows())

    def after(seconds):
        for _ in range(round(seconds * 8) or 1):
            timer.now += 1 / 8 if seconds else 0
            while player.play(driver) == 0:
                pass
        return seen

    with Driver(plan, keep, print) as driver, closing(Player([track], pace, timer)) as player:
        yield player, driver, after
    assert set(threading.enumerate()) == threads


def test_a_rate_with_pause_step_and_progress(tmp_path):
    with playing(tmp_path, "".join(f"{n}\n" for n in range(20)), Pace(rate=4)) as (player, driver, after):
        assert after(0) == [0]
        assert after(1) == [0, 1, 2, 3, 4]
        assert player.step(driver)
        assert len(after(5)) == 6
        assert (player.paused, player.progress[0].entries, player.progress[0].fraction) == (True, 6, 0.3)
        player.paused, player.pace = False, Pace()
        assert (after(0), player.done, player.progress[0].fraction) == (list(range(20)), True, 1)


def test_a_multiple_of_the_file_s_time(tmp_path):
    with playing(tmp_path, "100\n105\n110\n111\n", Pace(speed=10)) as (_, _, after):
        assert after(0) == [100]
        assert after(1) == [100, 105, 110]


@pytest.mark.parametrize("block", [4, 2**20])
def test_a_loop_moves_time_on(tmp_path, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    with playing(tmp_path, "".join(f"{n}\n" for n in range(10, 300, 2)), Pace(rate=400), "loop: true") as (_, _, after):
        after(0)
        assert after(1) == list(range(10, 812, 2))
