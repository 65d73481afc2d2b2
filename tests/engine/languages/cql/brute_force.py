"""Random CQL, each query beside a slow and obvious evaluation of every instant. SQLite evaluates each SELECT.

Every table has the columns a, b and k, so that any query can stand within any other.
"""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, count

INSTANTS = range(14)
INPUTS = "".join(
    f"REGISTER {kind} {name} (a INTEGER, b INTEGER, k CHAR(4));\n"
    for kind, name in (("STREAM", "S"), ("STREAM", "T"), ("RELATION", "P"))
)


@dataclass
class Table:
    cql: str
    bags: list[Counter]  # what it holds at each instant; for a stream, every row so far
    stream: bool = False
    arrivals: list | None = None  # (instant, row), where their order is defined

    def stamped(self):
        return self.arrivals or [(t, row) for t, bag in enumerate(differences(self.bags)) for row in bag.elements()]


def differences(bags, leaving=False):
    pairs = zip([Counter(), *bags], bags, strict=False)
    return [before - now if leaving else now - before for before, now in pairs]


def held(rows, t, by, size, slide):
    rows = [(stamp, row) for stamp, row in rows if stamp <= t]
    positions = [stamp for stamp, _ in rows] if by == "RANGE" else range(1, len(rows) + 1)
    edge = (t if by == "RANGE" else len(rows)) // slide * slide
    return [row for position, (_, row) in zip(positions, rows, strict=True) if edge - size < position <= edge]


