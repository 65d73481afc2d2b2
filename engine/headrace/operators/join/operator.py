from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import Call, Name, Tree, parse_expression
from headrace.operators.join.building import SIDES, CheckedJoin
from headrace.operators.join.keys import equalities, join_keys
from headrace.operators.join.streams import Reach
from headrace.operators.keying import Keying, computed, named, unsplittable
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, grows_for_ever
from headrace.operators.scales import COUNT, FINE_DECIMALS, field_scale
from headrace.operators.schemas import every_field
from headrace.operators.settings import AMOUNT, EXPRESSION, FIELD, FLAG, Choice, Named, setting
from headrace.values.problems import SettingPath, refuse, within
from headrace.values.types import common_type
from headrace.values.wires import Leaving, Wire

_KINDS = Choice(
    {
        "inner": "matching pairs only",
        "left": "also unmatched rows of input 1",
        "right": "also unmatched rows of input 2",
        "full": "also unmatched rows of both",
    }
)
_EMITS = Choice({"pairs": "the pairs, kept up to date", "meetings": "what each row meets as it comes and goes"})
_TRIGGERS = Choice(
    {"both": "rows that enter or leave", "inserted": "rows that enter", "deleted": "rows that leave", "none": "no rows"}
)
_MEETINGS = {"by": ("relations",), "emits": ("meetings",)}
_BY = Choice(
    {
        "relations": "the rows that its inputs hold",
        "values": "two streams, within a distance on a field",
        "tuples": "two streams, among the last tuples of each",
    }
)
_STREAMS, _VALUES = {"by": ("values", "tuples")}, {"by": ("values",)}


def _unqualified(tree: Tree, side: str) -> Tree:
    if isinstance(tree, Call):
        return replace(tree, arguments=tuple(_unqualified(each, side) for each in tree.arguments))
    return replace(tree, qualifier="") if isinstance(tree, Name) and tree.qualifier == side else tree


