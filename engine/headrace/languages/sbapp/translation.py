"""A module, with those that it refers to, as one flow and a list of all that differs."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

from headrace.flow.checking import check_flow
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.ordering import sources_first
from headrace.languages.language import Translation
from headrace.languages.sbapp import edges
from headrace.languages.sbapp.boxes import Box, Names, Translated
from headrace.languages.sbapp.elements import Element
from headrace.languages.sbapp.instances import Conversion, Instance, Part
from headrace.languages.sbapp.operators import OPERATORS
from headrace.languages.sbapp.placing import description_of, drawn, with_heading
from headrace.languages.sbapp.tables import table
from headrace.languages.sbapp.wording import Wording
from headrace.operators.map import Map
from headrace.operators.output import Output
from headrace.operators.placeholder import Placeholder
from headrace.operators.union import Union
from headrace.operators.variable import Variable
from headrace.values.problems import FlowError, shorten

_KNOWN_CHILDREN = ("input", "output", "error", "schema", "target-list", "dataref", "table-schema", "preload")
_WITHOUT_EFFECT = re.compile(r"gui:.*|description")
_OFF = ("", "false", "no", "none")


def _variable(box: Box) -> Translated:
    initial, update = (box.wording.expression(box.element[f"{name}-expression"]) for name in ("initial", "setter"))
    return Variable(initial=initial, update=update), box.given


_TRANSLATORS: Mapping[tuple[str, str], Callable[[Box], Translated]] = {
    ("stream", ""): edges.input_stream,
    ("output-stream", ""): edges.output_stream,
    ("dynamic-variable", ""): _variable,
    ("data", "querytable"): table,
    ("box", "inputadapter"): edges.input_adapter,
    ("box", "outputadapter"): edges.output_adapter,
    **{("box", kind): translator for kind, translator in OPERATORS.items()},
}


def translate(text: str, file: str) -> Translation:
    conversion = Conversion()
    try:
        flow = _flow(conversion, text, file)
    except FlowError as error:
        problems = (each if each.line else replace(each, line=1, column=1) for each in error.problems)
        return Translation(Flow(file=file), tuple(problems))
    remarks = (*(each for app in conversion.project.files.values() for each in app.remarks), *conversion.remarks)
    lines = (f"• {each.node}: {each.message}" if each.node else f"• {each.message}" for each in remarks)
    return Translation(with_heading(flow, "\n".join(["Changed on import:", *lines])) if remarks else flow, remarks)


def _flow(conversion: Conversion, text: str, file: str) -> Flow:
    app = conversion.project.read(text, file)
    outermost = Instance(conversion, app, None, Element("", file=file))
    conversion.parameters |= outermost.defaults
    for element in app.body.declared("constant", "constants"):
        Wording(outermost, element).constant(app, element)
    nodes = _Nodes(conversion).translated()
    places = {
        name: part.instance.entrance if part.instance.outer else part.element for name, part in conversion.parts.items()
    }
    lines, columns = ({name: getattr(at, part) for name, at in places.items()} for part in ("line", "column"))
    flow = replace(_with_definitions(conversion, nodes), description=description_of(app))
    return drawn(replace(flow, file=file, lines=lines, columns=columns), conversion)


def _with_definitions(conversion: Conversion, nodes: Mapping[str, Node]) -> Flow:
    return Flow(nodes, parameters=conversion.parameters, constants=conversion.constants, schemas=conversion.schemas)


class _Nodes:
    """Sources first, since a target list needs the names of its input's fields."""

    def __init__(self, conversion: Conversion) -> None:
        self._conversion, self._parts = conversion, conversion.parts
        self._nodes: dict[str, Node] = {}
        self._names: dict[str, Names] = {}
        self._read: dict[str, set[int]] = defaultdict(set)
        for source in (source for part in self._parts.values() for source in part.sources if source):
            self._read[source.node].add(source.port)

    def translated(self) -> dict[str, Node]:
        outline = {
            name: Node(Union() if part.element["type"] == "union" else Placeholder(), part.sources)
            for name, part in self._parts.items()
        }
        ordering = sources_first(outline)
        for name in (*ordering.names, *ordering.stuck):
            self._add(self._parts[name], ordering.loops.get(name, set()))
        return {name: self._nodes[name] for name in self._parts}

    def _add(self, part: Part, returning: set[str]) -> None:
        element, errors = part.element, part.error_port
        inputs = [self._fields(source) for source in part.sources if not (source and source.node in returning)]
        box = Box(part, inputs, frozenset(self._read[part.name] - {errors}))
        self._conversion.spend(sum(10 + len(name) for names in inputs for name in names or ()), element)
        operator, self._names[part.name] = _TRANSLATORS.get((element.tag, element["type"]), edges.placeholder)(box)
        if element.tag == "output-stream" and isinstance(operator, Map) and not part.instance.outer:
            part.sources, operator = (self._before(part, operator),), Output()
        disabled = element["disabled"] == "true"
        if not disabled and operator.entry.inputs[0] and not any(part.sources):
            box.remark("nothing feeds it, so it is disabled")
            disabled = True
        if errors:
            box.remark("its error port now has the fields node, cause, time and tuple")
        if len(part.sources) > (most := operator.entry.inputs[1]) and any(part.sources):
            box.remark(f"only {most} of its inputs could be wired")
        if not isinstance(operator, Placeholder):
            _list_what_is_left(box)
        node = Node(operator, description=_description(part), disabled=disabled, error_port=bool(errors))
        self._conversion.spend(len(node.description), element)
        self._nodes[part.name] = node.wired(part.sources[:most])
        if self._names[part.name] is None and None not in inputs and "*" in str(getattr(operator, "fields", "")):
            self._names[part.name] = self._checked_fields(part)

    def _before(self, part: Part, operator: Map) -> Source:
        """An output gives the fields of its wire, so a Map puts them in the order declared."""
        added = part.instance.add_before(part)
        self._nodes[added.name] = Node(operator).wired(part.sources)
        return Source(added.name)

    def _fields(self, source: Source | None) -> Names:
        if source and source.port == self._parts[source.node].error_port:
            return ("node", "cause", "time", "tuple")
        return self._names.get(source.node) if source else None

    def _checked_fields(self, part: Part) -> Names:
        """What a wildcard spreads depends on types, which only the checker knows."""
        self._conversion.spend(200 * len(self._nodes), part.element)
        nodes = {
            name: node.wired([source for source in node.sources if source and source.node in self._nodes])
            for name, node in self._nodes.items()
        }
        stage = check_flow(_with_definitions(self._conversion, nodes)).stages.get(part.name)
        return tuple(stage.outputs[0].schema) if stage and stage.outputs else None


def _description(part: Part) -> str:
    """A flow has none for a field, so those join their stream's."""
    element, defined = part.element, part.instance.file.defined
    _, table = defined.get(
        ("table-schema", element.params.get("table-schema", "")), (None, element.one("table-schema"))
    )
    schemas = [defined.get(("schema", each["schema"]), (None, each.one("schema")))[1] for each in (element, table)]
    fields = (
        f"{each['name']}: {each['description']}" for s in schemas for each in s.all("field") if each["description"]
    )
    return "\n".join(
        filter(None, [element.param("description").strip(), *(s["description"] for s in schemas), *fields])
    )


def _list_what_is_left(box: Box) -> None:
    element = box.element
    left = [
        f"{name} = {shorten(value)}"
        for name, value in element.params.items()
        if name not in element.used and value.lower() not in _OFF and not _WITHOUT_EFFECT.fullmatch(name)
    ]
    left += [each.tag for each in element.children if each.tag not in _KNOWN_CHILDREN and each["type"] != "single"]
    if left:
        box.remark(f"left out, having no equivalent: {', '.join(left)}")
