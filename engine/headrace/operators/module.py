"""Another flow, used as a node. The checker puts its nodes in place, between `Entrance`s and `Exits`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from headrace.kernel.site import Receiver, Site
from headrace.operators.input import Input
from headrace.operators.keying import Keying, named, unchanged
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.schemas import conformed
from headrace.operators.settings import NAME, TEXT, FileName, ListOf, Named, setting
from headrace.values.problems import refuse, unknown
from headrace.values.types import common_type
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Module(Operator):
    entry = Entry(
        "module",
        "Module",
        "combine",
        "package-variant-closed",
        "Runs another flow in its place, with state of its own. That flow's inputs, in their order, are its ports.",
        ("subflow", "include", "reuse", "reference", "import"),
        inputs=(0, MAX_PORTS),
    )

    file: str = setting("Flow file", "Its path, from the folder of this flow.", FileName(suffix=".flow.yaml"))
    outputs: tuple[str, ...] = setting(
        "Outputs", "Those of its outputs that become ports, in order. Not needed if it has just one.", ListOf(NAME)
    )
    parameters: Mapping[str, str] = setting(
        "Parameters", "Values in place of that flow's own.", Named(TEXT, ("Parameter", "Value"))
    )

    def output_labels(self) -> tuple[str, ...]:
        return self.outputs or ("",)

    def summary(self) -> str:
        return PurePath(self.file).name.removesuffix(".flow.yaml")


@dataclass(frozen=True, kw_only=True)
class Entrance(Module):
    """Holds a wire to what the module's input declares, and passes only those fields."""

    declared: Input

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return Keying([unchanged(inputs)])

    def check(self, around: Surroundings) -> Stage:
        (wire,), schema = around.inputs, self.declared.types
        if wire.relation != self.declared.relation:
            raise refuse(f"this input takes a {'relation' if self.declared.relation else 'stream'}, not a {wire.kind}")
        for name, type_ in schema.items():
            if name not in wire.schema:
                raise refuse(f"the wire into this input has {unknown('field', name, wire.schema)}")
            if common_type(wire.schema[name], type_) != type_:
                raise refuse(f"this input's `{name}` is of type {type_}, and the wire's is of type {wire.schema[name]}")

        def build(site: Site) -> Receiver:
            site.hears_resets = True
            return lambda code, _, row: site.pass_on(code, conformed(code, row, schema))

        return Stage((replace(wire, schema=schema),), build)


@dataclass(frozen=True, kw_only=True)
class Exits(Module):
    """Each input goes straight to the output of the same number."""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return Keying([{name: {port: named(name)} for name in wire.schema} for port, wire in enumerate(inputs)])

    def check(self, around: Surroundings) -> Stage:
        def build(site: Site) -> Receiver:
            site.hears_resets = True
            return lambda code, port, row: site.pass_on(code, row, port)

        return Stage(tuple(around.inputs), build)
