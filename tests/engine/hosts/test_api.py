import pickle
import queue
import random
import threading
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

import headrace
from tests.engine.command import counting_flow, echo_flow, written

COLUMNS = {"Symbol": ["a", None], "price": [1, 2], "extra": [0, 0]}


@pytest.mark.parametrize(
    "make",
    [
        pa.table,
        pa.record_batch,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        dict,
        lambda data: pa.table(data).to_pylist(),
    ],
)
def test_tables_of_every_kind(tmp_path, make):
    flow = headrace.load(echo_flow(tmp_path, "symbol: string, price: double"))
    assert headrace.run(flow, {"In": make(COLUMNS)})["Out"] == pa.table({"symbol": ["a", None], "price": [1.0, 2.0]})


def test_a_frame_s_index_and_mixed_objects(tmp_path):
    frame = pd.DataFrame({"v": [1, "2", None]}, index=pd.date_range("2026-03-04", periods=3, name="t"))
    rows = headrace.run(echo_flow(tmp_path, "t: timestamp, v: int"), {"In": frame})["Out"].to_pylist()
    assert rows[1:] == [
        {"t": datetime(2026, 3, 5, tzinfo=UTC), "v": 2},
        {"t": datetime(2026, 3, 6, tzinfo=UTC), "v": None},
    ]


def test_rejected_rows_raise_with_the_results(tmp_path):
    flow, table = echo_flow(tmp_path, "v: int"), pa.table({"v": [1.0, 2.5, 3.0]})
    with pytest.raises(headrace.RowsRejected, match=r"row 2: .*`2\.5` is not an int") as raised:
        headrace.run(flow, {"In": table})
    rejections = []
    assert raised.value.results == headrace.run(flow, {"In": table}, on_error=rejections.append)
    assert (raised.value.results["Out"]["v"].to_pylist(), len(rejections)) == ([1, 3], 1)


def test_the_clock_of_a_run(tmp_path):
    flow, table = counting_flow(tmp_path), pa.table({"t": [0] * 3, "v": [0] * 3, "seen": [1, 2, 11]})
    assert headrace.run(flow, {"In": table}, time_fields={"In": "seen"})["Out"]["n"].to_pylist() == [2, 1]
    with pytest.warns(headrace.Notice, match="wall clock"):
        headrace.run(flow, {"In": table})


def test_relations_have_a_sign(tmp_path):
    flow, table = echo_flow(tmp_path, "v: int", "relation: true"), pa.table({"sign": ["+", "-"], "v": [1, 1]})
    assert headrace.run(flow, {"In": table})["Out"].to_pylist() == table.to_pylist()
    rows = []
    with headrace.start(flow) as app:
        app.subscribe("Out", rows.append)
        app.send("In", [1])
        app.send("In", [1], "-")
    assert rows == table.to_pylist()


def test_a_bad_row_raises_and_the_application_goes_on(tmp_path):
    rows = []
    with headrace.start(echo_flow(tmp_path, "price: double, n: int")) as app:
        app.subscribe("Out", rows.append)
        with pytest.raises(headrace.RowsRejected, match="price: `x` is not a double; n: `y` is not an int"):
            app.send("In", ["x", "y"])
        with pytest.raises(headrace.RowsRejected, match="did you mean `price`"):
            app.send("In", {"prise": 1, "n": 1})
        app.send("In", {"price": 1})
    assert rows == [{"price": 1.0, "n": None}]
    with pytest.raises(headrace.HeadraceError, match="closed"):
        app.send("In", [1, 1])


def test_a_virtual_clock_and_a_subscriber_that_sends(tmp_path):
    counts = []
    with headrace.start(counting_flow(tmp_path), clock=0) as app:
        app.subscribe("Out", counts.append)
        app.subscribe("Out", lambda row: [app.send("In", [0, 0]) for _ in range(row["n"] + 1)])
        app.send("In", [0, 0], at=3)
        app.advance(6)
        assert counts == []
        app.advance("1 s")
        app.advance(10)
        with pytest.raises(headrace.RowsRejected, match="backwards"):
            app.send("In", [0, 0], at=3)
    assert counts == [{"n": 1}, {"n": 2}]


