"""The rows of outputs as lines of text, for standard output and for a server's readers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.texts import csv_lines, json_lines, json_object, json_values
from headrace.connectors.vectors import taken
from headrace.hosts.recording import signed_rows, signed_schema
from headrace.runtime.batches import Emitted
from headrace.values.arrays import from_numbers, to_array
from headrace.values.types import INTERVAL, LONG, STRING


def in_order(outputs: Sequence[Emitted], spell: Callable[[Emitted], pa.Array]) -> pa.Array:
    """The lines of several outputs, in the order that their rows came out."""
    if len(outputs) == 1:
        return spell(outputs[0])
    lines = pa.concat_arrays(list(map(spell, outputs)))
    return taken(lines, np.argsort(np.concatenate([each.order for each in outputs])))


def as_csv(emitted: Emitted, named: bool, spell_nulls: bool = False) -> pa.Array:
    columns, types = signed_rows(emitted).columns, list(signed_schema(emitted.wire).values())
    if named:
        columns, types = [pa.repeat(to_array([emitted.stream], STRING)[0], emitted.count), *columns], [STRING, *types]
    return csv_lines(columns, types, spell_nulls=spell_nulls)


def as_objects(emitted: Emitted) -> pa.Array:
    return json_lines(json_object(signed_rows(emitted).columns, signed_schema(emitted.wire)))


def as_events(emitted: Emitted) -> pa.Array:
    columns, relation = signed_rows(emitted).columns, emitted.wire.relation
    parts: list[Any] = [f'{{"stream": "{emitted.stream}", "after": ']
    parts += json_values(from_numbers(np.asarray(emitted.entries), None, LONG), LONG)
    parts += [', "at": ', *json_values(from_numbers(np.asarray(emitted.times), None, INTERVAL), INTERVAL)]
    parts += [', "sign": "', columns[0], '"'] if relation else []
    return json_lines([*parts, ', "row": ', *json_object(columns[relation:], emitted.wire.schema), "}"])
