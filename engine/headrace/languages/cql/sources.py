"""The FROM clause: binary joins in the order written, with each condition as early as it can go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from headrace.languages.cql import tree
from headrace.languages.cql.faults import fault
from headrace.languages.cql.names import Names
from headrace.languages.cql.rows import Fields, Rows, named
from headrace.languages.cql.tables import Table, windowed
from headrace.languages.cql.terms import Column, Term, columns_in, condition, conjuncts, reading
from headrace.languages.drafting import Draft

MAX_SOURCES = 64


@dataclass(frozen=True)
class Pairing:
    left: Rows | Pairing
    right: Rows | Pairing
    at: int
    kind: str = "inner"
    on: Sequence[Term] = ()


class Sources:
    """Opens each table at once, and leaves the joins to `joined`, which needs to know what the query reads."""

    def __init__(self, draft: Draft, query: str, table_of: Callable[[tree.Query], Table], clause: tree.From) -> None:
        self._draft, self._query, self._table_of = draft, query, table_of
        self.tables: dict[str, Mapping[str, Column]] = {}
        self.single = True
        self._opened = 0
        self.plan = self._open(clause)

    def _open(self, clause: tree.From) -> Rows | Pairing:
        if isinstance(clause, tree.Mention):
            return self._mention(clause)
        self._opened += 1
        if self._opened >= MAX_SOURCES:
            raise fault(f"a query may read at most {MAX_SOURCES} tables", clause.at)
        first = len(self.tables)
        left, right = self._open(clause.left), self._open(clause.right)
        names = Names(dict(list(self.tables.items())[first:]))
        self.single &= clause.kind != "full"
        on = condition(names.each_row(clause.on, "ON")) if clause.on else None
        return Pairing(left, right, clause.at, clause.kind, conjuncts(on))

    def _mention(self, mention: tree.Mention) -> Rows:
        table = self._table_of(mention.of)
        name = mention.of.text if isinstance(mention.of, tree.Word) else ""
        alias = mention.alias.text if mention.alias else name
        if alias in self.tables:
            at = (mention.alias or mention).at
            raise fault(f"`{alias}` is named twice after FROM; give each its own alias with AS", at)
        columns = {field: Column(alias, field, type_) for field, type_ in self._draft.wire(table.source).schema.items()}
        self.tables[alias or str(len(self.tables))] = columns
        if mention.window:
            table = windowed(self._draft, table, mention.window, name, columns)
        self.single &= table.single
        return Rows(self._draft, self._query, table.source, {f: reading(c, mention.at) for f, c in columns.items()})


def joined(
    plan: Rows | Pairing, conditions: Sequence[Term], read: Sequence[Term], outputs: Fields | None = None
) -> Rows:
    """Rows that meet the conditions, with the columns of `read`. The last join may compute `outputs` in their place."""
    if isinstance(plan, Rows):
        return plan.where(conditions)
    inner = plan.kind == "inner"
    waiting = [*plan.on, *conditions] if inner else list(conditions)
    pushed = []
    for side, is_whole in ((plan.left, plan.kind == "left"), (plan.right, plan.kind == "right")):
        own = _terms_of(side)
        pushed.append([each for each in waiting if (inner or is_whole) and own.issuperset(columns_in([each]))])
        waiting = [each for each in waiting if each not in pushed[-1]]
    on, after = (waiting, []) if inner else (list(plan.on), waiting)
    later = list(columns_in([*read, *after]))
    left, right = (joined(side, own, [*later, *on]) for side, own in zip((plan.left, plan.right), pushed, strict=True))
    held = {*left.fields.values(), *right.fields.values()}
    fields = outputs if outputs and not after else named(term for term in later if term in held)
    return left.join(right, plan.kind, on, fields, plan.at).where(after)


def _terms_of(plan: Rows | Pairing) -> set[Term]:
    return set(plan.fields.values()) if isinstance(plan, Rows) else _terms_of(plan.left) | _terms_of(plan.right)
