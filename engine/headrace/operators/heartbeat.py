from collections.abc import Callable
from dataclasses import dataclass

from headrace.kernel.code import NO, Code, Row, Value
from headrace.kernel.driver import Clock, Host
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import NEVER, Struct
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.ordering import ordering_type, tuple_ender
from headrace.operators.scales import CLOCK, Scale, with_unit
from headrace.operators.settings import AMOUNT, FIELD, setting
from headrace.values.problems import refuse
from headrace.values.times import LATEST


@dataclass(frozen=True, kw_only=True)
class Heartbeat(Operator):
    entry = Entry(
        "heartbeat",
        "Heartbeat",
        "transform",
        "heart-pulse",
        "Passes tuples on, and adds ones that hold only a time, so that what follows moves on in a silence.",
        ("watermark", "punctuation", "keepalive", "idle", "silence", "flush"),
        takes=("stream",),
    )

    field: str = setting("Time field", "The timestamp of the data. A beat's other fields are null.", FIELD)
    every: str = setting("Every", "There is a beat for each multiple of this.", AMOUNT)
    slack: str = setting("Slack", "In silence, how long a beat waits for data that may be on its way.", AMOUNT)

    def summary(self) -> str:
        return self.every and f"every {with_unit(self.every, 's')}"

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        if not (type_ := ordering_type(self.field, around.inputs)).is_time:
            raise refuse(f"`{self.field}` is of type {type_}; a Heartbeat needs a timestamp", "field")
        if not (every := CLOCK.amount(self, "every")):
            raise refuse("say how often a beat comes", "every")
        slack = CLOCK.amount(self, "slack", least=0)

        def build(site: Site) -> Receiver:
            pulse, beat = Pulse(site.module.program.host, site.module.program.clock, every, slack), site.code()
            nulls = {name: site.module.null(each) for name, each in wire.schema.items()}
            beat.rests_on("-1")  # on no tuple
            site.emit(beat, Row(nulls | {self.field: Value("multiple", NO, type_)}))
            pulse.emit, pulse.end_step = beat.define("multiple"), tuple_ender(site)
            site.timer(state := site.state("pulse", pulse))

            def status(machine: Machine) -> Status:
                if machine.get(pulse, "multiple") == NEVER:
                    return Status(0, "silent until the first tuple")
                return Status(0, f"next beat is {Scale(type_).show(machine.get(pulse, 'multiple'))}")

            site.report(status)

            def receive(code: Code, _: int, row: Row) -> None:
                code.line(f"if not {row.fields[self.field].null}: {state}.hear({row.fields[self.field].code})")
                code.rests_on(code.hand)
                site.emit(code, row)

            return receive

        return Stage((wire,), build)


class Pulse(Struct):
    emit: Callable[[int], None]
    end_step: Callable[[], None]

    def __init__(self, host: Host, clock: Clock, every: int, slack: int) -> None:
        self.host = host
        self.clock = clock
        self.every = every
        self.slack = slack
        self.multiple = NEVER  # of the next beat
        self.lag = 0  # of the last tuple's time behind the clock

    def hear(self, time: int) -> None:
        if self.multiple == NEVER:
            self.multiple = time - time % self.every + self.every
        while self.multiple <= time:
            self.on_timer()
            self.end_step()
            self.host.breathe()
        self.lag = self.clock.now - time
        self.clock.wake_by(self.deadline())

    def deadline(self) -> int:
        return NEVER if self.multiple > LATEST else self.multiple + self.slack + self.lag

    def on_timer(self) -> None:
        self.multiple += self.every
        self.emit(self.multiple - self.every)
