import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from headrace.flow.file import load_flow
from headrace.flow.graph import Source
from headrace.samples import sample
from tests.studio.flows import click, flow_of, press, retype

TRADES = "In: {type: input, schema: {price: double, at: timestamp}, time_field: at}"


@pytest.fixture
def two_dimensions():
    return load_flow(sample("AggregateByDim").app)


def test_with_nothing_selected_it_edits_the_flow(view, opened):
    document = opened(flow_of(TRADES))
    retype(view.page.form.editors["tick"].edit, "1 fortnight")
    assert "fortnight" in view.page.form.editors["tick"].message.text()
    retype(view.page.form.editors["tick"].edit, "2 s")
    assert (document.plan.tick, document.undo_stack.count()) == (2_000_000, 1)


def test_a_fault_is_told_once_whichever_tab_is_on_show(view, opened):
    opened(flow_of("In: {type: input}"), "In")
    for tab in "Edit Schema", "General":
        click(view.page.tabs.buttons[tab])
        shown = [each.text() for each in view.findChildren(QLabel) if each.isVisible()]
        assert shown.count("An input needs at least one field") == 1


def test_general_renames_describes_and_disables(view, opened):
    document = opened(flow_of(TRADES, "Out: {type: output, from: In}"), "In")
    page = view.page
    click(page.tabs.buttons["General"])
    for name, complaint in (("Out", "already a node"), ("9 lives", "not a name"), ("class", "")):
        retype(page.name_editor.edit, name)
        press(Qt.Key.Key_Return)
        assert complaint in page.name_editor.message.text()
    retype(page.general.editors["description"].edit, "<b>hi")
    click(page.general.editors["disabled"].check)
    node = document.flow.nodes["class"]
    assert (node.description, node.disabled, document.flow.nodes["Out"].sources) == ("<b>hi", True, (Source("class"),))


def test_a_name_left_unconfirmed_goes_to_its_own_node(view, opened):
    document = opened(flow_of(TRADES, "Other: {type: input}"), "In")
    view.page.tabs.choose("General")
    retype(view.page.name_editor.edit, "First")
    document.select(["Other"])
    assert list(document.flow.nodes) == ["First", "Other"]
    assert view.page.title.text() == "Other"


def test_a_schema_is_typed_with_the_keyboard_alone(opened, editor):
    document = opened(flow_of("In: {type: input}"), "In")
    editor("schema").add_button.setFocus()
    for texts in (["symbol", "string", "12"], ["n", "int"]):
        press(Qt.Key.Key_Space)
        for text in texts:
            QTest.keyClicks(QApplication.focusWidget(), text)
            press(Qt.Key.Key_Tab)
        press(Qt.Key.Key_Tab)
    assert list(document.flow.nodes["In"].operator.schema.items()) == [("symbol", "string(12)"), ("n", "int")]


def test_a_taken_name_loses_no_row(opened, editor):
    document = opened(flow_of(TRADES), "In")
    retype(editor("schema").rows[0].name, "at")
    assert "taken" in editor("schema").message.text()
    assert list(document.flow.nodes["In"].operator.schema.values()) == ["double", "timestamp"]


def test_it_shows_the_schemas_in_and_out(view, opened):
    opened(flow_of(TRADES, "M: {type: map, from: In, keep: none, fields: {cheap: price < 5}}"), "M")
    texts = [each.text() for each in view.page.schemas.findChildren(QLabel) if each.text()]
    assert " ".join(texts) == "Schema in stream price double at timestamp Schema out stream cheap bool"


def test_renaming_a_field_offers_to_rename_its_uses(view, opened, editor):
    flow = flow_of(
        TRADES,
        "F: {type: filter, from: In, predicates: ['price > 1 /* price */']}",
        "A: {type: aggregate, from: F, dimensions: {D: {type: field, field: price, size: 9}, "
        "P: {type: predicate, emit: price > 2}}, fields: {price: avg(price)}}",
        "After: {type: filter, from: A, predicates: [price > 3]}",
    )
    document = opened(flow, "In")
    retype(editor("schema").rows[0].name, "unit cost")
    assert view.page.offer.text.text() == "Also rename `price` to `unit cost` in F, A?"
    click(view.page.offer.accept)
    operators = {name: node.operator for name, node in document.flow.nodes.items()}
    assert operators["F"].predicates == ('#"unit cost" > 1 /* price */',)
    assert operators["A"].fields == {"price": 'avg(#"unit cost")'}
    assert operators["After"].predicates == ("price > 3",)
    assert (document.plan.problems, view.page.offer.isVisible()) == ([], False)
    retype(editor("schema").rows[1].name, "when")
    assert (document.flow.nodes["In"].operator.time_field, view.page.offer.isVisible()) == ("when", False)


