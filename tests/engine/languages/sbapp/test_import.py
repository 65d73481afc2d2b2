import json
import random
import re

import pytest

from headrace.flow.checking import check_flow
from headrace.flow.file import format_flow, load_flow, parse_flow
from headrace.flow.layout import node_size
from headrace.languages.sbapp import LANGUAGE
from tests.engine.command import headrace, written
from tests.engine.languages.sbapp.drawing import (
    at,
    box,
    described,
    fields,
    item,
    module,
    output,
    query,
    reference,
    row,
    stream,
    table,
    tag,
    targets,
)

IN, OTHER, OUT = stream("In", "k string, v int"), stream("Other", "k string, w int"), output("Out")
ALL = item("input", "all")
THREE = [("In", "a", 3), ("In", "b", 1), ("In", "a", 2)]
BY_KEY = {"where": "primary-key", "key_field": ["k"], "key_value": ["k"]}
STOCK = table("T", "k string, v int", "k", tag("preload", "a,10\nc,30\nd,20", mode="text"))
SHOW = targets(
    ALL, item("old", "all", row("remove", "k"), prefix="old_"), item("new", "none", row("include", "v"), prefix="new_")
)


def one(type_, *children, inputs="In", **values):
    return IN + OTHER + box("It", type_, inputs, "Out", *children, **values) + OUT


def querying(*children, **values):
    return IN + STOCK + query("It", "In", "Out", *children, **values) + OUT


def writing(write_type, failure, *children):
    return querying(SHOW, *children, operation="write", write_type=write_type, if_write_fails=failure, **BY_KEY)


