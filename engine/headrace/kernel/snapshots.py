"""The state of a program apart from any tier. It serves the change of tier, checkpoints and stepping back."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from headrace.kernel.layout import Path, columns_of, members
from headrace.kernel.program import Machine, Program, Snapshot
from headrace.kernel.state import Rows, Scratch, Struct, Transient


def _lasting(program: Program) -> Iterator[tuple[Path, Struct, str, Any]]:
    for path, owner, name, value in members(program):
        if not isinstance(program.parts[path[0], path[1]], Transient) and not isinstance(value, Scratch):
            yield path, owner, name, value


def take_snapshot(program: Program, machine: Machine) -> Snapshot:
    snapshot: Snapshot = {}
    for path, owner, name, value in _lasting(program):
        if isinstance(value, Rows):
            snapshot |= {path + within: machine.column(value, within) for within, _ in columns_of(value)}
        elif repr(now := machine.get(owner, name)) != repr(program.initial[path]):  # as text, -0.0 and NaN compare well
            snapshot[path] = now
    return snapshot


def restore_snapshot(program: Program, machine: Machine, snapshot: Snapshot) -> None:
    for path, owner, name, value in list(members(program)):
        if isinstance(value, Rows):
            held = (within for within, _ in columns_of(value) if path + within in snapshot)
            machine.refill(value, {within: snapshot[path + within] for within in held})
        else:
            machine.set(owner, name, snapshot.get(path, program.initial[path]))


def describe_nodes(program: Program) -> dict[str, str]:
    """What each node's share of a snapshot is made of, leaving out the nodes that only count."""
    described = defaultdict(list, {node: list(fields) for node, fields in program.kept_fields.items()})
    for (node, *path), _, _, value in _lasting(program):
        if node and path[0] != "counts":
            columns = columns_of(value) if isinstance(value, Rows) else [((), program.initial[node, *path])]
            described[node] += [f"{'.'.join((*path, *within))}: {type(zero).__name__}" for within, zero in columns]
    return {node: ", ".join(parts) for node, parts in described.items()}
