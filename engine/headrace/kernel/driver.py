"""The loop at the top of every kernel: it moves the clock, fires timers and hands each entry to its input."""

from collections.abc import Callable

from headrace.kernel.state import NEVER, Scratch, Struct, Transient

NO_SOURCE = -1  # of an entry that only moves the clock
_STEPS_BETWEEN_BREATHS = 20_000


class Host(Struct):
    """The kernel's way out to Python."""

    _handle: Callable[[int, int, int], None]

    def __init__(self) -> None:
        self.stamps = True  # whether outputs record when each row came out
        self.emitted = 0
        self.steps = 0

    def ask(self, request: int, first: int, second: int) -> None:
        """Run one of the program's handlers. If the handler raises, the kernel unwinds."""
        self._handle(request, first, second)

    def breathe(self) -> None:
        """Any loop that one tuple can keep going for long calls this, so that it can be stopped."""
        self.steps += 1
        if self.steps >= _STEPS_BETWEEN_BREATHS:
            self.steps = 0
            self.ask(0, 0, 0)


class Clock(Struct):
    def __init__(self, tick: int) -> None:
        self.now = 0
        self.began = 0
        self.tick = tick
        self.wake = NEVER  # no timer is due before this
        self.entry = 0  # how many input entries have been read
        self.ending = False  # the input has ended, and the last windows are closing

    def wake_by(self, deadline: int) -> None:
        self.wake = min(self.wake, deadline)

    def round_down(self, time: int) -> int:
        return time - time % self.tick if self.tick else time

    def round_up(self, time: int) -> int:
        return -self.round_down(-time)


class Arrival(Transient):
    """Of a single row. They lie here because each argument to a foreign function costs as much as two calls."""

    def __init__(self) -> None:
        self.source = self.time = 0


class Driver(Struct):
    deliver: Callable[[int], None]  # the next row of an input, and the end of its step
    fire_first: Callable[[], None]  # one due timer; if none is due, it corrects `clock.wake`
    end_steps: Callable[[], None]

    def __init__(self, host: Host, clock: Clock) -> None:
        self.host = host
        self.clock = clock
        self.sources = Scratch(int)
        self.times = Scratch(int)

    def play(self, count: int, source: int, mixed: bool, timed: bool) -> None:
        clock = self.clock
        for index in range(count):
            clock.entry += 1
            if timed and self.times[index] > clock.now:
                self.advance(self.times[index])
            self.deliver(self.sources[index] if mixed else source)
            if clock.wake <= clock.now:
                self.fire_due()

    def advance(self, time: int) -> None:
        clock = self.clock
        time = clock.round_down(time)
        while clock.now < time:
            if clock.tick:
                self.end_steps()
            clock.now = time if clock.wake > time else clock.round_up(max(clock.wake, clock.now + 1))
            if clock.wake <= clock.now:
                self.fire_due()

    def fire_due(self) -> None:
        while self.clock.wake <= self.clock.now:
            self.fire_first()
            self.host.breathe()