# Each is a module, what is sent to it, the fields that come out, and their rows.
CASES = {
    "map": (
        one(
            "map",
            targets(item("input", "all", row("replace", "v", "input1.v * 2"), row("remove", "k")), name_="k + '!'"),
        ),
        THREE[:1],
        "v name_",
        [[6, "a!"]],
    ),
    "map with a prefix, a local and a wildcard": (
        one(
            "map",
            tag(
                "target-list",
                item("input", "all", prefix="in_"),
                tag("expressions", row("declare", "t", "tuple(v + 1 AS x, k)"), row("include", "*", "t.* AS *")),
            ),
        ),
        THREE[:1],
        "in_k in_v x k",
        [["a", 3, 4, "a"]],
    ),
    "an older map": (
        one("map", delta_mode="true", expression_name=["n"], expression=["-v"]),
        THREE[:1],
        "k v n",
        [["a", 3, -3]],
    ),
    "split, filter and union, in any order": (
        box("U", "union", "b c", "Out", strict="true")
        + OUT
        + box("F", "filter", "a", "none b", expression=["v > 2"], autogen_nomatch_port="true")
        + box("S", "split", "In", "a c", output_count=2)
        + IN,
        THREE[:2],
        "k v",
        [["a", 3], ["b", 1], ["b", 1]],
    ),
    "a loop": (
        IN
        + box("U", "union", "In back", "u")
        + box("F", "filter", "u", "Out", expression=["v > 0"])
        + box("M", "map", "Out", "back", targets(item("input", "all", row("replace", "v", "int(v - 1)"))))
        + OUT,
        THREE[:1],
        "k v",
        [["a", 3], ["a", 2], ["a", 1]],
    ),
    "aggregate": (
        tag("constant", name="TWO", expr="1 + 1")
        + one(
            "aggregate",
            targets(total="sum(v)", **{"first_*": "firstval(*)"}),
            dimension_name=["D"],
            dimension_type=["Tuple"],
            dimension_size=["TWO"],
            group_by=["k"],
            group_by_name=["key"],
        ),
        THREE,
        "key total first_k first_v",
        [["a", 5, "a", 3]],
    ),
    "aggregate by a field": (
        one(
            "aggregate",
            targets(n="count()"),
            dimension_type=["value"],
            dimension_value=["v"],
            dimension_advance=[2],
            dimension_size=[2],
        ),
        [("In", "a", 0), ("In", "a", 1), ("In", "a", 2)],
        "n",
        [[2], [1]],
    ),
    "aggregate by a predicate": (
        one(
            "aggregate",
            targets(n="count()"),
            dimension_type=["predicate"],
            dimension_size=[1],
            dimension_close_predicate=["input1.v == 1"],
        ),
        THREE,
        "n",
        [[2]],
    ),
    "sequence": (
        one("seqnum", output_field="n", sequence_id="s", update_expression="s + 10"),
        THREE[:2],
        "k v n",
        [["a", 3, 10], ["b", 1, 20]],
    ),
    "bsort": (one("bsort", order_on="v", sort_type="tuple", passes=2), THREE, "k v", [["b", 1], ["a", 2], ["a", 3]]),
    "merge": (
        IN + stream("Other", "k string, v int") + box("It", "merge", "In Other", "Out", order_on="v") + OUT,
        [("In", "a", 3), ("Other", "b", 1)],
        "k v",
        [["b", 1], ["a", 3]],
    ),
    "gather": (
        one(
            "gather",
            targets(item("input1", "all"), item("input2", "all", row("remove", "k"))),
            inputs="In Other",
            key_field="k",
            replacement_type="keep_first",
        ),
        [*THREE, ("Other", "a", 7)],
        "k v w",
        [["a", 3, 7]],
    ),
    "join": (
        one(
            "join",
            inputs="In Other",
            predicate="input1.k == input2.k",
            join_by="values",
            left_order_on_field="v",
            right_order_on_field="w",
            left_window_size=2,
            right_window_size=2,
            expression_name=["gap"],
            expression=["w - v"],
        ),
        [("In", "a", 1), ("In", "a", 3), ("Other", "a", 4)],
        "gap",
        [[1]],
    ),
    "pattern": (
        one(
            "pattern",
            inputs="In Other",
            template="input1 THEN input2",
            predicate="input1.k == input2.k",
            window_type="time",
            window_size=5,
            output_name=["sum"],
            output=["input1.v + input2.w"],
        ),
        [*THREE, ("Other", "a", 10)],
        "sum",
        [[13], [12]],
    ),
    "iterate": (
        one(
            "iterate",
            targets(item("input", "none"), n="each.element"),
            iterate_expr="range(0, input1.v)",
            iterate_where="each.index != 1",
        ),
        THREE[:1],
        "n",
        [[0], [2]],
    ),
    "metronome and heartbeat": (
        IN
        + box("M", "metronome", "", "m", interval=2, timestamp_field="t")
        + box("H", "heartbeat", "m", "h", interval=1, slack=5, timestamp_field="t")
        + box("S", "map", "h", "Out", targets(s="to_seconds(t)"))
        + OUT,
        [*THREE, *THREE[:2]],
        "s",
        [[2.0], [3.0], [4.0], [4.0]],
    ),
    "a variable, a parameter and a schema's constructor": (
        tag(
            "dynamic-variable", name="last", initial_expression="${START}", setter_stream="Other", setter_expression="w"
        )
        + tag("parameter-definitions", tag("parameter", name="START", default=5))
        + tag("named-schemas", tag("schema", fields("x double, y int"), name="Point"))
        + one(
            "map", targets(x="Point(v, last).x", y="Point(v, last).y", z="Point().y", home="systemenv('HOME', 'none')")
        ),
        [THREE[0], ("Other", "a", 7), THREE[1]],
        "x y z home",
        [[3.0, 5, None, "none"], [1.0, 7, None, "none"]],
    ),
    "an output in its declared order": (
        IN + box("It", "map", "In", "Out", targets(ALL)) + output("Out", tag("schema", fields("v int, k string"))),
        THREE[:1],
        "v k",
        [[3, "a"]],
    ),
    "a read with a fallback": (
        querying(
            targets(item("input", "none", row("include", "k")), held="current.v"),
            targets(name="no-match", v="-1"),
            operation="read",
            no_match_mode="output-no-match-explicit",
            **BY_KEY,
        ),
        THREE[:2],
        "k held",
        [["a", 10], ["b", -1]],
    ),
    "a read of a range, in order": (
        querying(
            targets(item("current", "all")),
            operation="read",
            where="secondary-key",
            key_field=["v"],
            key_lowerbound_operation=["gt"],
            key_lowerbound_value=["v + 7"],
            key_upperbound_operation=["end"],
            order_by_direction="descending",
            limit=3,
        ),
        THREE[:1],
        "k v",
        [["c", 30], ["d", 20]],
    ),
    "a read that shows nothing of the row": (
        querying(targets(ALL), operation="read", **BY_KEY),
        THREE[:2],
        "k v",
        [["a", 3]],
    ),
    "a delete": (
        querying(
            targets(item("old", "all")), operation="delete", where="expression", where_expression="current.v > 5 * v"
        ),
        THREE,
        "k v",
        [["c", 30], ["d", 20], ["a", 10]],
    ),
    "an insert that leaves out a field of the input's": (
        writing("insert", "ignore", targets(name="insert"), targets(name="update")),
        THREE[:2],
        "k v old_v new_v",
        [["b", 1, None, None]],
    ),
    "an insert that overwrites": (
        writing("insert", "force", targets(ALL, name="insert")),
        THREE[:2],
        "k v old_v new_v",
        [["a", 3, 10, 3], ["b", 1, None, 1]],
    ),
    "an insert that updates": (
        writing("insert", "update", targets(name="insert", v="0"), targets(name="update", v="old.v + v")),
        THREE[:2],
        "k v old_v new_v",
        [["a", 3, 10, 13], ["b", 1, None, 0]],
    ),
    "an update that is forced": (
        writing("update", "force", targets(name="update", v="coalesce(old.v, 100) + input1.v")),
        THREE[:2],
        "k v old_v new_v",
        [["a", 3, 10, 13], ["b", 1, None, 101]],
    ),
}


