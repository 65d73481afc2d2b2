"""Tables: their definitions, joins with them, `in`, and the actions that change them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from headrace.expressions.syntax import names_in, parse_expression, quote_name
from headrace.languages.siddhi.builder import Builder, Pipe, check_same, schema_of
from headrace.languages.siddhi.expressions import aggregates, condition, value
from headrace.languages.siddhi.terms import Names, Term, fields_of, names_of
from headrace.languages.siddhi.tree import Action, Attribute, Definition, Expression, InTable, Join, Query, Word, walk
from headrace.operators import query as operators
from headrace.operators.table import Table
from headrace.values.problems import FlowError, refuse, unknown
from headrace.values.types import BOOL, Schema


def define_table(builder: Builder, definition: Definition) -> None:
    """Put its node. The caller has checked the name, and lists the definition in `builder.tables`."""
    schema, listed = schema_of(definition), {"primarykey": list[str](), "index": list[str]()}
    for annotation in definition.annotations:
        if annotation.name == "store":
            raise refuse("`@store` is not supported: a table is kept in memory", span=annotation.at)
        for _, name in annotation.elements if annotation.name in listed else ():
            if name.strip() not in schema:
                raise refuse(f"`{definition.name.text}` has {unknown('attribute', name, schema)}", span=annotation.at)
            listed[annotation.name].append(name.strip())
    table = Table(
        schema={name: str(type_) for name, type_ in schema.items()},
        primary_key=tuple(listed["primarykey"]),
        indexes=tuple((quote_name(name),) for name in listed["index"]),
    )
    builder.put(definition.name.text, table, at=definition.at)


def table_join(builder: Builder, query: Query, join: Join, pipe: Pipe) -> Pipe:
    """`pipe` is the side that is not a table, after its filters and window."""
    on_right = join.right.stream.text in builder.tables
    own, other = (join.left, join.right) if on_right else (join.right, join.left)
    table, schema = other.stream.text, _schema(builder, other.stream)
    if other.window or other.unidirectional:
        raise refuse(f"`{table}` is a table: it has no window, and never triggers a join", span=other.at)

    def pair(of_stream: Mapping[str, Term], of_table: Mapping[str, Term]) -> Names:
        sides = [(own.name, of_stream), (other.name, of_table)]
        return names_of(dict(sides if on_right else sides[::-1]))

    pipe = with_lookups(builder, pipe, [join.on] if join.on else [])
    given, row = dict(pipe.names.everything), fields_of(schema, "current")
    names = pair({name: _of_input(term) for name, term in given.items()}, row)
    tests = [condition(names_of({other.name: row}), *other.filters, *other.later_filters)]
    tests.append(condition(replace(names, known=_known_of_input(pipe)), *filter(None, [join.on])))
    copies = {name: builder.fresh_name(f"{other.name}_{name}") for name in schema}
    # Without a window, an event leaves as soon as it has come. Only aggregates and expired events show that.
    leaves_at_once = query.action.events != "current" or aggregates(query)
    read = operators.Query(
        table=table,
        where=" and ".join(f"({test})" for test in tests) if all(tests) else "".join(tests),
        fields={copies[name]: term.text for name, term in row.items()},
        no_match="nulls" if join.kind in ("full", "left" if on_right else "right") else "nothing",
        steps="momentary" if leaves_at_once and not pipe.relation else "own",
    )
    found = {name: Term(quote_name(copies[name]), type_) for name, type_ in schema.items()}
    pipe = builder.then(pipe, "Lookup", read, join.at, table)
    return replace(pipe, names=pair(given, found), schema={}, relation=pipe.relation or leaves_at_once)


def with_lookups(builder: Builder, pipe: Pipe, expressions: Sequence[Expression]) -> Pipe:
    """The same rows, whose `names.known` has a term for each `... in T` within the expressions."""
    for part in reversed(list(walk(*expressions))):  # the innermost first
        if isinstance(part, InTable) and part not in pipe.names.known:
            table, flag = part.table.text, builder.fresh_name(f"in_{part.table.text}")
            where = condition(_beside_table(builder, pipe, part.table), part.condition)
            read = operators.Query(table=table, where=where, limit="1", fields={flag: "count() > 0"})
            known = {**pipe.names.known, part: Term(quote_name(flag), BOOL, never_null=True)}
            pipe = replace(builder.then(pipe, "Lookup", read, part.at, table), names=replace(pipe.names, known=known))
    return pipe


def write_table(builder: Builder, pipe: Pipe, action: Action) -> None:
    """`pipe` is a stream of the query's output, of the kinds that the action asks for."""
    target, schema = action.target, _schema(builder, action.target)
    given = {name: term.type for name, term in pipe.names.everything}
    if action.verb == "insert":
        check_same(target, schema, given)
    pipe = with_lookups(builder, pipe, [*filter(None, [action.on]), *(each for _, each in action.assignments)])
    names = _beside_table(builder, pipe, target)
    write = operators.Query(
        table=target.text,
        operation=action.verb.split()[0],
        where=condition(names, *filter(None, [action.on])),
        if_missing="insert" if action.verb == "update or insert" else "ignore",
        changes=dict(_change(target, schema, names, *assignment) for assignment in action.assignments),
    )
    builder.then(pipe, write.operation.title(), write, action.at, target.text)


def _change(table: Word, schema: Schema, names: Names, attribute: Attribute, new: Expression) -> tuple[str, str]:
    if attribute.stream not in ("", table.text):
        raise refuse(f"`set` changes attributes of `{table.text}`, not of `{attribute.stream}`", span=attribute.at)
    if attribute.name not in schema:
        raise refuse(f"`{table.text}` has {unknown('attribute', attribute.name, schema)}", span=attribute.at)
    return attribute.name, value(new, names).text


def _schema(builder: Builder, table: Word) -> Schema:
    if table.text not in builder.tables:
        raise refuse(unknown("table", table.text, builder.tables), span=table.at)
    return schema_of(builder.tables[table.text])


def _beside_table(builder: Builder, pipe: Pipe, table: Word) -> Names:
    """A bare name is the event's, or failing that the table's."""
    row = fields_of(_schema(builder, table), "current")

    def find(attribute: Attribute) -> Term:
        if attribute.stream == table.text:
            return names_of({table.text: row}).find(attribute)
        try:
            return _of_input(pipe.names.find(attribute))
        except FlowError:
            if attribute.stream or attribute.name not in row:
                raise
            return row[attribute.name]

    return Names(find, known=_known_of_input(pipe))


def _known_of_input(pipe: Pipe) -> dict[Expression, Term]:
    return {part: _of_input(term) for part, term in pipe.names.known.items()}


def _of_input(term: Term) -> Term:
    """As a Query spells it, where a bare name could also be the table's."""
    text = term.text
    for start in sorted((name.span[0] for name in names_in(parse_expression(text))), reverse=True):
        text = f"{text[:start]}input.{text[start:]}"
    return replace(term, text=text)
