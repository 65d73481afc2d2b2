"""Runs a flow on raw values, on either tier, and keeps what comes out."""

import math
from collections import defaultdict
from textwrap import dedent, indent

import pyarrow as pa
import pytest

from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch
from headrace.values.arrays import arrow_schema, to_array

both_tiers = pytest.mark.parametrize("engine", ["python", "native"])


def flow_of(nodes, heading=""):
    return parse_flow(f"format: 1\n{heading}\nnodes:\n{indent(dedent(nodes), '  ')}")


def problems_of(nodes):
    return [str(problem) for problem in check_flow(flow_of(nodes)).problems]


class Run:
    def __init__(self, flow, engine="python"):
        self.rows = defaultdict(list)
        self.after = defaultdict(list)
        self.rejections = []
        plan = check_flow(flow_of(flow) if isinstance(flow, str) else flow)
        self.app = Application(plan, self._keep, self.rejections.append, engine=engine)

    def _keep(self, outputs):
        for emitted in outputs:
            self.rows[emitted.stream] += emitted.raw_rows()
            self.after[emitted.stream] += map(int, emitted.entries)

    def send(self, *rows, stream="In"):
        for row in rows:
            self.app.send(stream, row)
        return self

    def play(self, rows, times=None, stream="In"):
        schema = self.app.plan.inputs[stream].types
        arrays = [
            to_array(list(column), type_)
            for column, type_ in zip(zip(*rows, strict=True), schema.values(), strict=True)
        ]
        self.app.play(Batch({stream: pa.RecordBatch.from_arrays(arrays, schema=arrow_schema(schema))}, times=times))
        return self

    @property
    def out(self):
        return self.rows["Out"]

    @property
    def causes(self):
        return [rejection.cause for rejection in self.rejections]


def same(a, b):
    """Alike in type, and equal to 1e-9."""
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or (math.isnan(a) and math.isnan(b))
    return type(a) is type(b) and a == b
