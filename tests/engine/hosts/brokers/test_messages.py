import json
import time
from contextlib import closing

import pytest

from headrace.connectors.brokers import links
from headrace.hosts.brokers.driver import Undelivered
from headrace.values.problems import HeadraceError
from tests.engine.brokers import Cluster, broker_flow
from tests.engine.servers import eventually

TRADES = "symbol: string, price: double, size: long"
GOOD = [("A", 1.5, 2**60 + 1), ('line\n"two", é', None, 2), ("", 3.0, None)]
SPELLED = {
    "json": [
        b'{"symbol": "A", "price": 1.5, "size": 1152921504606846977}',
        '{"symbol": "line\\n\\"two\\", é", "price": null, "size": 2}'.encode(),
        b'{"symbol": "", "price": 3.0, "size": null}',
    ],
    "csv": [b"A,1.5,1152921504606846977", '"line\n""two"", é",,2'.encode(), b'"",3,'],
}
BAD = {
    "json": [b"", b" ", b"{", b"7", b'{"size": "x"}', b'{"other": 1}', b"\xff\xfe", b"\0\1", b"{}\n{}", b"[{}]"],
    "csv": [b"", b" ", b'"open,1,2', b"A,1", b"A,1,x", b"A,1,2,3", b"\xff,1,2", b"\0\1", b"A,1,2\nB,1,2", b",,"],
}


def bound(broker, topic, **settings):
    return {"broker": broker.address, "topic": topic, **settings}


def numbered(numbers):
    return [json.dumps({"n": n}).encode() for n in numbers]


@pytest.mark.parametrize("payload", ["json", "csv"])
def test_rows_pass_exactly_and_each_bad_message_is_one_rejected_row(broker, live, tmp_path, payload):
    broker.listen("out")
    ends = (bound(broker, topic, payload=payload) for topic in ("in", "out"))
    run = live(broker_flow(tmp_path, *ends, TRADES)).until_all("connected")
    broker.send("in", [each for bad in BAD[payload] for each in (*SPELLED[payload], bad)])
    count = len(BAD[payload])
    run.until(lambda: len(run.rows) + len(run.rejections) >= 4 * count)
    assert run.rows == GOOD * count
    assert [each.entry for each in run.rejections] == list(range(4, 4 * count + 1, 4))
    assert run.rejections[1].origin in ("a message on in", "in, partition 0, offset 7")
    assert all(each.node == "In" and each.cause for each in run.rejections)
    eventually(lambda: len(broker.read("out")) >= 3 * count)
    assert broker.read("out") == SPELLED[payload] * count


def test_json_may_be_laid_out_reordered_or_mapped(cluster, live, tmp_path):
    messages = [b'{\r\n  "size": 1,\n  "Symbol": "A"\n}\n', b'["B", 2, 3]', b'{"last": 4, "spare": true}']
    cluster.send("in", messages)
    flow = broker_flow(tmp_path, bound(cluster, "in"), None, TRADES)
    flow.write_text(flow.read_text() + "    columns: {price: last}\n")
    run = live(flow)
    run.until(lambda: len(run.rows) + len(run.rejections) == 3)
    assert run.rows == [("A", None, 1), ("B", 2.0, 3), (None, 4.0, None)]


@pytest.mark.parametrize(
    ("payload", "messages"), [("csv", [b"+,1", b"-,1"]), ("json", [b'{"sign": "+", "n": 1}', b'{"sign": "-", "n": 1}'])]
)
def test_a_relation_keeps_its_signs(cluster, live, tmp_path, payload, messages):
    cluster.listen("out")
    cluster.send("in", messages)
    run = live(broker_flow(tmp_path, *(bound(cluster, t, payload=payload) for t in ("in", "out")), relation="true"))
    run.until(lambda: len(cluster.read("out")) == 2)
    assert cluster.read("out") == messages


