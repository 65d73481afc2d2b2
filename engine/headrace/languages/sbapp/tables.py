"""Query tables, and the boxes that query them."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from headrace.expressions.syntax import quote_name
from headrace.languages.sbapp.boxes import Box, Translated
from headrace.languages.sbapp.edges import placeholder
from headrace.languages.sbapp.elements import Element
from headrace.languages.sbapp.grids import Grid
from headrace.languages.sbapp.instances import Part
from headrace.languages.sbapp.project import FieldType, resource
from headrace.languages.sbapp.wording import Wording, null_of
from headrace.operators.query import Query
from headrace.operators.table import Table
from headrace.values.files import read_document
from headrace.values.problems import FlowError, shorten

_MOST_ROWS = 10_000
_OPERATIONS = {"read": "read", "write": "write", "delete": "delete"}
_BOUNDS = {"eq": "==", "ge": ">=", "gt": ">", "le": "<=", "lt": "<"}
_NO_MATCH = {"nothing": "nothing", "null": "nulls", "explicit": "fallback"}
_ON_FAILURE = {name: name for name in ("ignore", "force", "update", "insert", "output-no-match")}
_ROWS = {"read": ("current",), "delete": ("old", "current"), "write": ("old", "new", "current")}


def _declaration(part: Part) -> tuple[Element, dict[str, FieldType]]:
    """A table's keys and its fields."""
    file, declared = part.instance.file, part.element.one("table-schema")
    name = part.element.param("table-schema")
    file, declared = file.defined.get(("table-schema", name), (file, declared))
    return declared, file.schema_of(declared) or {}


def _key(declared: Element) -> tuple[str, ...]:
    return tuple(field["name"] for field in declared.one("primary-index").all("field"))


def table(box: Box) -> Translated:
    (declared, schema), element = _declaration(box.part), box.element
    if element["source"] == "input":
        box.remark("another module was to give it this table, which now starts empty")
    if element.word("storage-method") not in ("", "heap", "memory"):
        box.remark(f"it was kept in {shorten(element.word('storage-method'))}, and is now in the flow's own memory")
    indexes = tuple(
        tuple(quote_name(each["name"]) if each["name"] in schema else each["name"] for each in index.children)
        for index in declared.all("index")
    )
    fields = {name: type_.text for name, type_ in schema.items()}
    ordered = declared.one("primary-index")["type"] == "btree"
    return Table(
        schema=fields,
        primary_key=_key(declared),
        ordered=ordered,
        indexes=indexes,
        rows=_rows(box, list(schema.values())),
    ), None


def _rows(box: Box, types: Sequence[FieldType]) -> tuple[tuple[str, ...], ...]:
    preload = box.element.one("preload")
    if preload["mode"] not in ("file", "text"):
        return ()
    name = box.wording.filled_in(preload["file"])
    try:
        if preload["mode"] == "file" and not (path := resource(box.part.instance.file, name)):
            raise ValueError(f"{shorten(name)} was not found")
        text = read_document(path) if preload["mode"] == "file" and path else preload.text
        box.part.instance.conversion.spend(len(text), preload)
        rows = _cells(text)[preload["header"] not in ("", "none", "false") :]
        if len(rows) > _MOST_ROWS:
            raise ValueError(f"there are more than {_MOST_ROWS:,}")
        texts = tuple((*map(_cell_text, row, types), *row[len(types) :]) for row in rows)
    except (ValueError, FlowError, csv.Error) as error:
        box.remark(f"its initial rows are left out: {error}")
        return ()
    if preload["mode"] == "file":
        box.remark(f"the rows of {shorten(name)} are now part of the flow")
    return texts


def _cells(text: str) -> list[list[str]]:
    return [row for row in csv.reader(io.StringIO(text), skipinitialspace=True) if row]


def _cell_text(text: str, type_: FieldType) -> str:
    """StreamBase writes a tuple or a list as a line of CSV, and a flow as JSON."""
    return json.dumps(_nested(text, type_), ensure_ascii=False) if type_.fields or type_.element else text


def _nested(text: str, type_: FieldType) -> object:
    if text == "null" or not (type_.fields or type_.element):
        return None if text == "null" else text
    cells = [*row for row in _cells(text.strip()[1:-1] if type_.element else text)]
    if type_.element:
        return [_nested(cell, type_.element) for cell in cells]
    if len(cells) != len(type_.fields):
        raise ValueError(f"`{shorten(text)}` is not a {shorten(type_.text)}")
    return {name: _nested(cell, each) for (name, each), cell in zip(type_.fields.items(), cells, strict=True)}


def query(box: Box) -> Translated:
    element, named = box.element, box.element.one("dataref")["name"]
    if not (part := box.part.instance.table(named)):
        return placeholder(box, f"a query of the table `{shorten(named)}`, which was not found")
    declared, row = _declaration(part)
    box.part.instance.conversion.spend(20 * len(row), element)
    operation = box.choice("operation", _OPERATIONS)
    own = "old" if operation == "write" else "current"
    # A bare name is the input's if the input has it, and otherwise the table's.
    bare = {name: f"{'new' if operation == 'write' else own}.{name}" for name in row if box.given}
    bare |= {name: f"input.{name}" for name in box.given or () if name in row}
    qualifiers = {"input1": "input", named: own, "current": own, "old": own}
    wording = replace(box.wording, fields={*box.wording.fields, *row}, qualifiers=qualifiers, names=bare)
    grid = Grid(box, wording, {"input": box.given, **dict.fromkeys(_ROWS[operation], tuple(row))}).read()
    no_match = box.choice("no-match-mode", {f"output-no-match-{word}": meaning for word, meaning in _NO_MATCH.items()})
    result = Query(table=part.name, no_match=no_match)
    if operation == "write":
        result = _writing(box, result, wording, row)
    else:
        result = _selecting(box, replace(result, operation=operation), wording, _key(declared))
    fallback = _assigned(box, box.wording, row, "no-match")
    element.used |= {"where", "write-type", "if-write-fails", "order-by-direction"}
    result = replace(result, fallback={} if result.no_match != "fallback" else fallback)
    if not box.read_ports and not grid.fields:
        return result, None
    keep, fields = grid.split()
    if not fields and grid.fields and operation == "read":  # or else the row's fields would come out too
        *kept, last = grid.fields
        keep, fields = tuple(kept) or "none", {last: grid.fields[last]}
    kept_names = [name for name in grid.fields if name not in fields]
    names = None if grid.names is None else (*kept_names, *result.group_by, *grid.names[len(kept_names) :])
    return replace(result, keep=keep, fields=fields), names


