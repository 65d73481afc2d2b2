"""Runs the `headrace` command in this process, and makes small flows for it."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest

from headrace.cli import main


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def events(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def rows(self):
        return [list(event["row"].values()) for event in self.events]


def headrace(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return Done(ended.value.code or 0, out.buffer.getvalue().decode(), err.getvalue())


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def echo_flow(folder, schema, settings="", more=""):
    """Its output is its input."""
    nodes = f"  In: {{type: input, schema: {{{schema}}}, {settings}}}\n  Out: {{type: output, from: In}}\n"
    return written(folder / "echo.flow.yaml", f"format: 1\nnodes:\n{nodes}{more}")


def counting_flow(folder, size=10, settings="", more=""):
    """It counts the rows of each stretch of the clock."""
    text = f"""format: 1
nodes:
  In: {{type: input, schema: {{t: timestamp, v: int}}, {settings}}}
  Count:
    type: aggregate
    from: In
    dimensions: {{D: {{type: time, advance: {size}, size: {size}}}}}
    fields: {{n: count()}}
  Out: {{type: output, from: Count}}
{more}"""
    return written(folder / "counting.flow.yaml", text)