def test_the_wall_clock_fires_timers_and_leaves_no_thread(tmp_path):
    threads, rows = set(threading.enumerate()), queue.Queue()
    with headrace.start(counting_flow(tmp_path, size=0.02)) as app:
        app.subscribe("Out", rows.put)
        app.send("In", [0, 0])
        assert rows.get(timeout=30) == {"n": 1}
        with pytest.raises(headrace.HeadraceError, match="wall clock"):
            app.advance(1)
    assert set(threading.enumerate()) == threads


def test_the_wall_clock_ends_a_tick(tmp_path):
    text = """format: 1
tick: 20 ms
nodes:
  In: {type: input, relation: true, schema: {v: int}}
  Total: {type: relation_aggregate, from: In, fields: {total: sum(v)}}
  Out: {type: output, from: Total}
"""
    totals = queue.Queue()
    with headrace.start(written(tmp_path / "t.flow.yaml", text)) as app:
        app.subscribe("Out", lambda row: row["total"] and totals.put(row))
        app.send("In", [5])
        assert totals.get(timeout=30) == {"sign": "+", "total": 5}


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, 2], name="v"),
        pl.Series("v", [1, 2]),
        pl.DataFrame({"v": pl.Series([1, 2], dtype=pl.Int128)}),
        pl.DataFrame({"v": pl.Series([1, 2], dtype=pl.Object)}),
        pl.DataFrame({"v": [1, 2], "unused": pl.Series([1, 2], dtype=pl.Int128)}),
        np.array([[1], [2]]),
        np.array([(0, 1), (0, 2)], [("unused", "i8"), ("v", "i8")]),
        pa.table({"v": [1, 2]}).to_batches(1),
        pyarrow.dataset.dataset(pa.table({"v": [1, 2]})),
    ],
)
def test_other_holders_of_columns(tmp_path, column):
    assert headrace.run(echo_flow(tmp_path, "v: long"), {"In": column})["Out"].to_pydict() == {"v": [1, 2]}


def test_a_period_is_its_start_and_not_its_number(tmp_path):
    frame = pd.DataFrame(index=pd.period_range("2026-03", periods=1, freq="M", name="t"))
    result = headrace.run(echo_flow(tmp_path, "t: timestamp"), {"In": frame})["Out"]
    assert result.to_pylist() == [{"t": datetime(2026, 3, 1, tzinfo=UTC)}]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (pd.DataFrame([[1, 2]], columns=["v", "v"]), {}, "more than one column is called `v`"),
        ({"v": 1}, {}, "put a single row in a list"),
        ({"v": "12"}, {}, "put a single row in a list"),
        ({"v": [1]}, {"time_fields": "v"}, "give the time fields by input"),
    ],
)
def test_arguments_of_the_wrong_shape(tmp_path, data, options, cause):
    with pytest.raises(headrace.HeadraceError, match=cause):
        headrace.run(echo_flow(tmp_path, "v: long"), {"In": data}, **options)


def test_the_nulls_and_nanoseconds_of_pandas_and_numpy_in_a_row(tmp_path):
    rows = []
    with headrace.start(echo_flow(tmp_path, "v: long, t: timestamp, span: interval")) as app:
        app.subscribe("Out", rows.append)
        app.send("In", [pd.NA, pd.NaT, np.timedelta64(2000, "ns")])
        app.send("In", [1, np.datetime64("NaT", "ns"), np.timedelta64("NaT", "ns")])
    assert [list(row.values()) for row in rows] == [[None, None, timedelta(microseconds=2)], [1, None, None]]


def test_rejections_come_back_whole_from_another_process(tmp_path):
    with pytest.raises(headrace.RowsRejected) as raised:
        headrace.run(echo_flow(tmp_path, "v: long"), {"In": [["x"], [2]]})
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.count, copy.results) == (str(raised.value), 1, raised.value.results)


@pytest.mark.parametrize(("unit", "date"), [("ms", "1970-01-20"), ("us", "1970-01-01T00:28")])
def test_seconds_read_in_a_smaller_unit_are_noted(tmp_path, unit, date):
    flow = echo_flow(tmp_path, "t: timestamp", f"time_unit: {unit}")
    with pytest.warns(headrace.Notice, match=f"start at {date}.*time_unit") as notices:
        headrace.run(flow, {"In": {"t": [1_700_000_000, 1_700_000_005]}})
    assert len(notices) == 1
    with pytest.warns(headrace.Notice, match=date), headrace.start(flow) as app:
        app.send("In", [1_700_000_000])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("unit", "first"), [("s", 1), ("s", 1_700_000_000), ("ms", 5000), ("ms", 1_700_000_000_000)])
