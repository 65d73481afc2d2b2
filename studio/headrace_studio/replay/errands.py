"""Replays that run beside the window. Of each topic, only the latest question is answered."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from headrace.flow.plan import Plan
from headrace.hosts.inspection.replaying import Replayer
from headrace.values.problems import HeadraceError

type Topic = str | Path  # a path is that of a file to be saved
_LONGEST_REST = 3.0  # seconds


class _Superseded(Exception):
    pass


@dataclass(eq=False)
class _Errand:
    topic: Topic
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[str], None]
    seconds: float = 0.0
    over: threading.Event = field(default_factory=threading.Event)


class Errands(QObject):
    """Its thread lasts only while there is work."""

    _finished = Signal(object, object, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lock = threading.Lock()
        self._waiting: dict[Topic, _Errand] = {}
        self._latest: dict[Topic, _Errand] = {}  # until it has been answered
        self._rested: dict[Topic, float] = {}  # when a topic may next be brought up to date
        self._current: _Errand | None = None
        self._thread: threading.Thread | None = None
        self._serving = False
        self._replayer: Replayer | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._latest)

    @property
    def saving(self) -> list[Path]:
        return [topic for topic in self._latest if isinstance(topic, Path)]

    def is_pending(self, topic: str) -> bool:
        return topic in self._latest

    def is_rested(self, topic: str) -> bool:
        """What follows a running flow asks this first, so that it takes a small share of the processor."""
        return topic not in self._latest and time.monotonic() >= self._rested.get(topic, 0)

    def ask[T](
        self, topic: Topic, work: Callable[[], T], done: Callable[[T], None], failed: Callable[[str], None]
    ) -> None:
        with self._lock:
            self._waiting[topic] = self._latest[topic] = _Errand(topic, work, done, failed)
            if not self._serving:
                self._serving = True
                self._thread = threading.Thread(target=self._serve, name="headrace-replay", daemon=True)
                self._thread.start()

    def cancel(self, *topics: Topic) -> None:
        with self._lock:
            for topic in topics:
                self._waiting.pop(topic, None)
                self._latest.pop(topic, None)

    def stand_down(self) -> None:
        """Call it once all that use `replayer` are cancelled. The thread stays only to finish a list, file or test."""
        if self._thread and not self._latest:
            self._thread.join()
        elif (errand := self._current) and self._is_cancelled(errand):
            errand.over.wait()
        if self._replayer:
            self._replayer.close()

    def close(self) -> None:
        self.cancel(*self._latest)
        self.stand_down()

    def _is_cancelled(self, errand: _Errand) -> bool:
        return self._latest.get(errand.topic) is not errand

    # On the thread

    def replayer(self, plan: Plan) -> Replayer:
        if not self._replayer or self._replayer.plan is not plan:
            if self._replayer:
                self._replayer.close()
            self._replayer = Replayer(plan, self.pause)
        return self._replayer

    def pause(self) -> None:
        if self._current and self._is_cancelled(self._current):
            raise _Superseded
        time.sleep(0.0005)  # for the window's thread

    def _serve(self) -> None:
        while errand := self._next():
            began, answer, failure = time.monotonic(), None, ""
            try:
                answer = errand.work()
            except _Superseded:
                continue
            except HeadraceError as error:
                failure = str(error)
            except Exception:
                failure = f"This failed because of a fault in Headrace: {traceback.format_exc(limit=-2)}"
            finally:
                errand.over.set()
            errand.seconds = time.monotonic() - began
            self._finished.emit(errand, [answer], failure)

    def _next(self) -> _Errand | None:
        with self._lock:
            self._current = self._waiting.pop(next(iter(self._waiting))) if self._waiting else None
            self._serving = bool(self._current)
            return self._current

    def _deliver(self, errand: _Errand, answer: list[Any], failure: str) -> None:
        if not self._is_cancelled(errand):
            del self._latest[errand.topic]
            rest = min(4 * errand.seconds, _LONGEST_REST) if errand.seconds > 0.05 else 0
            self._rested[errand.topic] = time.monotonic() + rest
            errand.failed(failure) if failure else errand.done(answer[0])
