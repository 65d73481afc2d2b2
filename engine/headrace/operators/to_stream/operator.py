from collections.abc import Sequence
from dataclasses import dataclass, replace

from headrace.kernel.code import Code, Row
from headrace.kernel.row_store import RowStore
from headrace.kernel.site import Receiver, Site
from headrace.kernel.taps import gather
from headrace.operators.keying import Keying, by_whole_row, unchanged, unsplittable
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, grows_for_ever, report_size
from headrace.operators.scales import CLOCK, with_unit
from headrace.operators.settings import AMOUNT, FLAG, Choice, setting
from headrace.operators.to_stream.state import Contents, NetChanges
from headrace.values.problems import refuse
from headrace.values.wires import PLUS, Leaving, Wire

_ROWS = Choice(
    {
        "inserted": "rows that enter",
        "deleted": "rows that leave",
        "both": "rows that enter or leave",
        "all": "all its rows",
    }
)


@dataclass(frozen=True, kw_only=True)
class ToStream(Operator):
    entry = Entry(
        "to_stream",
        "To Stream",
        "transform",
        "table-arrow-right",
        "Turns a relation into a stream: of the rows that enter it, those that leave it, or all that it holds.",
        ("istream", "dstream", "rstream", "insert stream", "delete stream", "snapshot", "changes"),
        takes=("relation",),
    )

    rows: str = setting("Emits", "Which rows of the relation come out.", _ROWS)
    net: bool = setting(
        "Net changes only",
        "Equal rows that enter and leave in one step cancel out.",
        FLAG,
        when={"rows": ("inserted", "deleted", "both")},
    )
    keep_signs: bool = setting(
        "Keep the signs",
        "Pass the changes on as they are, with any reset marks: the result is a relation in which they need not match.",
        FLAG,
        when={"rows": ("inserted", "deleted", "both"), "net": (False,)},
    )
    every: str = setting(
        "Every",
        "An amount of time, or `tick`. If blank, the rows come out after each step that changes the relation.",
        AMOUNT,
        when={"rows": ("all",)},
    )
    from_start: bool = setting(
        "Count from the start",
        "The first rows come one period after the flow starts, rather than at a round time.",
        FLAG,
        when={"rows": ("all",)},
    )

    def summary(self) -> str:
        every = f" every {with_unit(self.every, 's')}" if self.every else ""
        return _ROWS.labels[self.rows] + (", net" if self.net else every)

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        if self.rows == "all":
            return unsplittable("it emits the rows of all keys together")
        return by_whole_row(inputs) if self.net else Keying([unchanged(inputs)])

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        output = (Wire(wire.schema),)
        if self.keep_signs:
            leaving = Leaving.NEVER if self.rows == "inserted" else Leaving.UNMATCHED
            return Stage((replace(wire, leaving=leaving),), self._each_change)
        if self.rows != "all":
            return Stage(output, self._net_changes if self.net and wire.leaving != Leaving.NEVER else self._each_change)
        if self.every == "tick" and not around.tick:
            raise refuse("this flow has no tick: give it one, or give an amount of time here", "every")
        every = around.tick if self.every == "tick" else CLOCK.amount(self, "every")
        return Stage(output, lambda site: self._contents(site, every), grows_for_ever(around.inputs, "every row"))

    def _each_change(self, site: Site) -> Receiver:
        site.hears_resets = self.keep_signs

        def receive(code: Code, _: int, row: Row) -> None:
            if self.rows != "both":
                code.line(f"if {row.sign} {'<' if self.rows == 'inserted' else '>'} 0: return")
            site.pass_on(code, row if self.keep_signs else replace(row, sign=str(PLUS)))

        return receive

    def _net_changes(self, site: Site) -> Receiver:
        clock, record = site.module.program.clock, site.record(site.inputs[0])
        changes = NetChanges(clock, record, entered=self.rows != "deleted", left=self.rows != "inserted")
        changes.emit = site.emitter()
        state = site.state("changes", changes)
        site.on_step_end.append(f"{state}.end_step()")

        def receive(code: Code, _: int, row: Row) -> None:
            code.store(f"{state}.balances.probe", row.fields.values())
            code.line(f"{state}.change({row.sign})")
            gather(code, f"{state}.balances")

        return receive

    def _contents(self, site: Site, every: int) -> Receiver:
        program, kept = site.module.program, site.keeping()
        store = RowStore(site.module.record([]), kept.record, any_order=site.inputs[0].leaving > Leaving.IN_ORDER)
        contents = Contents(program.host, program.clock, store, every)
        contents.emit, contents.from_start = kept.emit, self.from_start
        state = site.state("contents", contents)
        site.on_step_end.append(f"{state}.end_step()")
        report_size(site, store.rows, "row", " held")
        if every:
            site.timer(state)

        def receive(code: Code, _: int, row: Row) -> None:
            kept.store(code, f"{state}.store.row", row)
            code.line(f"{state}.change({row.sign})")

        return receive
