"""What a query language provides, so that the commands can load it and the studio can edit it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from headrace.flow.graph import Flow
from headrace.languages.drafting import SourceText
from headrace.languages.scanning import COMMENT, STRING
from headrace.values.problems import FlowError, Problem, Span
from headrace.values.types import Schema, Type

MAX_LENGTH = 300_000  # characters of a query language


@dataclass(frozen=True)
class Declaration:
    """A stream, a table or a query, as the text declares it."""

    name: str
    kind: Literal["input", "query"]
    span: Span  # the whole statement
    node: str = ""  # where its rows come from; blank if it is at fault
    output: str = ""  # the Output that shows them, if there is one


@dataclass(frozen=True)
class Translation:
    """Worth having for a faulty text too: the flow holds the statements that are sound."""

    flow: Flow
    problems: tuple[Problem, ...] = ()  # each with a line and a column
    declarations: tuple[Declaration, ...] = ()

    def runnable(self) -> Flow:
        if errors := [problem for problem in self.problems if not problem.warning]:
            raise FlowError(*errors)
        return self.flow


def too_long(source: SourceText) -> Translation:
    return Translation(Flow(), (source.problem(f"an app may have at most {MAX_LENGTH:,} characters", MAX_LENGTH),))


@dataclass(frozen=True)
class Suggestion:
    word: str
    detail: str = ""  # a type or a signature
    role: Literal["field", "function", "keyword"] = "field"
    help: str = ""


def offer_keywords(words: Iterable[str], detail: str = "") -> list[Suggestion]:
    return [Suggestion(word, detail, "keyword") for word in words]


def offer_fields(owner: str, schema: Schema, type_name: Callable[[Type], str]) -> list[Suggestion]:
    return [Suggestion(name, f"{type_name(type_)}, of {owner}") for name, type_ in schema.items()]


@dataclass(frozen=True)
class Registering:
    """How the studio's Register dialogs and Show Output buttons write a language."""

    input: Callable[[str, str, bool], str]  # a statement, from a name, its attributes, and whether it is a relation
    query: Callable[[str, str, str, bool], str]  # from a name, names for its columns, a query, and whether it is shown
    showing: Callable[[str, Declaration, bool], str]  # the whole text, with that query's output shown or hidden
    example_attributes: str
    example_query: str


@dataclass(frozen=True)
class Language:
    name: str
    suffix: str
    keywords: frozenset[str]  # in lower case
    translate: Callable[[str, str], Translation]  # a text and its file's name; it never raises
    suggest: Callable[[str, int], Iterable[Suggestion]]  # a text, and where the word being typed starts
    template: str = ""  # the text of a new document
    comment: str = COMMENT  # regular expressions, for highlighting
    string: str = STRING
    registering: Registering | None = None
    imported: bool = False  # its files are never edited: they become flows, faults and all, to be mended as such
