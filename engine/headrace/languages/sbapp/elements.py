"""XML to a tree whose elements know where they stand, and which of their parameters have been used."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, takewhile
from xml.parsers import expat

from headrace.values.problems import FlowError, Problem

MAX_DEPTH = 64
MAX_ELEMENTS = 100_000


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    file: str = ""
    line: int = 1
    column: int = 1
    text: str = ""
    children: list[Element] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)  # of its `param` and `property` children
    used: set[str] = field(default_factory=set)

    def __getitem__(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def all(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> Element:
        """An empty one, if there is none."""
        return next(iter(self.all(tag)), None) or Element("", {}, self.file, self.line, self.column)

    def declared(self, tag: str, wrapper: str) -> Iterator[Element]:
        """Children that may also stand together in a wrapper."""
        for parent in (self, *self.all(wrapper)):
            yield from parent.all(tag)

    def param(self, name: str, default: str = "") -> str:
        self.used.add(name)
        return self.params.get(name, default)

    def word(self, name: str) -> str:
        return self.param(name).strip().lower()

    def flag(self, name: str) -> bool:
        return self.word(name) in ("true", "yes")

    def numbered(self, name: str) -> list[str]:
        """`name.0`, `name.1` and so on."""
        return [self.param(key) for key in takewhile(self.params.__contains__, (f"{name}.{n}" for n in count()))]

    def paired(self, names: str, values: str) -> dict[str, str]:
        return dict(zip(self.numbered(names), self.numbered(values), strict=False))

    def problem(self, message: str, node: str = "", *, warning: bool = False) -> Problem:
        return Problem(message, node, file=self.file, line=self.line, column=self.column, warning=warning)

    def refuse(self, message: str) -> FlowError:
        return FlowError(self.problem(message))


def parse_xml(text: str, file: str) -> Element:
    """A DOCTYPE is refused before it is read, so there are no entities to expand or to fetch."""
    parser, numbers = expat.ParserCreate(), count(1)
    opened: list[tuple[Element, list[str]]] = [(top := Element(""), [])]

    def here(tag: str = "", attributes: dict[str, str] | None = None) -> Element:
        return Element(tag, attributes or {}, file, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        element, parent = here(tag, attributes), opened[-1][0]
        if len(opened) > MAX_DEPTH:
            raise element.refuse(f"elements may be nested at most {MAX_DEPTH} deep")
        if next(numbers) > MAX_ELEMENTS:
            raise element.refuse(f"a file may have at most {MAX_ELEMENTS:,} elements")
        if tag in ("param", "property"):
            parent.params[element["name"]] = element["value"].replace("\r\n", "\n")
        if tag not in ("param", "property") or parent is top:
            parent.children.append(element)
        opened.append((element, []))

    def end(_: str) -> None:
        element, texts = opened.pop()
        element.text = "".join(texts).strip()

    def doctype(*_: object) -> None:
        raise here().refuse("a DOCTYPE is not allowed, as its entities could read other files or fill the memory")

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, doctype
    parser.CharacterDataHandler = lambda data: opened[-1][1].append(data)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        raise FlowError(Problem(cause, file=file, line=error.lineno, column=error.offset + 1)) from None
    return top.children[0]
