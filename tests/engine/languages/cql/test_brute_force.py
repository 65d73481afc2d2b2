import random
from collections import Counter, defaultdict

import pytest

from headrace.flow.checking import check_flow
from headrace.flow.file import format_flow, parse_flow
from headrace.languages.cql import translate
from headrace.runtime.application import Application
from headrace.values.times import SECOND
from tests.engine.languages.cql.brute_force import INPUTS, INSTANTS, Maker


def check(seed, engine):
    maker = Maker(random.Random(seed))
    registered = {name: maker.register(name) for name in ("V", "W")}
    text = INPUTS + "".join(statement for statement, _ in registered.values())
    flow = translate(text).runnable()
    plan, bags, rejections = (
        check_flow(parse_flow(format_flow(flow)) if seed % 10 == 0 else flow),
        defaultdict(Counter),
        [],
    )

    def keep(outputs):
        for emitted in outputs:
            for index, row in enumerate(emitted.raw_rows()):
                bags[emitted.stream][row] += emitted.signs[index] if emitted.wire.relation else 1
                assert bags[emitted.stream][row] >= 0, (seed, text)

    with Application(plan, keep, rejections.append, engine=engine) as app:
        for t in INSTANTS:
            app.advance(t * SECOND)
            for _, name, row, sign in (event for event in maker.events if event[0] == t):
                app.send(name, row, sign)
            app.complete_tick()
            for name, (_, query) in registered.items():
                assert +bags[name] == query.bags[t], (seed, name, t, text)
                assert plan.outputs[name].relation != query.stream, (seed, name, text)
    assert not rejections
    return sum(any(query.bags) for _, query in registered.values())


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_queries_hold_what_brute_force_gives_at_each_instant(first):
    with_rows = sum(check(seed, "python") for seed in range(first, first + 50))
    assert with_rows > 75  # of 100


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1000, 1020))
def test_so_do_they_on_the_native_tier(seed, monkeypatch):
    monkeypatch.setenv("HEADRACE_BOUNDS_CHECK", "1")
    check(seed, "native")
