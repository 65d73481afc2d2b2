from PySide6.QtCore import QPointF

from headrace.flow.checking import check_flow
from headrace.flow.file import load_flow
from headrace.samples import sample
from headrace_studio.canvas.scene import FlowScene
from headrace_studio.properties.renaming import with_uses_renamed
from tests.studio.flows import flow_of

TABLE = "{type: table, schema: {id: int}}"


def test_a_query_offers_the_tables_and_sees_their_fields(view, opened):
    nodes = ("In: {type: input, schema: {x: int}}", f"Old: {TABLE}", f"New: {TABLE}")
    document = opened(flow_of(*nodes, "Q: {type: query, from: In, where: current.id == x}"), "Q")
    editors = view.page.forms["Settings"].editors
    chooser = editors["table"].chooser
    assert [chooser.itemText(index) for index in range(chooser.count())] == ["Old", "New"]
    chooser.setCurrentIndex(1)
    assert (document.flow.nodes["Q"].operator.table, document.plan.problems) == ("New", [])
    assert not editors["where"].message.text()


def test_a_line_joins_a_query_to_its_table_and_moves_with_it(qtbot):
    scene, flow = FlowScene(), load_flow(sample("TopScores").app)
    scene.show_plan(check_flow(flow))
    scene.place({"Scores": QPointF(0, 400)})
    assert scene.links["TopThree", "Scores"].path().currentPosition() == QPointF(
        scene.nodes["Scores"].box.center().x(), 400
    )
    scene.show_plan(check_flow(flow.without(["TopThree"])))
    assert list(scene.links) == [("AddPoints", "Scores")]


def test_renaming_an_input_field_leaves_the_others_of_that_name():
    def plan(name):
        inputs = (f"A: {{type: input, schema: {{{name}: int}}}}", "B: {type: input, schema: {id: int}}", f"T: {TABLE}")
        query = "Q: {type: query, from: A, table: T, where: current.id == input.id}"
        steps = "template: input2 as b -> input1, conditions: {b: id > 0, input1: id > b.id}"
        pattern = f"P: {{type: pattern, from: [A, B], {steps}}}"
        return check_flow(flow_of(*inputs, query, pattern))

    nodes = with_uses_renamed(plan("id"), plan("key"), "A", "id", "key").nodes
    assert nodes["Q"].operator.where == "current.id == input.key"
    assert nodes["P"].operator.conditions == {"b": "id > 0", "input1": "key > b.id"}