def test_times_from_zero_or_of_this_century_are_not_noted(tmp_path, unit, first):
    flow = echo_flow(tmp_path, "t: timestamp", f"time_unit: {unit}")
    assert len(headrace.run(flow, {"In": {"t": [first]}})["Out"]) == 1


@pytest.mark.parametrize("text", ["zip,place\n0150,Oslo\n00184,Rome\n", "codes,towns\nNO,Oslo\n"])
def test_a_header_that_names_no_text_field_is_not_a_row(tmp_path, text):
    with pytest.raises(headrace.HeadraceError, match="line 1: no column `code`"):
        headrace.run(echo_flow(tmp_path, "code: string, town: string"), {"In": written(tmp_path / "t.csv", text)})


def test_a_first_line_that_could_be_either_is_a_row_with_a_note(tmp_path):
    file = written(tmp_path / "t.csv", "NO,Oslo\nIT,Rome\n")
    with pytest.warns(headrace.Notice, match="line 1 names no field, so it is read as a row"):
        assert len(headrace.run(echo_flow(tmp_path, "code: string, town: string"), {"In": file})["Out"]) == 2


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_number_sent_as_a_time_means_what_its_digits_do(tmp_path, unit):
    chance, rows = random.Random(0), []
    numbers = [round(chance.uniform(0, 10 ** chance.randint(0, 11)), chance.randint(0, 9)) for _ in range(2000)]
    numbers += [0, 1, 1500, 2500, 0.0000005, 0.0000015, 0.0005, 0.0025, -1.5, 1_700_000_000, 1_700_000_000.0000005]
    with headrace.start(echo_flow(tmp_path, "a: timestamp, b: timestamp", f"time_unit: {unit}")) as app:
        app.subscribe("Out", rows.append)
        for number in numbers:
            app.send("In", [number, repr(number)])
    assert len(rows) == len(numbers)
    assert [row["a"] for row in rows] == [row["b"] for row in rows]


@pytest.mark.parametrize("engine", ["python", "native"])
def test_what_a_timer_rejects_is_not_blamed_on_the_row_that_moved_the_clock(tmp_path, engine):
    flow = counting_flow(tmp_path, more="  Bad: {type: map, from: Count, fields: {r: 'div(1, n - n)'}}\n")
    rejections, counts = [], []
    with headrace.start(flow, clock=0, engine=engine, on_error=rejections.append) as app:
        app.subscribe("Out", counts.append)
        app.send("In", [0, 1], at=3)
        app.send("In", [0, 2], at=12)
    assert counts == [{"n": 1}]
    assert [(each.node, each.row) for each in rejections] == [("Bad", None)]


@pytest.mark.parametrize("remainders", [(0, 0, 0), (0, 500, 500), (499, 501, 0)])
def test_a_column_of_nanoseconds_is_rounded_half_to_even(tmp_path, remainders):
    wholes = [-3, 9_000_000_000_000_000, 9_000_000_000_000_001]
    times = pa.array([1000 * each + rest for each, rest in zip(wholes, remainders, strict=True)], pa.timestamp("ns"))
    out = headrace.run(echo_flow(tmp_path, "t: timestamp"), {"In": {"t": times}})["Out"]["t"]
    assert out.cast(pa.int64()).to_pylist() == [round(Fraction(each.value, 1000)) for each in times]


def test_a_notice_points_at_the_caller_s_line(tmp_path):
    with pytest.warns(headrace.Notice, match="needs a clock") as notices:
        headrace.run(counting_flow(tmp_path), {"In": [[0, 1]]})
    assert {each.filename for each in notices} == {__file__}


def test_unsubscribing_twice_is_harmless(tmp_path):
    rows = []
    with headrace.start(echo_flow(tmp_path, "v: int")) as app:
        unsubscribe = app.subscribe("Out", rows.append)
        for value in (1, 2):
            app.send("In", [value])
            unsubscribe()
    assert rows == [{"v": 1}]
