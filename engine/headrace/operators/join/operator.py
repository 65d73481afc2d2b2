from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import parse_expression, quote_name
from headrace.operators.join.building import SIDES, CheckedJoin
from headrace.operators.join.keys import join_keys
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, grows_for_ever
from headrace.operators.settings import EXPRESSION, FLAG, Choice, Named, setting
from headrace.values.problems import SettingPath, refuse, within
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
_MEETINGS = {"emits": ("meetings",)}


def every_field(inputs: Sequence[Wire]) -> dict[str, str]:
    """A name that both sides have is prefixed with its side's."""
    shared = inputs[0].schema.keys() & inputs[1].schema.keys()
    fields: dict[str, str] = {}
    for side, wire in zip(SIDES, inputs, strict=True):
        for field in wire.schema:
            name = f"{side}_{field}" if field in shared else field
            while name in fields:
                name = f"{side}_{name}"
            fields[name] = f"{side}.{quote_name(field)}"
    return fields


@dataclass(frozen=True, kw_only=True)
class Join(Operator):
    entry = Entry(
        "join",
        "Join",
        "combine",
        "set-all",
        "Pairs the rows of two relations, for as long as both are there. A stream's rows each look the other input up.",
        ("match", "lookup", "enrich", "correlate", "outer", "pair"),
        inputs=(2, 2),
    )

    predicate: str = setting(
        "Predicate",
        "Which pairs match, as in input1.id == input2.id. If blank, all do. Equalities are indexed.",
        EXPRESSION,
    )
    kind: str = setting("Keep", "An unmatched row comes out beside nulls.", _KINDS)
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

    def check(self, around: Surroundings) -> Stage:
        inputs = around.inputs
        outer = (self.kind in ("left", "full"), self.kind in ("right", "full"))
        looks_up = not all(wire.relation for wire in inputs)
        meetings = self.emits == "meetings"
        if not meetings and not any(wire.relation for wire in inputs):
            raise refuse("two streams have no rows in common at any instant; put a Window before one or both", "from")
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
        build = CheckedJoin(predicate, keys, fields, checker.read, outer, triggers, self.remember).build
        return Stage((output,), build, grows_for_ever([wire for wire in inputs if wire.relation], "every row"))
