"""Which kind of document a file is."""

from dataclasses import replace
from pathlib import Path

from headrace.flow.feeds import moved_feeds
from headrace.flow.file import SUFFIX, load_feeds
from headrace.languages import app_suffixes, is_imported, language_of, load_app
from headrace.values.files import read_document
from headrace_studio.document.document import Document, read_flow
from headrace_studio.document.text_document import TextDocument


def open_document(path: Path) -> Document:
    """Raises `HeadraceError`."""
    if path.suffix.lower() not in app_suffixes():
        return Document(read_flow(path), path)
    if is_imported(path):
        return _imported(path)
    return TextDocument(language_of(path.suffix), read_document(path), path, feeds=load_feeds(path))


def _imported(path: Path) -> Document:
    """It has no file yet, so Save asks for one, and the original stays as it is."""
    flow = load_app(path)
    feeds = moved_feeds(flow.feeds, path.parent, None)
    return Document(replace(flow, feeds=feeds, file="", lines={}, columns={}), name=path.stem)


def blank_document(suffix: str, path: Path | None, name: str) -> Document:
    return Document(None, path, name) if suffix == SUFFIX else TextDocument(language_of(suffix), "", path, name)
