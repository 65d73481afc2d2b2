"""The user's own Python functions. Only `load_functions` runs a file, and no flow can call that."""

import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any, get_type_hints, overload

from headrace.expressions.aggregates import AGGREGATES, ARRIVAL, Aggregation, Keeping, Use
from headrace.expressions.annotations import Annotation, is_of_type, read_annotation
from headrace.expressions.checking import BOUNDS
from headrace.expressions.functions import FUNCTIONS, Function, calling, converted, fits, python_only
from headrace.expressions.scope import Expression
from headrace.expressions.sequences import Gathered
from headrace.expressions.syntax import KEYWORDS, Call, Tree
from headrace.kernel.code import NO, Code, Value, either
from headrace.kernel.host_calls import call_host
from headrace.values.cells import read_value, with_article
from headrace.values.composites import weight
from headrace.values.files import read_document
from headrace.values.problems import HeadraceError, shorten
from headrace.values.types import list_of

GROUP = "Your own"
_modules: dict[str, str] = {}  # where each registered name was defined
_loaded: set[Path] = set()


@dataclass(frozen=True)
class _Declared:
    function: Callable[..., Any]
    name: str
    parameters: dict[str, Annotation]
    required: int
    result: Annotation

    @property
    def help(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[0].split())

    def signature(self, parameters: Sequence[Annotation]) -> str:
        listed = ", ".join(f"{name}: {each.type}" for name, each in zip(self.parameters, parameters, strict=True))
        return f"{self.name}({listed}) -> {self.result.type}"

    def arguments(self, given: Sequence[Expression], parameters: Sequence[Annotation]) -> list[Expression] | None:
        pairs = list(zip(given, (each.type for each in parameters), strict=False))
        fitting = self.required <= len(given) <= len(parameters) and all(fits(each.type, to) for each, to in pairs)
        return [converted(each, to) for each, to in pairs] if fitting else None

    def call(self, *raws: Any) -> Any:
        pairs = list(zip(self.parameters.values(), raws, strict=False))
        if any(raw is None and not parameter.optional for parameter, raw in pairs):
            return None
        try:
            value = self.function(*(parameter.to_python(raw) for parameter, raw in pairs))
        except (Exception, SystemExit) as error:
            raise ValueError(f"{self.name} raised {_described(error)}") from None
        type_ = self.result.type
        with suppress(TypeError):  # such as an array of no dimension
            if is_of_type(value, type_):
                try:
                    weight(raw := read_value(value, type_))
                except ValueError as error:
                    raise ValueError(f"the result of {self.name}: {error}") from None
                return raw
        raise ValueError(f"{self.name} returned {shorten(repr(value))}, which is not {with_article(type_)}")


def _described(error: BaseException) -> str:
    return shorten(f"{type(error).__name__}: {error}".removesuffix(": "), 300)


def _declare(function: Callable[..., Any], name: str) -> _Declared:
    name = name or function.__name__
    key, parameters = name.lower(), inspect.signature(function).parameters.values()
    try:
        if not name.isidentifier() or (key not in _modules and key in (*FUNCTIONS, *AGGREGATES, *BOUNDS, *KEYWORDS)):
            raise ValueError("that name is built in, or is no name; give it another, with name=")
        hints = get_type_hints(function)
        if any(each.kind not in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) for each in parameters):
            raise ValueError("it can only have plain, positional parameters")
        if bare := [each for each in (*(each.name for each in parameters), "return") if each not in hints]:
            raise ValueError(f"`{bare[0]}` needs an annotation, as in def {name}(x: float) -> float")
        annotations = {each.name: read_annotation(hints[each.name]) for each in parameters}
        required = sum(each.default is each.empty for each in parameters)
        return _Declared(function, name, annotations, required, read_annotation(hints["return"]))
    except (ValueError, NameError) as error:
        raise HeadraceError(f"{name} cannot be registered: {error}") from None


def _take_name(declared: _Declared) -> str:
    _forget(key := declared.name.lower())
    _modules[key] = declared.function.__module__
    return key