def test_a_time_field_moves_the_clock_and_an_ambiguous_date_spoils_one_row(cluster, live, tmp_path):
    cluster.send("in", [b'{"at": 5}', b'{"at": "03/04/2026"}', b'{"at": "1970-01-01T00:00:09Z"}'])
    run = live(broker_flow(tmp_path, bound(cluster, "in"), None, "at: timestamp", time_field="at"))
    run.until(lambda: len(run.rows) == 2)
    assert (run.driver.now, ["date_order" in each.cause for each in run.rejections]) == (9_000_000, [True])


def test_a_broker_that_goes_away_and_returns_costs_no_row(broker, live, tmp_path):
    broker.listen("out")
    run = live(broker_flow(tmp_path, bound(broker, "in"), bound(broker, "out"))).until_all("connected")
    broker.send("in", numbered(range(100)))
    run.until(lambda: len(broker.read("out")) == 100)
    broker.go_away()
    run.until_all("reconnecting")
    run.driver.send("In", [100])
    assert run.driver.link_statuses()["Out"].text.endswith("1 row waiting")
    broker.come_back()
    run.until_all("connected")
    broker.send("in", numbered(range(101, 200)))
    run.until(lambda: len(set(broker.read("out"))) == 200)
    assert list(dict.fromkeys(broker.read("out"))) == numbered(range(200))
    assert any(notice.startswith(f"In: {broker.address}: reconnecting") for notice in run.notices)


@pytest.mark.parametrize("state", ["", "state"])
def test_what_is_sent_before_the_flow_has_reconnected_is_kept(broker, live, tmp_path, state):
    run = live(broker_flow(tmp_path, bound(broker, "in")), state and tmp_path / state).until_all("connected")
    broker.go_away()
    run.until_all("reconnecting")
    time.sleep(1)  # so that it has backed off
    broker.come_back()
    broker.send("in", numbered(range(10)))
    assert run.until(lambda: len(run.rows) >= 10).rows == [(n,) for n in range(10)]


def test_a_broker_that_starts_late_is_waited_for(broker, live, tmp_path):
    broker.go_away()
    run = live(broker_flow(tmp_path, bound(broker, "in"))).until_all("connecting: ")
    broker.come_back()
    run.until_all("connected")
    broker.send("in", numbered([1]))
    assert run.until(lambda: run.rows).rows == [(1,)]


def test_rows_that_never_arrive_are_reported_and_the_state_stays_behind_them(broker, live, tmp_path):
    flow = broker_flow(tmp_path, None, bound(broker, "out"))
    run = live(flow, tmp_path / "state").until_all("connected")
    run.driver.send("In", [1])
    broker.go_away()
    run.driver.hurry(0.2)
    with pytest.raises(Undelivered, match="has not acknowledged 1 row"):
        run.driver.send("In", [2])
    with pytest.raises(Undelivered):
        run.driver.close()
    broker.come_back()
    assert live(flow, tmp_path / "state").driver.app.counts()["In", 1] == 1


def test_a_restart_carries_on_with_what_came_meanwhile(broker, live, tmp_path):
    flow = broker_flow(tmp_path, bound(broker, "in"))
    first = live(flow, tmp_path / "state").until_all("connected")
    broker.send("in", numbered(range(50)))
    first.until(lambda: len(first.rows) == 50).driver.close()
    broker.send("in", numbered(range(50, 60)))
    second = live(flow, tmp_path / "state")
    assert second.until(lambda: (59,) in second.rows).rows == [(n,) for n in range(50, 60)]


def test_a_fast_broker_is_slowed(broker, live, tmp_path, monkeypatch):
    monkeypatch.setattr(links, "MOST_MESSAGES", 100)
    run = live(broker_flow(tmp_path, bound(broker, "in"))).until_all("connected")
    broker.send("in", numbered(range(5000)))
    eventually(lambda: run.driver.links["In"].waiting >= 100)
    time.sleep(0.3)
    assert run.driver.links["In"].waiting <= 2100
    assert run.until(lambda: len(run.rows) >= 5000).rows == [(n,) for n in range(5000)]


