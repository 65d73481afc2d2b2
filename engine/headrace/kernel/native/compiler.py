"""A program to an object file."""

import ast
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType

import llvmlite.binding as llvm
from llvmlite import ir

from headrace.kernel.native.access import BIT, I64, POINTER, State, machine_type
from headrace.kernel.native.memory import INT, Memory, Shape
from headrace.kernel.native.target import entry_symbol, target_machine
from headrace.kernel.native.texts import TEXT_ENTRIES, TextPool
from headrace.kernel.native.translation import Translation
from headrace.kernel.program import ENTRIES, Program


class Unit:
    """Each function that the entries reach, translated once for each combination of shapes that it is called with."""

    def __init__(self, program: Program) -> None:
        self.module = ir.Module()
        self.memory = Memory(program)
        self.state = State(self.module, self.memory.size, bounds_check=program.bounds_check)
        self._generated: Mapping[str, str] = program.source
        self._trees: dict[str, dict[tuple[int, str], ast.FunctionDef | ast.Lambda]] = {}
        self._translations: dict[tuple[FunctionType, tuple[Shape, ...]], Translation] = {}

    def translated(self, function: FunctionType, shapes: tuple[Shape, ...]) -> Translation:
        if (function, shapes) not in self._translations:
            signature = ir.FunctionType(BIT, [POINTER, *map(machine_type, shapes)])
            target = ir.Function(self.module, signature, self.module.get_unique_name(f"kernel.{function.__qualname__}"))
            target.linkage = "internal"
            (translation := Translation(self, function, target)).write(self._tree(function), shapes)
            self._translations[function, shapes] = translation
        return self._translations[function, shapes]

    def _tree(self, function: FunctionType) -> ast.FunctionDef | ast.Lambda:
        code = function.__code__
        if (file := code.co_filename) not in self._trees:
            nodes = ast.walk(ast.parse(self._generated.get(file) or Path(file).read_bytes()))
            functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda))
            self._trees[file] = {(node.lineno, getattr(node, "name", "<lambda>")): node for node in functions}
        return self._trees[file][code.co_firstlineno, code.co_name]

    def export(self, name: str, function: FunctionType, integers: int, *receiver: tuple[int, Shape]) -> None:
        """As a C function of integers, which gives 1 if the kernel unwound."""
        callee = self.translated(function, (*(shape for _, shape in receiver), *[INT] * integers))
        entry = ir.Function(self.module, ir.FunctionType(I64, [I64] * integers), entry_symbol(name))
        builder = ir.IRBuilder(entry.append_basic_block())
        arguments = [builder.alloca(I64), *(self.state.part(*place).value for place in receiver), *entry.args]
        builder.ret(builder.zext(builder.call(callee.target, arguments), I64))


def compile_program(program: Program) -> bytes:
    unit = Unit(program)
    for name, integers in ENTRIES.items():
        unit.export(name, program.namespace[name], integers)
    for name, integers in TEXT_ENTRIES.items():
        unit.export(name, getattr(TextPool, name), integers, unit.memory.places[id(unit.memory.texts)])
    machine = target_machine()
    unit.module.triple, unit.module.data_layout = machine.triple, str(machine.target_data)
    module = llvm.parse_assembly(str(unit.module))
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))
