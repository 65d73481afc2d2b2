"""A Siddhi application's text to a flow. A statement at fault is left out, and the others still translate."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from headrace.flow.file import MAX_NODES
from headrace.languages.drafting import Draft, SourceText
from headrace.languages.language import MAX_LENGTH, Declaration, Translation, too_long
from headrace.languages.siddhi.annotations import annotation_problems, description
from headrace.languages.siddhi.builder import Builder
from headrace.languages.siddhi.definitions import connect, define
from headrace.languages.siddhi.parser import parse
from headrace.languages.siddhi.queries import add_query, inside
from headrace.languages.siddhi.tree import Annotation, App, Definition, Partition, Query, Word
from headrace.languages.siddhi.wiring import add_splits, drop_lone_unions, in_order
from headrace.values.problems import FlowError


def translate(text: str, file: str = "") -> Translation:
    source_text = SourceText(text[: MAX_LENGTH + 1], file)
    if len(text) > MAX_LENGTH:
        return too_long(source_text)
    app = parse(text)
    statements = Statements(text, app)
    builder = statements.builder
    outputs = connect(builder, app.definitions)
    drop_lone_unions(builder)
    add_splits(builder)
    draft, problems = Draft(source_text), statements.problems
    for name in in_order(builder.nodes):
        node = builder.nodes[name]
        if all(each in draft.nodes for each in [*(source.node for source in node.sources), node.table] if each):
            try:
                draft.put(name, node.operator, *node.sources, at=node.at[0])
            except FlowError as error:
                problems += error.problems
                if len(draft.nodes) == MAX_NODES:
                    break
    declarations = tuple(
        replace(each, node=each.node if each.node in draft.nodes else "", output=outputs.get(each.name, ""))
        for each in statements.declarations
    )
    return Translation(draft.flow(description=description(app.annotations)), source_text.placed(problems), declarations)


class Statements:
    """Plans the nodes of every sound statement."""

    def __init__(self, text: str, app: App) -> None:
        self.builder = Builder(text)
        self.declarations: list[Declaration] = []
        self.problems = [*app.faults, *annotation_problems(app.annotations, "application")]
        self._lost: set[str] = set()  # what a faulty statement would have defined
        for definition in app.definitions:
            name = definition.name
            with self._attempt(name):
                define(self.builder, definition)
                if isinstance(definition, Definition):
                    self._annotated(definition.annotations, definition.kind, name.text)
                    if definition.kind == "stream":
                        self.declarations.append(Declaration(name.text, "input", definition.at, name.text))
        for statement in app.statements:
            if isinstance(statement, Partition):
                self._partition(statement)
            else:
                self._query(statement)

    def _partition(self, partition: Partition) -> None:
        self._annotated(partition.annotations, "partition")
        with self._attempt(*(query.action.target for query in partition.queries)), inside(self.builder, partition):
            for query in partition.queries:
                self._query(query)

    def _query(self, query: Query) -> None:
        self._annotated(query.annotations, "query")
        node = ""
        with self._attempt(query.action.target):
            node = add_query(self.builder, query).source.node
        self.declarations.append(Declaration(query.action.target.text, "query", query.at, node))

    def _annotated(self, annotations: Sequence[Annotation], owner: str, name: str = "") -> None:
        self.problems += annotation_problems(annotations, owner, name)

    @contextmanager
    def _attempt(self, *defined: Word) -> Iterator[None]:
        """A name that is missing only because of an earlier fault is not reported again."""
        try:
            with self.builder.whole_or_nothing():
                yield
        except FlowError as error:
            for problem in error.problems:
                missing = re.match(r"no (?:stream|table) `(.+?)`", problem.message)
                if not (missing and missing[1] in self._lost):
                    self.problems.append(problem)
            self._lost.update(word.text for word in defined)
