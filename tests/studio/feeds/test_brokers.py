from contextlib import closing

import pytest

from headrace.flow.feeds import Feed
from headrace.languages import load_app
from tests.engine.brokers import Mosquitto, broker_flow
from tests.studio.flows import cells, wait_until

pytestmark = pytest.mark.usefixtures("own_settings")


@pytest.fixture
def mosquitto(tmp_path):
    with closing(Mosquitto(tmp_path)) as started:
        started.listen("out")
        yield started


def shown(hands):
    return [row[0] for row in cells(hands.window.panes.output.table)]


def until_all(hands, state):
    session = hands.window.session
    wait_until(lambda: all(session.statuses[name].text.startswith(state) for name in ("In", "Out")))


@pytest.fixture
def running(mosquitto, studio, tmp_path):
    ends = ({"broker": mosquitto.address, "topic": topic, "payload": "csv"} for topic in ("in", "out"))
    hands = studio(broker_flow(tmp_path, *ends, between="type: map, keep: none, fields: {n: n * 2}"))
    with hands.answering("Allow"):
        hands.press("F5")
    until_all(hands, "connected")
    hands.command("Go to Feeds")
    return hands


def test_bind_both_ends_agree_and_run(mosquitto, studio, tmp_path):
    hands = studio(broker_flow(tmp_path))
    hands.command("Go to Feeds")
    for name in ("In", "Out"):
        hands.click(f"Bind {name} to a broker")
        hands.come_back()
        assert not hands.widget("Bind").isEnabled()
        for setting, text in {"Address": mosquitto.address, "Topic": name.lower()}.items():
            hands.click(setting)
            hands.type(text)
        hands.click("Bind")
        hands.come_back()
    hands.press("Ctrl+S")
    assert load_app(hands.document.path).feeds["Out"] == Feed(broker=mosquitto.address, topic="out")
    for answer, runs in (("Cancel", False), ("Allow", True)):
        with hands.answering(answer):
            hands.press("F5")
        assert hands.window.session.running == runs
    until_all(hands, "connected")
    mosquitto.send("in", [b'{"n": 1}'])
    wait_until(lambda: shown(hands) == ["1"] and mosquitto.read("out") == [b'{"n": 1}'])


def test_the_card_shows_the_state_and_pauses(mosquitto, running):
    card = running.window.panes.feeds_pane.broker_cards["In"]
    running.click("Pause In")
    assert card.state.text() == "Paused, connected"
    mosquitto.send("in", [b"1"])
    wait_until(lambda: running.window.session.brokers.links["In"].waiting)
    running.window.session.poll()
    assert shown(running) == []
    running.click("Start In")
    wait_until(lambda: shown(running) == ["2"])
    mosquitto.go_away()
    wait_until(lambda: card.state.text().startswith("Reconnecting"))
    mosquitto.come_back()
    wait_until(lambda: card.state.text() == "Connected")


def test_a_replay_writes_nothing_and_the_run_goes_on(mosquitto, running):
    session, replays = running.window.session, []
    mosquitto.send("in", [b"1", b"2"])
    wait_until(lambda: shown(running) == ["2", "4"])
    session.replayed.connect(replays.append)
    running.click(running.node("Middle"))
    running.document.edit("Rename", running.flow.renamed("Middle", "Doubled"))
    wait_until(lambda: replays)
    mosquitto.send("in", [b"3"])
    wait_until(lambda: b"6" in mosquitto.read("out"))
    assert mosquitto.read("out") == [b"2", b"4", b"6"]


def test_stop_says_what_a_broker_never_got(mosquitto, running):
    session = running.window.session
    mosquitto.go_away()
    until_all(running, "reconnecting")
    session.send("In", ["1"])
    wait_until(lambda: shown(running) == ["2"])
    running.press("F9")
    assert "has not acknowledged 1 row" in running.said
