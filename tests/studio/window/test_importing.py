from headrace.flow.file import load_flow
from tests.engine.languages.sbapp.drawing import at, box, module, output, stream


def test_a_streambase_module_opens_as_a_flow_and_is_saved_beside_it(studio, tmp_path):
    text = module(
        stream("In", "v int", at(0, 0)),
        box("Big", "filter", "In", "Out", at(100, 0), expression=["v > 1"]),
        box("Magic", "java", "In", "", at(100, 80), javaclass="x.Magic"),
        output("Out", at(200, 0)),
    )
    (original := tmp_path / "Old.sbapp").write_text(text)
    user = studio(original)
    assert [problem.node for problem in user.document.plan.problems] == ["Magic"]
    assert "Java operator Magic" in user.flow.notes[0].text
    with user.answering(tmp_path / "Old"):
        user.press("Ctrl+S")
    assert original.read_text() == text
    assert load_flow(user.document.path) == user.flow
    assert user.document.path == tmp_path / "Old.flow.yaml"
