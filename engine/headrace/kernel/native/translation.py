"""One Python function, for arguments of known shapes, as one LLVM function.

It takes the small subset of Python that `kernel.state` describes. A variable keeps the type that it is first given.
"""

import ast
import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any, Protocol

from llvmlite import ir

from headrace.kernel.native.access import BIT, Access, Operand, State, integer, machine_type
from headrace.kernel.native.memory import BOOL, FLOAT, INT, TEXT, Memory, Shape
from headrace.kernel.native.primitives import (
    COMPARISONS,
    PRIMITIVES,
    arithmetic,
    c_function,
    compare,
    negative,
    to_bool,
)
from headrace.kernel.native.strings import Strings

_GIVING_TEXT = (Strings.joined, Strings.sliced, Strings.upper, Strings.lower, Strings.strip, Strings.digits)


class Unit(Protocol):
    memory: Memory
    state: State

    def translated(self, function: FunctionType, shapes: tuple[Shape, ...]) -> Translation: ...


@dataclass(frozen=True)
class Method:
    function: Any
    receiver: Operand


class Translation:
    """The LLVM function takes where to put its result, then its arguments."""

    def __init__(self, unit: Unit, source: FunctionType, target: ir.Function) -> None:
        self.target = target
        self.result: Shape | None = None
        self._unit = unit
        cells = (cell.cell_contents for cell in source.__closure__ or ())
        self._outer = (dict(zip(source.__code__.co_freevars, cells, strict=True)), source.__globals__, vars(builtins))
        self._slots = ir.IRBuilder(target.append_basic_block())
        self._builder = ir.IRBuilder(target.append_basic_block())
        self._slots.position_before(self._slots.branch(self._builder.block))
        self._at = Access(self._builder, unit.state)
        self._variables: dict[str, Operand] = {}  # each holds its slot
        self._loops: list[tuple[ir.Block, ir.Block]] = []  # where `continue` and `break` go

    def write(self, tree: ast.FunctionDef | ast.Lambda, shapes: Sequence[Shape]) -> None:
        for parameter, shape, value in zip(tree.args.args, shapes, self.target.args[1:], strict=True):
            self._bind(parameter.arg, Operand(shape, value))
        self._run([ast.Return(tree.body)] if isinstance(tree, ast.Lambda) else tree.body)
        self._builder.ret(BIT(0))

    # Statements

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except Exception as error:
                error.add_note(f"in {self.target.name}: {ast.unparse(statement).splitlines()[0]}")
                raise

    def _statement(self, statement: ast.stmt) -> None:
        builder = self._builder
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Assign(targets, value):
                computed = self._value(value)
                for target in targets:
                    self._assign(target, computed)
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self._value(value))
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._value(ast.BinOp(target, operator, value)))
            case ast.If(test, body, otherwise):
                self._branch(self._test(test), lambda: self._run(body), lambda: self._run(otherwise))
            case ast.While(test, body, []):
                self._loop(lambda: self._test(test), lambda: self._run(body))
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds), body, []):
                self._count(name, bounds, body)
            case ast.Return(value):
                if value and (result := self._value(value)):
                    self.result = _same(self.result or result.shape, result)
                    builder.store(result.value, self.target.args[0])
                builder.ret(BIT(0))
                builder.position_at_end(builder.append_basic_block())
            case ast.Continue() | ast.Break():
                builder.branch(self._loops[-1][isinstance(statement, ast.Break)])
                builder.position_at_end(builder.append_basic_block())
            case _:
                raise TypeError("a kernel cannot hold this statement")

    def _branch(self, condition: Any, *arms: Callable[[], None]) -> None:
        with self._builder.if_else(condition) as blocks:
            for block, arm in zip(blocks, arms, strict=True):
                with block:
                    arm()

    def _loop(self, test: Callable[[], Any], body: Callable[[], None]) -> None:
        builder = self._builder
        head, inside, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        builder.cbranch(test(), inside, after)
        builder.position_at_end(inside)
        self._loops.append((head, after))
        body()
        self._loops.pop()
        builder.branch(head)
        builder.position_at_end(after)

    def _count(self, name: str, bounds: Sequence[ast.expr], body: Sequence[ast.stmt]) -> None:
        builder, counter = self._builder, self._slot(INT).value
        start, stop = (integer(0), *map(self._value, bounds[:2]))[-2:]
        step = ast.literal_eval(bounds[2]) if bounds[2:] else 1

        def turn() -> None:
            self._bind(name, now := integer(builder.load(counter)))
            builder.store(arithmetic(self._at, ast.Add, now, integer(step)).value, counter)
            self._run(body)

        builder.store(start.value, counter)
        self._loop(lambda: builder.icmp_signed("<" if step > 0 else ">", builder.load(counter), stop.value), turn)

    def _slot(self, shape: Shape) -> Operand:
        return Operand(shape, self._slots.alloca(machine_type(shape)))

    def _bind(self, name: str, operand: Operand) -> None:
        if name not in self._variables:
            self._variables[name] = self._slot(operand.shape)
        _same(self._variables[name].shape, operand)
        self._builder.store(operand.value, self._variables[name].value)

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, value)
            case ast.Tuple(targets):
                for each, item in zip(targets, value, strict=True):
                    self._assign(each, item)
            case ast.Attribute(owner, name):
                self._at.write(self._at.field(self._value(owner), name), f".{name}", value)
            case ast.Subscript(array, index):
                self._at.write(*self._item(array, index), value)

    # Expressions

    def _value(self, tree: ast.expr) -> Any:
        """An `Operand`, a tuple of them, or something known now: a function, a method, a module or None."""
        at = self._at
        match tree:
            case ast.Constant(value):
                return self._known(value)
            case ast.Name(name) if name in self._variables:
                return Operand(self._variables[name].shape, self._builder.load(self._variables[name].value))
            case ast.Name(name):
                return self._known(next(scope for scope in self._outer if name in scope)[name])
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner), name)
            case ast.Subscript(text, ast.Slice(start, stop, None)) if start and stop:
                return self._on_text(Strings.sliced, *map(self._value, (text, start, stop)))
            case ast.Subscript(array, index):
                return at.read(*self._item(array, index))
            case ast.Tuple(items):
                return tuple(map(self._value, items))
            case ast.BinOp(left, operator, right):
                a, b = self._value(left), self._value(right)
                if a.shape is TEXT and isinstance(operator, ast.Add):
                    return self._on_text(Strings.joined, a, b)
                return arithmetic(at, type(operator), a, b)
            case ast.UnaryOp(ast.Not(), operand):
                return Operand(BOOL, self._builder.not_(self._test(operand)))
            case ast.UnaryOp(ast.USub(), operand):
                return negative(at, self._value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return arithmetic(at, ast.BitXor, self._value(operand), integer(-1))
            case ast.Compare(ast.Name() as left, [ast.In()], [ast.Tuple(options)]):
                return self._value(ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [each]) for each in options]))
            case ast.Compare(left, operators, rights):
                return self._chain(self._value(left), operators, rights)
            case ast.BoolOp(operator, operands):
                return self._connect(operator, operands, self._value)
            case ast.IfExp(test, chosen, otherwise):
                return self._choose(self._test(test), lambda: self._value(chosen), lambda: self._value(otherwise))
            case ast.Call(function, arguments, []):
                return self._call(self._value(function), *map(self._value, arguments))
        raise TypeError(f"a kernel cannot hold `{ast.unparse(tree)}`")

    def _known(self, thing: Any) -> Any:
        for shape in (BOOL, INT, FLOAT):
            if isinstance(thing, shape.kind):
                return Operand(shape, machine_type(shape)(shape.kind(thing)))
        place = self._unit.memory.places.get(id(thing))
        return self._unit.state.part(*place) if place else thing

    def _attribute(self, owner: Any, name: str) -> Any:
        if not isinstance(owner, Operand):
            return self._known(getattr(owner, name))
        if owner.shape is TEXT:
            return Method(getattr(Strings, name), owner)
        if name in owner.shape.fields:
            return self._at.read(self._at.field(owner, name), f".{name}")
        if name in owner.shape.links:
            return self._unit.state.part(*owner.shape.links[name])
        return owner.shape.functions.get(name) or Method(getattr(owner.shape.kind, name), owner)

    def _item(self, array: ast.expr, index: ast.expr) -> tuple[Operand, str]:
        owner, number = self._value(array), self._value(index)
        _same(INT, number)
        item = self._at.item(owner, number.value)
        return item, item.shape.kind.__name__

    def _test(self, tree: ast.expr) -> Any:
        if isinstance(tree, ast.BoolOp):  # only its truth matters, so its operands may differ in type
            return self._connect(tree.op, tree.values, lambda operand: Operand(BOOL, self._test(operand))).value
        return to_bool(self._at, self._value(tree)).value

    def _choose(self, condition: Any, *arms: Callable[[], Operand]) -> Operand:
        name = f"choice {len(self.target.blocks)}"
        self._branch(condition, lambda: self._bind(name, arms[0]()), lambda: self._bind(name, arms[1]()))
        return self._value(ast.Name(name))  # type: ignore[no-any-return]

    def _connect(
        self, operator: ast.boolop, operands: Sequence[ast.expr], evaluate: Callable[[ast.expr], Operand]
    ) -> Operand:
        first = evaluate(operands[0])
        if len(operands) == 1:
            return first
        arms = [lambda: first, lambda: self._connect(operator, operands[1:], evaluate)]
        return self._choose(to_bool(self._at, first).value, *(arms if isinstance(operator, ast.Or) else arms[::-1]))

    def _chain(self, left: Operand, operators: Sequence[ast.cmpop], rights: Sequence[ast.expr]) -> Operand:
        symbol, right = COMPARISONS[type(operators[0])], self._value(rights[0])
        if left.shape is TEXT and symbol not in ("==", "!="):
            holds = compare(self._at, symbol, self._on_text(Strings.compare, left, right), integer(0))
        else:
            holds = compare(self._at, symbol, left, right)
        if len(operators) == 1:
            return holds
        return self._choose(holds.value, lambda: self._chain(right, operators[1:], rights[1:]), lambda: holds)

    def _on_text(self, method: Any, *arguments: Operand) -> Any:
        """To the pool, a text is its id."""
        result = self._call(method, self._known(self._unit.memory.texts), *(integer(each.value) for each in arguments))
        return Operand(TEXT, result.value) if method in _GIVING_TEXT else result

    def _call(self, function: Any, *arguments: Operand) -> Any:
        if isinstance(function, Method):
            call = self._on_text if function.receiver.shape is TEXT else self._call
            return call(function.function, function.receiver, *arguments)
        if function is str or (function is len and arguments[0].shape is TEXT):
            return self._on_text(Strings.digits if function is str else Strings.characters, *arguments)
        if function in PRIMITIVES:
            return PRIMITIVES[function](self._at, *arguments)
        if name := getattr(function, "c_name", ""):
            return c_function(name, self._at, *arguments)
        callee = self._unit.translated(function, tuple(argument.shape for argument in arguments))
        result = self._slot(callee.result or INT)
        self._at.unwind_if(self._builder.call(callee.target, [result.value, *(a.value for a in arguments)]))
        return callee.result and Operand(result.shape, self._builder.load(result.value))


def _same(shape: Shape, operand: Operand) -> Shape:
    if operand.shape is not shape:
        raise TypeError(f"expected {shape.kind.__name__}, not {operand.shape.kind.__name__}")
    return shape
