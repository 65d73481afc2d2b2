"""Rows as text for a spreadsheet, in which no cell can turn into a formula."""

import csv
import io
from collections.abc import Iterable

from headrace.connectors.texts import inert


def sheet_text(rows: Iterable[Iterable[str]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(inert, row) for row in rows)
    return text.getvalue()
