"""Streams, named windows and triggers, and the inputs and outputs that they become."""

from collections.abc import Sequence
from dataclasses import replace

from headrace.flow.graph import Source
from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import Builder, Stream, amount, plain_pipe, schema_of
from headrace.languages.siddhi.tree import Annotation, Definition, Trigger
from headrace.languages.siddhi.windows import windowed
from headrace.operators.input import Input
from headrace.operators.log import Log
from headrace.operators.map import Map
from headrace.operators.metronome import Metronome
from headrace.operators.output import Output
from headrace.operators.union import Union
from headrace.values.problems import refuse
from headrace.values.types import LONG


def define(builder: Builder, definition: Definition | Trigger) -> None:
    name, at = definition.name.text, definition.name.at
    if name in builder.streams or name in builder.tables:
        raise refuse(f"`{name}` is already defined", span=at)
    builder.begin(name)
    if isinstance(definition, Trigger):
        when = definition.when
        metronome = (
            Metronome(every=amount(when)) if isinstance(when, int) else Metronome(schedule=when, at_start=not when)
        )
        beats = builder.put(name, metronome, at=definition.at)
        source = builder.add("Time", Map(keep="none", fields={"triggered_time": "to_milliseconds(time)"}), beats, at=at)
        builder.streams[name] = Stream({"triggered_time": LONG}, source)
    elif definition.kind == "table":
        tables.define_table(builder, definition)
        builder.tables[name] = definition
    else:
        schema = schema_of(definition)
        entrance = builder.put(name, Input(schema={field: str(type_) for field, type_ in schema.items()}), at=at)
        inlet = builder.add("Rows", Union(), entrance, at=at)
        stream = Stream(schema, inlet, inlet.node)
        if definition.window:
            pipe = windowed(builder, plain_pipe(inlet, schema, name), definition.window)
            stream = replace(stream, source=pipe.source, window=True, relation=pipe.relation, events=definition.events)
        builder.streams[name] = stream


def connect(builder: Builder, definitions: Sequence[Definition | Trigger]) -> dict[str, str]:
    """Once every query is known: add the outputs, and drop the inputs that only queries fill. Gives the Outputs."""
    annotated = {each.name.text: each.annotations for each in definitions if isinstance(each, Definition)}
    read = {*node.sources for node in builder.nodes.values()}
    outputs = {}
    for name, stream in builder.streams.items():
        if not stream.inlet:
            continue
        inlet, annotations = builder.nodes[stream.inlet], annotated.get(name, ())
        marks = {each.name for each in annotations}
        written = len(inlet.sources) > stream.defined
        from_outside = marks & {"source", "import"} or (stream.source in read and not stream.window)
        if stream.defined and written and not from_outside:
            inlet.sources.remove(Source(name))
            del builder.nodes[name]
        builder.begin(name)
        if not stream.window and (written or marks & {"sink", "export"}):
            if name in builder.nodes:
                outputs[name] = builder.add("Out", Output(name=name), stream.source, at=inlet.at).node
            else:
                outputs[name] = builder.put(name, Output(), stream.source, at=inlet.at).node
        for sink in filter(is_log, annotations):
            builder.add("Log", Log(prefix=sink.value("prefix") or name), stream.source, at=sink.at)
    return outputs


def is_log(annotation: Annotation) -> bool:
    return annotation.name == "sink" and annotation.value("type").lower() == "log"
