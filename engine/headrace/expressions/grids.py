"""A grid of names and expressions, with its wildcards, its locals, and rows that use those above them."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from headrace.expressions.scope import Earlier, Expression, Fields, row_key
from headrace.expressions.syntax import Name, Tree, parse_expression
from headrace.expressions.wildcards import spread, wildcards_in
from headrace.kernel.code import Code, Value
from headrace.values.problems import FlowError, Problem, refuse, within
from headrace.values.types import check_field_name

if TYPE_CHECKING:
    from headrace.expressions.checking import Checker

LOCAL = "let "


@dataclass(frozen=True)
class _Row:
    name: str
    expression: Expression
    local: bool
    visible: bool  # to the rows below
    reads: set[str]  # the rows above


@dataclass
class Grid:
    checker: Checker
    taken: Collection[str] = ()  # names that come out already, which a wildcard passes over
    rewrite: Callable[[Tree], Tree] = lambda tree: tree
    problems: list[Problem] = field(default_factory=list)
    _rows: list[_Row] = field(default_factory=list)
    _written: set[str] = field(default_factory=set)  # the names that come out, as opposed to those of wildcards
    _spread: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.scope = self.checker.scope

    def add_all(self, setting: str, texts: Mapping[str, str]) -> Grid:
        for name, text in texts.items():
            try:
                with within(setting, name):
                    self.add(name, text)
            except FlowError as error:
                self.problems += error.problems
        return self

    def add(self, name: str, text: str) -> dict[str, Expression]:
        """One row, and the values that it makes."""
        tree = parse_expression(text)
        copied = isinstance(tree, Name) and tree.name == name  # a file's column may be named anything
        local = name.startswith(LOCAL) and not copied
        name = check_field_name(name.removeprefix(LOCAL).lstrip() if local else name)
        if "*" not in name or not wildcards_in(tree, self.scope):
            if not name.strip("*") and not copied:
                raise refuse("a row named * needs a wildcard, such as input.*, t.* or lastval(*)", span=(0, len(text)))
            if not local:
                self._written.add(name)
            return {name: self._add(name, tree, local)}
        before, after = re.split(r"\*+", name, maxsplit=1)
        trees = spread(tree, self.scope, lambda part: self.checker.type_of(part, self.scope))
        named = {before + each + after: part for each, part in trees.items()}
        if twice := sorted(self._spread & named.keys()) if not local else []:
            raise refuse(f"`{twice[0]}` would come out twice: give this row a prefix, or write `except ({twice[0]})`")
        if not local:
            self._spread |= named.keys()
            named = {each: part for each, part in named.items() if each not in (*self._written, *self.taken)}
        return {each: self._add(each, part, local) for each, part in named.items()}

    def _add(self, name: str, tree: Tree, local: bool) -> Expression:
        scope, of_each_row = self.scope, False
        self.checker.rows_read = set()
        try:
            expression = self.checker.kept(self.rewrite(tree), scope)
        except FlowError:
            if not (local and scope.aggregates and scope.bare == "refused"):
                raise
            of_each_row, expression = True, self.checker.kept(scope.inlined(tree), scope.for_each_row())
        if visible := local or name in scope.earlier or not scope.has_field(name):
            earlier = Earlier(None if of_each_row else expression.type, tree, scope.earlier)
            self.scope = replace(scope, earlier={**scope.earlier, name: earlier})
        if not of_each_row:
            self._rows.append(_Row(name, expression, local, visible, self.checker.rows_read))
        return expression

    def outputs(self) -> dict[str, Expression]:
        """A row with the name of a wildcard's field takes its place."""
        outputs = {row.name: row.expression for row in self._rows if not row.local}
        if not any(row.local or row.reads for row in self._rows):
            return outputs
        together = _Together(self._needed() if self.scope.aggregates else self._rows)
        return {name: together.output(name, expression) for name, expression in outputs.items()}

    def _needed(self) -> list[_Row]:
        """Without the locals that only aggregate functions use: those work them out for each row."""
        needed, read = [], set[str]()
        for row in reversed(self._rows):
            if not row.local or row.name in read:
                needed.append(row)
                read |= row.reads
        return needed[::-1]


class _Together:
    """Writes every row, once and in order, when the first output is asked for, and hands the others out after it."""

    def __init__(self, rows: list[_Row]) -> None:
        self._rows = rows
        self._waiting: dict[str, Value] = {}
        self._code: Code | None = None

    def output(self, name: str, expression: Expression) -> Expression:
        def writer(code: Code, fields: Fields, skip: str) -> Value:
            if code is not self._code or name not in self._waiting:
                self._code, self._waiting = code, self._write(code, fields, skip)
            return self._waiting.pop(name)

        return Expression(expression.type, writer)

    def _write(self, code: Code, fields: Fields, skip: str) -> dict[str, Value]:
        known: dict[Any, Value] = {**fields}
        outputs = {}
        for row in self._rows:
            value = row.expression.write(code, known, skip)
            if row.visible:
                known[row_key(row.name)] = value
            if not row.local:
                outputs[row.name] = value
        return outputs
