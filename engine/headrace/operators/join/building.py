"""A Join's part of the kernel."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from headrace.expressions.functions import widen
from headrace.expressions.scope import Expression, FieldKey
from headrace.kernel.code import Code, Row, Value, either, stored
from headrace.kernel.program import Machine, Status
from headrace.kernel.row_store import RowStore
from headrace.kernel.site import Receiver, Site
from headrace.kernel.stories import Story
from headrace.operators.join.meetings import MeetingSide, RememberingSide
from headrace.operators.join.sides import Side
from headrace.operators.join.streams import Reach, Recent, StreamSide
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
    reach: Reach | None  # where it joins two streams
    recent = Recent

    def build(self, site: Site) -> Receiver:
        module = site.module
        site.hears_resets = bool(self.triggers)
        kept = [self._kept(site, port) for port in (0, 1)]
        module.program.kept_fields[site.node] = [*kept[0], *kept[1]]
        key = module.record(expression.type for expression in self.keys[SIDES[0]])
        stores = [
            RowStore(key, module.record(schema.values()), any_order=wire.leaving > Leaving.IN_ORDER)
            for schema, wire in zip(kept, site.inputs[:2], strict=True)
        ]
        names = [site.state(side, store) for side, store in zip(SIDES, stores, strict=True)]
        kinds = self._stream_sides(site, stores, self.reach) if self.reach else self._sides(site, stores)
        sides = [site.state("side", self._wired(site, port, side)) for port, side in enumerate(kinds)]
        site.tell(Story("joined its inputs"))
        site.report(lambda machine: _status(machine, stores))

        def receive(code: Code, port: int, row: Row) -> None:
            own: dict[FieldKey, Value] = {(SIDES[port], name): row.fields[name] for name in kept[port]}
            key = [expression.write(code, own) for expression in self.keys[SIDES[port]]]
            code.store(f"{names[port]}.row", own.values())
            for name in names:
                code.store(f"{name}.chains.probe", key)
            keyed = f"not {either(*(value.null for value in key))}"
            if self.reach:
                position = _position(code, row, self.reach, port, sides[port])
                code.line(f"{sides[port]}.arrive({position}, {row.time}, {keyed})")
            else:
                code.line(f"{sides[port]}.change({row.sign}, {row.time}, {keyed})")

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

    def _wired(self, site: Site, port: int, side: Side) -> Side:
        def in_port_order(own: str, other: str) -> tuple[str, str]:
            return (other, own) if port else (own, other)

        side.keeps, side.triggers = site.inputs[port].relation, site.inputs[1 - port].relation
        side.outer, side.other_outer = self.outer[port], self.outer[1 - port] and not self.triggers
        code = site.code(give_up="return False")
        code.reporting = "sign > 0"
        code.line(f"return {self.predicate.write(code, self._pair(site, in_port_order('own', 'other'))).code}")
        side.matches = code.define("own", "other", "sign")
        side.emit_pair = self._emitter(site, in_port_order("own", "other"), "own", "other")
        side.emit_own = self._emitter(site, in_port_order("own", ""), "own")
        side.emit_other = self._emitter(site, in_port_order("", "other"), "other")
        if isinstance(side, StreamSide):
            side.mine.outer, side.mine.emit_alone = side.outer, side.emit_own
        return side

    def _stream_sides(self, site: Site, stores: Sequence[RowStore], reach: Reach) -> list[Side]:
        host, clock = site.module.program.host, site.module.program.clock
        first, second = (self.recent(host, clock, store, reach, port) for port, store in enumerate(stores))
        site.on_finish += [f"{site.state('recent', recent)}.finish()" for recent in (first, second)]
        return [StreamSide(host, first, second), StreamSide(host, second, first)]

    def _sides(self, site: Site, stores: Sequence[RowStore]) -> list[Side]:
        return [self._kind_of_side(site, port, stores[port], stores[1 - port]) for port in (0, 1)]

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


def _position(code: Code, row: Row, reach: Reach, port: int, side: str) -> str:
    if not reach.scales:
        return "0"
    scale = reach.scales[port]
    position = code.let(scale.position(code, widen(code, row.fields[scale.field], scale.type)))
    cause = (
        f"late: tuples within reach of this `{scale.field}` have left the join; allow lateness, or sort with a BSort"
    )
    code.reject_if(f"{position} <= {side}.theirs.gone", cause)
    return position


def _status(machine: Machine, stores: Sequence[RowStore]) -> Status:
    first, second = (machine.get(store.rows, "held") for store in stores)
    return Status(first + second, f"{first:,} and {second:,} rows held")
