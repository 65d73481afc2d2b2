from collections.abc import Sequence
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.kernel.site import Receiver, Site
from headrace.operators.keying import Keying, computed, unchanged
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.passing import Passing
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Map(Passing, Operator):
    entry = Entry(
        "map",
        "Map",
        "transform",
        "function-variant",
        "Computes, renames and drops fields: one tuple out for each tuple in.",
        ("select", "project", "calculate", "compute", "rename", "convert", "formula"),
    )

    def summary(self) -> str:
        kept = () if isinstance(self.keep, str) else self.keep
        return ", ".join(self.fields or kept or [f"drop {name}" for name in self.drop])

    def _passes(self, name: str) -> bool:
        return name not in self.drop and (self.keep == "all" if isinstance(self.keep, str) else name in self.keep)

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        fields = {
            self.prefix + name + self.suffix: value for name, value in unchanged(inputs).items() if self._passes(name)
        }
        made = Checker(scope := self.scope((), inputs)).fields("fields", self.fields)
        kept = {name: value for name, value in fields.items() if name not in made}
        return Keying([kept | computed(self.fields, scope)])

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        outputs = self.outputs(wire.schema, Checker(self.scope((), around.inputs)).fields("fields", self.fields))

        def build(site: Site) -> Receiver:
            site.hears_resets = True
            return lambda code, _, row: site.pass_on(code, row.holding(outputs.write(code, row.fields, row.fields)))

        return Stage((replace(wire, schema=outputs.schema),), build)
