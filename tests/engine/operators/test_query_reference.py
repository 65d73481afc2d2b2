"""Whatever indexes a table has, its Queries act as they would on a plain list."""

import json
import math
import operator
from random import Random

import pytest

from tests.engine.harness import Run, same

FIELDS = {"k": "int", "s": "string", "x": "double"}
TESTS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}
COLUMNS = {
    "current.k": (lambda row: row[0], 0),
    "current.s": (lambda row: row[1], 1),
    "current.x": (lambda row: row[2], 2),
    "abs(current.k)": (lambda row: row[0] and abs(row[0]), 0),
    "(current.k)": (lambda row: row[0], 2),  # an integer beside a double
}
SEEDS = [
    *((seed, "python") for seed in range(80)),
    *(pytest.param(s, "native", marks=pytest.mark.slow) for s in range(2)),
]


def rank(value):
    return (2,) if value is None else (1,) if isinstance(value, float) and math.isnan(value) else (0, value)


def random_test(random, depth=2):
    if depth and random.random() < 0.5:
        word, (a, first), (b, second) = (
            random.choice(["and", "and", "or"]),
            *(random_test(random, depth - 1) for _ in "ab"),
        )
        return f"({a} {word} {b})", lambda *rows: (all if word == "and" else any)([first(*rows), second(*rows)])
    column, symbol = random.choice(list(COLUMNS)), random.choice([*TESTS, "==", "=="])
    read, place = COLUMNS[column]
    given = f"input.{list(FIELDS)[place]}"
    if random.random() < 0.3:
        return f"{given} {symbol} {column}", lambda row, asked: holds(asked[place], symbol, read(row))
    return f"{column} {symbol} {given}", lambda row, asked: holds(read(row), symbol, asked[place])


def holds(a, symbol, b):
    return a is not None and b is not None and TESTS[symbol](a, b)


class Reference:
    def __init__(self, key, ordered):
        self.rows, self.places, self.ordered = [], [list(FIELDS).index(name) for name in key], ordered

    def key(self, row):
        return [rank(row[place]) for place in self.places]

    def select(self, test, order, descending, limit, asked):
        rows = sorted(self.rows, key=self.key) if self.ordered else self.rows
        rows = sorted(
            (row for row in rows if test(row, asked)), key=lambda row: [rank(COLUMNS[c][0](row)) for c in order]
        )
        return (rows[::-1] if descending else rows)[:limit]

    def commit(self, rows):
        keys = [self.key(row) for row in rows]
        unique = not self.places or all(keys.count(key) == 1 for key in keys)
        self.rows = rows if unique else self.rows
        return unique

    def run(self, operation, selection, asked):
        """What comes out, or None if the tuple is rejected."""
        if operation == "insert":
            return [asked] if self.commit([*self.rows, list(asked)]) else None
        found = self.select(*selection, asked)
        changed = {id(row): [row[0] and -row[0], row[1], asked[2]] for row in found}
        if operation == "update":
            return list(changed.values()) if self.commit([changed.get(id(row), row) for row in self.rows]) else None
        if operation == "delete":
            self.rows = [row for row in self.rows if id(row) not in changed]
        return found


@pytest.mark.parametrize(("seed", "engine"), SEEDS)
def test_queries_act_as_on_a_list(seed, engine):
    random = Random(seed)
    key = random.sample(list(FIELDS), random.randint(0, 3))
    ordered = bool(key) and random.random() < 0.5
    indexes = [random.sample([*FIELDS, "abs(k)"], random.randint(1, 2)) for _ in range(random.randint(0, 3))]
    nodes = {"T": {"type": "table", "schema": FIELDS, "primary_key": key, "ordered": ordered, "indexes": indexes}}
    queries = []
    for number, operation in enumerate(["insert", "update", "delete", "read", "read", "read"]):
        text, test = random_test(random) if number < 5 else ("", lambda *_: True)
        order, limit = random.sample(list(COLUMNS), random.randint(0, 2)), random.choice([None, None, 0, 1, 3])
        descending = random.random() < 0.5
        node = {"type": "query", "from": f"In{number}", "table": "T", "operation": operation, "keep": "none"}
        if operation != "insert":
            node |= {
                "where": text,
                "order_by": order,
                "descending": descending,
                "limit": "" if limit is None else limit,
            }
        if operation == "update":
            node["changes"] = {"k": "-old.k", "x": "input.x"}
        nodes[f"In{number}"], nodes[f"Q{number}"] = {"type": "input", "schema": FIELDS}, node
        nodes[f"Out{number}"] = {"type": "output", "from": f"Q{number}"}
        queries.append((operation, (test, order, descending, limit)))
    run = Run("\n".join(f"{name}: {json.dumps(node)}" for name, node in nodes.items()), engine)
    reference = Reference(key, ordered)
    for _ in range(200):
        number = random.choice([0, 0, 0, 0, 1, 2, 3, 4, 5])
        asked = [
            random.choice([None, *range(-4, 5)]),
            random.choice([None, "", "a", "b", "é"]),
            random.choice([None, math.nan, -1.0, 0.0, 0.5, 1.0, 2.0]),
        ]
        wanted = reference.run(*queries[number], asked)
        run.send(asked, stream=f"In{number}")
        assert same(run.rows.pop(f"Out{number}", []), wanted or []), (nodes[f"Q{number}"], asked)
        assert len(run.rejections) == (wanted is None)
        run.rejections.clear()
    assert run.app.statuses()["T"].held == len(reference.rows)
