"""Each module in its place: what becomes a node, under which name, and what feeds it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from headrace.flow.file import MAX_NODES
from headrace.flow.graph import Source
from headrace.languages.drafting import as_name, unused
from headrace.languages.sbapp.elements import Element
from headrace.languages.sbapp.project import MAX_NESTING, AppFile, FieldType, Project
from headrace.operators.operator import MAX_PORTS
from headrace.values.problems import Problem, shorten

_MOST_WRITTEN = 8_000_000
_LONGEST_NAME = 200
_MOST_LOGS = 100  # one after another
_REFERENCES = ("module-reference", "extension-point")
_PARTS = ("stream", "output-stream", "box", "data", *_REFERENCES)
_WITHOUT_NODES = {
    *("annotations", "annotation", "type-metadata", "memory-model-settings", "implements", "import"),
    *("named-schemas", "schema", "table-schemas", "table-schema", "constants", "constant"),
    *("parameter-definitions", "parameter", "dynamic-variables", "dynamic-variable"),
    *("gui.metadata", "gui.note", "gui.group"),
}


@dataclass
class Conversion:
    """What all the modules add to the one flow."""

    project: Project = field(default_factory=Project)
    instances: list[Instance] = field(default_factory=list)
    parts: dict[str, Part] = field(default_factory=dict)  # by the name of the node
    names: set[str] = field(default_factory=set)  # of nodes and constants
    parameters: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    schemas: dict[str, dict[str, str]] = field(default_factory=dict)
    remarks: dict[Problem, None] = field(default_factory=dict)
    written: int = 0

    def claim(self, wanted: str, element: Element) -> str:
        if len(self.names) + len(self.instances) >= MAX_NODES:
            raise element.refuse(f"with its modules, this needs more than the {MAX_NODES:,} nodes of a flow")
        self.names.add(name := unused(as_name(wanted[-_LONGEST_NAME:]), self.names))
        return name

    def schema(self, name: str, fields: Mapping[str, FieldType]) -> str:
        """Its name in the flow. Different modules may use one name for different schemas."""
        texts = {key: each.text for key, each in fields.items()}
        others = {key for key, each in self.schemas.items() if list(each.items()) != list(texts.items())}
        self.schemas[name := unused(as_name(name[-_LONGEST_NAME:]), others)] = texts
        return name

    def spend(self, characters: int, element: Element) -> None:
        """Modules, parameters and constants multiply one another, so a small file could otherwise take for ever."""
        self.written += characters
        if self.written > _MOST_WRITTEN:
            raise element.refuse("with its modules, parameters and constants filled in, this is too large")

    def remark(self, element: Element, message: str, node: str = "") -> None:
        self.remarks[element.problem(message, node, warning=True)] = None


@dataclass(eq=False)
class Part:
    name: str
    element: Element
    instance: Instance

    @property
    def error_port(self) -> int:
        """Its number, which is the last; 0 if there is none."""
        return max(by_port(self.element, "output"), default=0) + 1 if self.element.all("error") else 0

    @cached_property
    def sources(self) -> tuple[Source | None, ...]:
        """Once every module is in place."""
        element, instance = self.element, self.instance
        if element.tag == "stream":
            wires = [each for each in instance.reference.all("input") if each["name"] == element["name"]]
            return tuple(instance.outer.source(each["stream"]) for each in wires[:1] if instance.outer)
        if element.tag in ("output-stream", "dynamic-variable"):
            return (instance.source(element["setter-stream"] or element["name"]),)
        streams = by_port(element, "input")
        return tuple(instance.source(streams.get(port, "")) for port in range(1, max(streams, default=0) + 1))


class Instance:
    """A module, for one reference to it. The outermost has no `outer`."""

    def __init__(self, conversion: Conversion, file: AppFile, outer: Instance | None, reference: Element) -> None:
        self.conversion, self.file, self.outer, self.reference = conversion, file, outer, reference
        self.prefix: str = f"{outer.prefix}{reference['name']}_" if outer else ""
        self.files: tuple[AppFile, ...] = (*(outer.files if outer else ()), file)
        self.entrance: Element = outer.entrance if outer and outer.outer else reference  # in the outermost file
        self._streams: dict[str, Source] = {}
        self._logged: dict[str, str] = {}  # a stream that leaves a Log adapter, and the same as it enters
        self.nodes: list[Part] = []
        self.parts: dict[str, Part] = {}  # by the name as written
        self.modules: dict[str, Instance] = {}
        self.variables: dict[str, Part] = {}
        self.constants: dict[Element, str] = {}  # those in use, with their names in the flow
        self.bindings = {each["name"]: each["value"] for each in reference.declared("binding", "parameter-bindings")}
        self.defaults = {
            each["name"]: each["default"] for each in file.body.declared("parameter", "parameter-definitions")
        }
        self.exported_tables = {each["name"] for each in reference.all("table-export")}
        self._given_tables = {each["name"]: each["table"] for each in reference.all("input-dataref")}
        conversion.instances.append(self)
        conversion.spend(20 * len(file.body.children), reference)
        if len(conversion.instances) > MAX_NODES:
            raise reference.refuse(f"there may be at most {MAX_NODES:,} references to modules")
        self._read()

    def _read(self) -> None:
        body, remark = self.file.body, self.conversion.remark
        for element in body.declared("dynamic-variable", "dynamic-variables"):
            if element["setter-stream"]:
                self.variables[element["name"]] = self._add(element)  # first, to be set before any other reader
            else:
                self.file.defined["constant", element["name"]] = self.file, element
                remark(element, f"nothing sets the variable `{shorten(element['name'])}`, so it is now a constant")
        # The outermost module's own names are claimed before any of its modules can take them.
        inner = {element: file for element in body.all(*_REFERENCES) if (file := self._module_file(element))}
        for element in body.children:
            given = element.tag == "data" and element["name"] in self._given_tables
            if element.tag in _PARTS and element not in inner and not given:
                self._add(element)
            elif element.tag not in _PARTS and element.tag not in _WITHOUT_NODES:
                remark(element, f"the element `{shorten(element.tag)}` has no equivalent, and is left out")
        for element, file in inner.items():
            self._add_module(element, file)

    def _add(self, element: Element) -> Part:
        name = self.conversion.claim(self.prefix + element["name"], element)
        part = self.conversion.parts[name] = self.parts[element["name"]] = Part(name, element, self)
        if name != self.prefix + element["name"]:
            self.conversion.remark(element, f"it was named `{shorten(element['name'])}`", name)
        outputs = {1: element["name"]} if element.tag == "stream" else by_port(element, "output")
        outputs[part.error_port] = element.one("error")["stream"]
        self.nodes.append(part)
        if is_log(element) and 1 in outputs:
            self._logged[outputs.pop(1)] = element.one("input")["stream"]
        self._streams |= {stream: Source(name, port) for port, stream in outputs.items() if stream}
        return part

    def add_before(self, part: Part) -> Part:
        name = self.conversion.claim(f"{part.name}_fields", part.element)
        self.nodes.insert(self.nodes.index(part), added := Part(name, part.element, self))
        self.conversion.parts[name] = added
        return added

    def _module_file(self, reference: Element) -> AppFile | None:
        chosen = [each["file"] for each in reference.one("multiplicity").all("instance")]
        if reference["disabled"] == "true" or len(chosen) > 1 or (reference.tag == "extension-point" and not chosen):
            return None
        file = self.conversion.project.open(self.file, chosen[0] if chosen else reference.param("file"))
        if file in self.files or (file and len(self.files) > MAX_NESTING):
            raise reference.refuse(f"this module holds itself, or modules are nested more than {MAX_NESTING} deep")
        return file

    def _add_module(self, reference: Element, file: AppFile) -> None:
        inner = self.modules[reference["name"]] = Instance(self.conversion, file, self, reference)
        for wire in reference.all("output"):
            if port := inner.parts.get(wire["name"]):
                self._streams[wire["stream"]] = Source(port.name)
        message = f"the module {file.path.name} is drawn in this flow, in nodes named `{shorten(inner.prefix)}…`"
        several = reference.flag("parallel") or reference.one("multiplicity")["type"] not in ("", "single", "interface")
        self.conversion.remark(reference, message + ", and runs once, in order with the rest" * several)

    def source(self, stream: str) -> Source | None:
        for _ in range(_MOST_LOGS):
            if stream not in self._logged:
                break
            stream = self._logged[stream]
        return self._streams.get(stream)

    def table(self, name: str, hops: int = 0) -> Part | None:
        """One of its own, one that it is given, or as `Module.Table` one that a module exports."""
        module, dot, rest = name.partition(".")
        if hops > 4 * MAX_NESTING:
            return None
        if dot:
            return self.modules[module].table(rest, hops + 1) if module in self.modules else None
        if self.outer and name in self._given_tables:
            return self.outer.table(self._given_tables[name], hops + 1)
        if (part := self.parts.get(name)) and part.element.tag == "data":
            return part
        exporters = (each for each in self.modules.values() if name in each.exported_tables)
        return next((each.table(name, hops + 1) for each in exporters), None)


def is_log(element: Element) -> bool:
    return element["type"] == "outputadapter" and element.params.get("javaclass", "").endswith(".logger.Log")


def by_port(element: Element, tag: str) -> dict[int, str]:
    streams = {}
    for number, wire in enumerate(element.all(tag), 1):
        port = wire["port"] or str(number)
        if not re.fullmatch(r"[1-9][0-9]{0,5}", port) or int(port) > MAX_PORTS:
            raise wire.refuse(f"a port is a number from 1 to {MAX_PORTS}, not `{shorten(port)}`")
        streams[int(port)] = wire["stream"]
    return streams
