"""Write docs/operators.md and docs/functions.md from the declarations in the engine."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from headrace.expressions.catalogue import catalogue
from headrace.operators import palette
from headrace.operators.settings import (
    Choice,
    Count,
    Flag,
    Group,
    Keep,
    ListOf,
    Named,
    Setting,
    Shape,
    Text,
    settings_of,
)

DOCS = Path(__file__).parents[1] / "docs"
MADE_HERE = "<!-- Written by scripts/reference.py. -->"


def cell(text: str) -> str:
    """Within a code span, only a bar needs escaping."""
    escapes = {"<": "&lt;", "*": "\\*"}
    return re.sub(r"`[^`]*`|[<*]", lambda found: escapes.get(found[0], found[0]), text).replace("|", "\\|")


def described(shape: Shape) -> str:
    match shape:
        case Choice(labels):
            return ", ".join(f"`{choice}`" for choice in labels)
        case Keep():
            return "`all`, `none` or fields"
        case ListOf(item):
            return f"list of {described(item)}"
        case Named(item):
            return f"name: {described(item)}"
        case Text(role):
            return role
    return {Flag: "true or false", Count: "number", Group: "settings"}.get(type(shape), "text")


def row(name: str, setting: Setting) -> str:
    default = f" Default `{setting.default}`." if setting.default and not isinstance(setting.shape, Flag) else ""
    spelled = {other: [str(value).lower() or "blank" for value in values] for other, values in setting.when.items()}
    conditions = (f"`{other}` is {' or '.join(values)}" for other, values in spelled.items())
    when = f" Where {' and '.join(conditions)}." if setting.when else ""
    return f"| `{name}` | {described(setting.shape)} | {cell(setting.help)}{default}{when} |"


def rows(declared: type, prefix: str = "") -> Iterator[str]:
    for name, setting in settings_of(declared).items():
        yield row(prefix + name, setting)
        if isinstance(item := getattr(setting.shape, "item", setting.shape), Group):
            yield from rows(item.declared, f"{prefix}{name}.")


def operators_page() -> Iterator[str]:
    yield from (
        "# Operators",
        "",
        MADE_HERE,
        "",
        "[The flow file](flow-file.md) has the keys that every node shares.",
        "",
    )
    yield ", ".join(
        f"[{each.entry.title}](#{each.entry.title.lower().replace(' ', '-')})" for each in palette().values()
    )
    for type_, operator in palette().items():
        entry, table = operator.entry, list(rows(operator))
        fewest, most = entry.inputs
        count = str(most) if fewest == most else f"{fewest} to {most}"
        inputs = f"Inputs: {count} ({' or '.join(entry.takes)})." if most else "No input."
        yield from ("", f"## {entry.title}", "", f"`type: {type_}`. {cell(entry.help)} {inputs}")
        yield from ("", "| Setting | Value | Meaning |", "|---|---|---|", *table) if table else ()


def functions_page() -> Iterator[str]:
    yield from ("# Functions", "", MADE_HERE, "")
    yield "Unless it says otherwise, a function gives null if any argument is null. Aggregates skip nulls."
    yield "[Types and expressions](expressions.md) has the operators."
    for group, listings in groupby(
        sorted(catalogue(), key=lambda each: (each.group, each.name)), lambda each: each.group
    ):
        yield from ("", f"## {group}", "", "| Function | Meaning |", "|---|---|")
        for listing in listings:
            yield f"| {'<br>'.join(f'`{signature}`' for signature in listing.signatures)} | {cell(listing.help)} |"


def pages() -> dict[Path, str]:
    written = {"operators.md": operators_page(), "functions.md": functions_page()}
    return {DOCS / name: "\n".join(lines) + "\n" for name, lines in written.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
