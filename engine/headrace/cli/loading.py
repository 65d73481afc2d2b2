from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from headrace.cli.messages import say
from headrace.flow.checking import check_flow
from headrace.flow.plan import Plan
from headrace.languages import load_app
from headrace.values.problems import HeadraceError


def checked_plan(
    app: Path,
    tick: str = "",
    settings: Sequence[str] = (),
    *,
    others_allowed: bool = False,
    faults_allowed: bool = False,
) -> Plan:
    """It shows the warnings, and raises the errors. `settings` are NAME=VALUE, for the flow's parameters."""
    flow = load_app(app, say)
    if bare := [text for text in settings if "=" not in text]:
        raise HeadraceError(f"--set takes NAME=VALUE, not `{bare[0]}`")
    pairs = (text.split("=", 1) for text in settings)
    flow = flow.with_parameters({name: value for name, value in pairs if name in flow.parameters or not others_allowed})
    plan = check_flow(replace(flow, tick=tick or flow.tick))
    for problem in plan.problems:
        if problem.warning or faults_allowed:
            say(problem)
    return plan if faults_allowed else plan.runnable()
