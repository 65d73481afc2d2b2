"""The examples of the README and the manual. Each page runs from top to bottom, in a folder of its own.

A block after "save this as `Name`:" becomes that file. A `text` block after Python is what that prints, and the lines
after a `$` in a `console` block are what that command prints.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from headrace.cli.commands import commands
from tests.engine.command import headrace, written

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:as `([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if "```" in page.read_text("utf-8")]

# What the examples that are only part of an app take for granted.
SYSTEM_STREAM = "REGISTER STREAM SysStream (Type INT, Id INT, Property INT, Ival INT, Fval FLOAT);"
FED = """format: 1
nodes:
  TradesIn: {type: input, schema: {symbol: string, price: double}}
  QuotesIn: {type: input, schema: {symbol: string, bid: double}}
  AvgPricePSOut: {type: output, from: TradesIn}
"""
AGGREGATED = """format: 1
nodes:
  In: {type: input, schema: {kind: string, time: timestamp}}
  Count: {type: aggregate, from: In, dimensions: {D: DIMENSION}, fields: {n: count()}}
  Out: {type: output, from: Count}
"""


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def succeeds(*arguments):
    done = headrace(*arguments)
    assert done.status == 0, done.out + done.err
    return done.out + done.err


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    written(tmp_path / "Trades.flow.yaml", blocks(ROOT / "docs" / "flow-file.md")[0][2])
    return tmp_path


class Terminals:
    def __init__(self, processes):
        self._processes, self._server, self._readers = processes, None, []

    def play(self, block):
        for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            line, _, source = line.partition(" < ")
            program, command, *arguments = shlex.split(line, comments=True)
            assert program == "headrace"
            if command == "serve":
                self._server = self._processes.serve(*arguments)
            elif command == "dequeue":
                self._readers.append((self._server.dequeuer(*arguments), expected))
            elif self._server:
                done = self._server.run(command, *arguments, typed=source and Path(source).read_text("utf-8"))
                assert (done.returncode, done.stdout) == (0, expected), done.stderr
            else:
                assert succeeds(command, *arguments) == expected

    def finish(self):
        for reader, expected in self._readers:
            assert reader.communicate(timeout=60)[0] == expected


def check_app(folder, language, text, queries):
    """A page's CQL is one app, and `queries` is what it has so far."""
    if language == "sql" and text.startswith("REGISTER"):
        queries.append(text)
        succeeds("check", written(folder / "example.cql", "".join(queries)))
    elif language == "sql":
        succeeds("check", written(folder / "monitor.cql", SYSTEM_STREAM + text))
    elif language == "siddhi":
        succeeds("check", written(folder / "example.siddhi", text))
    elif language == "yaml" and text.startswith("format:"):
        succeeds("check", written(folder / "example.flow.yaml", text))
    elif language == "yaml" and re.search(r"^app:", text, re.MULTILINE):
        succeeds("test", written(folder / "example.test.yaml", text))
    elif language == "yaml" and text.startswith("feeds:"):
        succeeds("check", written(folder / "fed.flow.yaml", FED + text))
    elif language == "yaml":
        assert text.startswith("title:"), "nothing runs this example"
        written(folder / "samples" / "AggregateByTime" / "guide.yaml", text)
        succeeds("test", folder / "samples" / "AggregateByTime")
    elif language == "json" and text.startswith('{"at"'):
        app = written(folder / "events.cql", "REGISTER RELATION R (name CHAR, value INT); SELECT * FROM R")
        succeeds("run", app, "--events", written(folder / "events.jsonl", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(page, folder, processes):
    terminals, queries, script, printed, previous = Terminals(processes), [], [], "", ""
    for file, language, text in blocks(page):
        if file:
            written(folder / file, text)
        check_app(folder, language, text, queries)
        if language == "console":
            terminals.play(text)
        elif language == "python":
            script.append(text)
        elif (previous, language) == ("python", "text"):
            printed += text
        previous = language
    terminals.finish()
    if script:  # in a process of its own, as some add operators and functions
        command = [sys.executable, written(folder / "example.py", "\n".join(script))]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert (done.returncode, done.stdout) == (0, printed), done.stderr


def test_the_table_of_dimensions(tmp_path):
    dimensions = re.findall(r"`(\{type: .*\})`", (ROOT / "docs" / "aggregate.md").read_text("utf-8"))
    assert dimensions
    for dimension in dimensions:
        succeeds("check", written(tmp_path / "a.flow.yaml", AGGREGATED.replace("DIMENSION", dimension)))


def test_the_page_of_commands_names_every_option():
    named = set(re.findall(r"[\w-]+", (ROOT / "docs" / "commands.md").read_text("utf-8")))
    parameters = [each for command in commands.commands.values() for each in command.params]
    options = {name for each in parameters for name in each.opts if name.startswith("-")}
    assert {*commands.commands, *options} - named == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.is_file()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
