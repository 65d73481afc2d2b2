"""The processor that kernels are compiled for, and their code loaded on it."""

import ctypes
from collections.abc import Callable
from functools import cache

import llvmlite
import llvmlite.binding as llvm

STATE_SYMBOL = "headrace_state"


def entry_symbol(entry: str) -> str:
    return f"headrace_{entry}"


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def describe_target() -> str:
    return " ".join([llvmlite.__version__, llvm.get_process_triple(), *_processor()])


def target_machine() -> llvm.TargetMachine:
    name, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=2, jit=True)


class Library:
    """An object file, loaded for as long as this is kept."""

    def __init__(self, object_code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
        self._engine.finalize_object()

    def state_address(self) -> int:
        return int(self._engine.get_global_value_address(STATE_SYMBOL))

    def entry(self, name: str, integers: int) -> Callable[..., int]:
        prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * integers)
        return prototype(self._engine.get_function_address(entry_symbol(name)))
