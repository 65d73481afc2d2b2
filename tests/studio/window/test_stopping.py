"""What Stop, a closed window and a flow that outgrows its memory leave behind."""

import gc
import threading

import psutil
import pyarrow as pa
import pytest

from headrace.flow.graph import Source
from headrace.hosts.inspection.recording import Recording, Stretch
from headrace.runtime.batches import Batch
from tests.studio.flows import cells, player_of, settle, wait_until
from tests.studio.hands import CHAIN

# A list keeps a flow on the Python tier, so that no compiler is started for it.
UNCOMPILED = CHAIN.replace("price > 1", "length(list(price, 1.0)) > 1")
A_TABLE = "layout:", "  Kept: {type: table_append, from: Big, table: kept}\nlayout:"
HOARDING = """format: 1
nodes:
  In: {type: input, schema: {price: double}}
  Seen: {type: distinct, from: In}
  Out: {type: filter, from: Seen, predicates: [price < 0]}
"""


def prices(count, size=10_000):
    for start in range(0, count, size):
        yield Batch({"In": pa.record_batch({"price": pa.array(range(start, start + size), pa.float64())})})


def children():
    return set(psutil.Process().children())


@pytest.fixture
def left_behind(tmp_path, monkeypatch):
    """Gives the threads and processes that are new. The collector is off, as it would end some of them by luck."""
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))
    before = {*threading.enumerate(), *children()}
    gc.disable()
    yield lambda: {*threading.enumerate(), *children()} - before
    gc.enable()


@pytest.fixture(params=["Stop", "close"])
def end(request):
    def end(user):
        user.document.undo_stack.setClean()
        user.window.session.stop() if request.param == "Stop" else user.window.close()
        assert not user.window.session.running

    return end


def played(user, count=30_000):
    user.press("F5")
    user.window.session.play(player_of(prices(count)))
    settle(user.window.session)
    return user


def edit(user, old, new):
    user.document.rewrite("Edit", user.document.written().replace(old, new))


def hold_up(pause, reached):
    """A stand-in for a replay's `pause` that stays there until that raises, as a very long replay would."""

    def held(*arguments):
        reached.set()
        for _ in range(3000):
            pause(*arguments)
            threading.Event().wait(0.001)

    return held


def test_while_the_compiler_is_at_work(studio, left_behind, end):
    user = studio(CHAIN)
    user.press("F5")
    user.window.session.play(player_of(prices(10**9)))
    wait_until(lambda: children() & left_behind())
    end(user)
    assert not left_behind()


def test_while_the_history_is_listed_and_its_kernels_are_compiled(studio, left_behind):
    user = studio(CHAIN)
    played(user)
    wait_until(lambda: len(children() & left_behind()) > 1)
    user.command("go to history")
    user.window.session.send("In", ["7"])
    wait_until(lambda: user.window.panes.replay.errands.is_pending("history"))
    user.window.session.stop()
    assert not children() & left_behind()
    wait_until(lambda: not (left_behind() or user.window.panes.replay.errands.busy))
    assert user.window.panes.replay.history.table.log.rowCount() == 10_000  # the list is not given up


def test_after_a_look_into_a_wire(studio, left_behind, end):
    user = played(studio(CHAIN))
    assert user.window.session.recent(Source("Big"))[-1].values == (29_999,)
    end(user)
    assert not left_behind()


@pytest.mark.parametrize("flow", [UNCOMPILED, UNCOMPILED.replace(*A_TABLE)], ids=["replay", "preview"])
def test_after_a_replay_or_its_preview(studio, left_behind, end, flow):
    user, replays = played(studio(flow), 10_000), []
    user.window.session.replayed.connect(replays.append)
    edit(user, "> 1", "> 0")
    wait_until(lambda: replays)
    end(user)
    assert (replays[0].failure, left_behind()) == ("", set())


def test_during_a_replay(studio, left_behind, end):
    user, replays = played(studio(CHAIN)), []
    session = user.window.session
    session.replayed.connect(replays.append)

    def endless(recording):
        moves = [("start", (0,)), *[("play", (batch,)) for batch in prices(10_000)] * 10**6]
        return Recording(recording.plan, [Stretch(0, 10**10, 0, lambda: moves)])

    wait_until(lambda: len(children() & left_behind()) > 1)
    before = children()
    session.rerun(session.plan, endless)
    session.rerun(session.plan)  # it waits its turn
    wait_until(lambda: children() - before)
    end(user)
    assert (replays, left_behind()) == ([], set())


def test_during_an_explanation(studio, left_behind, end):
    user, reached = studio(CHAIN), threading.Event()
    replay = user.window.panes.replay
    replay.errands.pause = hold_up(replay.errands.pause, reached)
    played(user)
    user.window.panes.output.table.selectRow(0)
    wait_until(reached.is_set)
    end(user)
    assert not left_behind()
    assert replay.explain.tuples.hint.text() == "The replay behind this was given up at Stop."


@pytest.mark.parametrize("answer", ["Keep Saving", "Close Anyway"])
def test_closing_asks_before_it_gives_up_a_save(studio, left_behind, tmp_path, answer):
    user, released = played(studio(UNCOMPILED), 10_000), threading.Event()
    replay, events = user.window.panes.replay, tmp_path / "events.jsonl"
    pause = replay.errands.pause

    def held():
        while not released.wait(0.01):
            pause()

    replay.errands.pause = held
    with user.answering(events):
        replay.history.ask_to_save()
    with user.answering(answer):
        assert user.window.close() == (answer == "Close Anyway")
    released.set()
    wait_until(lambda: not replay.errands.saving)
    saved = [path.read_text().count('"In"') for path in tmp_path.glob("*events*")]
    assert saved == ([10_000] if answer == "Keep Saving" else [])


def test_a_row_is_still_explained_after_stop(studio, left_behind):
    user = played(studio(CHAIN))
    user.press("F9")
    user.window.panes.output.table.selectRow(0)
    wait_until(lambda: user.window.panes.replay.questions.answer)
    assert user.widget("Tuples behind it").text() == "It rests on tuple 20,001."
    user.window.close()
    assert not left_behind()


def test_after_a_look_at_a_table(studio, left_behind, end):
    user = studio(CHAIN.replace(*A_TABLE))
    user.press("F5")
    user.command("go to tables")
    user.window.session.send("In", ["7"])
    wait_until(lambda: cells(user.window.panes.tables.table) == [["7"]])
    end(user)
    wait_until(lambda: not left_behind())


@pytest.mark.parametrize("native", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_flow_that_outgrows_its_memory_gives_it_back_and_can_be_mended(studio, left_behind, monkeypatch, native):
    monkeypatch.setenv("HEADRACE_MEMORY_LIMIT", "8M")
    user = studio(HOARDING if native else HOARDING.replace("price < 0", "length(list(price)) < 0"))
    session = user.window.session
    user.press("F5")
    app = session._worker.driver.app
    if native:
        session._do(lambda driver: driver.app.tiers.go_native())
    session.play(player_of(prices(10**9)))
    wait_until(lambda: not session.running)
    assert user.message.text().startswith("Seen: the flow was stopped, as its state would outgrow the limit of 8 MiB")
    assert (app.bytes_held("Seen"), left_behind()) == (0, set())
    user.message.accept()
    user.come_back()
    edit(user, "type: distinct", "type: union")
    played(user)
    assert (session.running, session.counts["Seen", 1]) == (True, 30_000)
