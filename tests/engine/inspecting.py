"""Runs a flow while recording it, and asks why."""

from headrace.flow.checking import check_flow
from headrace.hosts.driving import Driver
from headrace.hosts.inspection.explaining import explain
from headrace.hosts.inspection.history import MOST_BYTES, History
from headrace.hosts.inspection.journeys import follow
from headrace.hosts.inspection.replaying import Replayer
from headrace.hosts.inspection.timeline import timeline_of
from headrace.languages import load_app
from headrace.samples import sample
from headrace.values.times import SECOND
from tests.engine.harness import flow_of


def stamped(outputs):
    """Each row as (order, stream, entry, sign, values)."""
    for each in outputs:
        signs = each.signs if each.wire.relation else [1] * each.count
        for order, entry, sign, values in zip(each.order, each.entries, signs, each.raw_rows(), strict=True):
            yield int(order), each.stream, int(entry), int(sign), values


class Inspected:
    def __init__(self, flow, engine="python", most_bytes=MOST_BYTES):
        self.plan = check_flow(flow_of(flow) if isinstance(flow, str) else flow).runnable()
        self.rows, self.rejections = [], []
        keep = lambda outputs: self.rows.extend(sorted(stamped(outputs)))  # noqa: E731
        self.driver = Driver(self.plan, keep, self.rejections.append, virtual=True, engine=engine)
        self.history = History(self.driver.app, most_bytes)
        self.replayer = Replayer(self.plan)

    @property
    def recording(self):
        return self.history.recording

    def send(self, *rows, stream=None, at=None, sign=1):
        for row in rows:
            self.driver.send(stream or next(iter(self.plan.inputs)), row, sign, None if at is None else at * SECOND)
        return self

    def explain(self, index):
        order, stream, entry, _, values = self.rows[index]
        explanation = explain(self.replayer, self.recording, stream, entry, order)
        assert repr(explanation.row.values) == repr(values)
        return explanation

    def follow(self, entry):
        return follow(self.replayer, self.recording, entry)

    def timeline(self, node):
        return timeline_of(self.replayer.trace(self.recording, 0), node)


TRADES = [
    [number, "AMAT", 19 + number, time] for number, time in enumerate([1, 11, 21, 31, 41, 61, 119, 121, 150, 151], 1)
]


def two_dimensions(trades=TRADES):
    return Inspected(load_app(sample("AggregateByDim").app)).send(*trades)
