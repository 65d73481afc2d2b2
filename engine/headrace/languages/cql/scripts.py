"""STREAM's scripts: pairs of one-line `key : value` commands, read as the statements that they stand for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from headrace.languages.cql.faults import fault
from headrace.languages.cql.parsing import parse_statement
from headrace.languages.cql.tree import InputStatement, QueryStatement, Statement, Word
from headrace.values.problems import FlowError, Problem, shorten

_SECONDS = {"table": "source", "vquery": "vtable", "query": "dest"}
_LINE = re.compile(r"^(?!#)[^\S\n]*(\S[^\n]*)", re.MULTILINE)
_COMMAND = re.compile(r"(\w+)\s*:\s*+(.*\S)")


def is_script(text: str) -> bool:
    first = _LINE.search(text)
    return bool(first and re.match(r"(?i:table|source|vquery|vtable|query|dest)\s*:", first[1]))


def parse_script(text: str, problems: list[Problem]) -> list[Statement]:
    lines = _LINE.finditer(text)
    statements = []
    try:
        for line in lines:
            key, first = _command(line, list(_SECONDS))
            wanted = _SECONDS[key]
            if not (following := next(lines, None)):
                raise fault(f"a `{key}` line needs a `{wanted}` line after it", line.start(1))
            statements.append(_statement(text, key, first, _command(following, [wanted])[1], problems))
    except FlowError as error:
        problems += error.problems
    return list(_named_after_files(statements))


def _named_after_files(statements: list[Statement]) -> Iterator[Statement]:
    taken = {each.name.text for each in statements if each.name}
    for each in statements:
        stem = PurePath(each.file.text).stem if each.file and not each.name else ""
        yield replace(each, name=Word(stem, each.span[0])) if stem.isidentifier() and stem not in taken else each
        taken.add(stem)


def _command(line: re.Match[str], keys: list[str]) -> tuple[str, Word]:
    found = _COMMAND.match(line[1])
    if not found or found[1].lower() not in keys:
        choices = " or ".join(f"`{key} : …`" for key in keys)
        raise fault(f"expected {choices}, not `{shorten(line[1].strip(), 30)}`", line.start(1))
    return found[1].lower(), Word(found[2], line.start(1) + found.start(2))


def _statement(text: str, key: str, first: Word, second: Word, problems: list[Problem]) -> Statement:
    def parsed(value: Word, kind: type) -> Statement:
        statement = parse_statement(text, (value.at, value.at + len(value.text)), problems)
        if statement.body and not isinstance(statement.body, kind):
            raise fault(
                "expected a query" if kind is QueryStatement else "expected REGISTER STREAM or RELATION", value.at
            )
        return statement

    if key == "table":
        return replace(parsed(first, InputStatement), file=second)
    query = parsed(first, QueryStatement)
    if key == "query":
        return replace(query, file=second)
    table = parsed(second, InputStatement)
    if isinstance(query.body, QueryStatement) and isinstance(table.body, InputStatement):
        columns = tuple(name for name, _ in table.body.columns)
        return Statement(
            query.span, QueryStatement(table.name, columns, query.body.query, False, table.body), table.name
        )
    return Statement(query.span, None, table.name)
