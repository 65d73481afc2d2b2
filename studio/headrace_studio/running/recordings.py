"""Outputs on their way to files."""

import threading
from collections.abc import Callable, Mapping, Sequence

from headrace.hosts.recording import Recorder
from headrace.runtime.batches import Emitted
from headrace.values.problems import HeadraceError, plural
from headrace.values.wires import Wire


class Recordings:
    """The worker writes; the window does the rest. One that has no rows yet waits for the next run."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.recorders: dict[str, Recorder] = {}  # by output
        self._wires: dict[str, Wire] = {}
        self._tell = tell
        self._lock = threading.Lock()

    def begin(self, output: str, wire: Wire, recorder: Recorder) -> None:
        self.end(output)
        with self._lock:
            self.recorders[output], self._wires[output] = recorder, wire

    def write(self, outputs: Sequence[Emitted]) -> None:
        with self._lock:
            for emitted in outputs:
                if recorder := self.recorders.get(emitted.stream):
                    recorder.write(emitted)

    def end(self, output: str, *, even_empty: bool = False) -> None:
        """The file takes its name."""
        with self._lock:
            recorder = self.recorders.pop(output, None)
        if recorder and (recorder.count or even_empty):
            try:
                recorder.keep()
                self._tell(f"Recorded {plural(recorder.count, 'row')} of {output} in {recorder.path}")
            except HeadraceError as error:
                self._tell(str(error))
        elif recorder:
            recorder.discard()

    def end_run(self, *, even_empty: bool = False) -> None:
        for output, recorder in list(self.recorders.items()):
            if recorder.count or even_empty:
                self.end(output, even_empty=even_empty)

    def keep_fitting(self, outputs: Mapping[str, Wire]) -> None:
        """For a new run, whose outputs may differ."""
        for output in list(self.recorders):
            wire, before = outputs.get(output), self._wires[output]
            if not wire or (wire.relation, [*wire.schema.items()]) != (before.relation, [*before.schema.items()]):
                self.end(output)
                self._tell(f"{output} is no longer recorded, as this flow has no such output with the same fields")

    def discard(self) -> None:
        with self._lock:
            while self.recorders:
                self.recorders.popitem()[1].discard()
