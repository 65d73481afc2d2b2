"""A restart continues where the last run stopped."""

import random
import shutil

import pytest

import headrace as hr
from headrace.hosts.durable.frames import HEADING
from headrace.hosts.durable.keeping import NeedsFreshStart
from tests.engine.command import counting_flow, headrace, written
from tests.engine.servers import eventually
from tests.engine.stock import as_lines, query, stock_flow, stored_totals, totals, trades

pytestmark = [pytest.mark.usefixtures("own_settings"), pytest.mark.filterwarnings("ignore::headrace.Notice")]
CHANGES = "  Out: {type: output, from: Totals}\n"


def crashed(folder, rows, **flow):
    """The flow, in a folder as a kill would have left it after those rows."""
    (live := folder / "live").mkdir()
    with hr.start(stock_flow(live, **flow)) as app:
        for row in rows:
            app.send("Trades", row)
        shutil.copytree(live, folder / "crashed")
    return folder / "crashed" / "Stock.flow.yaml"


@pytest.mark.parametrize("heading", ["", "tick: 7"])
def test_any_restart_on_either_tier_changes_nothing(tmp_path, heading):
    rows, chance = trades(600), random.Random(1)
    ends = sorted(7 * end for end in chance.sample(range(85), 5))
    flow = stock_flow(tmp_path, more=CHANGES, heading=heading)
    whole = hr.run(flow, {"Trades": rows})["Out"].to_pylist()
    expected, seen = query(tmp_path / "Stock.sqlite", "select * from totals"), []
    for number, (start, end) in enumerate(zip([0, *ends], [*ends, len(rows)], strict=True)):
        engine = ("python", "native")[number % 2]
        seen += hr.run(flow, {"Trades": rows[start:end]}, fresh=not number, engine=engine)["Out"].to_pylist()
    assert (seen, query(tmp_path / "Stock.sqlite", "select * from totals")) == (whole, expected)


def test_a_crash_within_a_tick_loses_none_of_it(tmp_path):
    flow = crashed(tmp_path, [["A", 1, 0], ["A", 2, 1]], heading="tick: 10")
    hr.run(flow, {"Trades": [["A", 4, 2]]})
    assert stored_totals(flow.parent) == [("A", 3, 7)]


def test_a_replay_shows_nothing_twice(tmp_path):
    flow = crashed(tmp_path, [["A", 1, 0]], more=CHANGES)
    assert hr.run(flow, {"Trades": [["A", 2, 1]]})["Out"]["shares"].to_pylist() == [1, 3]


def test_a_file_is_read_on_from_where_it_was_left(tmp_path):
    rows, flow = trades(300), stock_flow(tmp_path)
    for count, notice in ((100, ""), (100, "passing over 100 rows"), (200, "passing over 100 rows")):
        done = headrace("run", flow, "--input", written(tmp_path / "t.csv", as_lines(rows[:count])))
        assert (done.status, notice in done.err, stored_totals(tmp_path)) == (0, True, totals(rows[:count]))
    done = headrace("run", flow, "--input", written(tmp_path / "t.csv", as_lines(rows[200:])))
    assert ("has been replaced" in done.err, stored_totals(tmp_path)) == (True, totals(rows))


def test_a_run_on_the_wall_clock_continues_on_it(tmp_path):
    for name in ("one.csv", "two.csv"):
        source = written(tmp_path / name, "1,1\n")
        done = headrace("run", counting_flow(tmp_path), "--input", source, "--state", tmp_path / "state")
        assert "the wall clock is used" in done.err


def test_rows_keep_their_time_of_arrival_through_a_kill(processes, tmp_path):
    text = """format: 1
nodes:
  In: {type: input, schema: {n: int}}
  Stamped: {type: map, from: In, fields: {at: now(), luck: random()}}
  Last: {type: window, from: Stamped, by: rows, size: 5}
  Kept: {type: table_output, from: Last, table: kept}
"""
    flow, rows = written(tmp_path / "W.flow.yaml", text), []
    for count in (1, 2, 3):
        server = processes.serve(flow)
        assert query(tmp_path / "W.sqlite", "select * from kept") == rows
        server.ask("enqueue", "In", b"1")
        server.process.kill()
        server.process.wait()
        rows = query(tmp_path / "W.sqlite", "select * from kept")
        assert len({row[1] for row in rows}) == len({row[2] for row in rows}) == count


def test_a_killed_run_carries_on(processes, tmp_path):
    rows = trades(5000)
    command = ("run", stock_flow(tmp_path, size=10**6), "--input", written(tmp_path / "t.csv", as_lines(rows)))
    hr.start(command[1]).close()
    slow = processes.start(*command, "--rate", 100)
    eventually(lambda: stored_totals(tmp_path))
    slow.kill()
    slow.wait()
    assert ("passing over" in headrace(*command).err, stored_totals(tmp_path)) == (True, totals(rows, 10**6))


def test_a_killed_run_loses_no_row_of_its_output_file(processes, tmp_path):
    flow = stock_flow(tmp_path, more="  Copy: {type: output, from: Trades}\n  Shown: {type: output, from: Trades}")
    source = written(tmp_path / "t.csv", as_lines(trades(5000)))
    command = ("run", flow, "--input", source, "--output", f"Copy={tmp_path / 'copy.csv'}")
    slow = processes.start(*command, "--rate", 100)
    assert all(slow.stdout.readline() for _ in range(20))
    slow.kill()
    slow.wait()
    assert headrace(*command).status == 0
    assert len((tmp_path / "copy.csv").read_text().splitlines()) == 5001


