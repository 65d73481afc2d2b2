import pytest

from headrace.flow.graph import Flow
from headrace.operators import palette
from headrace_studio.canvas.look import looks
from headrace_studio.document.arranging import added
from tests.studio.flows import plan_of


@pytest.mark.parametrize(
    ("node", "summary"),
    [
        ("type: aggregate, dimensions: {D: {type: field, field: at, size: 60, advance: 10}}", "60 s every 10 s"),
        ("type: aggregate, dimensions: {D: {type: field, field: km, size: 60}}", "60 of km"),
        ("type: window, by: field, field: at, size: 60", "last 60 s"),
        ("type: batch_window, by: field, field: at, size: 5 min", "every 5 min"),
    ],
)
def test_a_span_on_a_field_of_times_reads_as_a_time(node, summary):
    plan = plan_of("In: {type: input, schema: {km: int, at: timestamp}}", f"N: {{from: In, {node}}}")
    assert looks(plan)["N"].summary == summary


def test_an_aggregate_is_summed_up_by_its_most_telling_function():
    node = "type: aggregate, dimensions: {D: {type: tuple, size: 2}}, fields: {first: openval(), far: sum(km)}"
    plan = plan_of("In: {type: input, schema: {km: int}}", f"N: {{from: In, {node}}}")
    assert looks(plan)["N"].summary == "sum(km), 2 tuples"


def test_a_new_nodes_name_keeps_its_words_apart():
    assert added(Flow(), palette()["table_append"](), (0, 0))[1] == "AppendToTable1"
