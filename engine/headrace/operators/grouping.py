"""What Aggregate and Relation Aggregate share: groups, and the fields computed over them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.syntax import Name, names_in, parse_expression
from headrace.expressions.wildcards import is_wildcard
from headrace.values.problems import FlowError, refuse
from headrace.values.types import Schema


def visible_keys(group_by: Mapping[str, str], schema: Schema) -> Schema:
    """The group's fields that an expression may name: all but those that would hide another input field."""
    keys = Checker(Scope(schema)).sound_fields(group_by)
    return {name: key.type for name, key in keys.items() if name not in schema or _is_itself(name, group_by)}


def _is_itself(name: str, group_by: Mapping[str, str]) -> bool:
    with suppress(FlowError):
        if name in group_by:
            return parse_expression(group_by[name]) == Name(name, "", (0, 0))
        return is_wildcard(tree := parse_expression(group_by.get("*", ""))) and not names_in(tree)
    return False


def check_outputs(keys: Mapping[str, Expression], fields: Mapping[str, Expression]) -> Schema:
    """The group's fields come first."""
    for name in fields:
        if name in keys:
            raise refuse(f"`{name}` already comes out as a field of the group", "fields", name)
    if not keys and not fields:
        raise refuse("no field would come out: add one, such as count()", "fields")
    return {name: expression.type for name, expression in {**keys, **fields}.items()}


def grouping_summary(fields: Mapping[str, str], windows: Iterable[str], group_by: Mapping[str, str]) -> str:
    """The most telling function, the windows, and the groups: "avg(price), 60 s, by symbol"."""
    less_telling = ("count", "openval", "closeval")
    functions = sorted(fields.values(), key=lambda text: ("(" not in text, text.startswith(less_telling)))
    return ", ".join([*functions[:1], *windows, *([f"by {', '.join(group_by)}"] if group_by else [])])
