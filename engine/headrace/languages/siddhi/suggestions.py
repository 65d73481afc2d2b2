"""What to offer while Siddhi is typed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from headrace.languages.language import Suggestion, offer_fields, offer_keywords
from headrace.languages.scanning import statement_at
from headrace.languages.siddhi.builder import schema_of
from headrace.languages.siddhi.functions import usages
from headrace.languages.siddhi.parser import parse
from headrace.languages.siddhi.translation import Statements
from headrace.languages.siddhi.types import TYPES, type_name
from headrace.languages.siddhi.windows import WINDOWS
from headrace.values.types import Schema

KEYWORDS = frozenset(
    """all and as asc at begin by current define delete desc end events every expired false first for from full group
    having in inner insert into is join last left limit not null of offset on or order outer output partition right
    select set snapshot stream table trigger true unidirectional update window with within""".split()  # noqa: SIM905
)
_UNITS = ("millisec", "sec", "min", "hour", "day", "week", "month", "year")


@lru_cache(maxsize=1)
def _schemas(text: str) -> dict[str, Schema]:
    builder = Statements(text, parse(text)).builder
    schemas = {name: stream.schema for name, stream in builder.streams.items()}
    return schemas | {name: schema_of(table) for name, table in builder.tables.items()}


def suggest(text: str, at: int) -> Iterator[Suggestion]:
    start, end = statement_at(text, at)
    before, statement = text[start:at], text[start:end]
    schemas = _schemas(text[:start])
    streams = [Suggestion(name, f"({', '.join(schema)})") for name, schema in schemas.items()]
    if re.search(r"(?i)#window\.$|\bdefine\s+window\b[^)]*\)\s*$", before):
        yield from (Suggestion(name, f"{name}({usage})", "function") for name, (usage, _) in WINDOWS.items())
    elif before.endswith("#"):
        yield from offer_keywords(["window"])
    elif re.search(r"(?i)\bdefine\s+$", before):
        yield from offer_keywords(["stream", "table", "window", "trigger"])
    elif re.search(r"(?i)\bdefine\b[^)]*$", before):
        yield from offer_keywords(TYPES if re.search(r"[(,]\s*\w+\s+$", before) else (), "type")
    elif found := re.search(r"(\w+):$", before):
        names = ((name.removeprefix(found[0]), usage) for name, usage in usages().items() if name.startswith(found[0]))
        yield from (Suggestion(name, usage, "function") for name, usage in names)
    elif found := re.search(r"([A-Za-z_]\w*)(?:\[[^]]*\])?\.$", before):
        aliased = rf"\b{found[1]}\s*=\s*(\w+)|(?i:from|join)\s+(\w+)(?:(?!(?i:\bjoin\b)).)*?\b(?i:as)\s+{found[1]}\b"
        alias = None if found[1] in schemas else re.search(aliased, statement, re.DOTALL)
        name = alias[1] or alias[2] if alias else found[1]
        yield from offer_fields(name, schemas.get(name, {}), type_name)
    elif re.search(r"(?i)\b(from|join|into|of|update|delete|in)\s+$", before):
        yield from streams
    elif re.search(r"\b\d+\s+$", before):
        yield from offer_keywords([*_UNITS, *sorted(KEYWORDS)])
    else:
        for name in dict.fromkeys(re.findall(r"\w+", statement)):
            yield from offer_fields(name, schemas.get(name, {}), type_name)
        yield from streams
        yield from offer_keywords(sorted(KEYWORDS))
        yield from (Suggestion(name, usage, "function") for name, usage in usages().items())
