"""The statements that the studio's dialogs write."""

from itertools import islice
from textwrap import indent

from headrace.languages.language import Declaration, Registering
from headrace.languages.scanning import tokens


def _input(name: str, attributes: str, relation: bool) -> str:
    listed = attributes.strip()
    listed = listed if listed.startswith("(") else f"({listed})"
    return f"REGISTER {'RELATION' if relation else 'STREAM'} {name.strip()} {listed};"


def _query(name: str, columns: str, query: str, shown: bool) -> str:
    words = [token for token in tokens(query, 0, len(query)) if token[0] != ";"]
    body = query[: words[-1].end()].strip() if words else ""  # a comment at the end would swallow the `;`
    listed = f" ({columns.strip()})" if columns.strip() else ""
    return f"REGISTER {'QUERY' if shown else 'VIEW'} {name.strip()}{listed} AS\n{indent(body, '  ')};"


def _showing(text: str, query: Declaration, shown: bool) -> str:
    start, kind = query.span[0], "QUERY" if shown else "VIEW"
    match list(islice(tokens(text, *query.span), 2)):
        case [first, second] if first[0].lower() == "register":
            return text[: second.start()] + (kind.lower() if second[0].islower() else kind) + text[second.end() :]
    return f"{text[:start]}REGISTER {kind} {query.name} AS {text[start:]}"


REGISTERING = Registering(_input, _query, _showing, "name CHAR(20), value INTEGER", "SELECT * FROM R [ROWS 20]")
