"""Other languages, translated to flows.

The package named after a suffix reads that language, and offers it as `LANGUAGE`.
"""

import importlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from headrace.flow.file import SUFFIX, load_feeds, load_flow
from headrace.flow.graph import Flow
from headrace.languages.language import Language
from headrace.values.files import read_document
from headrace.values.problems import FlowError, Problem
lazy from headrace.languages.cql.scripts import is_script


def app_suffixes() -> list[str]:
    return [SUFFIX, ".cql", ".siddhi", ".sbapp"]


def language_of(suffix: str) -> Language:
    language: Language = importlib.import_module(suffix.lower(), __name__).LANGUAGE
    return language


def is_imported(path: Path) -> bool:
    return path.suffix.lower() in app_suffixes() and language_of(path.suffix).imported


def load_app(path: Path, on_warning: Callable[[Problem], None] = lambda _: None) -> Flow:
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        return load_flow(path)
    if suffix not in app_suffixes() and _is_stream_script(path):
        suffix = ".cql"
    if suffix not in app_suffixes():
        raise FlowError(
            Problem(f"this is not an app: its name should end in {' or '.join(app_suffixes())}", file=str(path))
        )
    translation = language_of(suffix).translate(read_document(path), str(path))
    for problem in translation.problems:
        if problem.warning:
            on_warning(problem)
    flow = translation.runnable()
    feeds = {name: feed for name, feed in {**flow.feeds, **load_feeds(path)}.items() if name in flow.nodes}
    return replace(flow, file=str(path), feeds=feeds)


def _is_stream_script(path: Path) -> bool:
    """Those have no suffix of their own."""
    try:
        return is_script(read_document(path))
    except FlowError:
        return False
