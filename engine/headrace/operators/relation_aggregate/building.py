"""A Relation Aggregate's part of the kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headrace.expressions.aggregates import Use
from headrace.expressions.scope import Expression
from headrace.kernel.code import Code, Row, Value, stored
from headrace.kernel.site import Receiver, Site
from headrace.kernel.stories import Story
from headrace.operators.operator import report_size
from headrace.operators.relation_aggregate.functions import GroupFunctions
from headrace.operators.relation_aggregate.groups import Groups
from headrace.operators.relation_aggregate.reports import Reports


@dataclass(frozen=True)
class CheckedGroups:
    partition: Sequence[Expression]
    keys: Mapping[str, Expression]
    fields: Mapping[str, Expression]
    having: Expression | None
    uses: Mapping[str, Use]

    def results(self, site: Site) -> Receiver:
        """A relation of each group's current result."""
        key_types = [key.type for key in self.keys.values()]
        groups = Groups(site.module.program.clock, site.module.record(key_types), site.record(site.outputs[0]))
        state, functions = self._declare(site, groups)
        code = site.code(give_up="return False")
        known = dict(zip(self.keys, stored("key", key_types), strict=True))
        known |= functions.results(code, "group", f"{state}.groups.rows[group].members")
        known = self._computed(code, known)
        code.store(f"{state}.result", [known[name] for name in site.outputs[0].schema])
        code.line(f"return {self.having.write(code, known).code if self.having else True}")
        groups.compute = code.define("group", "key")

        def receive(code: Code, _: int, row: Row) -> None:
            code.store(f"{state}.groups.probe", [key.write(code, row.fields) for key in self.keys.values()])
            functions.store_arguments(code, row.fields)
            code.line(f"{state}.change({row.sign})")

        return receive

    def reports(self, site: Site, rows: str) -> Receiver:
        """A row for each group in each step where `rows` are inserted, deleted, or both."""
        module, (wire,), (output,) = site.module, site.inputs, site.outputs
        key = module.record(each.type for each in (*self.partition, *self.keys.values()))
        reports = Reports(key, module.record(each.type for each in self.partition), site.record(output))
        state, functions = self._declare(site, reports)
        site.hears_resets = wire.resets and not wire.leaving.matched  # otherwise the rows have all left already

        def receive(code: Code, _: int, row: Row) -> None:
            partition = [each.write(code, row.fields) for each in self.partition]
            if site.hears_resets:
                code.store(f"{state}.filled.probe", partition)
                code.line(f"if not {row.sign}: {state}.reset(); return")
            keys = {name: each.write(code, row.fields) for name, each in self.keys.items()}
            code.store(f"{state}.groups.probe", [*partition, *keys.values()])
            functions.store_arguments(code, row.fields)
            group = code.let(f"{state}.change({row.sign})")
            if site.hears_resets:
                code.line(f"{state}.enlist({group})")
            if rows != "both":
                code.line(f"if {row.sign} {'<' if rows == 'inserted' else '>'} 0: return")
            code.reporting = "True"
            results = functions.results(code, group, f"{state}.groups.rows[{group}].members")
            computed = self._computed(code, {**keys, **row.fields, **results})
            if self.having:
                code.line(f"if not {self.having.write(code, computed).code}: return")
            result = [computed[name] if name in self.fields else keys[name] for name in output.schema]
            code.store(code.let(f"{state}.groups.rows[{group}].result"), result)
            code.line(f"{state}.offer({group}, {row.sign}, {row.time})")

        return receive

    def _declare(self, site: Site, groups: Groups | Reports) -> tuple[str, GroupFunctions]:
        functions = GroupFunctions(site, self.uses, site.inputs[0].leaving)
        state = site.state("groups", groups)
        groups.add, groups.emit = functions.on_each("add", "group", "arrival"), site.emitter()
        groups.remove, groups.clear = functions.on_each("remove", "group"), functions.on_each("clear", "group")
        groups.lasting = any(use.lasting for use in self.uses.values())
        site.tell(Story("recomputed its group"))
        site.on_step_end.append(f"{state}.end_step()")
        report_size(site, groups.groups, "group")
        return state, functions

    def _computed(self, code: Code, known: Mapping[str, Value]) -> dict[str, Value]:
        return {**known, **{name: expression.write(code, known) for name, expression in self.fields.items()}}
