from contextlib import ExitStack, closing

import pytest

from headrace.flow.checking import check_flow
from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.durable.keeping import Keeping
from headrace.languages import load_app
from tests.engine.brokers import Cluster, Mosquitto
from tests.engine.servers import eventually


@pytest.fixture
def mosquitto(tmp_path):
    with closing(Mosquitto(tmp_path)) as started:
        yield started


@pytest.fixture
def cluster():
    with closing(Cluster()) as started:
        started.create("in")
        yield started


@pytest.fixture(params=["mosquitto", "cluster"])
def broker(request):
    return request.getfixturevalue(request.param)


class Live:
    def __init__(self, flow, state):
        self.rows, self.rejections, self.notices = [], [], []
        plan, keeping = check_flow(load_app(flow)), Keeping(state, allow_outside=True)
        listeners = self._take, self.rejections.append
        self.driver = BrokerDriver(plan, *listeners, keeping=keeping, on_notice=self.notices.append, engine="python")

    def _take(self, outputs):
        self.rows += [row for emitted in outputs for row in emitted.raw_rows()]

    def until(self, condition):
        eventually(lambda: self.driver.receive() or condition())
        return self

    def until_all(self, state):
        return self.until(lambda: all(each.text.startswith(state) for each in self.driver.link_statuses().values()))


@pytest.fixture
def live():
    """Runs a flow in this process."""
    with ExitStack() as running:

        def start(flow, state=None):
            started = Live(flow, state)
            running.callback(started.driver.__exit__, Exception, Exception("the test is over"), None)
            return started

        yield start
