"""Machine code for a flow: from the user's cache, or from a child process that builds the kernel anew."""

import hashlib
import pickle
import subprocess
import sys
import tempfile

from headrace.flow.graph import Flow
from headrace.kernel.layout import describe_state
from headrace.kernel.native.cache import find_code, keep_entry, unsealed
from headrace.kernel.program import Program
from headrace.values.problems import HeadraceError


class CompilerFailed(HeadraceError):
    pass


def program_digest(program: Program) -> bytes:
    described = [*program.source.values(), describe_state(program), str(program.bounds_check)]
    return hashlib.sha256("\n".join(described).encode()).digest()


class Compilation:
    def __init__(self, flow: Flow, program: Program) -> None:
        self._digest = program_digest(program)
        self._object_code = find_code(self._digest)
        self._child: subprocess.Popen[bytes] | None = None
        if not self._object_code:
            try:
                self._launch(flow, bool(program.links), program.bounds_check)
            except OSError as error:
                raise CompilerFailed(f"the compiler could not start: {error}") from None

    def _launch(self, flow: Flow, traced: bool, checked: bool) -> None:
        # Files, not pipes, so that neither process ever waits for the other to read.
        self._output, self._messages = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as text:
            pickle.dump(flow, text)
            text.seek(0)
            options = [name for name, chosen in (("traced", traced), ("checked", checked)) if chosen]
            # -P: import nothing from the user's folder
            command = [sys.executable, "-P", "-m", "headrace.runtime.compiler", *options]
            self._child = subprocess.Popen(command, stdin=text, stdout=self._output, stderr=self._messages)

    @property
    def done(self) -> bool:
        return not self._child or self._child.poll() is not None

    def result(self) -> bytes:
        """Waits for it."""
        if self._object_code:
            return self._object_code
        assert self._child
        status = self._child.wait()
        self._output.seek(0)
        self._messages.seek(0)
        if not (object_code := unsealed(self._digest, entry := self._output.read())):
            cause = self._messages.read().decode(errors="replace").strip() or f"it ended with status {status}"
            raise CompilerFailed(f"the compiler failed: {cause if status else 'Headrace has changed since it started'}")
        keep_entry(self._digest, entry)
        return object_code

    def cancel(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
            self._output.close()
            self._messages.close()
            self._child = None
