"""What To Stream must remember: a step's net changes, or the whole relation."""

from headrace.kernel.driver import Clock, Host
from headrace.kernel.row_store import RowStore
from headrace.kernel.site import Emitter
from headrace.kernel.state import NEVER, Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.values.wires import PLUS


class Balance(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.copies = 0


class NetChanges(Struct):
    emit: Emitter

    def __init__(self, clock: Clock, record: type[Record], *, entered: bool, left: bool) -> None:
        self.clock = clock
        self.balances = Keyed(lambda: Balance(record()))
        self.entered = entered
        self.left = left

    def change(self, sign: int) -> None:
        self.balances.rows[self.balances.find() or self.balances.add()].copies += sign

    def end_step(self) -> None:
        """Rows are given back highest first, so that the next step takes them in order again."""
        count = self.balances.held
        for index in range(1, count + 1):
            balance = self.balances.rows[index]
            wanted = self.entered if balance.copies > 0 else self.left
            for _ in range(abs(balance.copies) if wanted else 0):
                self.emit(balance.key, PLUS, self.clock.now)
            balance.copies = 0
        for index in range(count, 0, -1):
            self.balances.remove(index)


class Contents(Struct):
    """Emits the whole relation after each step that changed it or, with `every`, at each multiple of that."""

    emit: Emitter

    def __init__(self, host: Host, clock: Clock, store: RowStore, every: int) -> None:
        self.host = host
        self.clock = clock
        self.store = store
        self.every = every
        self.owed = False
        self.due = NEVER
        self.last_shown = -NEVER
        self.from_start = False  # a row that comes on a multiple then waits for the next

    def change(self, sign: int) -> None:
        if sign > 0:
            self.store.add()
        else:
            self.store.take_out()
        if not self.every:
            self.owed = True
        elif self.due == NEVER and not self.owed:  # nothing is due while the relation is empty
            self.wait_from(self.clock.now + 1 if self.from_start else max(self.clock.now, self.last_shown + 1))
            if self.clock.tick and self.due == self.clock.now:  # the tick may be ending, with its timers past
                self.on_timer()

    def wait_from(self, time: int) -> None:
        self.due = time + ((self.clock.began if self.from_start else 0) - time) % self.every
        self.clock.wake_by(self.due)

    def deadline(self) -> int:
        return self.due

    def on_timer(self) -> None:
        self.owed, self.due = True, NEVER

    def end_step(self) -> None:
        if not self.owed:
            return
        self.owed, self.last_shown = False, self.clock.now
        index = self.store.first()
        if index and self.every:
            self.wait_from(self.clock.now + 1)
        while index:
            self.emit(self.store.rows.rows[index].values, PLUS, self.clock.now)
            self.host.breathe()
            index = self.store.rows.rows[index].next
