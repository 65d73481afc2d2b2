from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from headrace.flow.feeds import Feed, Recipe
from tests.studio.flows import click, flow_of, press, retype, wait_until

TRADES = "In: {type: input, schema: {price: double, at: timestamp}}"


def test_a_dimensions_new_name_reaches_its_bounds(opened, editor):
    dimensions = "{D: {type: field, field: at, size: 60}, E: {type: tuple, size: 5}}"
    fields = """{span: 'closeval("D") - OpenVal(D)', other: 'openval("E")', text: '"D"'}"""
    document = opened(
        flow_of(TRADES, f"A: {{type: aggregate, from: In, dimensions: {dimensions}, fields: {fields}}}"), "A"
    )
    wait_until((dialog := editor("dimensions").edit("D")).isActiveWindow)
    retype(dialog.name, "Minute")
    press(Qt.Key.Key_Return)
    renamed = {"span": 'closeval("Minute") - OpenVal("Minute")', "other": 'openval("E")', "text": '"D"'}
    assert (document.flow.nodes["A"].operator.fields, document.plan.problems) == (renamed, [])
    assert document.undo_stack.count() == 1


def test_a_fields_new_name_reaches_an_order(view, opened, editor):
    document = opened(
        flow_of(TRADES, "S: {type: sort_window, from: In, size: 3, order_by: {price: desc, at: asc}}"), "In"
    )
    retype(editor("schema").rows[0].name, "cost")
    click(view.page.offer.accept)
    assert list(document.flow.nodes["S"].operator.order_by.items()) == [("cost", "desc"), ("at", "asc")]


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("price,at\n1.5,60\n", {}, {"cost": "price"}),
        ("paid,at\n1.5,60\n", {"price": "paid"}, {"cost": "paid"}),
        ("cost,at\n1.5,60\n", {"price": "cost"}, {}),
        ("1.5,60\n", {}, {}),
    ],
)
def test_a_renamed_field_keeps_its_column(opened, editor, tmp_path, text, before, after):
    (file := tmp_path / "in.csv").write_text(text)
    document = opened(replace(flow_of(TRADES), feeds={"In": Feed(file=str(file), columns=before)}), "In")
    retype(editor("schema").rows[0].name, "cost")
    assert document.flow.feeds["In"].columns == after


def test_a_renamed_field_keeps_its_generated_values(opened, editor):
    recipe = Recipe(kind="range", low="1", high="2")
    document = opened(replace(flow_of(TRADES), feeds={"In": Feed(source="generator", fields={"price": recipe})}), "In")
    retype(editor("schema").rows[0].name, "cost")
    assert document.flow.feeds["In"].fields == {"cost": recipe}
