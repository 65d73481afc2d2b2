"""Which kind of document a file is."""

from pathlib import Path

from headrace.flow.file import SUFFIX, load_feeds
from headrace.languages import app_suffixes, language_of
from headrace.values.files import read_document
from headrace_studio.document.document import Document, read_flow
from headrace_studio.document.text_document import TextDocument


def open_document(path: Path) -> Document:
    """Raises `HeadraceError`."""
    if path.suffix.lower() not in app_suffixes():
        return Document(read_flow(path), path)
    return TextDocument(language_of(path.suffix), read_document(path), path, feeds=load_feeds(path))


def blank_document(suffix: str, path: Path | None, name: str) -> Document:
    return Document(None, path, name) if suffix == SUFFIX else TextDocument(language_of(suffix), "", path, name)
