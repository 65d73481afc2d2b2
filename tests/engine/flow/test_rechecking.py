import random
from dataclasses import replace

import pytest

from headrace.flow.checking import check_flow
from headrace.languages import load_app
from headrace.operators.input import Input
from headrace.operators.output import Output
from headrace.samples import sample, samples


def edited(flow, chance):
    name, node = chance.choice(list(flow.nodes.items()))
    edits = [replace(node, disabled=True), replace(node, error_port=True), replace(node, sources=node.sources[::-1])]
    if hasattr(node.operator, "schema"):
        fields = list(node.operator.schema.items())
        schemas = dict(fields[::-1]), dict(fields[1:]), dict.fromkeys(node.operator.schema, "string")
        edits += [replace(node, operator=replace(node.operator, schema=each)) for each in schemas]
    if isinstance(node.operator, Output):
        edits.append(replace(node, operator=Output(name=chance.choice(list(flow.nodes)))))
    return chance.choice([*(flow.with_node(name, each) for each in edits), replace(flow, tick="2")])


def findings(plan):
    return plan.problems, plan.waiting, plan.idle, {name: repr(stage.outputs) for name, stage in plan.stages.items()}


@pytest.mark.parametrize("each", samples(), ids=lambda each: each.name)
def test_checking_only_what_changed_finds_what_checking_all_does(each):
    flow, chance = load_app(each.app), random.Random(each.name)
    plan = check_flow(flow)
    for _ in range(15):
        after = edited(flow, chance)
        rechecked = check_flow(after, plan)
        assert findings(rechecked) == findings(check_flow(after))
        assert findings(check_flow(flow, rechecked)) == findings(plan)


def test_what_an_edit_cannot_reach_is_not_checked_again():
    flow = load_app(sample("StockTrades").app)
    plan, node = check_flow(flow), flow.nodes["Trades"]
    wider = Input(schema={**node.operator.schema, "note": "string"})
    after = check_flow(flow.with_node("Trades", replace(node, operator=wider)), plan)
    assert [after.stages[name] is plan.stages[name] for name in ("Totals", "LastOne")] == [False, True]
