"""Tables, the questions that they raise, and attaching to a server."""

import pytest

from headrace.flow.feeds import Feed
from headrace.hosts.api import run
from headrace.hosts.feeds import open_table
from headrace.hosts.playing import Player
from tests.engine.command import echo_flow
from tests.engine.stock import stock_flow, stored_totals
from tests.studio.flows import wait_until

pytestmark = [pytest.mark.usefixtures("own_settings"), pytest.mark.filterwarnings("ignore::headrace.Notice")]


def shown(table):
    return [table.log.texts_at(row) for row in range(table.log.rowCount())]


def send(hands, stream, *texts):
    assert hands.window.panes.manual_input.fill(stream, texts)
    hands.click("Send Data")


def test_a_global_table_is_shown_live_and_the_next_run_continues_it(studio, tmp_path):
    hands = studio(stock_flow(tmp_path))
    table = hands.window.panes.tables.table
    for expected in (["A", "1", "5"], ["A", "2", "10"]):
        hands.press("F5")
        send(hands, "Trades", "A", "5", "1")
        wait_until(lambda expected=expected: shown(table) == [expected])
        hands.press("F9")
    assert [column.title for column in table.log.columns] == ["symbol", "trades", "shares"]
    assert (shown(table), stored_totals(tmp_path)) == ([["A", "2", "10"]], [("A", 2, 10)])
    with hands.answering("Start Fresh"):
        hands.command("Run from a Fresh Start")
    assert (hands.window.session.running, stored_totals(tmp_path)) == (True, [])


def test_a_local_table_needs_no_file_and_goes_at_stop(studio, tmp_path):
    hands = studio(stock_flow(tmp_path, table=""))
    table = hands.window.panes.tables.table
    hands.press("F5")
    send(hands, "Trades", "A", "5", "1")
    wait_until(lambda: shown(table) == [["A", "1", "5"]])
    hands.press("F9")
    assert (shown(table), [path.name for path in tmp_path.iterdir()]) == ([], ["Stock.flow.yaml"])


def test_state_that_does_not_fit_is_discarded_only_on_request(studio, tmp_path):
    run(stock_flow(tmp_path), {"Trades": [["A", 1, 0]]})
    hands = studio(stock_flow(tmp_path, size=5))
    for answer, running, rows in (("Cancel", False, [("A", 1, 1)]), ("Start Fresh", True, [])):
        with hands.answering(answer):
            hands.press("F5")
        assert (hands.window.session.running, stored_totals(tmp_path)) == (running, rows)


def test_it_asks_once_before_writing_outside_the_flows_folder(studio, tmp_path):
    (inner := tmp_path / "inner").mkdir()
    hands = studio(stock_flow(inner, "table: totals, database: ../out.db"))
    for answer, allowed in (("Cancel", False), ("Allow", True)):
        with hands.answering(answer):
            hands.press("F5")
        assert hands.window.session.running == (tmp_path / "out.db").exists() == allowed
    hands.press("F9", "F5")
    assert hands.window.session.running


def attached(hands, server):
    with hands.answering(server.port):
        hands.command("Attach to Server")
    return hands.window.session


def test_attached_to_a_server(studio, processes, tmp_path):
    server = processes.serve(stock_flow(tmp_path, more="  Out: {type: output, from: Totals}"))
    session = attached(hands := studio(), server)
    panes = hands.window.panes
    assert list(hands.flow.nodes) == ["Trades", "Recent", "Totals", "Kept", "Out"]
    send(hands, "Trades", 'A, "B"', "5", "10")
    wait_until(lambda: shown(panes.output.table) == [["+", 'A, "B"', "1", "5"]])
    server.ask("enqueue", "Trades", b"C,7,11\n")
    wait_until(lambda: len(shown(panes.output.table)) == 2)
    wait_until(lambda: {wire.count for wire in hands.canvas.diagram.wires.values()} == {2})
    send(hands, "Trades", "D", "1", "3")
    wait_until(lambda: panes.errors.count == 1)
    assert "time runs backwards" in shown(panes.errors.table)[0][1]
    panes.docks.bring_up("Tables")
    wait_until(lambda: shown(panes.tables.table) == [['A, "B"', "1", "5"], ["C", "1", "7"]])
    assert not hands.window.clock.end.isEnabled()
    hands.press("F9")
    assert (session.running, server.ask("status")["nodes"]["Trades"]["rows"]) == (False, [2])


def test_a_feed_goes_to_the_server_and_its_shutdown_is_told(studio, processes, tmp_path):
    server = processes.serve(flow := echo_flow(tmp_path, "n: int, text: string"))
    session = attached(hands := studio(flow), server)
    assert len(hands.window.workspace.tabs) == 1
    track = open_table("In", session.plan.inputs["In"], [[1, "a\nb"], ["x", "c"], [3, None]], Feed())
    session.play(Player([track]))
    wait_until(lambda: shown(hands.window.panes.output.table) == [["1", "a\nb"], ["3", "null"]])
    server.ask("shutdown")
    wait_until(lambda: not session.running)
    assert (hands.window.panes.errors.count, "has been shut down" in hands.message.text()) == (1, True)
