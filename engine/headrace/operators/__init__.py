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
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    found = sorted(Operator.__subclasses__(), key=lambda o: (get_args(Category).index(o.entry.category), o.entry.title))
    return {operator.entry.type: operator for operator in found}
