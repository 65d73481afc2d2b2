import math
import random
from datetime import UTC, datetime
from itertools import product

import pytest

from headrace.expressions.checking import check_expression
from headrace.expressions.functions import FUNCTIONS
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import quote_name, quote_text, rename_field
from headrace.flow.graph import Flow, Node, Source
from headrace.operators.input import Input
from headrace.operators.map import Map
from headrace.operators.output import Output
from headrace.values.problems import FlowError
from headrace.values.times import EARLIEST, LATEST, LONGEST, from_datetime
from headrace.values.types import DOUBLE, LONG_MAX, LONG_MIN, STRING, TIMESTAMP
from tests.engine.harness import Run, both_tiers

MOMENT = from_datetime(datetime(2024, 2, 29, 13, 5, 9, 250_000, UTC))
SCHEMA = {"i": "int", "none": "int", "x": "double", "s": "string", "t": "timestamp", "odd name": "bool"}
ROW = (7, None, 2.5, "Größe und Gewicht", MOMENT, True)
VALUES = {
    "1 + 2 * 3 - -4": 11,
    "7 / 2": 3.5,
    "15 % -4 + -15 % 4 * 10": -27,
    "1e1 * (15 % -4)": 30.0,
    "2147483647 + i": 2147483654,
    "div(-7, 2)": -3,
    "i / 0": math.inf,
    "round(2.5) + round(-0.5) + round(x * 1.07, 2)": 2.0 + 2.68,
    "int(-2.9)": -2,
    "float(0.1)": 0.10000000149011612,
    "sqrt(-1) != sqrt(-1) and isnan(ln(-1)) && exp(1000) > 1e308": True,
    "min(i, x, 3)": 2.5,
    "none + 1": None,
    "none == none": None,
    "none > 1 or true": True,
    "none > 1 and false": False,
    "none > 1 || false": None,
    "not i > 8": True,
    "if none > 1 then 1 else 2": None,
    "if i > 8 then 1 else if i > 6 then x else null": 2.5,
    "IF i == 7 THEN 0 ELSE 1 % 0": 0,
    "i == 7 or 1 % 0 == 0": True,
    "coalesce(none, i, 1 % 0)": 7,
    "nullif(i, 7)": None,
    "i between 7 and 8 and x not between 3 and 4": True,
    "i in [1, 7] and s not in ('a', 'b')": True,
    "i in [1, none]": None,
    '#"odd name" /* quoted */ and input.i = 7 -- done': True,
    "upper(substr(s, 0, 5)) + '!'": "GRÖSSE!",
    "strlen(s) + indexof(s, 'und')": 23,
    "s < 'Größe und H' and s > 'Gr' and 'é' > 'z' and max(s, 'A') == s": True,
    r"regexreplace(s, '(\w+) und (\w+)', '$2/$1')": "Gewicht/Größe",
    "format('%s: %05.1f', 'x', x)": "x: 002.5",
    "string(x) + string(i) + string(true) + string(0.0) + string(-0.0)": "2.57true0.0-0.0",
    "long(' 42 ')": 42,
    "string(blob(s)) == s": True,
    "string(t + minutes(55))": "2024-02-29T14:00:09.250000Z",
    "to_seconds(t - timestamp('2024-02-29'))": 47109.25,
    "get_year(t) * 10000 + get_month(t) * 100 + get_day_of_month(t)": 20240229,
    "get_day_of_week(t) * 100 + get_hour(t)": 413,
    "format_time(t, \"d MMM yyyy 'at' HH:mm:ss.SSS\")": "29 Feb 2024 at 13:05:09.250",
    "parse_time('29/02/2024 14:05 +0100', 'dd/MM/yyyy HH:mm Z') == truncate_time(t, minutes(1))": True,
    "hours(1) / minutes(40)": 1.5,
    "from_unixtime(1700000000.000001) - from_unixtime(1700000000)": 1,
}


