"""A Pattern's part of the kernel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from headrace.expressions.scope import Expression, FieldKey
from headrace.kernel.code import NO, Code, Row, Value, either, stored
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.kernel.stories import Story
from headrace.operators.pattern.criteria import Criteria
from headrace.operators.pattern.matcher import Matcher
from headrace.operators.pattern.waiting import Waiting
from headrace.operators.scales import Scale
from headrace.values.problems import plural
from headrace.values.types import LONG, Schema, Type

type Slot = tuple[int, int, str]  # a step, a place among its tuples, and a field


@dataclass(frozen=True)
class CheckedPattern:
    criteria: Criteria
    match: str
    partitions: Sequence[Sequence[Expression]]  # for each input
    key_names: Mapping[str, int]  # by which expressions reach the parts of that key
    scales: Sequence[Scale]  # of each input's field; none where the clock measures the window
    size: int
    fields: Mapping[str, Expression]

    def build(self, site: Site) -> Receiver:
        return _Builder(self, site).receive


def _assign(code: Code, target: Value, value: Value) -> None:
    code.line(f"{target.code} = {value.code}; {target.null} = {value.null}")


class _Builder:
    def __init__(self, pattern: CheckedPattern, site: Site) -> None:
        self.pattern, self.site, module = pattern, site, site.module
        self.criteria, self.chart = pattern.criteria, pattern.criteria.chart
        self.schemas: list[Schema] = [site.inputs[step.port].schema for step in self.chart.steps]
        self.slots = self._slots()
        module.program.kept_fields[site.node] = list(map(str, self.slots))

        read = {key if isinstance(key, str) else key[1] for key in self.criteria.read}
        types = {(port, n): t for port, wire in enumerate(site.inputs) for n, t in wire.schema.items() if n in read}
        self.arriving = dict(zip(types, self._record("tuple", list(types.values())), strict=True))
        key_types = [own.type for step in self.criteria.steps for own, _ in step.keys]
        self.key_types, sought = key_types, iter(self._record("sought", key_types))
        self.sought = [[next(sought) for _ in step.keys] for step in self.criteria.steps]

        origins = [LONG for _ in self.chart.steps if module.traced]  # of the tuples that each step has taken
        queue_key, values = module.record([LONG, LONG, *key_types]), module.record(self.slots.values(), extras=origins)
        waiting = Waiting(queue_key, values, len(self.chart.steps))
        self.probe = f"{site.state('waiting', waiting)}.keys.probe"
        self.partition_types = [expression.type for expression in pattern.partitions[0]]
        key, program = module.record(self.partition_types), module.program
        matcher = Matcher(program.host, program.clock, self.chart, waiting, key, pattern.match)
        matcher.size, matcher.by_field = pattern.size, bool(pattern.scales)
        matcher.partitioned = bool(self.partition_types)
        matcher.keyed = self.chart.steps_where(bool(step.keys) for step in self.criteria.steps)
        self.state = site.state("matcher", matcher)
        waiting.probe_keyed = self._probe_keyed()
        matcher.probe_tuple, matcher.fits, matcher.capture = self._probe_tuple(), self._fits(), self._capture()
        matcher.forget, matcher.emit = self._forget(), self._emit()
        if (pattern.size and not pattern.scales) or any(step.wait for step in self.chart.steps):
            site.timer(self.state)
        if not matcher.partitioned:
            site.on_start.append(f"{self.state}.start()")
        site.tell(Story("completed a match"))
        site.report(lambda machine: _status(machine, matcher))

    def _record(self, name: str, types: Sequence[Type]) -> list[Value]:
        return stored(self.site.state(name, self.site.module.record(types)()), types)

    def _slots(self) -> dict[Slot, Type]:
        slots = {}
        for name, field in sorted(self.criteria.kept):
            pick = self.criteria.picks[name]
            for place in range(pick.place, 0) if pick.place < 0 else [pick.place]:
                slots[pick.step, place, field] = self.schemas[pick.step][field]
        return dict(sorted(slots.items()))

    def _held(self) -> dict[Slot, Value]:
        return dict(zip(self.slots, stored("attempt.values", self.slots.values()), strict=True))

    def _origin(self, step: int) -> str:
        return f"attempt.values.v{len(self.slots) + step}"

    def _of_attempt(self) -> dict[FieldKey, Value]:
        held, picks = self._held(), self.criteria.picks
        return {(name, field): held[picks[name].step, picks[name].place, field] for name, field in self.criteria.kept}

    def _of_tuple(self, step: int) -> dict[FieldKey, Value]:
        own = self.chart.steps[step]
        fields = {field: value for (port, field), value in self.arriving.items() if port == own.port}
        return {key: value for field, value in fields.items() for key in (field, (own.name, field))}

    def _each_step(self, code: Code) -> Iterator[int]:
        for step in range(len(self.chart.steps)):
            with code.block(f"if step == {step}"):
                yield step

    def _store_probe(self, code: Code, partition: str, step: int, key: Sequence[Value]) -> None:
        values = list(map(code.module.null, self.key_types))
        start = sum(len(each.keys) for each in self.criteria.steps[:step])
        values[start : start + len(key)] = key
        code.store(self.probe, [Value("step", NO, LONG), Value(partition, NO, LONG), *values])

    def _probe_keyed(self) -> Callable[..., Any]:
        code = self.site.code(give_up="return False")
        code.reporting = NO  # the test itself reports it
        for step in self._each_step(code):
            if (criteria := self.criteria.steps[step]).keys:
                code.line(f"if {criteria.key_needs} & ~attempt.filled: return False")
                key = [other.write(code, self._of_attempt()) for _, other in criteria.keys]
                self._store_probe(code, "attempt.partition", step, key)
                code.line("return True")
        code.line("return False")
        return code.define("step", "attempt")

    def _probe_tuple(self) -> Callable[..., Any]:
        code = self.site.code()
        for step in self._each_step(code):
            self._store_probe(code, "partition", step, self.sought[step])
        return code.define("step", "partition")

    def _fits(self) -> Callable[..., Any]:
        code = self.site.code(give_up="return False")
        for step in self._each_step(code):
            known = self._of_attempt() | (arriving := self._of_tuple(step))
            for name, field in sorted(self.criteria.kept):
                pick, held, new = self.criteria.picks[name], known[name, field], arriving.get(field)
                if new and pick.step == step and pick.place >= 0:  # the tuple may be about to take that place
                    choice = f"({{}} if count == {pick.place} else {{}})".format
                    known[name, field] = Value(choice(new.code, held.code), choice(new.null, held.null), held.type)
            for test, needs in self.criteria.steps[step].joint:
                if self.chart.steps[step].absent:  # it cannot be said to have come before there is anything to compare
                    code.line(f"if {needs} & ~attempt.filled: return False")
                with code.block(f"if not {needs} & ~attempt.filled"):
                    code.line(f"if not {test.write(code, known).code}: return False")
        code.line("return True")
        return code.define("step", "attempt", "count")

    def _capture(self) -> Callable[..., Any]:
        code, held = self.site.code(), self._held()
        for step in self._each_step(code):
            arriving = self._of_tuple(step)
            if code.module.traced:
                code.line(f"{self._origin(step)} = links.both({self._origin(step)} if count else -1, {code.hand})")
            for (_, place, field), slot in (item for item in held.items() if item[0][0] == step):
                if place < 0:
                    _assign(code, slot, arriving[field] if place == -1 else held[step, place + 1, field])
                else:
                    with code.block(f"if count == {place}"):
                        _assign(code, slot, arriving[field])
        return code.define("step", "attempt", "count")

    def _forget(self) -> Callable[..., Any]:
        code = self.site.code()
        for (step, _, _), slot in self._held().items():
            with code.block(f"if steps & {1 << step}"):
                _assign(code, slot, code.module.null(slot.type))
        return code.define("attempt", "steps")

    def _emit(self) -> Callable[..., Any]:
        code, key = self.site.code(), stored("key", self.partition_types)
        present = (step for step in range(len(self.chart.steps)) if not self.chart.absences >> step & 1)
        code.rests_on("-1", *(f"({self._origin(step)} if attempt.filled >> {step} & 1 else -1)" for step in present))
        known = self._of_attempt()
        known.update((name, key[place]) for name, place in self.pattern.key_names.items())
        for test in self.criteria.final:
            code.line(f"if not {test.write(code, known).code}: return")
        self.site.emit(
            code, Row({name: each.write(code, known) for name, each in self.pattern.fields.items()}, time="time")
        )
        if not code.module.program.clock.tick:
            code.line(code.call(self.site.step_ender()))
        return code.define("attempt", "key", "time")

    def receive(self, code: Code, port: int, row: Row) -> None:
        pattern, state, position = self.pattern, self.state, "clock.now"
        if pattern.scales:
            scale = pattern.scales[port]
            position = code.let(scale.position(code, row.fields[scale.field]))
            late = f"`{scale.field}` is a whole window behind the highest seen, so the tuple is too late to match"
            code.reject_if(f"{position} + {state}.size <= {state}.highest", late)
        code.store(f"{state}.partitions.probe", [key.write(code, row.fields) for key in pattern.partitions[port]])
        for (owner, field), slot in self.arriving.items():
            if owner == port:
                _assign(code, slot, row.fields[field])
        offers = [self._offer(code, step) for step in self.chart.turns if self.chart.steps[step].port == port]
        for line in (f"{state}.arrive({position}, {row.time})", *offers, f"{state}.depart()"):
            code.line(line)

    def _offer(self, code: Code, step: int) -> str:
        """Evaluate what depends on the tuple alone, and give the statement that offers it to a step."""
        criteria, known, unfit = self.criteria.steps[step], self._of_tuple(step), NO
        for test in criteria.own:
            unfit = code.let(either(unfit, f"(not {test.write(code, known, unfit).code})"))
        for (own, _), slot in zip(criteria.keys, self.sought[step], strict=True):
            _assign(code, slot, own.write(code, known, unfit))
        keyed = f"not {either(*(slot.null for slot in self.sought[step]))}" if criteria.keys else NO
        return f"if not {unfit}: {self.state}.offer({step}, {keyed})"


def _status(machine: Machine, matcher: Matcher) -> Status:
    held = machine.get(matcher.waiting.attempts, "held")
    agendas = [matcher.waiting.absences, *([matcher.windows] if matcher.closing else [])]
    absences = any(machine.get(agenda, "soonest") for agenda in agendas)
    if not held and not matcher.partitioned:
        return Status(0, "over: without `every`, it is tried once")
    waits = ", waiting out an absence" if absences else ""
    return Status(held, f"{plural(held, 'attempt')} open{waits}", unfinished=absences)