def events_of(app, sent):
    lines = (json.dumps({"at": time, "stream": name, "row": values}) for time, (name, *values) in enumerate(sent))
    done = headrace("run", app, "--events", written(app.with_name("in.jsonl"), "\n".join(lines)), "--format", "jsonl")
    assert done.status == 0, done.err
    return done


def converted(folder, *elements):
    app = written(folder / "App.sbapp", module(*elements))
    done = headrace("convert", app, folder / "App.flow.yaml")
    assert done.status == 0, done.err
    assert app.read_text() == module(*elements)
    return load_flow(folder / "App.flow.yaml"), done.err


@pytest.mark.parametrize("name", CASES)
def test_a_module_runs_as_it_is_and_converted(name, tmp_path):
    text, sent, names, rows = CASES[name]
    _, said = converted(tmp_path, text)
    assert "left out" not in said
    for app in ("App.sbapp", "App.flow.yaml"):
        done = events_of(tmp_path / app, sent)
        assert (list(done.events[0]["row"]), done.rows) == (names.split(), rows)


def test_modules_have_state_and_parameters_of_their_own_and_share_a_table(tmp_path):
    (package := tmp_path / "com" / "shop").mkdir(parents=True)
    shared = tag("constant", name="STEP", expr="100") + tag(
        "named-schemas", tag("schema", fields("k string, v int"), name="Row")
    )
    written(package / "Shared.sbint", tag("application", shared))
    written(
        package / "Adder.sbapp",
        module(
            tag("import", from_="com.shop.Shared"),
            tag("parameter", name="TIMES", default=1),
            tag("stream", name="Given", schema="Row"),
            table("T", "k string, v int", "k", source="input"),
            box("Count", "seqnum", "Given", "n", output_field="n", sequence_id="s", update_expression="s + 1"),
            query(
                "Look",
                "n",
                "Made",
                targets(k="k", v="int(current.v + n * STEP * ${TIMES})"),
                operation="read",
                **BY_KEY,
            ),
            output("Made"),
        ),
    )

    def adder(name, source, result, *more):
        ports = tag("input", name="Given", port=1, stream=source) + tag("output", name="Made", port=1, stream=result)
        return reference(name, "com.shop.Adder", ports, tag("input-dataref", name="T", table="T"), *more)

    binding = tag("parameter-bindings", tag("binding", name="TIMES", value="${OUTER}"))
    outer = tag("parameter", name="OUTER", default=10)
    both = adder("A", "In", "a"), adder("B", "In", "b", binding), box("U", "union", "a b", "Out")
    flow, said = converted(package, outer, IN, STOCK, *both, OUT)
    assert "the module Adder.sbapp is drawn in this flow, in nodes named `B_…`" in said
    assert flow.parameters == {"OUTER": "10"}
    assert [v for _, v in events_of(package / "App.flow.yaml", THREE[::2]).rows] == [110, 1010, 210, 2010]


