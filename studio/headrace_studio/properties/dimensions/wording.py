"""A dimension in one plain sentence."""

from headrace.operators.aggregate import Dimension
from headrace.values.times import NUMBER
from headrace_studio.widgets.basics import capitalised


def sentence(dimension: Dimension, field_is_time: bool = False) -> str:
    clauses = _tested(dimension) if dimension.type == "predicate" else _measured(dimension, field_is_time)
    if dimension.timeout:
        clauses.append(f"closing {_seconds(dimension.timeout)} after opening at the latest")
    return capitalised(", ".join(clauses)) + "."


def _seconds(amount: str) -> str:
    return f"{amount} s" if NUMBER.fullmatch(amount.strip()) else amount


def _tested(dimension: Dimension) -> list[str]:
    return [
        f"a window opens when {dimension.open}" if dimension.open else "a window opens when none is open",
        *([f"emits whenever {dimension.emit}"] if dimension.emit else []),
        f"and closes when {dimension.close}" if dimension.close else "and this dimension never closes it",
    ]


def _measured(dimension: Dimension, field_is_time: bool) -> list[str]:
    def bare(amount: str) -> str:
        return _seconds(amount) if dimension.type == "time" or field_is_time else amount

    def full(amount: str) -> str:
        if dimension.type == "tuple":
            return "tuple" if amount == "1" else f"{amount} tuples"
        return f"{bare(amount)} of {dimension.field or 'the field'}" if dimension.type == "field" else bare(amount)

    advance, size = dimension.advance, dimension.size
    if dimension.calendar != "none":
        clauses = [f"one window for each {dimension.calendar} in {dimension.zone or 'UTC'}"]
    elif advance and size:
        clauses = [f"every {full(advance)}", f"the last {bare(size)}"]
    elif size:
        clauses = [f"one window at a time, closing after {'1 ' * (full(size) == 'tuple')}{full(size)}"]
    elif advance:
        clauses = [f"a new window every {full(advance)}, which this dimension never closes"]
    else:
        clauses = ["one window, which this dimension never closes"]
    if dimension.offset.strip("0. "):
        clauses.append(f"offset by {bare(dimension.offset)}")
    if dimension.emit:
        clauses.append(f"with the results so far every {full(dimension.emit)}")
    if dimension.partial:
        clauses.append("starting with partial windows")
    if dimension.empty_windows:
        clauses.append("empty ones included")
    if dimension.lateness.strip("0. "):
        clauses.append(f"waiting {bare(dimension.lateness)} for late tuples")
    return clauses
