"""The processor that kernels are compiled for."""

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
