from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.functions import widen
from headrace.expressions.scope import Expression, FieldKey, Scope
from headrace.expressions.syntax import quote_name
from headrace.kernel.code import Code, Row, Value, stored
from headrace.kernel.links import NOTHING
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.operators.gather.gathering import Gathering
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.ordering import shared_field_type, tuple_ender
from headrace.operators.scales import CLOCK, FINE_DECIMALS, Scale, field_scale, with_unit
from headrace.operators.schemas import every_field
from headrace.operators.settings import AMOUNT, EXPRESSION, FIELD, Choice, Named, setting
from headrace.values.problems import FlowError, SettingPath, plural, refuse
from headrace.values.types import LONG, Type
from headrace.values.wires import Wire

_DUPLICATES = Choice({"last": "keep the last", "first": "keep the first", "error": "keep the first, and reject it"})


@dataclass(frozen=True, kw_only=True)
class Gather(Operator):
    entry = Entry(
        "gather",
        "Gather",
        "combine",
        "set-merge",
        "Waits for a tuple with the same key on every input, and emits them as one.",
        ("zip", "reunite", "correlate", "match", "request", "response", "wait for all"),
        inputs=(2, MAX_PORTS),
        takes=("stream",),
    )

    key: str = setting("Key", "A field of every input.", FIELD)
    duplicates: str = setting("If a key comes again", "On the same port, while it still waits.", _DUPLICATES)
    timeout: str = setting(
        "Timeout", "This long after its first tuple, a key comes out with nulls for the rest.", AMOUNT, tab="Timeouts"
    )
    field: str = setting("Field", "A field of every input, on which to measure the span.", FIELD, tab="Timeouts")
    span: str = setting(
        "Span", "A key also times out once that field is more than this past its first tuple.", AMOUNT, tab="Timeouts"
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "Such as input1.price. If there are none, the key comes out, and then every other field of each input.",
        Named(EXPRESSION),
        tab="Output Settings",
    )

    def summary(self) -> str:
        return self.key and f"by {self.key}" + (self.timeout and f", within {with_unit(self.timeout, 's')}")

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        scope = Scope(sides={f"input{port}": wire.schema for port, wire in enumerate(inputs, 1)})
        with suppress(FlowError):
            return replace(scope, fields={self.key: shared_field_type(self.key, inputs, "key")})
        return scope

    def check(self, around: Surroundings) -> Stage:
        inputs, scale = around.inputs, None
        key = shared_field_type(self.key, inputs, "key")
        if self.field or self.span.strip():
            scale = field_scale(
                self.field, {self.field: shared_field_type(self.field, inputs)}, [self.span], FINE_DECIMALS
            )
            if not self.span.strip():
                raise refuse("say how far behind a key may fall", "span")
        others = [Wire({name: type_ for name, type_ in wire.schema.items() if name != self.key}) for wire in inputs]
        checker = Checker(self.scope((), inputs))
        fields = checker.fields("fields", self.fields or {self.key: quote_name(self.key), **every_field(others)})
        amounts = CLOCK.amount(self, "timeout"), scale.amount(self, "span") if scale else 0
        output = Wire({name: expression.type for name, expression in fields.items()})
        return Stage((output,), lambda site: self._build(site, key, scale, amounts, fields, checker.read))

    def _build(
        self,
        site: Site,
        key: Type,
        scale: Scale | None,
        amounts: tuple[int, int],
        fields: Mapping[str, Expression],
        read: Collection[FieldKey],
    ) -> Receiver:
        module, program = site.module, site.module.program
        sides = self.scope((), site.inputs).sides
        kept = {(side, name): type_ for side in sides for name, type_ in sides[side].items() if (side, name) in read}
        program.kept_fields[site.node] = [name for _, name in kept]
        origins = [f"v{len(kept) + port}" for port in range(len(sides)) if module.traced]  # of each input's tuple
        records = module.record([key]), module.record(kept.values(), extras=[LONG] * len(origins))
        gathering = Gathering(program.host, program.clock, *records, len(sides))
        gathering.timeout, gathering.span = amounts
        vars(gathering.nulls).update({f"n{number}": True for number in range(len(kept))})
        vars(gathering.nulls).update(dict.fromkeys(origins, NOTHING))
        sending = site.code()
        sending.rests_on(*(f"values.{origin}" for origin in origins))
        known: dict[FieldKey, Value] = dict(zip(kept, stored("values", kept.values()), strict=True))
        known[self.key] = stored("key", [key])[0]
        site.emit(sending, Row({name: expression.write(sending, known) for name, expression in fields.items()}))
        gathering.emit, gathering.end_step = sending.define("key", "values"), tuple_ender(site)
        state = site.state("gathering", gathering)
        if gathering.timeout:
            site.timer(state, drains=True)
        site.on_finish.append(f"{state}.finish()")
        site.report(lambda machine: _status(machine, gathering))

        def receive(code: Code, port: int, row: Row) -> None:
            code.reject_if(row.fields[self.key].null, f"`{self.key}` is null, so the tuple can match no other")
            position = scale.position(code, widen(code, row.fields[self.field], scale.type)) if scale else "0"
            code.store(f"{state}.bundles.probe", [widen(code, row.fields[self.key], key)])
            index = code.let(f"{state}.bundle_for({position})")
            if self.duplicates == "error":
                code.reject_if(f"{state}.has({index}, {port})", f"a tuple with this `{self.key}` is already waiting")
            elif self.duplicates == "first":
                code.line(f"if {state}.has({index}, {port}): return")
            places = stored(code.let(f"{state}.bundles.rows[{index}].values"), kept.values())
            for (side, name), place in zip(kept, places, strict=True):
                if side == f"input{port + 1}":
                    code.line(f"{place.code} = {row.fields[name].code}; {place.null} = {row.fields[name].null}")
            for origin in origins[port : port + 1]:
                code.line(f"{state}.bundles.rows[{index}].values.{origin} = {code.hand}")
            code.line(f"{state}.settle({index}, {port})")

        return receive


def _status(machine: Machine, gathering: Gathering) -> Status:
    held = machine.get(gathering.bundles, "held")
    return Status(held, f"{plural(held, 'key')} waiting for another input", unfinished=held > 0)
