"""The shape of a program's state, read off its objects."""

from collections.abc import Iterator
from types import FunctionType
from typing import Any

from headrace.kernel.program import Program
from headrace.kernel.state import Record, Rows, Struct

Path = tuple[str, ...]


def fields_of(struct: Struct) -> dict[str, Any]:
    return {name: value for name, value in vars(struct).items() if not name.startswith("_")}


def field_names(record: Record) -> list[tuple[str, str]]:
    """Of each of a row's values, and of the flag that says it is null."""
    return [(name, f"n{name[1:]}") for name in vars(record) if name[0] == "v"]


def is_series(value: Any) -> bool:
    """A tuple of structs of one shape, which unlike `Rows` may themselves hold `Rows`."""
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], Struct)


def members(program: Program) -> Iterator[tuple[Path, Struct, str, Any]]:
    """Each scalar and each `Rows` of the state: its path, the struct that holds it, its name there, and itself."""
    parts = {id(part) for part in program.parts.values()}

    def walk(path: Path, struct: Struct) -> Iterator[tuple[Path, Struct, str, Any]]:
        for name, value in fields_of(struct).items():
            if is_series(value):
                for number, item in enumerate(value):
                    yield from walk((*path, name, str(number)), item)
            elif not isinstance(value, Struct):
                if not callable(value):
                    yield (*path, name), struct, name, value
            elif id(value) not in parts:  # a part held by another is only a reference to it
                yield from walk((*path, name), value)

    for path, part in program.parts.items():
        yield from walk(path, part)


def columns_of(rows: Rows[Any]) -> Iterator[tuple[Path, Any]]:
    """The path of each scalar within one item, and its zero."""

    def walk(path: Path, value: Any) -> Iterator[tuple[Path, Any]]:
        if isinstance(value, Struct):
            for name, held in fields_of(value).items():
                yield from walk((*path, name), held)
        else:
            yield path, value

    return walk((), rows.blank())


def describe_state(program: Program) -> str:
    """The same text for any two programs whose state has the same shape, whatever their nodes are called."""
    parts = {id(part): f"part {number}" for number, part in enumerate(program.parts.values())}

    def shape(value: Any) -> str:
        if is_series(value):
            return f"{len(value)} of {shape(value[0])}"
        if isinstance(value, Rows):
            return f"[{shape(value.blank())}]"
        if isinstance(value, Struct):
            fields = (f"{name}: {parts.get(id(held)) or shape(held)}" for name, held in fields_of(value).items())
            return f"{type(value).__module__}.{type(value).__name__}({', '.join(fields)})"
        return str(getattr(value, "__qualname__", type(value).__name__))

    helpers = (_fingerprint(thing) for thing in program.namespace.values() if isinstance(thing, FunctionType))
    return "\n".join([*map(shape, program.parts.values()), *helpers])


def _fingerprint(function: FunctionType) -> str:
    """Enough to tell apart the lambdas and closures of one module."""
    code = function.__code__
    held = (*code.co_consts, *(cell.cell_contents for cell in function.__closure__ or ()))
    numbers = [value for value in held if isinstance(value, int | float)]
    return f"{function.__module__}.{code.co_qualname} {code.co_code.hex()} {code.co_names} {numbers}"
