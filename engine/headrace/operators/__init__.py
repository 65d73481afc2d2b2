"""The palette: one module or small package for each operator."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache
from typing import get_args

from headrace.operators.operator import Category, Operator


@cache
def palette() -> Mapping[str, type[Operator]]:
    """Every operator by its type, in the order of their categories."""
    for name in _modules():
        importlib.import_module(f"{__name__}.{name}")
    found = sorted(Operator.__subclasses__(), key=lambda o: (get_args(Category).index(o.entry.category), o.entry.title))
    return {operator.entry.type: operator for operator in found}


def operator_of(type_: str) -> type[Operator] | None:
    """Most types are named as their modules are, which spares importing the whole palette."""
    if type_ in _modules():
        importlib.import_module(f"{__name__}.{type_}")
    return next((each for each in Operator.__subclasses__() if each.entry.type == type_), None) or palette().get(type_)


@cache
def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]
