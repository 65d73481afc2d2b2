from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from headrace.flow.graph import Flow, Node


@dataclass(frozen=True)
class Variant(Flow):
    """A flow with the constants and settings of the one that was written, but other nodes to run."""

    running: Mapping[str, Node] = field(default_factory=dict)  # as in `Plan.nodes`


def variant_of(flow: Flow, running: Mapping[str, Node]) -> Variant:
    return Variant(**{each.name: getattr(flow, each.name) for each in fields(Flow)}, running=running)
