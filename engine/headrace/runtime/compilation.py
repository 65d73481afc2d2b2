"""Machine code for a flow: from the user's cache, or from a child process that builds the kernel anew."""

import hashlib
import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from headrace.flow.graph import Flow
from headrace.kernel.layout import describe_state
from headrace.kernel.program import Program
from headrace.values.files import replacing
from headrace.values.problems import HeadraceError

_DIGEST_BYTES = 32
_KERNELS_KEPT = 2000


class CompilerFailed(HeadraceError):
    pass


def cache_folder() -> Path:
    return Path(os.environ.get("HEADRACE_CACHE") or platformdirs.user_cache_dir("headrace")) / "kernels"


@cache
def _toolchain() -> bytes:
    """All that decides the machine code, beside the kernel's own source: the helpers, the compiler, the processor."""
    from headrace.kernel.native.target import describe_target

    digest = hashlib.sha256(f"{sys.version} {describe_target()}".encode())
    for package in ("values", "kernel", "expressions", "operators"):
        for path in sorted(Path(__file__).parent.with_name(package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.digest()


def _program_digest(program: Program) -> bytes:
    described = [*program.source.values(), describe_state(program), str(program.bounds_check)]
    return hashlib.sha256("\n".join(described).encode()).digest()


def _cache_path(toolchain: bytes, program: bytes) -> Path:
    return cache_folder() / hashlib.sha256(toolchain + program).hexdigest()


def sealed(program: Program, object_code: bytes) -> bytes:
    """A checksum, the toolchain that made the code, and the code."""
    content = _toolchain() + object_code
    return hashlib.sha256(_program_digest(program) + content).digest() + content


def _unsealed(program: bytes, content: bytes) -> bytes | None:
    """None if it is damaged, or is some other kernel."""
    whole = hashlib.sha256(program + content[_DIGEST_BYTES:]).digest() == content[:_DIGEST_BYTES]
    return content[2 * _DIGEST_BYTES :] if whole else None


class Compilation:
    def __init__(self, flow: Flow, program: Program) -> None:
        self._digest = _program_digest(program)
        self._object_code = None
        self._child: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            self._object_code = _unsealed(self._digest, _cache_path(_toolchain(), self._digest).read_bytes())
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
        if not (object_code := _unsealed(self._digest, content := self._output.read())):
            cause = self._messages.read().decode(errors="replace").strip() or f"it ended with status {status}"
            raise CompilerFailed(f"the compiler failed: {cause if status else 'Headrace has changed since it started'}")
        with suppress(OSError, HeadraceError):  # a cache that cannot be written only costs time
            self._store(content)
        return object_code

    def _store(self, content: bytes) -> None:
        # Under the child's toolchain, which is not ours if Headrace was upgraded while we ran.
        path = _cache_path(content[_DIGEST_BYTES : 2 * _DIGEST_BYTES], self._digest)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
        kernels = list(path.parent.iterdir())
        for old in sorted(kernels, key=os.path.getmtime)[: -_KERNELS_KEPT // 2] if len(kernels) > _KERNELS_KEPT else ():
            old.unlink()

    def cancel(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
            self._output.close()
            self._messages.close()
            self._child = None