def _keys(box: Box, wording: Wording) -> list[tuple[str, str, str]]:
    """Each test of a key: the field, how it is compared, and with what."""
    tests = []
    for number, name in enumerate(box.element.numbered("key-field")):
        if value := wording.expression(box.element.param(f"key-value.{number}")):
            tests.append((name, "==", value))
        for bound in ("lowerbound", "upperbound"):
            comparison, text = box.element.word(f"key-{bound}-operation.{number}"), f"key-{bound}-value.{number}"
            if (value := wording.expression(box.element.param(text))) and comparison in _BOUNDS:
                tests.append((name, _BOUNDS[comparison], value))
    return tests


def _where(box: Box, wording: Wording) -> str:
    # A key is compared with something of the input's, even where that input's fields are not known.
    names = wording.names if box.given else dict.fromkeys(box.element.numbered("key-field"))
    of_input = box.saying({name: f"input.{name}" for name in names if name in (box.given or names)})
    kind, text, keys = box.element.word("where"), box.element.param("where-expression"), _keys(box, of_input)
    if kind == "expression":
        return _with_row(wording, "current").expression(text)
    tests = (f"{_operand(_of_row(name, wording))} {comparison} {_operand(value)}" for name, comparison, value in keys)
    return "" if kind == "all-rows" else " and ".join(tests)


def _with_row(wording: Wording, row: str) -> Wording:
    """Where a bare name of the table's means that row, rather than the new one."""
    return replace(wording, names={name: text.replace("new.", f"{row}.") for name, text in wording.names.items()})


def _of_row(key: str, wording: Wording) -> str:
    """A key is a field of the table, or an expression of them."""
    if re.fullmatch(r"[\w .]+", key):
        return f"current.{quote_name(key)}"
    return replace(wording, names={name: f"current.{name}" for name in wording.fields}).expression(key)


def _operand(text: str) -> str:
    return text if re.fullmatch(r"[\w.]+(\([\w., ]*\))?", text) else f"({text}{'\n' * ('--' in text)})"


def _selecting(box: Box, query: Query, wording: Wording, primary: tuple[str, ...]) -> Query:
    element = box.element
    direction, order = element.word("order-by-direction"), element.numbered("order-by-key-field")
    if direction not in ("ascending", "descending"):
        order = []
    if not order and element.word("where") == "secondary-key":  # as a walk along that index would give them
        order = element.numbered("key-field")
    elif not order and direction in ("ascending", "descending"):
        order = list(primary)
    order_by = tuple(_of_row(name, wording) for name in order)
    query = replace(query, where=_where(box, wording), order_by=order_by, descending=direction == "descending")
    return replace(query, limit=box.expression("limit"), group_by=box.groups(wording))


def _writing(box: Box, query: Query, wording: Wording, row: Mapping[str, FieldType]) -> Query:
    inserting, failure = box.element.word("write-type") != "update", box.choice("if-write-fails", _ON_FAILURE)
    key = {name: value for name, comparison, value in _keys(box, box.wording) if comparison == "==" and name in row}
    changes = _assigned(box, _with_row(wording, "old"), row, "update")
    values = _assigned(box, box.wording, row, "insert")
    if (failure == "force" and not inserting) or (inserting and not box.element.all("target-list")[1:]):
        # The update's expressions make the new row, and see an old one of nulls.
        values = values | {name: _without_old(text, row) for name, text in changes.items()}
    # A field that a flow's Query does not list takes the input's of that name.
    values = {name: "null" for name in row if name in (box.given or row)} | values | key
    values = {
        name: text
        for name, text in values.items()
        if not (box.given and text in (name, f"input.{name}") and name in box.given)
    }
    changes = {name: text for name, text in changes.items() if name not in key}
    changes = changes or {name: f"old.{quote_name(name)}" for name in list(row)[-1:]}
    if failure == "output-no-match":
        query = replace(query, no_match="fallback")
    if inserting:
        if_exists = {"force": "overwrite", "update": "update"}.get(failure, "ignore")
        return replace(
            query,
            operation="insert",
            if_exists=if_exists,
            values=values,
            changes=changes if if_exists == "update" else {},
        )
    query = replace(query, operation="update", where=_where(box, wording), changes=changes)
    return replace(query, if_missing="insert", values=values) if failure in ("force", "insert") else query


def _assigned(box: Box, wording: Wording, row: Mapping[str, FieldType], name: str) -> dict[str, str]:
    grid = Grid(box, wording, {"input": box.given or tuple(row)}).read(name, f"{name}-field", f"{name}-value")
    return {field: text for field, text in grid.fields.items() if field in row or field not in grid.passed}


def _without_old(text: str, row: Mapping[str, FieldType]) -> str:
    def null(found: re.Match[str]) -> str:
        return null_of(row[found[1]]) if found[1] in row else found[0]

    return re.sub(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])old\.(\w+)""", null, text)
