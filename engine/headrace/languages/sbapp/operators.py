"""The boxes that are operators here too, but for Query."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from headrace.expressions.grids import LOCAL
from headrace.expressions.syntax import quote_name
from headrace.languages.drafting import unused
from headrace.languages.sbapp.boxes import Box, Names, Translated
from headrace.languages.sbapp.grids import Grid, grid_of
from headrace.languages.sbapp.instances import by_port
from headrace.languages.sbapp.tables import query
from headrace.operators.aggregate import Aggregate, Dimension
from headrace.operators.bsort import BSort
from headrace.operators.filter import Filter
from headrace.operators.gather import Gather
from headrace.operators.heartbeat import Heartbeat
from headrace.operators.iterate import Iterate
from headrace.operators.join import Join
from headrace.operators.map import Map
from headrace.operators.merge import Merge
from headrace.operators.metronome import Metronome
from headrace.operators.pattern import Pattern
from headrace.operators.sequence import Sequence
from headrace.operators.split import Split
from headrace.operators.union import Union

_DIMENSIONS = {"tuple": "tuple", "value": "field", "field": "field", "time": "time", "predicate": "predicate"}
_DUPLICATES = {"keep_last": "last", "keep_first": "first", "error": "error", "keep_first_with_error": "error"}
_MEASURES = {"tuple": "tuples", "tuples": "tuples", "value": "values", "values": "values", "field": "values"}


def _passing(box: Box, grid: Grid) -> dict[str, Any]:
    """The settings that Map and Iterate share. Fields that stay in their order pass, or are replaced in place."""
    keep, fields = grid.split()
    staying = [name for name in box.given or () if name in (grid.names or ())]
    if 2 * len(staying) > len(box.given or ()) and list(grid.names or ())[: len(staying)] == staying:
        computed = {name: text for name, text in grid.fields.items() if name not in grid.passed}
        return {"fields": computed, "drop": tuple(name for name in box.given or () if name not in staying)}
    return {"keep": keep, "fields": fields}


def _map(box: Box) -> Translated:
    return Map(**_passing(box, grid := grid_of(box).read())), grid.names


def _iterate(box: Box) -> Translated:
    settings = _passing(box, grid := grid_of(box).read())
    if not settings["fields"]:  # or else `element` would come out too
        settings["fields"] = {f"{LOCAL}unused": "each.index"}
    over, condition, where = (box.expression(f"iterate-{name}") for name in ("expr", "cond", "where"))
    return Iterate(over=over, condition=condition, filter=where, **settings), grid.names


def _filter(box: Box) -> Translated:
    unmatched = box.element.flag("autogen-nomatch-port")
    return Filter(predicates=box.expressions("expression"), unmatched=unmatched), box.given


def _split(box: Box) -> Translated:
    box.element.param("output-count")
    return Split(ports=max([2, *by_port(box.element, "output")])), box.given


def _merged(box: Box) -> Names:
    return None if None in box.inputs else tuple(dict.fromkeys(*(names or ()) for names in box.inputs))


def _union(box: Box) -> Translated:
    return Union(strict=box.element.flag("strict")), _merged(box)


def _merge(box: Box) -> Translated:
    return Merge(field=_field(box, "order-on"), partition_by=box.expressions("group-by")), _merged(box)


def _bsort(box: Box) -> Translated:
    by, size = box.choice("sort-type", _MEASURES), box.amount("passes") or box.amount("slack")
    return BSort(field=_field(box, "order-on"), by=by, size=size, partition_by=box.expressions("group-by")), box.given


def _heartbeat(box: Box) -> Translated:
    field = _field(box, "timestamp-field")
    return Heartbeat(field=field, every=box.amount("interval"), slack=box.amount("slack")), box.given


def _metronome(box: Box) -> Translated:
    field = box.text("timestamp-field") or "time"
    return Metronome(every=box.amount("interval"), field=field), (field,)


def _sequence(box: Box) -> Translated:
    field = box.text("output-field") or "id"
    wording = box.saying({box.text("sequence-id"): quote_name(field)})
    update = wording.expression(box.element.param("update-expression"))
    operator = Sequence(field=field, update="" if update == f"{field} + 1" else update)
    return operator, box.given and (*box.given, field)


def _gather(box: Box) -> Translated:
    if box.element.word("emit-on-completion") == "false":
        box.remark("a key now comes out as soon as it is complete, rather than when it times out")
    grid, timeout = _computed(grid_of(box).read()), box.amount("wall-timeout")
    duplicates = box.choice("replacement-type", _DUPLICATES)
    return Gather(key=_field(box, "key-field"), duplicates=duplicates, timeout=timeout, fields=grid.fields), grid.names


def _join(box: Box) -> Translated:
    grid, by = _computed(grid_of(box).read()), box.choice("join-by", _MEASURES)
    first, second = (_field(box, f"{side}-order-on-field") * (by == "values") for side in ("left", "right"))
    join = Join(
        predicate=box.expression("predicate"),
        by=by,
        first_field=first,
        second_field=second,
        first_size=box.amount("left-window-size"),
        second_size=box.amount("right-window-size"),
        fields=grid.fields,
    )
    return join, grid.names


def _pattern(box: Box) -> Translated:
    wording = replace(box.wording, qualifiers={})
    grid = _computed(Grid(box, wording, {}).read("", "output-name", "output"))
    field = _field(box, "order-field") * (box.element.word("window-type") != "time")
    template = re.sub(r"!(?!=)", " not ", box.text("template")).strip()
    predicate, within = wording.expression(box.element.param("predicate")), box.amount("window-size")
    pattern = Pattern(template=template, predicate=predicate, match="all", within=within, field=field, exclusive=True)
    return replace(pattern, fields=grid.fields), grid.names


def _aggregate(box: Box) -> Translated:
    dimensions: dict[str, Dimension] = {}
    for number, _ in enumerate(box.element.numbered("dimension-type")):
        name = re.sub(r"\W", "_", box.text(f"dimension-name.{number}")) or "Dimension"
        dimensions[unused(name, dimensions)] = _dimension(box, f".{number}")
    groups, grid = box.groups(box.wording), grid_of(box).read()
    fields = {name: text for name, text in grid.fields.items() if not (name in groups and name in grid.passed)}
    aggregate = Aggregate(dimensions=dimensions, group_by=groups, fields=fields)
    return aggregate, None if grid.names is None else tuple(dict.fromkeys((*groups, *grid.names)))


def _dimension(box: Box, number: str) -> Dimension:
    kind = box.choice(f"dimension-type{number}", _DIMENSIONS)
    amounts: dict[str, Any] = {
        name: box.amount(f"dimension-{name}{number}") for name in ("advance", "offset", "size", "emit", "timeout")
    }
    partial = box.element.flag(f"dimension-partial{number}")
    if kind == "predicate":
        tests: dict[str, Any] = {
            name: box.expression(f"dimension-{name}-predicate{number}") for name in ("open", "emit", "close")
        }
        return Dimension(type=kind, timeout=amounts["timeout"], **tests)
    if kind == "tuple" or not amounts["advance"]:
        amounts["offset"] = ""
    field = _field(box, f"dimension-value{number}") * (kind == "field")
    return Dimension(type=kind, field=field, partial=partial, **amounts)


def _field(box: Box, param: str) -> str:
    return re.sub(r"^input\d*\.", "", box.text(param))


def _computed(grid: Grid) -> Grid:
    """For an operator that keeps no fields by itself."""
    grid.split()
    return grid


OPERATORS: dict[str, Callable[[Box], Translated]] = {
    "aggregate": _aggregate,
    "bsort": _bsort,
    "filter": _filter,
    "gather": _gather,
    "heartbeat": _heartbeat,
    "iterate": _iterate,
    "join": _join,
    "map": _map,
    "merge": _merge,
    "metronome": _metronome,
    "pattern": _pattern,
    "query": query,
    "seqnum": _sequence,
    "split": _split,
    "union": _union,
}
