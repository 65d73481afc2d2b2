"""The compiler's process: a flow on standard input, its sealed machine code on standard output."""

import os
import sys
import threading

from headrace.flow.building import build_program
from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.runtime.compilation import BOUNDS_CHECK, kernel_key, sealed


def main() -> None:
    # numba would optimise every helper on its own, and again within each caller. One pass at the end is enough.
    os.environ.update(NUMBA_OPT="0", NUMBA_LOOP_VECTORIZE="0", NUMBA_DISABLE_JIT="0", NUMBA_BOUNDSCHECK="0")
    from headrace.kernel.native.compiler import compile_program

    program = build_program(check_flow(parse_flow(sys.stdin.buffer.read().decode())))
    key = kernel_key(program)
    sys.setrecursionlimit(1_000_000)
    sys.stdout.buffer.write(sealed(key, compile_program(program, bounds_check=bool(os.environ.get(BOUNDS_CHECK)))))
    sys.stdout.flush()
    os._exit(0)  # tearing numba down takes as long as a small compilation


if __name__ == "__main__":
    threading.stack_size(2**28)  # numba recurses through every call on a tuple's way
    threading.Thread(target=main).start()
