"""A data file that is dropped on the canvas becomes an Input."""

import re
from dataclasses import replace
from pathlib import Path

from headrace.connectors.files import FORMATS
from headrace.connectors.streams import suffix_of
from headrace.flow.graph import Node, Position
from headrace.hosts.feeds import propose_input
from headrace_studio.document.document import Document


def is_data_file(path: Path) -> bool:
    return suffix_of(path) in FORMATS and path.is_file()


def add_input_for(document: Document, file: Path, at: Position) -> str:
    """One undo step. It gives the Input's name, or raises `HeadraceError`."""
    declared, feed = propose_input(file, document.folder)
    stem = re.sub(r"\W+", "_", file.name.partition(".")[0], flags=re.ASCII).strip("_")[:40]
    stem = stem if stem[:1].isalpha() else f"Input{stem}"
    name = document.flow.unused_name(stem) if stem in document.flow.nodes else stem
    flow = document.flow.with_node(name, Node(declared)).with_feed(name, feed)
    document.edit(f"Add {name}", replace(flow, layout={**flow.layout, name: at}), select=[name])
    return name
