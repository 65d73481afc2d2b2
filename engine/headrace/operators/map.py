from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.kernel.site import Receiver, Site
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.passing import Passing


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

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        outputs = self.outputs(wire.schema, Checker(self.scope((), around.inputs)).fields("fields", self.fields))

        def build(site: Site) -> Receiver:
            site.hears_resets = True
            return lambda code, _, row: site.pass_on(code, row.holding(outputs.write(code, row.fields, row.fields)))

        return Stage((replace(wire, schema=outputs.schema),), build)
