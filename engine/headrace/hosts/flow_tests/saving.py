"""A recording, and what came of it, as a test."""

import os
from pathlib import Path
from typing import Any

from headrace.connectors.rows import SIGN_TEXTS
from headrace.flow.building import build_program
from headrace.flow.file import format_flow
from headrace.hosts.flow_tests.cases import Case
from headrace.hosts.flow_tests.comparing import Actual
from headrace.hosts.flow_tests.running import play
from headrace.hosts.inspection.entries import event_of
from headrace.hosts.inspection.recording import Recording
from headrace.values.cells import to_json
from headrace.values.files import MAX_DOCUMENT_BYTES, write_document
from headrace.values.problems import HeadraceError
from headrace.values.times import to_seconds
from headrace.values.wires import Wire
from headrace.values.yaml_text import MAX_VALUES, Inline, format_yaml

MOST_EVENTS = 20_000


def save_test(recording: Recording, path: Path, app: Path | None) -> None:
    """It names `app`, or else holds the flow's text. Raises `HeadraceError`."""
    plan, too_long = recording.plan, "this history is too long for a test: save it as an events file"
    if recording.entries > MOST_EVENTS or recording.forgotten:
        raise HeadraceError(too_long)
    events = [event_of(plan, entry) for entry in recording.listed()]
    clocked = plan.tick or build_program(plan).clock_users or any(each.time_field for each in plan.inputs.values())
    case = Case(
        app=Path(os.path.relpath(app, path.parent)).as_posix() if app else format_flow(plan.flow),
        start=to_seconds(recording.start or 0) if clocked else 0,
        events=events if clocked else [{key: each[key] for key in list(each)[1:]} for each in events if "row" in each],
        ends=recording.ended,
    )
    outcome, timed = play(case, plan), case.suffix == ".cql"
    expect = {name: [_expected(row, wire, timed) for row in outcome.rows[name]] for name, wire in plan.outputs.items()}
    data = {"app": case.app, "start": case.start, "events": list(map(Inline, case.events)), "ends": case.ends}
    data |= {"expect": expect, "rejected_rows": len(outcome.rejections)}
    text = format_yaml({key: value for key, value in data.items() if value or (key == "rejected_rows" and not expect)})
    if len(text.encode()) > MAX_DOCUMENT_BYTES or text.count(",") + 3 * text.count("\n") > MAX_VALUES:
        raise HeadraceError(too_long)
    write_document(path, text)


def _expected(row: Actual, wire: Wire, timed: bool) -> Inline:
    when: dict[str, Any] = {"at": to_seconds(row.at)} if timed else {"after": row.after}
    sign = {"sign": SIGN_TEXTS[row.sign]} if wire.relation else {}
    return Inline(when | sign | {"row": list(map(to_json, row.values, wire.schema.values()))})
