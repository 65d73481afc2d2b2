"""A whole text to a flow, statement by statement."""

from collections.abc import Sequence
from dataclasses import replace

from headrace.flow.feeds import Feed
from headrace.languages.cql import tree
from headrace.languages.cql.faults import FollowsFromAnother, fault
from headrace.languages.cql.parsing import parse_statement
from headrace.languages.cql.queries import Queries, check_alike
from headrace.languages.cql.rows import as_relation
from headrace.languages.cql.scripts import is_script, parse_script
from headrace.languages.cql.selection import checked_names
from headrace.languages.cql.tables import Table
from headrace.languages.drafting import Draft, Origin, SourceText, unused
from headrace.languages.language import MAX_LENGTH, Declaration, Translation, too_long
from headrace.languages.scanning import statement_spans
from headrace.operators.input import Input
from headrace.operators.output import Output
from headrace.values.problems import FlowError, Problem
from headrace.values.times import parse_interval

DEFAULT_TICK = "1 s"
MAX_PROBLEMS = 50


def translate(text: str, file: str = "") -> Translation:
    source = SourceText(text[: MAX_LENGTH + 1], file)
    if len(text) > MAX_LENGTH:
        return too_long(source)
    problems: list[Problem] = []
    statements = _statements(text, problems)
    tick = _tick(statements, problems)
    registry = _Registry(Draft(source, parse_interval(tick)), statements)
    declarations = [registry.declare(each, problems) for each in statements if each.kind != "tick"]
    flow = registry.draft.flow(tick=tick).feeding([name for d in declarations for name in (d.node, d.output)])
    bound = [each for each in statements if each.kind == "input" and each.name and each.name.text in flow.nodes]
    feeds = {each.name.text: Feed(file=each.file.text, timestamps=True) for each in bound if each.name and each.file}
    flow = replace(flow, feeds=feeds)
    return Translation(flow, source.placed(problems), tuple(declarations))


def _statements(text: str, problems: list[Problem]) -> list[tree.Statement]:
    if is_script(text):
        return parse_script(text, problems)
    spans = statement_spans(text)
    return [parse_statement(text, span, problems) for span in spans if len(problems) < MAX_PROBLEMS]


def _tick(statements: Sequence[tree.Statement], problems: list[Problem]) -> str:
    amounts = [each.body.amount for each in statements if isinstance(each.body, tree.TickStatement)]
    if amounts[1:]:
        problems += fault("the tick is set twice", amounts[1].at).problems
    if amounts and not parse_interval(amounts[0].text):
        problems += fault("a tick must last at least a microsecond", amounts[0].at).problems
        return DEFAULT_TICK
    return amounts[0].text if amounts else DEFAULT_TICK


class _Registry:
    def __init__(self, draft: Draft, statements: Sequence[tree.Statement]) -> None:
        self.draft = draft
        self._names = [each.name.text for each in statements if each.name]
        self._tables: dict[str, Table | None] = {}
        self._unnamed = 0
        draft.reserve(self._names)

    def declare(self, statement: tree.Statement, problems: list[Problem]) -> Declaration:
        name = statement.name or self._next_name(statement.span[0])
        declaration = Declaration(name.text, "input" if statement.kind == "input" else "query", statement.span)
        table = None
        try:
            if name.text in self._tables:
                raise fault(f"`{name.text}` is registered twice", name.at)
            if isinstance(statement.body, tree.InputStatement):
                table = self._input(statement.body)
            elif isinstance(statement.body, tree.QueryStatement) and len(problems) < MAX_PROBLEMS:
                table = self._query(statement.body, name)
                declaration = replace(declaration, output=name.text if statement.body.shown else "")
        except FollowsFromAnother:
            pass
        except FlowError as error:
            problems += error.problems
        except RecursionError:
            problems += fault("this query is nested too deeply", statement.span[0]).problems
        self._tables.setdefault(name.text, table)
        return replace(declaration, node=table.source.node if table else "")

    def _next_name(self, at: int) -> tree.Word:
        self._unnamed += 1
        name = unused(f"Query{self._unnamed}", {*self._names, *self.draft.nodes})
        self.draft.reserve([name])
        return tree.Word(name, at)

    def _input(self, statement: tree.InputStatement) -> Table:
        checked_names([name for name, _ in statement.columns])
        schema = {name.text: str(type_) for name, type_ in statement.columns}
        clock = statement.time_field
        operator = Input(schema=schema, relation=statement.relation, time_field=clock.text if clock else "")
        origin = Origin(statement.name.at, {("time_field",): (clock or statement.name).at})
        return Table(self.draft.put(statement.name.text, operator, at=origin))

    def _query(self, statement: tree.QueryStatement, name: tree.Word) -> Table:
        table = Queries(self.draft, name.text, self._tables, self._names).table(statement.query, statement.columns)
        if declared := statement.declared:
            wire, promised = self.draft.wire(table.source), {word.text: type_ for word, type_ in declared.columns}
            check_alike((f"`{name.text}`", promised), ("its query", wire.schema), name.at)
            if wire.relation and not declared.relation:
                raise fault(f"`{name.text}` is registered as a stream, but its query gives a relation", name.at)
            table = Table(as_relation(self.draft, table.source, name.at)) if declared.relation else table
        if statement.shown:
            self.draft.put(name.text, Output(), table.source, at=name.at)
        return table
