"""Rows as text for a spreadsheet, in which no cell can turn into a formula."""

import csv
import io
import re
from collections.abc import Iterable

from headrace.values.times import NUMBER

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-].", re.DOTALL)


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def sheet_text(rows: Iterable[Iterable[str]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(inert, row) for row in rows)
    return text.getvalue()
