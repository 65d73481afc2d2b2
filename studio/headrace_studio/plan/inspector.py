"""One document's plan and monitors. While it runs they are the run's, whatever has been edited since."""

from itertools import count

from PySide6.QtCore import QObject, Signal

from headrace.flow.plan import Plan
from headrace.hosts.monitoring import Property, Watch, properties_of
from headrace.runtime.anatomy import Anatomy, Component, Survey, anatomy_of
from headrace.runtime.application import Application
from headrace_studio.document.document import Document
from headrace_studio.running.session import Session
from headrace_studio.running.traces import Trace


class Inspector(QObject):
    changed = Signal()  # the plan, or which monitors there are
    measured = Signal()
    plan_requested = Signal(str)  # of a monitor, by its name

    def __init__(self, document: Document, session: Session) -> None:
        super().__init__(document)
        self.document = document
        self.traces: dict[str, Trace] = {}
        self._session = session
        self._run: Anatomy | None = None
        self._draft: tuple[Plan, Anatomy, Survey] | None = None
        document.changed.connect(self.changed)
        session.stopped.connect(self.changed)
        session.replayed.connect(self._follow_rerun)
        session.polled.connect(self.measured)

    @property
    def running(self) -> bool:
        return self._session.running and self._shows_run

    @property
    def anatomy(self) -> Anatomy | None:
        """None while the flow has faults."""
        return self._run if self._shows_run else (draft := self._drafted()) and draft[1]

    @property
    def survey(self) -> Survey | None:
        """None until it has run."""
        return self._session.survey if self._shows_run else None

    def follow_run(self, ours: bool) -> None:
        """The session has just started some document. Monitors start afresh, where their components remain."""
        self._run = run = self._session.anatomy if ours else None
        if run:
            kept = (each.watch for each in self.traces.values())
            fitting = (each for each in kept if each.property in self.properties_of(each.component))
            self.traces = {watch.name: Trace(watch, run) for watch in fitting}
        self._publish()

    def properties_of(self, component: Component) -> list[Property]:
        survey = self.survey or ((draft := self._drafted()) and draft[2])
        return properties_of(survey.figures[component]) if survey and component in survey.figures else []

    def add(self, component: Component, what: Property, window: int) -> None:
        if (anatomy := self.anatomy) and what in self.properties_of(component):
            taken = {*self.traces, *anatomy.plan.flow.nodes}
            name = next(name for number in count(1) if (name := f"Monitor{number}") not in taken)
            self.traces[name] = Trace(Watch(name, component, what, window), anatomy)
            self._publish()

    def remove(self, name: str) -> None:
        self.traces.pop(name, None)
        self._publish()

    def _follow_rerun(self) -> None:
        if self._run and self._run is not self._session.anatomy:
            self.follow_run(ours=True)

    def _publish(self) -> None:
        if self.running:
            self._session.watch(list(self.traces.values()))
        self.changed.emit()

    @property
    def _shows_run(self) -> bool:
        if not self._run or self._run is not self._session.anatomy:
            return False
        return self._session.running or _alike(self._run.plan, self.document.plan)

    def _drafted(self) -> tuple[Plan, Anatomy, Survey] | None:
        if (plan := self.document.plan).errors or not plan.stages:
            return None
        if not self._draft or not _alike(self._draft[0], plan):
            with Application(plan, lambda _: None, lambda _: None) as app:
                self._draft = plan, (anatomy := anatomy_of(app)), anatomy.survey(app)
        return self._draft


def _alike(one: Plan, other: Plan) -> bool:
    return (one.flow.nodes, one.flow.tick) == (other.flow.nodes, other.flow.tick)
