from dataclasses import dataclass

from headrace.kernel.driver import Clock, Host
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Emitter, Receiver, Site
from headrace.kernel.state import NEVER, Record, Struct
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.scales import CLOCK, COUNT, with_unit
from headrace.operators.settings import AMOUNT, FLAG, TEXT, setting
from headrace.values.problems import refuse, within
from headrace.values.schedules import Schedule
from headrace.values.types import TIMESTAMP, check_field_name
from headrace.values.wires import PLUS, Wire


@dataclass(frozen=True, kw_only=True)
class Metronome(Operator):
    entry = Entry(
        "metronome",
        "Metronome",
        "input",
        "metronome",
        "Emits a tuple that holds the time, at a steady interval from the start, or on a schedule.",
        ("timer", "tick", "trigger", "clock", "periodic", "poll", "start", "cron"),
        inputs=(0, 0),
    )

    every: str = setting("Every", "The time between tuples. If blank, there is only the one at the start.", AMOUNT)
    schedule: str = setting(
        "Or on a schedule",
        "In UTC, as cron with seconds: `0 30 9 ? * MON-FRI` is 09:30:00 on weekdays. Sunday is day 1.",
        TEXT,
    )
    at_start: bool = setting("Also at the start", "Emit a tuple before any input is read.", FLAG)
    count: str = setting("At most", "Stop after this many tuples.", AMOUNT)
    field: str = setting("Output field", "The name of the timestamp.", TEXT, "time")

    def summary(self) -> str:
        if self.every:
            return f"every {with_unit(self.every, 's')}"
        return self.schedule or ("at the start" if self.at_start else "")

    def check(self, around: Surroundings) -> Stage:
        every, count = CLOCK.amount(self, "every"), COUNT.amount(self, "count")
        with within("schedule"):
            schedule = Schedule(self.schedule) if self.schedule else None
        if every and schedule:
            raise refuse("give an interval or a schedule, not both", "schedule")
        if not (every or schedule or self.at_start):
            raise refuse("say how often a tuple comes", "every")
        with within("field"):
            output = Wire({check_field_name(self.field): TIMESTAMP})

        def build(site: Site) -> Receiver:
            most = (count or NEVER) if every or schedule else 1
            beats = (ScheduledBeats if schedule else Beats)(site.module.program.clock, site.record(output), every, most)
            if schedule and isinstance(beats, ScheduledBeats):
                beats.follow(site, schedule)
            beats.emit = site.emitter()
            state = site.state("beats", beats)
            site.on_start.append(f"{state}.{'on_timer' if self.at_start else 'wait'}()")
            if every or schedule:
                site.timer(state)

            def status(machine: Machine) -> Status:
                due = machine.get(beats, "due")
                return Status(0, f"next at {CLOCK.show(due)}" if due < NEVER else "")

            site.report(status)
            return lambda *_: None

        return Stage((output,), build)


class Beats(Struct):
    emit: Emitter

    def __init__(self, clock: Clock, record: type[Record], every: int, most: int) -> None:
        self.clock = clock
        self.row = record()
        self.every = every
        self.most = most
        self.count = 0
        self.due = NEVER

    def wait(self) -> None:
        self.due = min(self.due, self.clock.now) + self.every if self.count < self.most else NEVER
        self.clock.wake_by(self.due)

    def deadline(self) -> int:
        return self.due

    def on_timer(self) -> None:
        self.count += 1
        self.wait()
        self.row.v0 = self.clock.now  # type: ignore[attr-defined]
        self.emit(self.row, PLUS, self.clock.now)


class ScheduledBeats(Beats):
    """It asks the host for each time."""

    host: Host

    def follow(self, site: Site, schedule: Schedule) -> None:
        def look_up(machine: Machine, moment: int, _: int) -> None:
            machine.set(self, "due", NEVER if (due := schedule.after(moment)) is None else due)

        self.host, self.request = site.module.program.host, site.module.handler(look_up)

    def wait(self) -> None:
        self.host.ask(self.request, min(self.due, self.clock.now), 0)
        self.due = self.due if self.count < self.most else NEVER
        self.clock.wake_by(self.due)
