"""Python's operators and built-ins on machine numbers, and the few things that each tier does in its own way."""

import ast
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir

from headrace.kernel.driver import Host
from headrace.kernel.native import raw
from headrace.kernel.native.access import BIT, BYTE, DOUBLE, I64, POINTER, Access, Operand, integer
from headrace.kernel.native.memory import ASK, BOOL, FLOAT, GROW, INT, TEXT
from headrace.kernel.state import Rows, mix
from headrace.values.cells import to_single

COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_ON_FLOATS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ON_INTEGERS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.LShift: "shl", ast.RShift: "ashr"}
_ON_INTEGERS |= {ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"}
_I128 = ir.IntType(128)
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def _number(operand: Operand) -> Operand:
    if operand.shape not in (BOOL, INT, FLOAT):
        raise TypeError(f"{operand.shape.kind.__name__} is not a number")
    return operand


def to_int(at: Access, x: Operand) -> Operand:
    return integer(at.builder.fptosi(x.value, I64) if _number(x).shape is FLOAT else at.builder.zext(x.value, I64))


def to_float(at: Access, x: Operand) -> Operand:
    return x if x.shape is FLOAT else Operand(FLOAT, at.builder.sitofp(to_int(at, x).value, DOUBLE))


def to_bool(at: Access, x: Operand) -> Operand:
    return x if x.shape is BOOL else compare(at, "!=", _number(x), integer(0))


def compare(at: Access, symbol: str, a: Operand, b: Operand) -> Operand:
    if a.shape is b.shape is TEXT:
        return Operand(BOOL, at.builder.icmp_signed(symbol, a.value, b.value))
    if FLOAT not in (a.shape, b.shape):
        return Operand(BOOL, at.builder.icmp_signed(symbol, to_int(at, a).value, to_int(at, b).value))
    test = at.builder.fcmp_unordered if symbol == "!=" else at.builder.fcmp_ordered
    return Operand(BOOL, test(symbol, to_float(at, a).value, to_float(at, b).value))


def arithmetic(at: Access, operator: type[ast.operator], a: Operand, b: Operand) -> Operand:
    builder = at.builder
    if FLOAT in (a.shape, b.shape) or operator is ast.Div:
        return Operand(FLOAT, getattr(builder, _ON_FLOATS[operator])(to_float(at, a).value, to_float(at, b).value))
    x, y = to_int(at, a).value, to_int(at, b).value
    if operator not in (ast.FloorDiv, ast.Mod):
        return integer(getattr(builder, _ON_INTEGERS[operator])(x, y))
    rest = builder.srem(x, y)  # the machine truncates, where Python rounds down
    opposed = builder.and_(
        builder.icmp_signed("!=", rest, I64(0)), builder.icmp_signed("<", builder.xor(rest, y), I64(0))
    )
    if operator is ast.Mod:
        return integer(builder.select(opposed, builder.add(rest, y), rest))
    return integer(builder.sub(builder.sdiv(x, y), builder.zext(opposed, I64)))


def negative(at: Access, x: Operand) -> Operand:
    return Operand(FLOAT, at.builder.fneg(x.value)) if x.shape is FLOAT else arithmetic(at, ast.Sub, integer(0), x)


def c_function(name: str, at: Access, *arguments: Operand) -> Operand:
    """Of the C library or of LLVM, from doubles to a double."""
    module = at.builder.module
    function = module.globals.get(name) or ir.Function(module, ir.FunctionType(DOUBLE, [DOUBLE] * len(arguments)), name)
    return Operand(FLOAT, at.builder.call(function, [to_float(at, argument).value for argument in arguments]))


def _extreme(symbol: str, at: Access, *operands: Operand) -> Operand:
    def better(best: Operand, other: Operand) -> Operand:
        return Operand(
            best.shape, at.builder.select(compare(at, symbol, _number(other), best).value, other.value, best.value)
        )

    return reduce(better, operands)


def _absolute(at: Access, x: Operand) -> Operand:
    return c_function("llvm.fabs.f64", at, x) if x.shape is FLOAT else _extreme(">", at, x, negative(at, x))


def _mix(at: Access, digest: Operand, value: Operand) -> Operand:
    builder = at.builder
    word = builder.bitcast(value.value, I64) if value.shape is FLOAT else builder.zext(value.value, I64)
    product = builder.mul(builder.zext(builder.xor(digest.value, word), _I128), _I128(_GOLDEN_RATIO))
    return integer(builder.xor(builder.trunc(product, I64), builder.trunc(builder.lshr(product, _I128(64)), I64)))


def _peek(type_: Any, at: Access, address: Operand) -> Operand:
    return integer(
        at.builder.zext(at.builder.load(at.builder.inttoptr(address.value, POINTER), typ=type_, align=1), I64)
    )


def _poke(at: Access, address: Operand, word: Operand) -> None:
    at.builder.store(word.value, at.builder.inttoptr(address.value, POINTER), align=1)


def _places_of(at: Access, byte: Operand, address: Operand) -> Operand:
    builder, vector = at.builder, ir.VectorType(BYTE, 64)
    one = builder.insert_element(vector(None), builder.trunc(byte.value, BYTE), I64(0))
    wanted = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 64)(None))
    held = builder.load(builder.inttoptr(address.value, POINTER), typ=vector, align=1)
    return integer(builder.bitcast(builder.icmp_unsigned("==", held, wanted), I64))


def _single(at: Access, x: Operand) -> Operand:
    return Operand(FLOAT, at.builder.fpext(at.builder.fptrunc(x.value, ir.FloatType()), DOUBLE))


PRIMITIVES: dict[Any, Callable[..., Operand | None]] = {
    int: to_int,
    float: to_float,
    bool: to_bool,
    abs: _absolute,
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    len: lambda at, array: integer(at.length(array)),
    round: lambda at, x: to_int(at, c_function("llvm.rint.f64", at, x)),
    math.floor: lambda at, x: to_int(at, c_function("llvm.floor.f64", at, x)),
    math.ceil: lambda at, x: to_int(at, c_function("llvm.ceil.f64", at, x)),
    math.sqrt: partial(c_function, "llvm.sqrt.f64"),
    math.copysign: partial(c_function, "llvm.copysign.f64"),
    math.isnan: lambda at, x: compare(at, "!=", x, x),
    math.isfinite: lambda at, x: compare(at, "<", _absolute(at, x), Operand(FLOAT, DOUBLE(math.inf))),
    to_single: _single,
    mix: _mix,
    Host.ask: lambda at, _, *numbers: at.call_back(ASK, *(to_int(at, number).value for number in numbers)),
    Rows.grow: lambda at, rows, size: at.call_back(GROW, at.builder.ptrtoint(at.address(rows.value), I64), size.value),
    raw.peek: partial(_peek, I64),
    raw.peek_byte: partial(_peek, BYTE),
    raw.poke: _poke,
    raw.places_of: _places_of,
    raw.lowest_bit: lambda at, bits: integer(at.builder.cttz(bits.value, BIT(0))),
    raw.address_of: lambda at, rows: integer(at.start_of(rows)),
}
