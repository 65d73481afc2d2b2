"""A monitor and its latest readings."""

from collections import deque

from headrace.hosts.monitoring import TICK, Monitor, Watch
from headrace.runtime.anatomy import Anatomy, Survey
from headrace.values.times import SECOND

SECONDS_SHOWN = 30


class Trace:
    """The worker calls `sample`, and the window reads the rest."""

    def __init__(self, watch: Watch, watched: Anatomy) -> None:
        self.watch = watch
        self.monitor = Monitor(watch, watched.ids[watch.component])
        self.survey = self.monitor.survey()  # of the monitor's own plan
        self.points: deque[tuple[float, float | None]] = deque(maxlen=SECONDS_SHOWN * SECOND // TICK + 1)

    @property
    def reading(self) -> float | None:
        return self.points[-1][1] if self.points else None

    def sample(self, watched: Survey, when: float) -> None:
        self.points.append((when, self.monitor.sample(watched, when)))
        self.survey = self.monitor.survey()