def test_an_output_that_is_cut_off_holds_the_flow_back(broker, live, tmp_path, monkeypatch):
    monkeypatch.setattr(links, "MOST_MESSAGES", 3)
    broker.go_away()
    run = live(broker_flow(tmp_path, None, bound(broker, "out")))
    run.driver.hurry(0.1)
    with pytest.raises(Undelivered, match="3 rows"):
        [run.driver.send("In", [n]) for n in range(10)]


def test_mqtt_takes_wildcards_and_unacknowledged_messages(mosquitto, live, tmp_path):
    run = live(broker_flow(tmp_path, bound(mosquitto, "rooms/+/heat"))).until_all("connected")
    mosquitto.send("rooms/1/light", numbered([0]))
    mosquitto.send("rooms/2/heat", numbered([2]), qos=0)
    assert run.until(lambda: run.rows).rows == [(2,)]


def test_kafka_reads_every_partition_and_keeps_a_key_in_one(live, tmp_path):
    with closing(Cluster(brokers=3)) as cluster:
        cluster.create("in", 3)
        cluster.listen("out", 4)
        cluster.send("in", numbered(n % 20 for n in range(300)), lambda number: number % 3)
        run = live(broker_flow(tmp_path, bound(cluster, "in"), bound(cluster, "out", key="n")))
        run.until(lambda: len(cluster.read("out")) == 300).driver.close()
        places = {(each.key(), each.partition()) for each in cluster.messages("out")}
    assert sorted(int(key) for key, _ in places) == list(range(20))
    assert len({partition for _, partition in places}) > 1


@pytest.mark.parametrize("most", [500, links.MOST_MESSAGES])
def test_a_backlog_over_several_partitions_plays_in_the_order_it_was_sent(live, tmp_path, monkeypatch, most):
    monkeypatch.setattr(links, "MOST_MESSAGES", most)
    with closing(Cluster(brokers=2)) as cluster:
        cluster.create("in", 4)  # the last stays empty
        cluster.send("in", numbered(range(20_000)), lambda number: number % 7 % 3)
        run = live(broker_flow(tmp_path, bound(cluster, "in")))
        run.until(lambda: len(run.rows) >= 20_000).driver.close()
    assert run.rows == [(n,) for n in range(20_000)]


def test_kafka_remembers_where_latest_was(cluster, live, tmp_path):
    cluster.send("in", numbered([1]))
    flow = broker_flow(tmp_path, bound(cluster, "in", start_at="latest"))
    first = live(flow, tmp_path / "state").until_all("connected")
    first.driver.close()
    cluster.send("in", numbered([2]))
    second = live(flow, tmp_path / "state")
    assert first.rows + second.until(lambda: second.rows).rows == [(2,)]


def test_kafka_says_when_messages_were_deleted_before_they_were_read(cluster, live, tmp_path):
    flow = broker_flow(tmp_path, bound(cluster, "in"))
    cluster.send("in", numbered([0]))
    first = live(flow, tmp_path / "state")
    first.until(lambda: first.rows).driver.close()
    cluster.send("in", [message + b" " * 500_000 for message in numbered(range(1, 21))])  # it keeps 5 MiB
    second = live(flow, tmp_path / "state")
    second.until(lambda: (20,) in second.rows)
    assert any("no longer has in, partition 0, offset 1;" in notice for notice in second.notices)


def test_kafka_offsets_are_not_used_on_another_cluster(cluster, live, tmp_path):
    cluster.send("in", numbered([0]))
    first = live(broker_flow(tmp_path, bound(cluster, "in")), tmp_path / "state")
    first.until(lambda: first.rows).driver.close()
    with closing(Cluster()) as other, pytest.raises(HeadraceError, match="not the cluster that the flow began with"):
        live(broker_flow(tmp_path, bound(other, "in")), tmp_path / "state").until_all("connected")


def test_a_row_too_large_for_kafka_stops_the_flow(cluster, live, tmp_path):
    run = live(broker_flow(tmp_path, None, bound(cluster, "in"), "text: string"))
    run.driver.send("In", ["x" * 2**21])
    with pytest.raises(HeadraceError, match=r"the broker of Out: .* bytes was refused"):
        run.driver.flush()
