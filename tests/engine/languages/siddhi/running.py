"""Runs a Siddhi text on a virtual clock that starts at 0."""

from headrace.flow.file import format_flow, parse_flow
from headrace.languages.siddhi import LANGUAGE
from tests.engine.harness import Run

S = "define stream S (k string, v int);"
LR = "define stream L (k string, a int); define stream R (k string, b int);"


def started(text, engine="python", at=0):
    """By way of a flow file, so that every test is also one of conversion."""
    run = Run(parse_flow(format_flow(LANGUAGE.translate(text, "").runnable())), engine)
    run.app.start(at * 1_000_000)
    return run


def played(text, *events, engine="python"):
    """An event is a time in seconds, a row for S, or a stream's name and a row."""
    run = started(text, engine)
    for event in events:
        if isinstance(event, int | float):
            run.app.advance(round(event * 1e6))
        else:
            run.app.send(*(event if isinstance(event[-1], tuple) else ("S", event)))
    return run


def rows(run, stream="Out"):
    return [tuple(row) for row in run.rows[stream]]


def out(text, *events, engine="python"):
    run = played(text, *events, engine=engine)
    assert not run.causes
    return rows(run)


def problems(text):
    return [str(problem) for problem in LANGUAGE.translate(text, "").problems]
