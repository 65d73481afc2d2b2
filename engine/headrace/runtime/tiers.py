"""Which tier runs an application, and the move from one to the other between two batches."""

from collections.abc import Callable, Iterator
from time import thread_time
from typing import Literal, get_args

from headrace.flow.graph import Flow
from headrace.kernel.program import Listener, Machine, Program
from headrace.kernel.python_tier import PythonMachine
from headrace.kernel.snapshots import restore_snapshot, take_snapshot
from headrace.runtime.batches import Batch
from headrace.runtime.compilation import Compilation, CompilerFailed
from headrace.values.problems import HeadraceError, unknown
lazy from headrace.kernel.native.machine import NativeMachine

Engine = Literal["auto", "python", "native"]
WORTH_COMPILING = 20_000  # input entries
_WORTH_COMPILING_SECONDS = 0.25  # of work on fewer entries, as where a join makes many rows of each
_PYTHON_BATCH = 4096
_FIRST_PYTHON_BATCH = 64
_PYTHON_BATCH_SECONDS = 0.05  # short, so that compiled code takes over soon after it is ready
_NATIVE_BATCH = 32_768  # its columns stay in the processor's cache


class Tiers:
    def __init__(
        self, flow: Flow, program: Program, listener: Listener, engine: Engine, connect: Callable[[Machine], None]
    ) -> None:
        if engine not in get_args(Engine):
            raise HeadraceError(unknown("engine", engine, get_args(Engine)))
        self.machine: Machine = PythonMachine(program, listener)
        self._connect = connect
        connect(self.machine)
        self.current: Literal["python", "native"] = "python"
        self.reason = "as asked" if engine == "python" else program.python_only or "there has been little input so far"
        self._flow, self._program = flow, program
        self.may_move = engine != "python" and not program.python_only
        self._volume, self._seconds, self._python_batch = 0, 0.0, _FIRST_PYTHON_BATCH
        self._compilation: Compilation | None = None
        if engine == "native":
            self.go_native()

    def go_native(self) -> None:
        """Wait for the compiler, and move."""
        if self._program.python_only:
            raise CompilerFailed(f"this flow cannot be compiled: {self._program.python_only}")
        if self.current == "python":
            self._compilation = self._compilation or Compilation(self._flow, self._program)
            try:
                self._move(self._compilation.result())
            finally:
                self.close()

    def note(self, entries: int) -> None:
        """Count some input. Once there has been enough, compile; once that is done, move."""
        self._volume += entries
        if not self.may_move or (self._volume < WORTH_COMPILING and self._seconds < _WORTH_COMPILING_SECONDS):
            return
        try:
            self._compilation = self._compilation or Compilation(self._flow, self._program)
            self.reason = "the compiler is at work"
            if self._compilation.done:
                self.go_native()
        except CompilerFailed as error:
            self.may_move, self.reason = False, str(error)

    def parts_of(self, batch: Batch) -> Iterator[Batch]:
        self.note(len(batch))
        for large in batch.cut(_NATIVE_BATCH):
            if self.may_move:
                yield from self._timed_parts(large)
            else:
                yield from large.cut(_PYTHON_BATCH) if self.current == "python" else [large]

    def _timed_parts(self, batch: Batch) -> Iterator[Batch]:
        start = 0
        while start < len(batch):
            stop = len(batch) if self.current == "native" else min(start + self._python_batch, len(batch))
            began = thread_time()
            yield batch.between(start, stop)
            self._seconds += (spent := thread_time() - began)
            fitting = int((stop - start) * _PYTHON_BATCH_SECONDS / spent) + 1 if spent else _PYTHON_BATCH
            self._python_batch, start = min(fitting, 2 * self._python_batch, _PYTHON_BATCH), stop
            self.note(0)

    def close(self) -> None:
        self.may_move = False
        if self._compilation:
            self._compilation.cancel()

    def discard(self) -> None:
        """Free the state, and any machine code with its pool of strings."""
        self.close()
        if self.current == "native":
            self.machine = PythonMachine(self._program, self.machine.listener)
            self._connect(self.machine)
        restore_snapshot(self._program, self.machine, {})

    def _move(self, object_code: bytes) -> None:
        native = NativeMachine(self._program, self.machine.listener, object_code)
        restore_snapshot(self._program, native, take_snapshot(self._program, self.machine))
        restore_snapshot(self._program, self.machine, {})  # to free its rows
        self.machine, self.current, self.reason = native, "native", "compiled to machine code"
        self._connect(native)
