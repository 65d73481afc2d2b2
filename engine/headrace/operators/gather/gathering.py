"""The keys that have yet to come on every port."""

from collections.abc import Callable

from headrace.kernel.agenda import Agenda
from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import NEVER, Record, Rows, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow


class Bundle(KeyedRow):
    def __init__(self, key: Record, values: Record) -> None:
        super().__init__(key)
        self.values = values  # of all the ports, side by side
        self.missing = 0


class Gathering(Struct):
    """The kernel stores a key in `bundles.probe`, asks `bundle_for` it, writes its port's values and calls `settle`."""

    emit: Callable[[Record, Record], None]  # a key and its values
    end_step: Callable[[], None]

    def __init__(self, host: Host, clock: Clock, key: type[Record], values: type[Record], ports: int) -> None:
        self.host = host
        self.clock = clock
        self.bundles = Keyed(lambda: Bundle(key(), values()))
        self.nulls = values()
        self.present = Rows(bool)  # at bundle * ports + port
        self.ports = ports
        self.timeout = 0
        self.span = 0
        self.by_clock = Agenda()
        self.by_field = Agenda()
        self.highest = -NEVER
        self.opened = 0
        self.latest = -NEVER  # of the deadlines

    def bundle_for(self, position: int) -> int:
        self.highest = max(self.highest, position)
        self.expire(self.by_clock, self.clock.now)  # another operator's timer may have sent this tuple ahead of ours
        self.expire(self.by_field, self.highest)
        return self.bundles.find() or self.open(position)

    def open(self, position: int) -> int:
        index = self.bundles.add()
        self.bundles.rows[index].values.copy(self.nulls)
        self.bundles.rows[index].missing = self.ports
        reserve(self.present, (index + 1) * self.ports)
        for port in range(self.ports):
            self.present[index * self.ports + port] = False
        self.opened += 1
        if self.timeout:
            self.latest = self.clock.now + self.timeout
            self.by_clock.schedule(index, self.latest, self.opened)
            self.clock.wake_by(self.latest)
        if self.span:
            self.by_field.schedule(index, position + self.span + 1, self.opened)
        return index

    def has(self, index: int, port: int) -> bool:
        return self.present[index * self.ports + port]

    def settle(self, index: int, port: int) -> None:
        if not self.has(index, port):
            self.present[index * self.ports + port] = True
            self.bundles.rows[index].missing -= 1
            if not self.bundles.rows[index].missing or self.by_field.due <= self.highest:
                self.send(index)

    def send(self, index: int) -> None:
        self.by_clock.cancel(index)
        self.by_field.cancel(index)
        self.bundles.remove(index)
        self.emit(self.bundles.rows[index].key, self.bundles.rows[index].values)

    def expire(self, agenda: Agenda, edge: int) -> None:
        while agenda.due <= edge:
            self.send(agenda.first().item)
            self.end_step()
            self.host.breathe()

    def deadline(self) -> int:
        return self.by_clock.due

    def on_timer(self) -> None:
        self.send(self.by_clock.first().item)

    def finish(self) -> int:
        self.expire(self.by_field, NEVER - 1)
        return self.latest if self.by_clock.due < NEVER else self.clock.now
