"""A program to an object file."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FunctionType

import llvmlite.binding as llvm
from llvmlite import ir

from headrace.kernel.driver import Clock, Driver, Host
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

    def export(self, function: FunctionType, name: str, *receiver: tuple[int, Shape]) -> None:
        """As a C function of integers. It gives the result or, where there is none, 1 if the kernel unwound."""
        integers = function.__code__.co_argcount - len(receiver)
        callee = self.translated(function, (*(shape for _, shape in receiver), *[INT] * integers))
        entry = ir.Function(self.module, ir.FunctionType(I64, [I64] * integers), entry_symbol(name))
        builder = ir.IRBuilder(entry.append_basic_block())
        result = builder.alloca(machine_type(callee.result or INT))
        unwound = builder.call(callee.target, [result, *(self.state.part(*at).value for at in receiver), *entry.args])
        builder.ret(builder.zext(builder.load(result) if callee.result else unwound, I64))


def compile_program(program: Program) -> bytes:
    unit = Unit(program)
    for name in ENTRIES:
        unit.export(program.namespace[name], name)
    for name in TEXT_ENTRIES:
        unit.export(getattr(TextPool, name), name, unit.memory.places[id(unit.memory.texts)])
    return _object_code(unit)


def compile_functions(functions: Iterable[FunctionType]) -> bytes:
    """That use no state."""
    unit = Unit(Program(host := Host(), clock := Clock(0), Driver(host, clock)))
    for function in functions:
        unit.export(function, function.__name__)
    for each in unit.module.functions:
        if each.linkage == "internal":
            each.attributes.add("alwaysinline")
    return _object_code(unit)


def _object_code(unit: Unit) -> bytes:
    machine = target_machine()
    unit.module.triple, unit.module.data_layout = machine.triple, str(machine.target_data)
    module = llvm.parse_assembly(str(unit.module))
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))
