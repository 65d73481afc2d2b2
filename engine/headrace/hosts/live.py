"""An application that keeps running for a Python program."""

import threading
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from types import TracebackType
from typing import Any, Self

from headrace.connectors.rows import BadRow, moment_reader, read_sign, sign_column
from headrace.flow.plan import Plan
from headrace.hosts.driving import wall_time
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.durable.keeping import Keeping
from headrace.hosts.subscribers import Callback, Subscribers
from headrace.runtime.application import Stopped
from headrace.runtime.batches import Rejection, RowsRejected
from headrace.runtime.tiers import Engine
from headrace.values.cells import read_value
from headrace.values.problems import HeadraceError
from headrace.values.times import to_datetime
from headrace.values.types import INTERVAL, TIMESTAMP, Type
from headrace.values.wires import PLUS

Moment = float | str | datetime
_read_moment = moment_reader("s")
_LONGEST_SLEEP = 1.0  # seconds, since the wall clock can be set while we wait


def read_argument(name: str, value: Any, type_: Type = TIMESTAMP) -> Any:
    try:
        return _read_moment(value) if type_ is TIMESTAMP else read_value(value, type_)
    except ValueError as error:
        raise HeadraceError(f"{name}: {error}") from None


class LiveApp:
    """Any thread may call it. Subscribers are called one at a time, in the order of the rows, and may send.

    On the wall clock, timers fire on a thread of its own. What goes wrong there is raised by the next call.
    """

    def __init__(
        self,
        plan: Plan,
        clock: int | None,
        time_fields: Mapping[str, str] | None,
        engine: Engine,
        on_error: Callable[[Rejection], None] | None,
        on_notice: Callable[[str], None],
        keeping: Keeping,
    ) -> None:
        self._on_error = on_error
        self._subscribers = Subscribers(plan.outputs)
        self._rejections: list[Rejection] = []
        self._failure: Exception | None = None
        self._closed = False
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._wake: int | None = None  # what the timer thread waits for
        self._driver = DurableDriver(
            plan,
            self._subscribers.collect,
            self._rejections.append,
            keeping=keeping,
            start=clock,
            time_fields=time_fields,
            on_notice=on_notice,
            engine=engine,
            stamps=len(plan.outputs) > 1,  # which order the rows of several outputs
        )
        if not self._driver.commits:
            self._driver.app.on_few_rows = self._subscribers.collect_few
        self._has_relations = any(declared.relation for declared in plan.inputs.values())
        self._thread = None
        if self._driver.needs_clock and not self._driver.virtual:
            self._thread = threading.Thread(target=self._keep_time, name="headrace-clock", daemon=True)
            self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error:
            self._stop()
        else:
            self.close()

    @property
    def now(self) -> datetime:
        with self._lock:
            return to_datetime(self._driver.now if self._driver.virtual else wall_time())

    def subscribe(self, output: str, callback: Callback) -> Callable[[], None]:
        """`callback` gets each row as a dict, with a `sign` if it is a relation's. Call the result to unsubscribe."""

        def unsubscribe() -> None:
            with self._lock:
                self._subscribers.remove(output, callback)

        with self._lock:
            self._subscribers.add(output, callback)
        return unsubscribe

    def send(self, stream: str, row: Any, sign: str | int | None = None, *, at: Moment | None = None) -> None:
        """A row is a mapping, a list or a record. `at` first moves a virtual clock."""
        driver = self._driver
        with self._lock:
            if self._closed or self._failure:
                self._check_open()
            try:
                signed = self._sign_of(stream, row, sign) if sign is not None or self._has_relations else PLUS
                driver.send(stream, row, signed, None if at is None else read_argument("at", at))
            except BadRow as error:
                driver.refuse(stream, str(error))
            if self._thread and driver.next_wake != self._wake:
                self._changed.notify()
            if self._subscribers.waiting:
                self._subscribers.deliver()
            if self._rejections:
                self._report_rejections()

    def _sign_of(self, stream: str, row: Any, sign: str | int | None) -> int:
        declared = self._driver.inputs.get(stream)
        if sign is None and declared and declared.relation and isinstance(row, Mapping):
            sign = row.get(sign_column(declared.types))
        try:
            return PLUS if sign is None else read_sign(sign)
        except ValueError as error:
            raise BadRow({"": str(error)}) from None

    def advance(self, amount: float | str | timedelta) -> None:
        """Move a virtual clock on by some seconds, or by an amount such as `5 min`."""
        self._call(lambda: self._driver.advance(read_argument("advance", amount, INTERVAL) or 0))

    def advance_to(self, moment: Moment) -> None:
        self._call(lambda: self._driver.advance_to(read_argument("advance_to", moment) or 0))

    def finish(self) -> dict[str, str]:
        """End the input, closing the windows that a field or time bounds, and close. Gives what each node holds."""
        held: dict[str, str] = {}
        try:
            self._call(lambda: held.update(self._driver.finish()), last=True)
        finally:
            self._stop()
        return held

    def close(self) -> None:
        """Open windows are dropped, but the last tick completes."""
        try:
            if not self._closed or self._failure:
                self._call(lambda: self._driver.finish(keep_open=True), last=True)
        finally:
            self._stop()

    def _call(self, action: Callable[[], object], last: bool = False) -> None:
        with self._lock:
            self._check_open()
            self._closed = last
            action()
            self._deliver()

    def _check_open(self) -> None:
        if self._failure:
            failure, self._failure = self._failure, None
            raise failure
        if self._closed:
            raise Stopped("the application is closed")

    def _stop(self) -> None:
        with self._lock:
            self._closed = True
            self._changed.notify()
            self._driver.close()
            within_callback = self._subscribers.delivering
        if self._thread and not within_callback:  # which holds the lock that the thread needs in order to end
            self._thread.join()

    def _deliver(self) -> None:
        self._subscribers.deliver()
        if self._rejections:
            self._report_rejections()

    def _report_rejections(self) -> None:
        rejections = self._rejections.copy()
        self._rejections.clear()
        if not self._on_error:
            raise RowsRejected(rejections)
        for rejection in rejections:
            self._on_error(rejection)

    def _keep_time(self) -> None:
        with self._lock:
            while not self._closed:
                try:
                    self._driver.poll()
                    self._deliver()
                except Stopped:
                    return
                except Exception as error:
                    self._failure = self._failure or error
                if not self._closed:
                    self._wake, seconds = self._driver.next_wake, self._driver.seconds_to_wait()
                    self._changed.wait(None if seconds is None else min(max(seconds, 1e-4), _LONGEST_SLEEP))