@dataclass(frozen=True, kw_only=True)
class Join(Operator):
    entry = Entry(
        "join",
        "Join",
        "combine",
        "set-all",
        "Pairs the rows of two relations, or the recent tuples of two streams. A stream can also look a relation up.",
        ("match", "lookup", "enrich", "correlate", "outer", "pair"),
        inputs=(2, 2),
    )
    builder = CheckedJoin

    predicate: str = setting(
        "Predicate",
        "Which pairs match, as in input1.id == input2.id. If blank, all do. Equalities are indexed.",
        EXPRESSION,
    )
    kind: str = setting("Keep", "An unmatched row comes out beside nulls.", _KINDS)
    by: str = setting("Joins", "Two streams need a bound on how long a tuple waits for partners.", _BY)
    first_field: str = setting("Input 1 order field", "A number or a time that rises.", FIELD, when=_VALUES)
    first_size: str = setting(
        "Input 1 size", "How many of its tuples are kept, or how far past one a partner may lie.", AMOUNT, when=_STREAMS
    )
    second_field: str = setting("Input 2 order field", "If blank, the same as input 1's.", FIELD, when=_VALUES)
    second_size: str = setting("Input 2 size", "If blank, the same as input 1's.", AMOUNT, when=_STREAMS)
    lateness: str = setting(
        "Lateness", "Keep tuples this much longer, for partners out of order.", AMOUNT, when=_VALUES
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "If there are none, every field of both inputs comes out.",
        Named(EXPRESSION),
        tab="Output Settings",
    )
    emits: str = setting(
        "Emits",
        "Meetings are never corrected: each row's are a step of their own, and carry its sign. "
        "A stream's row enters, leaves again, and is followed by a reset mark.",
        _EMITS,
        when={"by": ("relations",)},
    )
    first_triggers: str = setting("Input 1 triggers on", "Which rows meet input 2.", _TRIGGERS, when=_MEETINGS)
    second_triggers: str = setting("Input 2 triggers on", "Which rows meet input 1.", _TRIGGERS, when=_MEETINGS)
    remember: bool = setting(
        "Remember partners",
        "A row that leaves takes back the pairs that it made, rather than meet the other input anew.",
        FLAG,
        when=_MEETINGS,
    )

    def summary(self) -> str:
        return ("" if self.kind == "inner" else f"{self.kind} outer, ") + (self.predicate or "all pairs")

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        sides = {side: wire.schema for side, wire in zip(SIDES, inputs, strict=False)}
        return Scope(sides=sides, repeatable=self.emits == "pairs" and all(wire.relation for wire in inputs))

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        if self.by != "relations" and self.kind != "inner":
            return unsplittable("tuples of any key push its unmatched rows out; join two Windows instead")
        scope = self.scope((), inputs)
        pairs = equalities(parse_expression(self.predicate.strip() or "true"), scope)
        keys = [{port: _unqualified(pair[side], side) for port, side in enumerate(SIDES)} for pair in pairs]
        never_null = {"inner": SIDES, "left": SIDES[:1], "right": SIDES[1:], "full": ()}[self.kind]
        fields = {}
        for name, value in computed(self.fields or every_field(inputs), scope).items():
            if self.emits == "pairs" and isinstance(tree := value[0], Name):
                for port, side in enumerate(SIDES):
                    if side in never_null and tree.qualifier in ("", side) and tree.name in inputs[port].schema:
                        fields[name] = {port: named(tree.name)}
        return Keying(
            [fields],
            keys,
            "its predicate has no equality between its two inputs",
            mixes=True,
            watches=self.by != "relations",
        )

    def check(self, around: Surroundings) -> Stage:
        inputs = around.inputs
        outer = (self.kind in ("left", "full"), self.kind in ("right", "full"))
        looks_up = not all(wire.relation for wire in inputs)
        meetings = self.emits == "meetings"
        reach = None if self.by == "relations" else self._reach(inputs)
        if not meetings and not reach and not any(wire.relation for wire in inputs):
            remedy = "put a Window before one or both, or join by values or tuples"
            raise refuse(f"two streams have no rows in common at any instant; {remedy}", "from")
        if (
            looks_up
            and not meetings
            and any(wire.relation and shown for wire, shown in zip(inputs, outer, strict=True))
        ):
            raise refuse("where a stream looks a relation up, only the stream's rows can come out unmatched", "kind")
        checker, text = Checker(self.scope((), inputs)), self.predicate.strip() and self.predicate
        with within("predicate"):
            predicate = checker.predicate(text or "true")
            keys = join_keys(parse_expression(text or "true"), checker.scope)
        fields = checker.fields("fields", self.fields or every_field(inputs))
        only_grows = looks_up or (not any(outer) and all(wire.leaving == Leaving.NEVER for wire in inputs))
        schema = {name: expression.type for name, expression in fields.items()}
        output = Wire(schema, not looks_up, Leaving.NEVER if only_grows else Leaving.ANY_ORDER)
        triggers = (self.first_triggers, self.second_triggers) if meetings else ()
        if meetings:
            only_grows = set(triggers) <= {"inserted", "none"}
            resets = looks_up or any(wire.resets for wire in inputs)
            output = Wire(schema, True, Leaving.NEVER if only_grows else Leaving.UNMATCHED, resets)
        build = self.builder(predicate, keys, fields, checker.read, outer, triggers, self.remember, reach).build
        return Stage((output,), build, grows_for_ever([wire for wire in inputs if wire.relation], "every row"))

    def _reach(self, inputs: Sequence[Wire]) -> Reach:
        if any(wire.relation for wire in inputs):
            raise refuse(f"a join by {self.by} takes two streams; a relation says by itself how long rows stay", "by")
        if not self.first_size.strip():
            raise refuse("say how long a tuple waits for partners", "first_size")
        sizes = ("first_size", "second_size" if self.second_size.strip() else "first_size")
        if self.by == "tuples":
            return Reach([COUNT.amount(self, size, least=0) for size in sizes])
        amounts = (self.first_size, self.second_size, self.lateness)
        first = field_scale(self.first_field, inputs[0].schema, amounts, FINE_DECIMALS, "first_field")
        second = field_scale(self.second_field or first.field, inputs[1].schema, amounts, FINE_DECIMALS, "second_field")
        if not (shared := common_type(first.type, second.type)):
            raise refuse(
                f"this is of type {second.type}, and input 1's order field of type {first.type}", "second_field"
            )
        scale = first if first.type == shared else second
        scales = [replace(scale, field=each.field) for each in (first, second)]
        return Reach([scale.amount(self, size, least=0) for size in sizes], scales, scale.amount(self, "lateness", 0))