def test_the_drawing_is_kept(tmp_path):
    written(tmp_path / "App.sblayout", tag("application-layout", tag("component", at(100, 200), name="Out")))
    flow, said = converted(
        tmp_path,
        tag("gui.metadata", described("The whole")),
        stream("In", "v int", at(-100, 50), described("Comes in")),
        box("A", "map", "In", "Out", targets(ALL), at(0, 50)),
        tag("box", tag("input", port=1, stream="In"), targets(ALL), at(10, 55), name="B", type="map", disabled="true"),
        OUT,
        tag("gui.note", described("<b>Look</b>"), at(0, 300), name="Note"),
    )
    assert not said
    assert (flow.description, flow.nodes["In"].description, flow.nodes["B"].disabled) == ("The whole", "Comes in", True)
    (x_in, y_in), (x_a, y_a), (_, y_b), (x_out, y_out) = flow.layout.values()
    assert x_in + node_size("In", flow.nodes["In"])[0] < x_a < x_out
    assert y_in == y_a < y_a + node_size("A", flow.nodes["A"])[1] < y_b < y_out < flow.notes[0].at[1]
    assert flow.notes[0].text == "<b>Look</b>"


def test_what_has_no_equivalent_is_marked_and_listed(tmp_path):
    flow, said = converted(
        tmp_path,
        box("Reader", "inputadapter", "", "read", javaclass="x.CSVReader", Schema=tag("schema", fields("v int"))),
        box("Logged", "outputadapter", "read", "logged", javaclass="com.streambase.sb.adapter.logger.Log"),
        box("Odd", "map", "logged", "odd", targets(ALL), parallel="true"),
        box("Magic", "java", "odd", "one two", javaclass="x.Magic", level=3, dbPassword="hunter2"),
        box("After", "map", "two", "after", targets(item("input", "all", row("remove", "x")))),
        box("Writer", "outputadapter", "after", "", javaclass="x.CSVWriter"),
        reference("Lost", "Nowhere.sbapp"),
        tag("import", from_="no.Such"),
        tag("error-input-stream", name="Errors"),
    )
    kinds = [node.operator.entry.type for node in flow.nodes.values()]
    assert kinds == ["input", "log", "map", "placeholder", "map", "output", "placeholder"]
    assert flow.nodes["Magic"].operator.details == {"javaclass": "x.Magic", "level": "3", "dbPassword": "(not copied)"}
    assert flow.nodes["After"].operator.fields == {"*": "input.* except (x)"}
    listed = (
        "CSVReader",
        "now a Log",
        "parallel = true",
        "Java operator Magic",
        "CSVWriter",
        "Nowhere",
        "no.Such",
        "error-input",
    )
    assert [words for words in listed if words not in said or words not in flow.notes[0].text] == []
    assert said.endswith("is written, with 2 problems to mend before it runs\n")
    done = headrace("check", tmp_path / "App.sbapp")
    assert done.status == 2
    assert re.search(r"line \d+, column \d+: Magic: this only stands for the Java operator Magic", done.err)


def test_initial_rows_come_from_the_project_and_nowhere_else(tmp_path):
    (folder := tmp_path / "src" / "eventflow").mkdir(parents=True)
    (tmp_path / "src" / "resources").mkdir()
    written(tmp_path / "src" / "resources" / "places.csv", 'k,at\na,"1,2"\n')
    private = written(tmp_path / "private.csv", "k,at\nb,null\n")
    point = tag("field", tag("schema", fields("x int, y int")), name="at", type="tuple")
    declared = tag("table-schema", tag("schema", fields("k string"), point))
    files = {"A": "places.csv", "B": private, "C": "../../private.csv"}
    flow, said = converted(
        folder,
        *(
            tag("data", declared, tag("preload", mode="file", file=file, header="ignore"), name=name, type="querytable")
            for name, file in files.items()
        ),
    )
    assert [node.operator.layout.rows for node in flow.nodes.values()] == [[["a", "[1,2]"]], [], []]
    assert said.count("its initial rows are left out") == 2


def doubling(make):
    return "".join(make(f"n{number}", f"n{number + 1}") for number in range(15))


