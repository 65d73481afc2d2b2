from headrace.expressions.python import unload_functions
from headrace.flow.file import load_flow
from headrace_studio.document.wiring import Inlet
from tests.engine.harness import Run
from tests.studio.flows import wait_until
from tests.studio.hands import CHAIN, SHIFT

BRANCHING = """format: 1
parameters: {LEAST: 1}
constants: {fee: 0.5}
nodes:
  In: {type: input, schema: {price: double}}
  Net: {type: map, from: In, fields: {price: price - fee}}
  Big: {type: filter, from: Net, predicates: ["price > ${LEAST}"], unmatched: true}
  Out: {type: output, from: Big}
  Small: {type: output, from: "Big:2"}
"""
USING = """format: 1
nodes:
  In: {type: input, schema: {price: double}}
  Part: {type: module, from: In, file: %s}
  Out: {type: output, from: Part}
"""


def results(flow):
    return dict(Run(flow).send((1.0,), (3.0,)).rows)


def test_extracting_a_module_keeps_the_results_and_is_one_step(studio, tmp_path):
    hands = studio(BRANCHING)
    before = hands.flow
    hands.click(hands.node("Net"))
    hands.click(hands.node("Big"), SHIFT)
    (tmp_path / "parts").mkdir()
    with hands.answering(tmp_path / "parts" / "Sorter.flow.yaml"):
        hands.press("Ctrl+Shift+M")
    assert hands.steps == ["Extract Module"]
    assert hands.wires == {"In>Sorter", "Sorter>Out", "Sorter:2>Small"}
    assert hands.flow.nodes["Sorter"].operator.file == "parts/Sorter.flow.yaml"
    assert results(hands.document.plan.flow) == results(before) == {"Out": [(2.5,)], "Small": [(0.5,)]}
    outer = hands.document
    hands.double_click(hands.node("Sorter"))
    assert (hands.document.name, hands.document.plan.problems) == ("Sorter", [])
    outer.undo_stack.undo()
    assert outer.flow == before


def test_what_cannot_be_cut_out_is_refused_before_any_file_is_made(studio):
    hands = studio(
        CHAIN.replace("> 1", "> v").replace(
            "layout:", "  v: {type: variable, from: In, initial: 0.0, update: price}\nlayout:"
        )
    )
    hands.click(hands.node("Big"))
    hands.press("Ctrl+Shift+M")
    assert "no field `v`" in hands.message.text()
    assert hands.steps == []


def test_a_flow_follows_its_module_on_disk_and_when_saved_elsewhere(studio, tmp_path):
    (module := tmp_path / "Part.flow.yaml").write_text(CHAIN)
    hands = studio(USING % "''")
    hands.click(hands.node("Part"))
    with hands.answering(module):
        hands.click("Choose a file…")
    assert (hands.flow.nodes["Part"].operator.file, hands.document.plan.problems) == ("Part.flow.yaml", [])
    module.write_text(CHAIN.replace("price > 1", "cost > 1"))
    wait_until(lambda: hands.document.plan.problems)
    module.write_text(CHAIN)
    wait_until(lambda: not hands.document.plan.problems)
    (tmp_path / "below").mkdir()
    hands.window.tab.save(copy := tmp_path / "below" / "Copy.flow.yaml")
    assert hands.document.plan.problems == []
    assert results(load_flow(copy)) == {"Out": [(3.0,)]}


def test_a_wire_back_to_a_union_goes_round_the_nodes(studio):
    hands = studio(
        CHAIN.replace("  Big:\n", "  Again: {type: union, from: In}\n  Big:\n").replace("from: In\n", "from: Again\n")
        + "  Again: [0, 96]\n"
    )
    hands.drag(hands.outlet("Big"), hands.node("Again"))
    diagram = hands.canvas.diagram
    path = diagram.wires[Inlet("Again", 2)].path()
    assert not any(diagram.nodes["Big"].box.contains(path.pointAtPercent(step / 50)) for step in range(1, 50))
    assert hands.document.plan.problems == []


def test_a_change_to_a_constant_is_checked_at_once(studio):
    hands = studio(BRANCHING)
    hands.window.panes.properties.reveal("", ("constants", "fee"))
    hands.type("'a'")
    assert [problem.node for problem in hands.document.plan.problems] == ["Net"]


def test_wildcards_and_locals_are_not_marked_wrong(studio):
    grid = '{let t: "tuple(price AS cost)", p_*: t.*, "*": abs(*), twice: p_cost * 2}'
    hands = studio(BRANCHING.replace("{price: price - fee}", grid))
    hands.click(hands.node("Net"))
    rows = hands.window.panes.properties.page.forms["Output Settings"].editors["fields"].rows
    assert [row.editor.message.text() for row in rows] == [""] * 4
    assert [row.editor.edit.result_type.text() for row in rows] == ["tuple(cost: double)", *["double"] * 3]


def test_python_runs_only_once_that_very_content_is_trusted(studio, tmp_path):
    source = f"import headrace\nopen({str(log := tmp_path / 'ran')!r}, 'a').close()\n"
    source += "@headrace.function\ndef half(x: float) -> float:\n    return x / 2\n"
    (module := tmp_path / "mine.py").write_text(source)
    hands = studio(CHAIN.replace("price > 1", "half(price) > 1").replace("nodes:", "functions: mine.py\nnodes:"))
    question = hands.window.tab.dependencies.question
    try:
        assert (question.isVisible(), log.exists(), len(hands.document.plan.problems)) == (True, False, 1)
        hands.click("Trust and Load")
        assert (question.isVisible(), log.exists(), hands.document.plan.problems) == (False, True, [])
        log.unlink()
        module.write_text(source + "# edited\n")
        wait_until(question.isVisible)
        assert (log.exists(), len(hands.document.plan.problems)) == (False, 1)
        module.write_text(source)
        wait_until(lambda: not hands.document.plan.problems)
        assert not question.isVisible()
    finally:
        unload_functions(module)