class Maker:
    """Texts come in pairs: CQL, and SQL over the tables of one instant."""

    def __init__(self, chance):
        self.chance, self.pick = chance, chance.choice
        self.numbers, self.loaded = count(), {}
        self.events = self._events()
        self.tables = [self._input(name) for name in "STP"]

    def sometimes(self, share):
        return self.chance.random() < share

    def _events(self):
        events, kept = [], []
        for t in INSTANTS[:10]:
            for _ in range(self.pick([0, 0, 1, 2, 3, 5])):
                name = self.pick("STP")
                row = (
                    self.pick([None, -3, 0, 1, 1, 2, 2]),
                    self.pick([None, 0, 1, 1, 2, 5]),
                    self.pick([None, *"xxyy", ""]),
                )
                if name == "P" and kept and self.sometimes(0.4):
                    events.append((t, name, kept.pop(self.chance.randrange(len(kept))), -1))
                else:
                    events.append((t, name, row, 1))
                    kept += [row] * (name == "P")
        return events

    def _input(self, name):
        own = [event for event in self.events if event[1] == name]
        bags = [Counter() for _ in INSTANTS]
        for stamp, _, row, sign in own:
            for bag in bags[stamp:]:
                bag[row] += sign
        return Table(
            name, [+bag for bag in bags], name != "P", [(t, row) for t, _, row, _ in own] if name != "P" else None
        )

    def register(self, name):
        query = self.query(2)
        while not any(query.bags) and self.sometimes(0.9):  # an empty answer proves little
            query = self.query(2)
        self.tables.append(Table(name, query.bags, query.stream))
        return f"REGISTER QUERY {name} (a, b, k) AS {query.cql};\n", query

    def query(self, depth):
        query = self.combined(depth - 1) if depth and self.sometimes(0.2) else self.select(depth)
        if not self.sometimes(0.3):
            return query
        word = self.pick(["ISTREAM", "DSTREAM", "RSTREAM"])
        emitted = query.bags if word == "RSTREAM" else differences(query.bags, word == "DSTREAM")
        return Table(f"{word}({query.cql})", list(accumulate(emitted)), True)

    def combined(self, depth):
        one, other = (self.pick(self.tables) if self.sometimes(0.4) else self.query(depth) for _ in range(2))
        word, as_sets = self.pick(["UNION", "EXCEPT", "INTERSECT"]), self.sometimes(0.4)
        combine = {"UNION": Counter.__add__, "EXCEPT": Counter.__sub__, "INTERSECT": Counter.__and__}[word]
        shape = (lambda bag: Counter(set(bag))) if as_sets else Counter
        bags = [shape(combine(shape(a), shape(b))) for a, b in zip(one.bags, other.bags, strict=True)]
        cql = f"({one.cql}) {word} {'DISTINCT' if as_sets else self.pick(['', 'ALL'])} ({other.cql})"
        return Table(cql, bags, one.stream and other.stream and word != "EXCEPT")

    def window(self, table):
        by = self.pick(["RANGE", "ROWS"] if table.arrivals else ["RANGE"])
        size, slide, key = self.pick([1, 2, 3, 5]), self.pick([1, 1, 1, 2, 3]), self.pick([None, None, 0, 2])
        parts = {}
        for stamp, row in table.stamped():
            parts.setdefault(None if key is None else row[key], []).append((stamp, row))
        bags = [Counter(row for rows in parts.values() for row in held(rows, t, by, size, slide)) for t in INSTANTS]
        text = f"{'' if key is None else 'PARTITION BY ' + 'abk'[key]} {by} {size} {f'SLIDE {slide}' * (slide > 1)}"
        return Table(f"{table.cql} [{'NOW' if text.split() == ['RANGE', '1'] else text}]", bags)

    def source(self, depth):
        table = self.pick(self.tables)
        if depth and self.sometimes(0.2):
            inner = self.query(depth - 1)
            table = Table(f"({inner.cql})", inner.bags, inner.stream)
        if max(bag.total() for bag in table.bags) > 30:
            table = self.tables[0]
        if table.stream and self.sometimes(0.8):
            table = self.window(table)
        self.loaded[alias := f"t{next(self.numbers)}"] = table
        return alias, table

    def number(self, aliases):
        column = f"{self.pick(aliases)}.{self.pick('ab')}"
        if self.sometimes(0.7):
            return column
        other = self.number(aliases)
        forms = [
            "{} + {}",
            "{} - ({})",
            "-{} * ({})",
            "({} + {}) / 2",
            "CASE WHEN {} > 0 THEN {} ELSE 7 END",
            "COALESCE({}, {})",
        ]
        return self.pick(forms).format(column, other)

    def comparison(self, aliases, others):
        if self.sometimes(0.3):
            return f"{self.pick(aliases)}.k {self.pick(['=', '=', '<'])} {self.pick(others)}.k"
        right = self.number(others) if self.sometimes(0.6) else self.pick("012")
        if self.sometimes(0.2):
            tests = ["IS NULL", "IS NOT NULL", f"NOT IN (1, {right})", f"BETWEEN 0 AND {right}"]
            return f"{self.number(aliases)} {self.pick(tests)}"
        return f"{self.number(aliases)} {self.pick(['=', '=', '<>', '<', '>='])} {right}"

    def condition(self, aliases, subqueries=0.0):
        if self.sometimes(0.35):
            form = self.pick(["{} AND {}", "{} AND {}", "({} OR {})", "NOT ({}) AND {}"])
            first, second = (self.condition(aliases, subqueries / 2) for _ in range(2))
            return tuple(map(form.format, first, second))
        if self.sometimes(subqueries):
            self.grows = False
            return self.subquery(self.number(aliases), aliases)
        return (self.comparison(aliases, aliases),) * 2

    def subquery(self, operand, around):
        alias, table = self.source(0)
        test = self.comparison([alias], around if around and self.sometimes(0.6) else [alias])
        value, operator = self.number([alias]), self.pick(["=", "<>", "<", "<=", ">", ">="])
        cql, sql = f"FROM {table.cql} AS {alias} WHERE {test}", f"FROM {alias} WHERE {test}"
        if self.sometimes(0.3) and around:
            word = self.pick(["ANY", "ALL"])
            hit, miss = ("1", "0") if word == "ANY" else ("0", "1")
            found = f"WHEN EXISTS (SELECT 1 {sql} AND ({operand} {operator} {value}) IS"
            return (
                f"{operand} {operator} {word} (SELECT {value} {cql})",
                f"CASE {found} {hit}) THEN {hit} {found} NULL) THEN NULL ELSE {miss} END",
            )
        forms = [
            f"{operand} {self.pick(['IN', 'NOT IN'])} (SELECT {value} {{}})",
            f"{self.pick(['', 'NOT '])}EXISTS (SELECT * {{}})",
            f"{operand} {operator} (SELECT {self.pick(['MAX', 'AVG', 'COUNT'])}({value}) {{}})",
        ]
        return tuple(map(self.pick(forms).format, (cql, sql)))

    def sources(self, depth):
        sources = [self.source(depth) for _ in range(self.pick([1, 1, 1, 2, 2, 3]))]
        aliases, grows = [alias for alias, _ in sources], all(table.stream for _, table in sources)
        cql, sql, commas = f"{sources[0][1].cql} {aliases[0]}", aliases[0], self.sometimes(0.4)
        for number, (alias, table) in enumerate(sources[1:], 1):
            word = "," if commas else self.pick([" JOIN", " LEFT JOIN", " RIGHT OUTER JOIN", " FULL JOIN"])
            on = "" if commas else f" ON {self.comparison([alias], aliases[:number])}"
            on += f" AND {self.condition(aliases[: number + 1])[0]}" if on and self.sometimes(0.3) else ""
            cql, sql = f"{cql}{word} {table.cql} AS {alias}{on}", f"{sql}{word} {alias}{on}"
            grows &= word in (",", " JOIN")
        return aliases, grows, cql, sql

    def aggregate(self, aliases):
        forms = [
            "COUNT(*)",
            "COUNT({})",
            "SUM({})",
            "MIN({})",
            "MAX({})",
            "COUNT(DISTINCT {})",
            "CAST(AVG({}) * 4 AS INTEGER)",
        ]
        return self.pick([*forms, "MAX({0}) - MIN({0})"]).format(self.number(aliases))

    def select(self, depth):
        aliases, self.grows, *texts = self.sources(depth)
        items = [self.number(aliases), self.number(aliases), f"{self.pick(aliases)}.k"]
        if self.sometimes(0.7):
            texts = [f"{text} WHERE {test}" for text, test in zip(texts, self.condition(aliases, 0.35), strict=True)]
        if self.sometimes(0.35):
            self.grows, keys = False, self.pick([[], [items[2]], [items[0]], [items[2], items[0]]])
            first, last = (item if item in keys else None for item in items[::2])
            items = [first or self.aggregate(aliases), self.aggregate(aliases), last or f"MAX({items[2]})"]
            groups = [f" GROUP BY {', '.join(keys)}"] * 2 if keys else ["", " GROUP BY NULL"]
            tests = [(f"{self.aggregate(aliases)} > 1",) * 2, self.subquery("COUNT(*)", [])]
            having = [f" HAVING {test}" for test in self.pick(tests)] if self.sometimes(0.4) else ["", ""]
            texts = list(map("".join, zip(texts, groups, having, strict=True)))
        head = f"SELECT {'DISTINCT' * self.sometimes(0.2)} {items[0]} AS a, {items[1]} AS b, {items[2]} AS k FROM "
        return Table(head + texts[0], self.evaluate(head + texts[1]), self.grows)

    def evaluate(self, sql):
        database, bags = sqlite3.connect(":memory:"), []
        tables = {alias: table for alias, table in self.loaded.items() if alias in sql}
        for alias in tables:
            database.execute(f"CREATE TABLE {alias} (a, b, k)")
        for t in INSTANTS:
            for alias, table in tables.items():
                database.execute(f"DELETE FROM {alias}")
                database.executemany(f"INSERT INTO {alias} VALUES (?, ?, ?)", table.bags[t].elements())
            bags.append(Counter(database.execute(sql)))
        database.close()
        return bags
