"""How the parts of a plan, and their figures, are put into words."""

from dataclasses import dataclass

from headrace.hosts.monitoring import Property
from headrace.runtime.anatomy import Anatomy, Component, Figures, Kind, Survey
from headrace.runtime.tiers import WORTH_COMPILING
from headrace_studio.canvas.drawing import brief_count


@dataclass(frozen=True)
class Symbol:
    title: str
    icon: str
    role: str
    meaning: str


SYMBOLS = {
    Kind.OPERATOR: Symbol("Operator", "card-outline", "muted", "It does the work."),
    Kind.QUEUE: Symbol("Queue", "chevron-double-right", "select", "Fused: it hands rows straight on, holding none."),
    Kind.SYNOPSIS: Symbol("Synopsis", "table-large", "window", "Rows that an operator remembers."),
    Kind.STORE: Symbol("Store", "database-outline", "combine", "The memory behind an operator's state."),
}
PROPERTIES = {
    Property.RATE: "Rate of Flow",
    Property.SELECTIVITY: "Selectivity",
    Property.ROWS_HELD: "Rows Held",
    Property.MEMORY: "Memory",
}


def brief_number(number: float) -> str:
    return brief_count(round(number)) if number >= 100 else f"{number:.3g}"


def brief_size(size: float) -> str:
    unit, scale = next(((u, s) for u, s in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)) if size >= 0.9995 * s), ("B", 1))
    return f"{size / scale:.3g} {unit}"


def describe_reading(what: Property, reading: float) -> str:
    if what == Property.MEMORY:
        return brief_size(reading)
    return brief_number(reading) + {Property.RATE: " rows/s", Property.ROWS_HELD: " rows"}.get(what, "")


def describe_tier(anatomy: Anatomy, survey: Survey | None) -> str:
    if survey:
        return f"{survey.tier.capitalize()} tier: {survey.reason}"
    if anatomy.python_only:
        return f"It will run on the Python tier: {anatomy.python_only}"
    return f"It will start on the Python tier, and be compiled to machine code after {WORTH_COMPILING:,} rows"


def describe_figures(figures: Figures, survey: Survey, kind: Kind) -> dict[str, str]:
    flow = "Rows passed" if kind == Kind.QUEUE else "Rows out"
    counts = {"Rows in": figures.rows_in, flow: figures.rows_out, "Rows held": figures.held}
    lines = {title: f"{count:,}" for title, count in counts.items() if count is not None}
    if figures.selectivity is not None:
        lines["Selectivity"] = f"{figures.selectivity:.3g}"
    if figures.size is not None:  # Python's objects are reckoned, not measured
        lines["Memory"] = f"{'about ' if survey.tier == 'python' else ''}{brief_size(figures.size)}"
    return lines


def describe_component(component: Component, anatomy: Anatomy) -> str:
    plan, meaning = anatomy.plan, SYMBOLS[component.kind].meaning
    if component.source:
        wire = plan.wire(component.source)
        return f"{meaning}\nIt carries a {wire.kind} of {', '.join(wire.schema)}."
    operator = plan.flow.nodes[component.node].operator
    if component.kind == Kind.OPERATOR:
        return ": ".join(filter(None, [operator.entry.title, operator.summary()]))
    return meaning