def test_windows_closed_by_the_end_of_input_stay_open_in_the_state(tmp_path):
    flow, state = counting_flow(tmp_path, settings="time_field: t"), tmp_path / "state"
    assert hr.run(flow, {"In": [[1, 0], [11, 0]]}, state=state)["Out"]["n"].to_pylist() == [1, 1]
    assert hr.run(flow, {"In": [[12, 0], [21, 0]]}, state=state, keep_open=True)["Out"]["n"].to_pylist() == [2]


def test_unfinished_windows_that_were_appended_are_not_appended_again(tmp_path):
    flow = counting_flow(
        tmp_path, settings="time_field: t", more="  Log: {type: table_append, from: Count, table: log}"
    )
    hr.run(flow, {"In": [[1, 0]]}, keep_open=True)
    hr.run(flow, {"In": [[2, 0]]})
    with pytest.raises(NeedsFreshStart, match="cannot be continued"):
        hr.run(flow, {"In": [[3, 0]]})
    assert query(tmp_path / "counting.sqlite", "select n from log") == [(2,)]


def test_a_changed_flow_is_refused_until_a_fresh_start_is_asked_for(tmp_path):
    source = written(tmp_path / "t.csv", as_lines(rows := trades(200)))
    headrace("run", stock_flow(tmp_path), "--input", source)
    refused = headrace("run", flow := stock_flow(tmp_path, size=50), "--input", source)
    assert refused.status == 2
    assert "the settings of Recent have changed" in refused.err
    assert ("--fresh" in refused.err, stored_totals(tmp_path)) == (True, totals(rows))
    assert headrace("run", flow, "--input", source, "--fresh").status == 0
    assert stored_totals(tmp_path) == totals(rows, 50)


def test_changes_that_hold_no_state_still_fit(tmp_path):
    hr.run(stock_flow(tmp_path), {"Trades": [["A", 1, 0]]})
    more = "  Many: {type: filter, from: Totals, predicates: [trades > 1]}\n  Out: {type: output, from: Many}"
    assert hr.run(stock_flow(tmp_path, more=more), {"Trades": [["A", 2, 1]]})["Out"]["shares"].to_pylist() == [3]


def test_a_change_to_what_writes_a_table_node_does_not_fit(tmp_path):
    def start(predicate):
        text = f"""format: 1
nodes:
  In: {{type: input, schema: {{n: int}}}}
  Seen: {{type: table, schema: {{n: int}}}}
  Some: {{type: filter, from: In, predicates: [{predicate}]}}
  Put: {{type: query, from: Some, table: Seen, operation: insert}}
"""
        hr.start(written(tmp_path / "Q.flow.yaml", text), state=tmp_path / "state").close()

    start("n > 0")
    with pytest.raises(NeedsFreshStart, match="the settings of Some have changed"):
        start("n > 1")


def test_a_journal_cut_short_anywhere_gives_the_rows_before_the_cut(tmp_path):
    flow, rows = crashed(tmp_path, trades(3)), trades(3)
    saved, counts = {path: path.read_bytes() for path in flow.parent.glob("Stock.state/*")}, []
    journal = flow.parent / "Stock.state" / "headrace.journal"
    for size in [*range(len(HEADING), len(saved[journal]), 13), len(saved[journal])]:
        for path, content in saved.items():
            path.write_bytes(content[:size] if path == journal else content)
        hr.start(flow).close()
        counts.append(sum(count for _, count, _ in stored_totals(flow.parent)))
        assert stored_totals(flow.parent) == totals(rows[: counts[-1]])
    assert (counts, set(counts)) == (sorted(counts), {0, 1, 2, 3})


@pytest.mark.parametrize("name", ["checkpoint", "journal"])
def test_damage_is_never_taken_for_state(tmp_path, name):
    flow = crashed(tmp_path, trades(3))
    content = (path := flow.parent / "Stock.state" / f"headrace.{name}").read_bytes()
    for place in range(0, len(content), len(content) // 15):
        path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(NeedsFreshStart, match=f"{name} is damaged"):
            hr.start(flow)
    path.write_bytes(content.replace(b"state 1\n", b"state 2\n"))
    with pytest.raises(NeedsFreshStart, match="has format 2"):
        hr.start(flow)
    path.unlink()
    with pytest.raises(NeedsFreshStart, match="is missing"):
        hr.start(flow)
    assert stored_totals(flow.parent) == totals(trades(3))


def test_a_row_that_is_refused_does_not_stop_a_run_with_state(tmp_path):
    with hr.start(stock_flow(tmp_path), on_error=(rejections := []).append) as app:
        for row in (["A", "x", 1], ["A", 1, None], ["A", 2, 5], ["A", 4, 4]):
            app.send("Trades", row)
    assert (len(rejections), stored_totals(tmp_path)) == (3, [("A", 1, 2)])


def test_two_runs_cannot_share_a_state(tmp_path):
    with hr.start(flow := stock_flow(tmp_path)), pytest.raises(hr.HeadraceError, match="another run is using"):
        hr.start(flow)
