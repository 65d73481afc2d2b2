"""A Join's part of the kernel."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from headrace.expressions.scope import Expression, FieldKey
from headrace.kernel.code import Code, Row, Value, either, stored
from headrace.kernel.program import Machine, Status
from headrace.kernel.row_store import RowStore
from headrace.kernel.site import Receiver, Site
from headrace.kernel.stories import Story
from headrace.operators.join.meetings import MeetingSide, RememberingSide
from headrace.operators.join.sides import Side
from headrace.values.types import Schema
from headrace.values.wires import PLUS, Leaving

SIDES = ("input1", "input2")


@dataclass(frozen=True)
class CheckedJoin:
    predicate: Expression
    keys: Mapping[str, Sequence[Expression]]
    fields: Mapping[str, Expression]
    read: Collection[FieldKey]  # only these fields are kept
    outer: tuple[bool, bool]
    triggers: Sequence[str]  # of each side, where the join reports meetings
    remember: bool

    def build(self, site: Site) -> Receiver:
        module = site.module
        site.hears_resets = bool(self.triggers)
        kept = [self._kept(site, port) for port in (0, 1)]
        module.program.kept_fields[site.node] = [name for schema in kept for name in schema]
        key = module.record(expression.type for expression in self.keys[SIDES[0]])
        stores = [
            RowStore(key, module.record(schema.values()), any_order=wire.leaving > Leaving.IN_ORDER)
            for schema, wire in zip(kept, site.inputs, strict=True)
        ]
        names = [site.state(side, store) for side, store in zip(SIDES, stores, strict=True)]
        sides = [site.state("side", self._side(site, port, stores)) for port in (0, 1)]
        site.tell(Story("joined its inputs"))
        site.report(lambda machine: _status(machine, stores))

        def receive(code: Code, port: int, row: Row) -> None:
            own: dict[FieldKey, Value] = {(SIDES[port], name): row.fields[name] for name in kept[port]}
            key = [expression.write(code, own) for expression in self.keys[SIDES[port]]]
            code.store(f"{names[port]}.row", own.values())
            for name in names:
                code.store(f"{name}.chains.probe", key)
            code.line(f"{sides[port]}.change({row.sign}, {row.time}, not {either(*(value.null for value in key))})")

        return receive

    def _kept(self, site: Site, port: int) -> Schema:
        return {name: type_ for name, type_ in site.inputs[port].schema.items() if (SIDES[port], name) in self.read}

    def _pair(self, site: Site, records: Sequence[str]) -> dict[FieldKey, Value]:
        """The fields of a record from each side; a side with none is all nulls."""
        pair: dict[FieldKey, Value] = {}
        for port, record in enumerate(records):
            schema = self._kept(site, port)
            values = stored(record, schema.values()) if record else map(site.module.null, schema.values())
            pair |= {(SIDES[port], name): value for name, value in zip(schema, values, strict=True)}
        return pair

    def _emitter(self, site: Site, records: Sequence[str], *parameters: str) -> Callable[..., Any]:
        code = site.code()
        code.reporting, code.time = "sign > 0", "time"
        code.rests_on(*(f"{record}.origin" for record in records if record))
        pair = self._pair(site, records)
        fields = {name: expression.write(code, pair) for name, expression in self.fields.items()}
        site.emit(code, Row(fields, "sign" if site.outputs[0].relation else str(PLUS), "time"))
        return code.define(*parameters, "sign", "time")

    def _side(self, site: Site, port: int, stores: Sequence[RowStore]) -> Side:
        def in_port_order(own: str, other: str) -> tuple[str, str]:
            return (other, own) if port else (own, other)

        side = self._kind_of_side(site, port, stores[port], stores[1 - port])
        side.keeps, side.triggers = site.inputs[port].relation, site.inputs[1 - port].relation
        side.outer, side.other_outer = self.outer[port], self.outer[1 - port] and not self.triggers
        code = site.code(give_up="return False")
        code.reporting = "sign > 0"
        code.line(f"return {self.predicate.write(code, self._pair(site, in_port_order('own', 'other'))).code}")
        side.matches = code.define("own", "other", "sign")
        side.emit_pair = self._emitter(site, in_port_order("own", "other"), "own", "other")
        side.emit_own = self._emitter(site, in_port_order("own", ""), "own")
        side.emit_other = self._emitter(site, in_port_order("", "other"), "other")
        return side

    def _kind_of_side(self, site: Site, port: int, own: RowStore, other: RowStore) -> Side:
        program = site.module.program
        if not self.triggers:
            return Side(program.host, own, other)
        triggers = self.triggers[port]
        kind = RememberingSide if self.remember and triggers == "both" else MeetingSide
        side = kind(program.host, program.clock, own, other)
        side.on_entering, side.on_leaving = triggers in ("inserted", "both"), triggers in ("deleted", "both")
        side.end_step = site.step_ender()
        return side


def _status(machine: Machine, stores: Sequence[RowStore]) -> Status:
    first, second = (machine.get(store.rows, "held") for store in stores)
    return Status(first + second, f"{first:,} and {second:,} rows held")
