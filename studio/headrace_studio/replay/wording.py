"""How tuples read in the narrow panes."""

from collections.abc import Sequence
from typing import Any

from headrace.connectors.rows import SIGN_TEXTS
from headrace.hosts.inspection.explaining import as_typed
from headrace.values.wires import PLUS, RESET, Wire


def values_text(wire: Wire, values: Sequence[Any], sign: int = PLUS, *, named: bool = False) -> str:
    texts = map(as_typed, values, wire.schema.values())
    joined = ", ".join(map("{}={}".format, wire.schema, texts) if named else texts)
    return f"{'reset' if sign == RESET else SIGN_TEXTS[sign]} {joined}" if wire.relation else joined