def test_a_join_keeps_the_other_sides_field_of_that_name(view, opened, editor):
    sides = (f"{name}: {{type: input, relation: true, schema: {{id: int}}}}" for name in "LR")
    joined = "J: {type: join, from: [L, R], predicate: input1.id == input2.id, fields: {id: input2.id}}"
    document = opened(flow_of(*sides, joined), "L")
    retype(editor("schema").rows[0].name, "key")
    click(view.page.offer.accept)
    assert (document.flow.nodes["J"].operator.predicate, document.plan.problems) == ("input1.key == input2.id", [])


def test_pass_all_adds_the_input_fields_and_keeps_what_is_there(opened, editor):
    document = opened(flow_of(TRADES, "M: {type: map, from: In, keep: none, fields: {at: to_seconds(at)}}"), "M")
    click(next(each for each in editor("fields").findChildren(QPushButton) if each.text() == "Pass All"))
    assert list(document.flow.nodes["M"].operator.fields.items()) == [("price", "price"), ("at", "to_seconds(at)")]
    document.undo_stack.undo()
    assert [row.name.text() for row in editor("fields").rows] == ["at"]


def test_wires_follow_their_predicates(opened, editor):
    outputs = (f'{name}: {{type: output, from: "F:{port}"}}' for port, name in enumerate("ABC", 1))
    routed = "F: {type: filter, from: In, predicates: [price > 1, price > 2], unmatched: true}"
    document = opened(flow_of(TRADES, routed, *outputs), "F")

    def ports():
        return [[source.port for source in document.flow.nodes[name].sources] for name in "ABC"]

    editor("predicates").shift(0, 1)
    assert ports() == [[2], [1], [3]]
    click(editor("predicates").add_button)
    assert ports() == [[2], [1], [4]]
    editor("predicates").remove(0)
    assert ports() == [[1], [], [3]]


def test_reveal_selects_the_text_at_fault(view, opened):
    document = opened(flow_of(TRADES, "M: {type: map, from: In, fields: {a: price, b: 1 + prise}}"))
    [problem] = document.plan.problems
    view.reveal(problem.node, problem.setting, problem.span)
    assert QApplication.focusWidget().textCursor().selectedText() == "prise"


def test_the_expression_editor_completes_explains_and_underlines(opened, editor, two_dimensions):
    document = opened(two_dimensions, "Aggregate2Dimensions")
    expression = editor("fields").rows[0].editor
    retype(edit := expression.edit, "")
    QTest.keyClicks(edit, "medi")
    assert edit.completer.model().item(0, 1).text() == "median(x: double) -> double"
    press(Qt.Key.Key_Return)
    assert expression.signature.text().startswith("median(x: double)")
    QTest.keyClicks(edit, "pri")
    press(Qt.Key.Key_Tab)
    QTest.keyClicks(edit, ")")
    assert document.flow.nodes["Aggregate2Dimensions"].operator.fields["numberShares"] == "median(price)"
    assert (edit.result_type.text(), edit.extraSelections()) == ("double", [])
    edit.insertPlainText(' + strlen("🙂") + prise')
    assert [each.cursor.selectedText() for each in edit.extraSelections()] == ["prise"]
    assert expression.message.text() == "No field `prise`; did you mean `price`?"
    assert len({part.format.foreground().color().name() for part in edit.document().begin().layout().formats()}) == 3


def test_a_new_row_of_an_order_names_a_field(opened, editor):
    document = opened(flow_of(TRADES, "S: {type: sort_window, from: In, size: 3, order_by: {price: desc}}"), "S")
    click(editor("order_by").add_button)
    assert (list(document.flow.nodes["S"].operator.order_by), document.plan.problems) == (["price", "at"], [])
