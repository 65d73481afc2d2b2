"""The compiler's process: a flow from its parent on standard input, its sealed machine code on standard output."""

import os
import pickle
import sys
import traceback

from headrace.flow.building import build_program
from headrace.flow.checking import check_flow
from headrace.kernel.native.cache import sealed
from headrace.kernel.native.compiler import compile_program
from headrace.runtime.compilation import program_digest


def main() -> None:
    program = build_program(check_flow(pickle.load(sys.stdin.buffer)), "traced" in sys.argv)
    sys.setrecursionlimit(1_000_000)  # translation follows every call on a tuple's way
    program.bounds_check = "checked" in sys.argv
    object_code = compile_program(program)
    with os.fdopen(sys.stdout.fileno(), "wb") as output:  # closing it tells of a full disk
        output.write(sealed(program_digest(program), object_code))


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        sys.exit("".join(traceback.format_exception_only(error)[:4]))