def pair(name, inner):
    return tag("schema", *(tag("field", name=each, type="tuple", value=inner) for each in "abc"), name=name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not well-formed XML: no element found"),
        (module(IN)[:-9], "not well-formed XML"),
        ("<html/>", "not a StreamBase module"),
        ('<!DOCTYPE modify [<!ENTITY x SYSTEM "App.sbapp">]><modify>&x;</modify>', "a DOCTYPE is not allowed"),
        ("<modify>&x;</modify>", "undefined entity"),
        (module("<a>" * 100_000), "nested at most 64 deep"),
        (module("<a/>" * 100_000), "at most 100,000 elements"),
        (module(*(output(f"O{number}") for number in range(5001))), "more than the 5,000 nodes"),
        (module(reference("Me", "App.sbapp")), "holds itself"),
        (module(tag("constant", name="A", expr="A + 1")), "depends on itself"),
        (module(pair("S", "S"), tag("stream", name="In", schema="S")), "holds itself"),
        (module(doubling(pair), tag("stream", name="In", schema="n0")), "too large"),
        (
            module(
                doubling(lambda a, b: tag("constant", name=a, expr=f"{b}+{b}+{b}")),
                box("M", "metronome", "", "m", interval="n0"),
            ),
            "at most 100,000 characters",
        ),
        (module(tag("box", tag("input", port=10**9), name="B", type="union")), "a port is a number"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, cause):
    done = headrace("convert", written(tmp_path / "App.sbapp", text), tmp_path / "App.flow.yaml")
    assert done.status == 2
    assert re.search(rf"App.sbapp, line \d+, column \d+: .*{cause}", done.err), done.err
    assert not (tmp_path / "App.flow.yaml").exists()


def test_a_module_that_cannot_be_read_is_named_with_a_place(tmp_path):
    (tmp_path / "M.sbapp").write_bytes(b"\xff")
    (problem,) = LANGUAGE.translate(module(reference("M", "M.sbapp")), str(tmp_path / "App.sbapp")).problems
    assert "M.sbapp, line 1, column 1: cannot be read" in str(problem)


def test_a_key_may_be_named_self():
    read = query("It", "In", "Out", targets(ALL), operation="read", **BY_KEY)
    text = module(IN + STOCK + read + OUT).replace('"k"', '"self"')
    flow = LANGUAGE.translate(text, "App.sbapp").runnable()
    assert flow.nodes["It"].operator.where == "current.self == input.self"


def test_an_amount_of_null_survives_saving():
    flow = LANGUAGE.translate(module(one("bsort", order_on="v", passes="null")), "App.sbapp").flow
    assert parse_flow(format_flow(flow)) == flow


def test_modules_that_multiply_are_refused(tmp_path):
    for number in range(12):
        written(tmp_path / f"M{number}.sbapp", module(*(reference(name, f"M{number + 1}.sbapp") for name in "abcdef")))
    written(tmp_path / "M12.sbapp", module())
    done = headrace("check", tmp_path / "M0.sbapp")
    assert done.status == 2
    assert "at most 5,000 references" in done.err


def test_the_original_is_never_written(tmp_path):
    app = written(tmp_path / "App.sbapp", text := module(one("map", targets(ALL))))
    (link := tmp_path / "link.flow.yaml").symlink_to(app)
    assert [headrace("convert", app, out).status for out in (app, link)] == [2, 2]
    assert app.read_text() == text


ODD_VALUES = [
    "",
    " ",
    "0",
    "-1",
    "1e999",
    "nan",
    "*",
    "a.b",
    "${",
    "${X}",
    "(",
    "'",
    "In",
    "Out",
    "It",
    "T",
    "true",
    "é" * 300,
]


def mutated(text, chance):
    for _ in range(chance.randint(1, 4)):
        values = list(re.finditer(r'(?<==")[^"]*|(?<=>)[^<\n]+(?=<)', text))
        leaves = list(re.finditer(r"<([\w-]+)[^<>]*>[^<]*</\1>\n", text))
        if not values or not leaves:
            break
        value, leaf, other = chance.choice(values), chance.choice(leaves), chance.choice(leaves)
        start, end, new = chance.choice(
            [(*value.span(), chance.choice(ODD_VALUES))] * 4
            + [(*value.span(), chance.choice(values)[0])] * 4
            + [(*leaf.span(), ""), (leaf.end(), leaf.end(), other[0])] * 2
            + [(value.start(), leaf.end(), "")]
        )
        text = text[:start] + new + text[end:]
    return text


@pytest.mark.parametrize("seed", range(4))
def test_any_damage_gives_a_flow_or_a_message_with_a_place(seed, tmp_path):
    chance, texts = random.Random(seed), [module(case[0]) for case in CASES.values()]
    for _ in range(150):
        translation = LANGUAGE.translate(text := mutated(chance.choice(texts), chance), str(tmp_path / "App.sbapp"))
        assert all(problem.line and problem.column for problem in translation.problems), text
        assert parse_flow(format_flow(translation.flow)) == translation.flow, text
        assert all(problem.line for problem in check_flow(translation.flow).problems if problem.node), text
