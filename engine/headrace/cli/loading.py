from dataclasses import replace
from pathlib import Path

from headrace.cli.messages import say
from headrace.flow.checking import Plan, check_flow
from headrace.languages import load_app


def checked_plan(app: Path, tick: str = "") -> Plan:
    """It shows the warnings, and raises the errors."""
    flow = load_app(app, say)
    plan = check_flow(replace(flow, tick=tick or flow.tick))
    for problem in plan.problems:
        if problem.warning:
            say(problem)
    return plan.runnable()