def mapping(schema, *field_sets):
    """One Map and one Output for each set of fields, so that a rejection in one spares the rest."""
    nodes = {"In": Node(Input(schema=schema))}
    for number, fields in enumerate(field_sets):
        nodes[f"Map{number}"] = Node(Map(keep="none", fields=fields), (Source("In"),))
        nodes[f"Out{number}"] = Node(Output(), (Source(f"Map{number}"),))
    return Flow(nodes)


@both_tiers
def test_values(engine):
    run = Run(mapping(SCHEMA, {f"f{number}": text for number, text in enumerate(VALUES)}), engine).send(ROW)
    assert run.causes == []
    assert {text: repr(value) for text, value in zip(VALUES, run.rows["Out0"][0], strict=True)} == {
        text: repr(value) for text, value in VALUES.items()
    }


@both_tiers
def test_integer_arithmetic_is_exact_or_rejected(engine):
    edges = [0, 1, -1, 2, -2, 3037000499, 3037000500, -3037000500, 2**62, -(2**62), LONG_MAX, LONG_MIN, LONG_MAX // 3]
    exact = {"a + b": int.__add__, "a - b": int.__sub__, "a * b": int.__mul__, "-a": lambda a, _: -a}
    exact["div(a, b)"] = lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else math.inf
    exact["a % b"] = lambda a, b: a - exact["div(a, b)"](a, b) * b if b else math.inf
    pairs = list(product(edges, edges))
    run = Run(mapping({"a": "long", "b": "long"}, *({"r": text} for text in exact)), engine).play(pairs)
    for number, function in enumerate(exact.values()):
        results = (function(a, b) for a, b in pairs)
        assert run.rows[f"Out{number}"] == [(result,) for result in results if LONG_MIN <= result <= LONG_MAX]


@both_tiers
def test_a_runaway_regular_expression_rejects_its_row_alone(engine, monkeypatch):
    monkeypatch.setattr("headrace.expressions.library.regular.MAX_SECONDS", 0.2)
    flow = mapping({"pattern": "string", "s": "string"}, {"r": "regexmatch(pattern, s)"})
    run = Run(flow, engine).play([("(a|a)*", "a" * 80 + "!"), ("((a{1000}){1000}){1000}", "a"), ("(a{2}){2}", "aaaa")])
    assert run.rows["Out0"] == [(True,)]
    slow, large = run.causes
    assert "took more than 0.2 s" in slow
    assert "multiply to more than 100,000" in large


EDGES = {
    "long": [0, 1, -1, 3, 40, LONG_MAX, LONG_MIN, 2**53 + 1, None],
    "double": [0.0, -0.0, 0.5, -2.675, 1e-320, 1e308, -1e19, 1000.0, math.inf, -math.inf, math.nan, None],
    "string": ["", "a", "1", "(", "yyyy", "seven b", "eight by", "ünïcödé text", "a\0b", None],
    "timestamp": [0, -1, MOMENT, EARLIEST, LATEST, None],
    "interval": [0, -1, 90_000_000, LONGEST, None],
    "bool": [True, False, None],
}
UNTYPED_CALLS = {
    "Maths": [f"hash({type_}0)" for type_ in EDGES],
    "Errors": [
        "catchexception(long0 * long1, long(string0), int(double0))",
        "if bool0 then error(string0) else catchexception(upper(string1), error(string2))",
    ],
    "Tuples": [
        *(f"tuple({type_}0, 1 AS one).{type_}0" for type_ in EDGES),
        "coalesce_tuples(tuple(long0 AS a, string0), tuple(double0 AS a, string1 AS string0))",
        "tuple(double0 AS a) == tuple(double1 AS a)",
        "string(tuple(input.*))",
    ],
}
COMPILED_GROUPS = sorted({function.group for function in FUNCTIONS.values()} - {"Lists"})


@pytest.mark.parametrize("group", [pytest.param(name, marks=pytest.mark.slow) for name in COMPILED_GROUPS])
def test_every_function_gives_the_same_on_both_tiers_at_the_edges(group):
    calls = []
    for function in (function for function in FUNCTIONS.values() if function.group == group):
        for signature in function.signatures:
            parameters = [
                part.partition(": ")[2]
                for part in signature[signature.index("(", 1) + 1 : signature.index(")")].split(", ")
                if part
            ]
            if all(type_ in EDGES for type_ in parameters) and function.name != "error":
                names = [f"{type_}{number}" for number, type_ in enumerate(parameters)]
                infix = f" {function.name} ".join(names if names[1:] else ["", *names])
                calls.append(infix if function.is_operator else f"{function.name}({', '.join(names)})")
    calls += UNTYPED_CALLS.get(group, [])
    width = 4
    schema = {f"{type_}{number}": type_ for type_ in EDGES for number in range(width)}
    chance = random.Random(0)
    rows = [[chance.choice(EDGES[type_]) for type_ in schema.values()] for _ in range(600)]
    flow = mapping(schema, *({"r": call} for call in calls))
    python, native = (Run(flow, engine).play(rows) for engine in ("python", "native"))
    for number, call in enumerate(calls):
        assert repr(native.rows[f"Out{number}"]) == repr(python.rows[f"Out{number}"]), call
    assert native.causes == python.causes


def test_calendar_fields_agree_with_datetime():
    chance = random.Random(0)
    moments = [
        datetime(chance.randint(1, 9999), chance.randint(1, 12), chance.randint(1, 28), 23, 59, 59) for _ in range(500)
    ]
    fields = {
        name: f"get_{name}(t)" for name in ("year", "month", "day_of_month", "day_of_week", "hour", "minute", "second")
    }
    run = Run(mapping({"t": "timestamp"}, fields)).play([(from_datetime(moment),) for moment in moments])
    assert run.rows["Out0"] == [(m.year, m.month, m.day, m.isoweekday(), 23, 59, 59) for m in moments]


def test_random_follows_the_seed_of_the_flow():
    flow = mapping({"i": "int"}, {"a": "random()", "b": "random()"})
    first, again, other = (Run(each).play([(1,)] * 500).rows["Out0"] for each in (flow, flow, Flow(flow.nodes, seed=1)))
    assert first == again != other
    draws = [draw for row in first for draw in row]
    assert len(set(draws)) == 1000
    assert 0 <= min(draws) < 0.01 < 0.99 < max(draws) < 1


SCOPE = Scope({"price": DOUBLE, "symbol": STRING, "time": TIMESTAMP})


@pytest.mark.parametrize(
    ("text", "at_fault", "message"),
    [
        ("2 * prise", "prise", "no field `prise`; did you mean `price`?"),
        ("Price", "Price", "did you mean `price`?"),
        ("sqrtt(price)", "sqrtt", "no function `sqrtt`; did you mean `sqrt`?"),
        ("1 + sqrt(symbol)", "sqrt(symbol)", "sqrt cannot take (`symbol` (string)); it is sqrt(x: double) -> double"),
        ("time > 60", "time > 60", "give the number a unit"),
        ("price +", "+", "the expression stops too soon"),
        ("abs(price", "e", "a `)` is missing"),
        ("price $ 2", "$", "unexpected `$`"),
        ("symbol == 'a", "'", "this quote is never closed"),
        ("if price then 1 else 2", "if price then 1 else 2", "must be true or false"),
        ("if true then 1 else symbol", "if true then 1 else symbol", "the branches of this `if` differ"),
        ("99999999999999999999", "99999999999999999999", "does not fit a long"),
        ("avg(price)", "avg(price)", "avg is an aggregate function"),
        ("count(*)", "*", "count() counts every row"),
    ],
)
def test_a_fault_has_a_position_and_a_cause(text, at_fault, message):
    with pytest.raises(FlowError) as caught:
        check_expression(text, SCOPE)
    (problem,) = caught.value.problems
    assert message in problem.message
    assert text[slice(*problem.span)] == at_fault


def test_deep_nesting_runs_up_to_the_limit_and_is_refused_beyond():
    ladder = "".join(f"if i == {number} then {number * 2} else " for number in range(190)) + "-1"
    assert Run(mapping({"i": "int"}, {"r": ladder})).send((189,), (190,)).rows["Out0"] == [(378,), (-1,)]
    with pytest.raises(FlowError, match="at most 200 deep"):
        check_expression("-" + "abs(" * 5000 + "1" + ")" * 5000, SCOPE)


def test_any_text_gives_a_running_flow_or_a_problem():
    pieces = [
        *FUNCTIONS,
        *"()(),,[]#.!'\"",
        "i",
        "x",
        "s",
        "t",
        "none",
        "null",
        "1",
        "2.5",
        "'a'",
        "then",
        "else",
        "avg",
        "()",
    ]
    chance, ran = random.Random(0), 0
    for _ in range(4000):
        words = [chance.choice(pieces) for _ in range(chance.randint(1, 5))]
        text = (
            " ".join(words)
            if chance.random() < 0.4
            else f"{words[0]}({', '.join(chance.choices(pieces[-13:-4], k=len(words) - 1))})"
        )
        try:
            run = Run(mapping(SCHEMA, {"r": text})).send(ROW)
        except FlowError:
            continue
        ran += 1
        assert len(run.rows["Out0"]) + len(run.rejections) == 1, text
    assert ran > 100


@both_tiers
def test_text_from_a_flow_stays_text(engine):
    hostile = "\"'); import os; os._exit(3) #\\\n{0}"
    name = hostile.replace("\n", "")
    run = Run(mapping({name: "string", "class": "int"}, {name: f"{quote_name(name)} + {quote_text(hostile)}"}), engine)
    assert run.send(("x", 1)).rows["Out0"] == [("x" + hostile,)]


def test_renaming_a_field_keeps_the_rest_of_the_text():
    renamed = rename_field("price  + input.price /* price */ + strlen('price')", "price", "unit price")
    assert renamed == '#"unit price"  + input.#"unit price" /* price */ + strlen(\'price\')'


def test_compiled_string_methods_agree_with_python():
    meanings = {
        "a + b": lambda a, b, *_: a + b,
        "strlen(a)": lambda a, *_: len(a),
        "indexof(a, b)": lambda a, b, *_: a.find(b),
        "startswith(a, b)": lambda a, b, *_: a.startswith(b),
        "endswith(a, b)": lambda a, b, *_: a.endswith(b),
        "upper(a) + lower(a)": lambda a, *_: a.upper() + a.lower(),
        "trim(a)": lambda a, *_: a.strip(),
        "substr(a, i, strlen(b)) + substr(a, i)": lambda a, b, i, _: a[i : i + len(b)] + a[i:],
        "a + b == b + a": lambda a, b, *_: a + b == b + a,
        "string(n)": lambda *row: str(row[3]),
    }
    chance = random.Random(0)

    def text(most):
        alphabet = chance.choice(["ab", "aZ@[`{z \t\x1f\0", "aß€😀 \xa0"])
        return "".join(chance.choices(alphabet, k=chance.randint(0, most)))

    rows = [
        (text(30), text(3), chance.randint(0, 12), chance.randint(LONG_MIN, LONG_MAX) >> chance.randrange(64))
        for _ in range(3000)
    ]
    flow = mapping(
        {"a": "string", "b": "string", "i": "int", "n": "long"}, {f"f{n}": text for n, text in enumerate(meanings)}
    )
    assert Run(flow, "native").play(rows).rows["Out0"] == [tuple(f(*row) for f in meanings.values()) for row in rows]