def _forget(key: str) -> None:
    for known in (FUNCTIONS, AGGREGATES, _modules):
        known.pop(key, None)


@overload
def function[F: Callable[..., Any]](plain: F, /) -> F: ...
@overload
def function[F: Callable[..., Any]](*, name: str = "", pure: bool = False) -> Callable[[F], F]: ...
def function(plain: Any = None, /, *, name: str = "", pure: bool = False) -> Any:
    """Let expressions call it. If it is `pure`, equal arguments always give equal results, which may be remembered."""

    def register[F: Callable[..., Any]](python: F) -> F:
        declared = _declare(python, name)
        parameters = list(declared.parameters.values())

        def rule(given: Sequence[Expression]) -> Expression | None:
            if (arguments := declared.arguments(given, parameters)) is None:
                return None
            call = calling(declared.call, arguments, declared.result.type, nulls=True, remember=pure)
            return python_only(call, f"calls the Python function {declared.name}")

        key = _take_name(declared)
        FUNCTIONS[key] = Function(key, GROUP, declared.help, [declared.signature(parameters)], [rule], not pure)
        return python

    return register(plain) if plain else register


@overload
def aggregate[F: Callable[..., Any]](plain: F, /) -> F: ...
@overload
def aggregate[F: Callable[..., Any]](*, name: str = "") -> Callable[[F], F]: ...
def aggregate(plain: Any = None, /, *, name: str = "") -> Any:
    """Let it be used as an aggregate function. Each parameter is a list of one argument's values in the window."""

    def register[F: Callable[..., Any]](python: F) -> F:
        declared = _declare(python, name)
        elements = [each.parts[0] for each in declared.parameters.values() if each.type.element]
        if not elements or len(elements) < len(declared.parameters):
            raise HeadraceError(f"{declared.name} cannot be registered: each parameter is a list, such as list[float]")

        def feed(values: Sequence[Value]) -> tuple[str, str]:
            skip = either(*(value.null for value, each in zip(values, elements, strict=False) if not each.optional))
            return skip, f"{ARRIVAL}, ({''.join(f'None if {value.null} else {value.code}, ' for value in values)})"

        def of_rows(rows: tuple[Any, ...]) -> Any:
            return declared.call(*zip(*rows, strict=True)) if rows else None

        def read(code: Code, held: str, _: str) -> Value:
            code.module.keep_to_python(f"{code.node} calls the Python aggregate {declared.name}")
            rows = Value(code.let(f"{held}.values()"), NO, list_of(elements[0].type))
            return call_host(code, of_rows, [rows], declared.result.type, NO)

        def rule(given: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
            if not (arguments := declared.arguments(given, elements)):
                return None
            widened = tuple(Call(f"as {a.type}", (t,), t.span, 1) for a, t in zip(arguments, trees, strict=True))
            return Use(declared.result.type, Keeping(Gathered, feed), tuple(arguments), widened, read)

        AGGREGATES[_take_name(declared)] = Aggregation(declared.signature(elements), declared.help, rule)
        return python

    return register(plain) if plain else register


def is_loaded(path: Path) -> bool:
    return path.resolve() in _loaded


def load_functions(path: Path, source: str | None = None) -> None:
    """Run a file that the user has named or trusted, or its `source` as they saw it, in place of any earlier run."""
    source, path = read_document(path) if source is None else source, path.resolve()
    name = f"headrace_functions_{sha256(bytes(path)).hexdigest()[:16]}"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path)), origin=str(path)))
    module.__file__ = str(path)
    unload_functions(path)
    sys.modules[name] = module
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        unload_functions(path)
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)]
        cause = error if isinstance(error, HeadraceError) else _described(error)
        raise HeadraceError(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    _loaded.add(path)


def loaded_files() -> list[Path]:
    return sorted(_loaded)


def unload_functions(path: Path) -> None:
    _loaded.discard(path := path.resolve())
    for key, module in list(_modules.items()):
        if getattr(sys.modules.get(module), "__file__", "") == str(path):
            _forget(key)
