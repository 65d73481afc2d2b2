from datetime import datetime

import pytest

from headrace.values.schedules import Schedule
from headrace.values.times import parse_timestamp, to_datetime
from tests.engine.harness import both_tiers
from tests.engine.languages.siddhi.running import S, out, problems


@both_tiers
def test_a_cron_trigger_fires_at_each_of_its_times(engine):
    text = "define trigger T at '10/20 * * * * ?'; from T insert into Out;"
    assert out(text, 75, engine=engine) == [(10_000,), (30_000,), (50_000,), (70_000,)]


@pytest.mark.parametrize(
    ("schedule", "following"),
    [
        ("* * * * * ?", "2026-01-30 10:00:01"),
        ("0 0 10 * * ?", "2026-01-31 10:00:00"),
        ("0 30 9 ? * mon-fri", "2026-02-02 09:30:00"),
        ("0 0 0 ? * 1", "2026-02-01 00:00:00"),
        ("0 0 22-2 ? * FRI-MON", "2026-01-30 22:00:00"),
        ("0 0 0 30 * ?", "2026-03-30 00:00:00"),
        ("0 0 0 L FEB ?", "2026-02-28 00:00:00"),
        ("0 0 0 29 2 ?", "2028-02-29 00:00:00"),
        ("0 0 0 ? * 6L", "2026-02-27 00:00:00"),
        ("0 0 0 ? * MON#2", "2026-02-09 00:00:00"),
        ("0 15,45 8 1 1 ? 2030", "2030-01-01 08:15:00"),
    ],
)
def test_the_time_that_follows_ten_on_a_friday(schedule, following):
    moment = Schedule(schedule).after(parse_timestamp("2026-01-30 10:00:00"))
    assert to_datetime(moment) == datetime.fromisoformat(following + "Z")


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [("*/5 * * * *", "has a second, minute"), ("0 60 * * * ?", "write 0 to 59"), ("0 0 0 30 2 ?", "never comes")],
)
def test_a_wrong_schedule_is_refused_at_its_place(schedule, cause):
    (problem,) = problems(f"define trigger T at '{schedule}';")
    assert cause in problem
    assert "line 1, column 21" in problem


def test_log_shows_the_events_that_reach_it(capsys):
    text = S + "from S[v > 1]#log('seen')[v > 2]#window.length(2) select sum(v) as total insert into Out;"
    assert out(text, ("a", 1), ("b", 2), ("c", 3)) == [(3,)]
    assert [line.split(" ", 1)[1] for line in capsys.readouterr().err.splitlines()] == [
        "seen: k='b', v=2",
        "seen: k='c', v=3",
    ]
