import csv

import pytest

from headrace.flow.checking import check_flow
from headrace.flow.file import load_flow
from headrace.hosts.flow_tests.cases import Expected
from headrace.hosts.flow_tests.comparing import Actual, Comparison
from headrace.samples import guide_beside, sample, samples
from headrace.values.problems import HeadraceError
from headrace_studio.document.opening import open_document
from headrace_studio.panes.guide import GuidePane
from headrace_studio.panes.manual_input import ManualInput
from headrace_studio.window.starting import start_run
from tests.studio.flows import click, settle, shown

every_sample = pytest.mark.parametrize("each", samples(), ids=lambda each: each.name)


def opened(qtbot, session, app):
    document, form = open_document(app), shown(qtbot, ManualInput(session))
    guide = shown(qtbot, GuidePane(session, form))
    form.set_document(document)
    guide.set_document(document)
    guide.run_requested.connect(lambda: start_run(session, document, guide))
    return guide, form


@every_sample
def test_the_guide_gives_the_rows_that_it_promises(qtbot, session, tmp_path, each):
    guide, _ = opened(qtbot, session, each.copy_to(tmp_path))
    arrivals = []
    session.arrived.connect(arrivals.append)
    for number, step in enumerate(each.guide.steps):
        click(guide.cards[number].do)
        settle(session)
        rows = [row for batch in arrivals for row in batch.rows]
        assert (step.expect.keys() <= session.plan.outputs.keys(), guide.done) == (True, number + 1)
        for name, wire in session.plan.outputs.items():
            seen = [Actual(row.entry, row.time, row.sign, row.values) for row in rows if row.stream == name]
            assert not Comparison(wire, 0).in_order(list(map(Expected, step.expect.get(name, ()))), seen)
        assert not any(batch.rejections for batch in arrivals)
        arrivals.clear()
    assert any(step.expect for step in each.guide.steps)


@every_sample
def test_a_sample_is_laid_out_and_has_a_feed_for_each_input(each):
    plan = check_flow(load_flow(each.app)) if each.app.suffix == ".yaml" else open_document(each.app).plan
    assert not plan.problems
    assert plan.flow.layout.keys() == plan.flow.nodes.keys()
    assert each.feeds.keys() == plan.inputs.keys()
    for name, path in each.feeds.items():
        header, *rows = csv.reader(path.read_text().splitlines())
        assert rows
        assert set(plan.inputs[name].schema) <= set(header)


def test_fill_in_sends_nothing_and_the_guide_follows_what_is_sent(qtbot, session):
    guide, form = opened(qtbot, session, sample("AggregateByDim").app)
    click(guide.cards[0].fill)
    assert (session.running, guide.done) == (False, 0)
    guide.run_requested.emit()
    click(form.send_button)
    settle(session)
    assert (session.counts["TradesIn", 1], guide.done) == (1, 1)


def test_a_second_copy_leaves_the_first_alone(tmp_path):
    first = sample("AggregateByDim").copy_to(tmp_path)
    first.write_text("mine")
    second = sample("AggregateByDim").copy_to(tmp_path)
    assert (first.read_text(), guide_beside(second).title) == ("mine", "Two dimensions")
    assert guide_beside(second.with_name("Other.flow.yaml")) is None
    with pytest.raises(HeadraceError, match="cannot be written"):
        sample("AggregateByDim").copy_to(first)
