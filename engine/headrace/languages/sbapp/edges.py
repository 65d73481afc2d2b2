"""Where a module meets the world: streams, adapters, and whatever has no equivalent."""

import re
from contextlib import suppress

from headrace.languages.sbapp.boxes import Box, Translated
from headrace.languages.sbapp.elements import parse_xml
from headrace.languages.sbapp.grids import FILLER
from headrace.languages.sbapp.instances import by_port, is_log
from headrace.languages.sbapp.project import FieldType
from headrace.operators.input import Input
from headrace.operators.log import Log
from headrace.operators.map import Map
from headrace.operators.output import Output
from headrace.operators.placeholder import Placeholder
from headrace.operators.settings import EVERY_FIELD
from headrace.values.problems import FlowError, shorten

_SECRET = re.compile(r"passw|secret|token|credential|(api|access|private).?key", re.IGNORECASE)


def input_stream(box: Box) -> Translated:
    instance, named = box.part.instance, box.element["schema"]
    schema = instance.file.schema_of(box.element)
    if any(box.part.sources):
        return Map(), box.given or tuple(schema or ()) or None
    if instance.outer:
        box.remark("nothing fed this input of the module, so it is an input of the flow")
    if schema is None:
        return Input(schema={EVERY_FIELD: named} if named else {}), None
    if schema and named:
        return Input(schema={EVERY_FIELD: instance.conversion.schema(named, schema)}), tuple(schema)
    return _input(box, schema)


def _input(box: Box, schema: dict[str, FieldType]) -> tuple[Input, tuple[str, ...]]:
    fields = {name: type_.text for name, type_ in schema.items()}
    if not fields:
        box.remark(f"it had no fields, and now has one, `{FILLER}`")
        fields[FILLER] = "bool"
    return Input(schema=fields), tuple(fields)


def output_stream(box: Box) -> Translated:
    declared = tuple(box.part.instance.file.schema_of(box.element) or ())
    names = box.given or declared or None
    if declared and names != declared:
        if set(declared) == set(names or ()):
            return Map(keep=declared), declared
        box.remark(f"it has the fields of its wire, not those that it declared: {shorten(', '.join(declared))}")
    return Map() if box.part.instance.outer else Output(), names


def input_adapter(box: Box) -> Translated:
    schema = _adapter_schema(box)
    if not schema or box.inputs or box.read_ports - {1}:
        return placeholder(box, _adapter(box))
    _retire(box, "a plain input: give it a feed")
    return _input(box, schema)


def output_adapter(box: Box) -> Translated:
    if len(box.inputs) == 1 and not box.read_ports:
        _retire(box, "a Log" if is_log(box.element) else "a plain output")
        return Log() if is_log(box.element) else Output(), None
    return placeholder(box, _adapter(box))


def placeholder(box: Box, what: str = "") -> Translated:
    element = box.element
    if not what and element.tag in ("module-reference", "extension-point"):
        reason = "not found" if element.tag == "module-reference" else "not given just one implementation"
        what = f"the module {shorten(element.param('file'))}"
        if element["disabled"] != "true":
            what += f", which was {reason}"
    elif not what:
        java = element.param("javaclass").rpartition(".")[2]
        what = f"the Java operator {shorten(java)}" if java else f"a StreamBase {shorten(element['type'] or 'box')}"
    box.remark(f"this is a placeholder for {what}")
    return Placeholder(stands_for=what, ports=max(by_port(element, "output"), default=0), details=_details(box)), None


def _adapter(box: Box) -> str:
    return f"the adapter {shorten(box.element.param('javaclass').rpartition('.')[2])}"


def _retire(box: Box, instead: str) -> None:
    box.remark(f"{_adapter(box)} is now {instead}, without its settings")
    box.element.used |= box.element.params.keys()


def _details(box: Box) -> dict[str, str]:
    params = box.element.params
    box.element.used |= params.keys()
    details = {name: text for name, text in params.items() if text and name != "description" and name[:4] != "gui:"}
    return {
        name: "(not copied)" if _SECRET.search(name) else text.replace("${", "$${") for name, text in details.items()
    }


def _adapter_schema(box: Box) -> dict[str, FieldType] | None:
    """From its settings, or else from the output stream that it feeds."""
    instance = box.part.instance
    for name in ("Schema", "schema", "schema0"):
        with suppress(FlowError):
            declared = parse_xml(box.element.params.get(name, ""), box.element.file)
            return instance.file.schema(declared) or instance.file.named_schema(declared["name"])
    fed = instance.parts.get(by_port(box.element, "output").get(1, ""))
    return instance.file.schema_of(fed.element) if fed else None
