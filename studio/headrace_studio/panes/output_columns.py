"""How rows of results read in a table."""

from collections.abc import Mapping

from headrace.connectors.rows import SIGN_TEXTS, sign_column
from headrace.values.cells import to_brief_text
from headrace.values.times import describe_time
from headrace.values.types import Kind, Type
from headrace.values.wires import PLUS, Wire
from headrace_studio.running.rows import OutputRow
from headrace_studio.widgets.log_model import Column


def field_columns(wire: Wire, *, signs: bool = True) -> list[Column]:
    fields = [_field_column(index, name, type_) for index, (name, type_) in enumerate(wire.schema.items())]
    sign = Column(sign_column(wire.schema), lambda row: SIGN_TEXTS[row.sign], ink=_sign_ink)
    return [sign, *fields] if wire.relation and signs else fields


def mixed_columns(wires: Mapping[str, Wire]) -> list[Column]:
    """For the rows of several outputs together."""

    def fields(row: OutputRow) -> str:
        wire = wires[row.stream]
        pairs = zip(wire.schema.items(), row.values, strict=True)
        text = ", ".join(f"{name}={to_brief_text(raw, type_)}" for (name, type_), raw in pairs)
        return f"{SIGN_TEXTS[row.sign]} {text}" if wire.relation else text

    return [
        Column("Time", lambda row: describe_time(row.time), ink=lambda _: "muted"),
        Column("Stream", lambda row: row.stream),
        Column("Fields", fields),
    ]


def _field_column(index: int, name: str, type_: Type) -> Column:
    return Column(
        name,
        lambda row: to_brief_text(row.values[index], type_),
        numeric=type_.is_number or type_.kind == Kind.INTERVAL,
        ink=lambda row: "muted" if row.values[index] is None else "text",
    )


def _sign_ink(row: OutputRow) -> str:
    return "success" if row.sign == PLUS else "error"
