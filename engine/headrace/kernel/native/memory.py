"""Where each part of a program's state lies in flat memory. The compiler and the machine both work it out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from headrace.kernel.layout import Path, fields_of, is_series
from headrace.kernel.native.strings import Strings
from headrace.kernel.program import Program
from headrace.kernel.state import Rows, Struct

WORD = 8
ASK, GROW, ARGUMENTS = 0, 1, 2  # the state's first words: the two callbacks, and then what they are given
_RESERVED = (ARGUMENTS + 3) * WORD


@dataclass(frozen=True, eq=False)
class Shape:
    """A scalar, `Rows` (an address and a length), a series, or a struct. Equal shapes are one object."""

    kind: type
    size: int
    item: Shape | None = None
    fields: Mapping[str, tuple[int, Shape]] = field(default_factory=dict)  # each with its offset
    links: Mapping[str, tuple[int, Shape]] = field(default_factory=dict)  # to other parts, with their places
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def find(self, path: Path) -> tuple[int, Shape]:
        offset, shape = 0, self
        for name in path:
            within, shape = shape.fields[name]
            offset += within
        return offset, shape


_SCALARS = {kind: Shape(kind, 1 if kind is bool else WORD) for kind in (bool, int, float, str)}
BOOL, INT, FLOAT, TEXT = _SCALARS.values()


class Memory:
    def __init__(self, program: Program) -> None:
        self.texts = Strings()
        self.size = _RESERVED
        self.places: dict[int, tuple[int, Shape]] = {}  # of each struct and `Rows` outside any `Rows`, by identity
        self._shapes: dict[Any, Shape] = {}
        self._parts = {id(part) for part in (*program.parts.values(), self.texts.store)}
        for part in (*program.parts.values(), self.texts):
            self._place_part(part)

    def _place_part(self, part: Struct) -> tuple[int, Shape]:
        if id(part) not in self.places:
            shape = self._shape(part)
            self._place(part, self.size, shape)
            self.size += shape.size
        return self.places[id(part)]

    def _place(self, thing: Any, offset: int, shape: Shape) -> None:
        if shape.kind is tuple and shape.item:
            for number, item in enumerate(thing):
                self._place(item, offset + number * shape.item.size, shape.item)
        elif shape.kind not in _SCALARS:
            self.places[id(thing)] = offset, shape
            for name, (within, held) in shape.fields.items():
                self._place(getattr(thing, name), offset + within, held)

    def _shape(self, thing: Any) -> Shape:
        if isinstance(thing, Rows):
            item = self._shape(thing.blank())
            return self._shapes.setdefault((Rows, item), Shape(Rows, 2 * WORD, item))
        if is_series(thing):
            (item,) = {self._shape(each) for each in thing}
            return self._shapes.setdefault((len(thing), item), Shape(tuple, len(thing) * item.size, item))
        return self._struct_shape(thing) if isinstance(thing, Struct) else _SCALARS[type(thing)]

    def _struct_shape(self, struct: Struct) -> Shape:
        held = fields_of(struct)
        links = {name: self._place_part(value) for name, value in held.items() if id(value) in self._parts}
        functions = {name: value for name, value in held.items() if callable(value)}
        shapes = {name: self._shape(value) for name, value in held.items() if name not in (links | functions)}
        fields, size = {}, 0
        for name, shape in sorted(shapes.items(), key=lambda pair: pair[1].size == 1):  # bools last, to keep alignment
            fields[name], size = (size, shape), size + shape.size
        key = (type(struct), *fields.items(), *links.items(), *functions.items())
        return self._shapes.setdefault(key, Shape(type(struct), size + -size % WORD, None, fields, links, functions))
