"""What to offer while CQL is typed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from headrace.expressions.catalogue import catalogue
from headrace.flow.checking import check_flow
from headrace.flow.graph import Source
from headrace.languages.cql.grammar import KEYWORDS
from headrace.languages.cql.translation import translate
from headrace.languages.cql.types import TYPES, type_name
from headrace.languages.language import Suggestion, offer_fields, offer_keywords
from headrace.languages.scanning import statement_at, tokens
from headrace.values.wires import Wire

UNITS = ("MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS")
_WINDOW_WORDS = ("ROWS", "RANGE", "NOW", "PARTITION BY", "SLIDE", "UNBOUNDED", *UNITS)


@lru_cache(maxsize=1)
def _registered(text: str) -> dict[str, Wire]:
    translation = translate(text)
    plan = check_flow(translation.flow)
    return {each.name: plan.wire(Source(each.node)) for each in translation.declarations if each.node}


def suggest(text: str, at: int) -> Iterator[Suggestion]:
    start, end = statement_at(text, at)
    tables = _registered(text[:start])
    before = [token[0] for token in tokens(text, start, at)]
    lowered = [word.lower() for word in before]
    words = [token[0] for token in tokens(text, start, max(at, end))]
    if not before:
        yield from offer_keywords(("REGISTER", "SELECT", "SET TICK", "ISTREAM", "DSTREAM", "RSTREAM"))
    elif lowered == ["register"]:
        yield from offer_keywords(("STREAM", "RELATION", "QUERY", "VIEW"))
    elif lowered[:2] in (["register", "stream"], ["register", "relation"]):
        if len(before) > 4 and before[-2] in "(,":
            yield from offer_keywords(TYPES, "type")
    elif lowered[0] == "register" and "as" not in lowered:
        yield from offer_keywords(("AS",) if len(before) > 2 and before.count("(") == before.count(")") else ())
    elif lowered[-1] == "as" and (lowered[0] != "register" or lowered.count("as") > 1):
        yield from offer_keywords(TYPES if "cast" in lowered else (), "type")  # otherwise a new name comes next
    elif lowered[0] == "set":
        yield from offer_keywords(("TICK", *UNITS))
    elif before[-1] == "." and len(before) > 1:
        table = _aliased(before[-2], words, tables)
        yield from offer_fields(table, tables[table].schema, type_name) if table in tables else ()
    else:
        yield from _in_query(before, [word for word in dict.fromkeys(words) if word in tables], tables)


def _aliased(alias: str, words: list[str], tables: dict[str, Wire]) -> str:
    mentions = re.finditer(rf"(\w+) (?:\[[^]]*\] )?(?:(?i:as) )?{re.escape(alias)}\b(?! \.)", " ".join(words))
    return next((found[1] for found in mentions if found[1] in tables), alias)


def _in_query(before: list[str], mentioned: list[str], tables: dict[str, Wire]) -> Iterator[Suggestion]:
    in_window = before.count("[") > before.count("]")
    if in_window:
        yield from offer_keywords(_WINDOW_WORDS)
    wants_table = before[-1].lower() in ("from", "join")
    for table in () if wants_table else mentioned or tables:
        yield from offer_fields(table, tables[table].schema, type_name)
    if not in_window:
        yield from (Suggestion(name, f"{wire.kind} ({', '.join(wire.schema)})") for name, wire in tables.items())
    if not in_window and not wants_table:
        yield from offer_keywords(sorted(word.upper() for word in KEYWORDS))
        functions = sorted(catalogue(), key=lambda each: not each.aggregate)
        yield from (Suggestion(each.name.upper(), each.signatures[0], "function", each.help) for each in functions)
