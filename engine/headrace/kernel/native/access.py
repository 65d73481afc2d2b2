"""Reading and writing the state from machine code.

A struct is seen through the address of its array's address and an offset, so a view of a row stays good when the array
grows, as an object does on the Python tier.
"""

from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from headrace.kernel.native.memory import ARGUMENTS, BOOL, FLOAT, INT, TEXT, WORD, Shape
from headrace.kernel.native.target import STATE_SYMBOL
from headrace.kernel.state import Rows

BIT, BYTE, I64, DOUBLE, POINTER = ir.IntType(1), ir.IntType(8), ir.IntType(64), ir.DoubleType(), ir.PointerType()
_VIEW = ir.LiteralStructType([POINTER, I64])


@dataclass(frozen=True)
class Operand:
    shape: Shape
    value: Any


def machine_type(shape: Shape) -> Any:
    return {BOOL: BIT, INT: I64, FLOAT: DOUBLE, TEXT: I64}.get(shape, _VIEW)


def integer(value: Any) -> Operand:
    return Operand(INT, I64(value) if isinstance(value, int) else value)


class State:
    """The one block of memory that holds all but the contents of `Rows`."""

    def __init__(self, module: ir.Module, size: int, *, bounds_check: bool) -> None:
        self.bounds_check = bounds_check
        self.block = ir.GlobalVariable(module, ir.ArrayType(I64, size // WORD), STATE_SYMBOL)
        self.block.initializer = self.block.value_type(None)
        self._origin = ir.GlobalVariable(module, self.block.type, "origin")
        self._origin.initializer, self._origin.global_constant, self._origin.linkage = self.block, True, "internal"

    def part(self, offset: int, shape: Shape) -> Operand:
        return Operand(shape, _VIEW([ir.FormattedConstant(POINTER, self._origin.get_reference()), I64(offset)]))


class Access:
    """Writes instructions into one function. Every function gives true if the kernel is to unwind."""

    def __init__(self, builder: ir.IRBuilder, state: State) -> None:
        self.builder = builder
        self.state = state

    def unwind_if(self, condition: Any) -> None:
        with self.builder.if_then(condition, likely=False):
            self.builder.ret(BIT(1))

    def field(self, struct: Operand, name: str) -> Operand:
        """A view, even of a scalar."""
        offset, shape = struct.shape.fields[name]
        return Operand(shape, self._moved(struct.value, I64(offset)))

    def item(self, array: Operand, index: Any) -> Operand:
        assert array.shape.item
        if self.state.bounds_check:
            self.unwind_if(self.builder.icmp_unsigned(">=", index, self.length(array)))
        offset = self.builder.mul(index, I64(array.shape.item.size))
        if array.shape.kind is Rows:
            return Operand(array.shape.item, self._view(self.address(array.value), offset))
        return Operand(array.shape.item, self._moved(array.value, offset))

    def length(self, array: Operand) -> Any:
        assert array.shape.item
        if array.shape.kind is not Rows:
            return I64(array.shape.size // array.shape.item.size)
        return self._tagged(self.builder.load(self.address(self._moved(array.value, I64(WORD))), typ=I64), "length")

    def start_of(self, rows: Operand) -> Any:
        return self.builder.ptrtoint(self.address(self._view(self.address(rows.value), I64(0))), I64)

    def read(self, place: Operand, tag: str) -> Operand:
        if machine_type(place.shape) is _VIEW:
            return place
        held = BYTE if place.shape is BOOL else machine_type(place.shape)
        value = self._tagged(self.builder.load(self.address(place.value), typ=held), tag)
        return Operand(place.shape, self.builder.trunc(value, BIT) if place.shape is BOOL else value)

    def write(self, place: Operand, tag: str, operand: Operand) -> None:
        if operand.shape is not place.shape or machine_type(place.shape) is _VIEW:
            raise TypeError(f"cannot store {operand.shape.kind.__name__} in {tag}, a {place.shape.kind.__name__}")
        value = self.builder.zext(operand.value, BYTE) if place.shape is BOOL else operand.value
        self._tagged(self.builder.store(value, self.address(place.value)), tag)

    def address(self, view: Any) -> Any:
        start = self._tagged(self.builder.load(self.builder.extract_value(view, 0), typ=POINTER), "address")
        return self.builder.gep(start, [self.builder.extract_value(view, 1)], inbounds=True, source_etype=BYTE)

    def call_back(self, callback: int, *arguments: Any) -> None:
        """Into Python, which gives 1 unless the kernel is to unwind."""
        for word, argument in enumerate(arguments, ARGUMENTS):
            self.builder.store(argument, self.address(self.state.part(word * WORD, INT).value))
        place = self.address(self.state.part(callback * WORD, INT).value)
        function = self.builder.load(place, typ=ir.FunctionType(I64, []).as_pointer())
        self.unwind_if(self.builder.icmp_signed("!=", self.builder.call(function, []), I64(1)))

    def _view(self, base: Any, offset: Any) -> Any:
        return self.builder.insert_value(self.builder.insert_value(_VIEW(ir.Undefined), base, 0), offset, 1)

    def _moved(self, view: Any, by: Any) -> Any:
        return self.builder.insert_value(view, self.builder.add(self.builder.extract_value(view, 1), by), 1)

    def _tagged(self, access: Any, tag: str) -> Any:
        """Accesses with different tags never overlap, which lets LLVM keep fields in registers."""
        metadata = self.builder.module.add_metadata
        kind = metadata([tag, metadata(["headrace"]), I64(0)])
        access.set_metadata("tbaa", metadata([kind, kind, I64(0)]))
        return access
