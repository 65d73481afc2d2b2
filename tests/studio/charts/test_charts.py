import subprocess
import sys

import pytest

from headrace.values.types import parse_type
from headrace_studio import theme
from headrace_studio.charts.pane import ChartPane
from headrace_studio.charts.series import CLOCK, Design, first_design
from tests.studio.flows import pick, plan_of, session, settle, shown, wait_until  # noqa: F401

READINGS = "In: {type: input, schema: {at: timestamp, room: string, temp: double}}", "Out: {type: output, from: In}"


@pytest.fixture
def chart(qtbot, session):  # noqa: F811
    """Gives the pane, once these rows have come out."""

    def make(*rows):
        pane = shown(qtbot, ChartPane(session))
        session.start(plan_of(*READINGS))
        for row in rows:
            session.send("In", row.split("|"))
        settle(session)
        wait_until(lambda: pane.plot)
        return pane

    return make


def points(pane):
    pane.grab()
    return {each.name: list(zip(each.xs, each.ys, strict=True)) for each in pane.plot.picture.series}


def redraw(pane, chooser, text):
    before = pane.plot.picture
    pick(chooser, text)
    wait_until(lambda: pane.plot.picture is not before)


@pytest.mark.parametrize(
    ("schema", "design"),
    [
        ({"roomNo": "int", "avgTemp": "double"}, Design("line", CLOCK, "avgTemp", "roomNo")),
        ({"at": "timestamp", "paid": "long", "symbol": "string"}, Design("line", "at", "paid", "symbol")),
        ({"name": "string"}, Design("line", CLOCK, "", "name")),
    ],
)
def test_the_first_chart_suits_the_fields(schema, design):
    assert first_design({name: parse_type(type_) for name, type_ in schema.items()}) == design


def test_lines_have_a_time_axis_and_a_series_for_each_key_and_skip_what_is_no_number(chart):
    pane = chart("3|b|5", "1|<i>a|1", "2|b|2", "4|b|null", "5|b|NaN", "6|b|Infinity", "null|b|7", "7|null|8")
    assert points(pane) == {"<i>a": [(1, 1)], "b": [(2, 2), (3, 5)], "null": [(7, 8)]}
    assert (pane.plot.picture.dated, pane.legend.names) == (True, ["<i>a", "b", "null"])


def test_bars_show_the_latest_value_of_each_key(chart):
    pane = chart("1|b|1", "2|a|2", "3|b|3")
    redraw(pane, pane.kind, "Bars")
    assert (pane.plot.picture.labels, points(pane)) == (["a", "b"], {"temp": [(0, 2), (1, 3)]})
    redraw(pane, pane.kind, "Scatter")
    redraw(pane, pane.across, "row number")
    assert points(pane) == {"a": [(2, 2)], "b": [(1, 1), (3, 3)]}


@pytest.mark.parametrize("temps", [["null"], ["0"], ["1.7e308", "-1.7e308"], ["5e-324", "0"]])
def test_any_values_can_be_drawn_in_any_style(chart, temps):
    pane = chart(*(f"9999-12-31|a|{temp}" for temp in temps), "0001-01-01|a|null")
    for kind in "Scatter", "Bars", "Line":
        redraw(pane, pane.kind, kind)
        assert sum(map(len, points(pane).values())) <= len(temps)


def test_it_says_when_it_leaves_series_out(chart):
    pane = chart(*(f"{n}|room{n:02}|1" for n in range(12)))
    assert (len(points(pane)), pane.note.text()) == (8, "8 of 12 series")


def test_it_follows_the_theme(chart):
    pane = chart("1|a|1")
    for mode in "dark", "light":
        theme.apply(mode)
        assert pane.plot.grab().toImage().pixelColor(1, 1) == theme.colours().card


def test_the_studio_starts_without_pyqtgraph():
    code = "import sys, headrace_studio.window.main_window; sys.exit('pyqtgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
