"""A status in Prometheus's text format. A node's name is letters, digits and `_`, so a label needs no escapes."""

from collections.abc import Mapping
from typing import Any


def format_metrics(status: Mapping[str, Any]) -> str:
    nodes = status["nodes"].items()
    ports = {
        f'{{node="{name}",port="{port}"}}': rows for name, node in nodes for port, rows in enumerate(node["rows"], 1)
    }
    emitted = {f'{{stream="{name}"}}': rows for name, rows in status["emitted"].items()}
    held = {f'{{node="{name}"}}': node["held"] for name, node in nodes}
    families = [
        ("node_rows_total", "Rows that have left a node's port.", ports),
        ("node_held", "Rows or windows that a node holds.", held),
        ("output_rows_total", "Rows that have reached an output.", emitted),
        ("rejected_rows_total", "Rows sent to the error stream.", {"": status["rejected"]}),
        ("readers", "Clients that are dequeuing.", {"": status["readers"]}),
        ("readers_cut_off_total", "Readers cut off for falling behind.", {"": status["cut_off"]}),
        ("uptime_seconds", "Time since the server started.", {"": status["uptime"]}),
    ]
    lines = []
    for name, meaning, samples in families:
        kind = "counter" if name.endswith("_total") else "gauge"
        lines += [f"# HELP headrace_{name} {meaning}", f"# TYPE headrace_{name} {kind}"]
        lines += [f"headrace_{name}{labels} {value}" for labels, value in samples.items()]
    return "\n".join(lines) + "\n"
