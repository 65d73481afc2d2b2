import pytest

from headrace.flow.checking import check_flow
from headrace.hosts.driving import Driver
from headrace.hosts.monitoring import Monitor, Property, Watch, properties_of
from headrace.languages import language_of
from headrace.runtime.anatomy import Component, Figures, Kind, anatomy_of
from headrace.values.times import SECOND

JOIN = """REGISTER STREAM R (n INTEGER); REGISTER STREAM S (n INTEGER);
REGISTER QUERY Q AS SELECT * FROM R [ROWS 3], S [ROWS 3] WHERE R.n = S.n;"""
JOINER, WINDOW = Component(Kind.OPERATOR, "Q_Join"), Component(Kind.SYNOPSIS, "R_Rows3", "window")


@pytest.fixture(params=["python"])
def driver(request):
    plan = check_flow(language_of(".cql").translate(JOIN, "").runnable())
    with Driver(plan, lambda _: None, pytest.fail, start=0, engine=request.param) as made:
        yield made


def send(driver, stream, numbers):
    for n in numbers:
        driver.send(stream, [n])
    driver.advance(SECOND)


@pytest.mark.parametrize("driver", ["python", pytest.param("native", marks=pytest.mark.slow)], indirect=True)
def test_the_figures_are_those_of_the_running_kernel(driver):
    send(driver, "R", [1, 2])
    send(driver, "S", [2])
    figures = anatomy_of(driver.app).survey(driver.app).figures
    assert figures[JOINER] == Figures(3, 1, 3, driver.app.bytes_held("Q_Join"))
    assert [each.held for c, each in figures.items() if (c.kind, c.node) == (Kind.SYNOPSIS, "Q_Join")] == [2, 1]
    assert figures[Component(Kind.STORE, "Q_Join", "store")].size > 0
    assert {tuple(properties_of(each)) for c, each in figures.items() if c.kind == Kind.QUEUE} == {(Property.RATE,)}


def readings(driver, component, what, window, steps):
    """Each step is the time of a sample, and the rows that R is sent before it."""
    anatomy = anatomy_of(driver.app)
    monitor, found = Monitor(Watch("M", component, what, round(window * SECOND)), anatomy.ids[component]), []
    for when, count in [(0, 0), *steps]:
        send(driver, "R", [1] * count)
        found.append(monitor.sample(anatomy.survey(driver.app), when))
    return found[1:]


def test_a_rate_is_averaged_over_its_window_even_where_a_sample_is_late(driver):
    steps = [(0.2, 2), (0.4, 4), (0.6, 0), (1.0, 2), (1.2, 0)]
    found = readings(driver, Component(Kind.OPERATOR, "R"), Property.RATE, 0.6, steps)
    assert found == pytest.approx([10, 15, 10, 10 / 3, 10 / 3])


def test_rows_held_are_averaged_without_rounding(driver):
    assert readings(driver, WINDOW, Property.ROWS_HELD, 0.4, [(0.2, 1), (0.4, 1), (0.6, 5)]) == [1, 1.5, 2.5]


def test_idle_ticks_do_not_dilute_selectivity(driver):
    send(driver, "S", [1, 1])
    found = readings(driver, JOINER, Property.SELECTIVITY, 0.4, [(0.2, 0), (0.4, 1), (0.6, 0), (0.8, 0)])
    assert found == [None, 2, 2, None]
