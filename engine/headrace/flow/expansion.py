"""A flow as it runs: its settings filled in, and each module's nodes put in its place."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from string import Template

from headrace.flow.file import MAX_NODES, SUFFIX, load_flow
from headrace.flow.filling import filled_in, spelled_out, substituted
from headrace.flow.graph import Flow, Node, Source
from headrace.operators.input import Input
from headrace.operators.module import Entrance, Exits, Module
from headrace.operators.output import Output
from headrace.operators.table_input import TableInput
from headrace.values.problems import FlowError, Problem, plural, refuse, unknown, within

MAX_MODULE_DEPTH = 16


@dataclass
class Expansion:
    """The nodes of a module `M` are named `M.Node`, and its constants are under the prefix `M.`."""

    nodes: dict[str, Node] = field(default_factory=dict)
    constants: dict[str, Mapping[str, str]] = field(default_factory=dict)
    schemas: dict[str, dict[str, str]] = field(default_factory=dict)  # each as a tuple's type, by prefix too
    files: dict[str, Path] = field(default_factory=dict)  # of each module
    python_files: list[Path] = field(default_factory=list)
    faults: dict[str, tuple[Problem, ...]] = field(default_factory=dict)  # by node, or by prefix

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        try:
            with within():
                yield
        except FlowError as error:
            self.faults[name] = error.problems


def expand(flow: Flow) -> Expansion:
    expansion = Expansion()
    _add(expansion, flow, "", (Path(file).resolve(),) if (file := flow.file or flow.home) else ())
    return expansion


def _add(expansion: Expansion, flow: Flow, prefix: str, files: tuple[Path, ...]) -> None:
    with expansion.blaming(prefix), within("functions"):
        if flow.functions and (path := _beside(flow, flow.functions)) not in expansion.python_files:
            expansion.python_files.append(path)
    with expansion.blaming(prefix), within("constants"):
        expansion.constants[prefix] = {
            name: substituted(text, flow.parameters) for name, text in flow.constants.items()
        }
    for name in flow.schemas:
        with suppress(FlowError):  # a node that uses it reports that
            expansion.schemas.setdefault(prefix, {})[name] = spelled_out({"": name}, flow.schemas)[""]
    for name, node in (flow.prefixed(prefix) if prefix else flow).nodes.items():
        expansion.nodes[name] = node
        with expansion.blaming(name):
            if not node.disabled:
                expansion.nodes[name] = node = replace(node, operator=filled_in(node.operator, flow))
                if isinstance(node.operator, Module):
                    _add_module(expansion, name, node.operator, flow, files)


def _beside(flow: Flow, file: str) -> Path:
    return (Path(flow.file or flow.home).parent / file).resolve()


def with_files_moved(flow: Flow, old: Path | None, new: Path) -> Flow:
    """With the same modules, reference data and Python file, for a flow that is saved into another folder."""

    def moved(file: str) -> str:
        stays = not file or (old and Path(Template(file).safe_substitute(flow.parameters)).is_absolute())
        return file if stays else Path(os.path.relpath((old or Path()) / file, new)).as_posix()

    for name, node in flow.nodes.items():
        if isinstance(node.operator, Module | TableInput):
            flow = flow.with_node(name, replace(node, operator=replace(node.operator, file=moved(node.operator.file))))
    return replace(flow, functions=moved(flow.functions))


@lru_cache(maxsize=64)
def _load(path: Path, _changed: tuple[int, int]) -> Flow:
    return load_flow(path)


def _open(path: Path, module: Module, files: tuple[Path, ...]) -> Flow:
    with within("file"):
        if not module.file.endswith(SUFFIX):
            raise refuse(f"a module is a {SUFFIX} file" if module.file else "choose a flow file")
        if path in files:
            raise refuse(f"{path.name} would hold itself")
        if len(files) > MAX_MODULE_DEPTH:
            raise refuse(f"modules may be nested at most {MAX_MODULE_DEPTH} deep")
        if not path.is_file():
            raise refuse(f"there is no file {path}")
        try:
            inner = _load(path, (path.stat().st_mtime_ns, path.stat().st_size))
        except FlowError as error:
            raise refuse(str(error)) from None
    with within("parameters"):
        return inner.with_parameters(module.parameters)


def _add_module(expansion: Expansion, name: str, module: Module, outer: Flow, files: tuple[Path, ...]) -> None:
    node = expansion.nodes.pop(name)  # to come after its own nodes
    try:
        path = expansion.files[name] = _beside(outer, module.file)
        inner = _open(path, module, files)
        if len(expansion.nodes) + len(inner.nodes) > MAX_NODES:
            raise refuse(f"a flow may have at most {MAX_NODES:,} nodes, counting those of its modules")
        if inner.tick and inner.tick != outer.tick:
            raise refuse(f"{path.name} has a tick of {inner.tick}; give this flow the same", "file")
        inputs, outputs = (
            [n for n, each in inner.nodes.items() if type(each.operator) is kind] for kind in (Input, Output)
        )
        if len(node.sources) != len(inputs) or None in node.sources:
            raise refuse(f"{path.name} needs {plural(len(inputs), 'input')} wired: {', '.join(inputs)}", "from")
        exits = _exits(module, outputs)
        _add(expansion, replace(inner, tick=outer.tick), f"{name}.", (*files, path))
        for port, source in zip(inputs, node.sources, strict=True):
            entry = expansion.nodes[f"{name}.{port}"]
            assert isinstance(entry.operator, Input)
            expansion.nodes[f"{name}.{port}"] = replace(
                entry, operator=Entrance(declared=entry.operator), sources=(source,)
            )
        for port in outputs:
            expansion.nodes[f"{name}.{port}"] = replace(expansion.nodes[f"{name}.{port}"], operator=Exits())
        node = replace(
            node, operator=Exits(outputs=module.outputs), sources=tuple(Source(f"{name}.{port}") for port in exits)
        )
    finally:
        expansion.nodes[name] = node


def _exits(module: Module, outputs: list[str]) -> list[str]:
    for index, name in enumerate(module.outputs):
        if name not in outputs:
            raise refuse(unknown("output", name, outputs), "outputs", index)
    if not module.outputs and len(outputs) > 1:
        raise refuse(f"say which of its outputs become ports: {', '.join(outputs)}", "outputs")
    return list(module.outputs) or outputs
