"""Adding a node, wired in as far as the moment suggests."""

from functools import partial

from PySide6.QtCore import QPointF

from headrace.flow.graph import Position, Source
from headrace.operators import palette
from headrace.operators.operator import Operator
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.search_box import Option, SearchBox
from headrace_studio.document import home
from headrace_studio.document.arranging import added, clear_of_others
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet, carried, connected, objection, source_of, spliced
from headrace_studio.theme import icon

COMMON = ("input", "filter", "map", "aggregate", "output")


def add_node(
    document: Document, operator: Operator, at: Position, fed_by: Source | None = None, into: Inlet | None = None
) -> str:
    """One undo step. Where `into` already has a wire, the node is spliced into that."""
    flow, name = added(document.flow, operator, at)
    if into and source_of(flow, into):
        flow = spliced(flow, name, into)
    elif into:
        flow = connected(flow, Source(name), into)
    elif fed_by and not objection(operator, carried(document.plan, fed_by)):
        flow = connected(flow, fed_by, Inlet(name))
    document.edit(f"Add {name}", clear_of_others(flow, [name]), select=[name])
    home.remember("operators", operator.entry.type)
    return name


def offer_operators(
    view: DiagramView,
    document: Document,
    at: Position,
    fed_by: Source | None = None,
    into: Inlet | None = None,
    *,
    only_fitting: bool = True,
) -> None:
    """Ask which operator to add: the common ones first, then the recent ones."""
    feeder = source_of(document.flow, into) if into else fed_by

    def fits(operator: Operator) -> bool:
        refuses = feeder and objection(operator, carried(document.plan, feeder))
        return not refuses and not (into and not operator.output_labels())

    def add(operator: Operator) -> None:
        name = add_node(document, operator, at, fed_by, into)
        view.setFocus()
        view.bring_into_view(name)

    types = dict.fromkeys([*COMMON, *home.recent("operators"), *palette()])
    operators = [palette()[type_]() for type_ in types if type_ in palette()]
    options = [
        Option(e.title, partial(add, each), icon(e.icon, e.category), help=e.help, keywords=e.synonyms)
        for each in operators
        if (e := each.entry) and (fits(each) or not only_fitting)
    ]
    prompt = f"Add after {feeder.node}" if feeder else f"Add before {into.node}" if into else "Add a node"
    SearchBox(view, prompt, options, view.mapFromScene(QPointF(*at)))
