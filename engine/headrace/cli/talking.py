"""`headrace enqueue`, `dequeue`, `list` and `status`."""

import json
import sys
from datetime import timedelta

from headrace.cli.messages import DONE, ROWS_REJECTED, harmless, say, show, write_out
from headrace.connectors.streams import STANDARD, ByteStream
from headrace.hosts.server.client import Client, CutOff
from headrace.hosts.server.sending import Sender, gather
from headrace.values.problems import HeadraceError, plural

_UNFINISHED = 1  # it started, but some rows did not get through


def enqueue_lines(client: Client, stream: str, as_json: bool, patience: float) -> int:
    sender, rejected = Sender(client, stream, as_json, patience, say), 0
    if typed := sys.stdin.isatty():
        say(f"Type {sender.describe()}, one to a line. {'Ctrl+Z' if sys.platform == 'win32' else 'Ctrl+D'} ends.")
    try:
        for lines in gather(ByteStream(STANDARD), multiline=not (as_json or typed)):
            receipt = sender.send(lines)
            for error in receipt["errors"]:
                say(": ".join(filter(None, [f"line {error['line']}", error["node"], error["cause"]])))
            if unlisted := receipt["rejected"] - len({error["line"] for error in receipt["errors"]}):
                say(f"and {plural(unlisted, 'more line')} of the same batch")
            rejected += receipt["rejected"]
    except HeadraceError as error:
        say(error)
        return _UNFINISHED
    if rejected:
        say(f"{plural(rejected, 'row').replace(',', '')} rejected")
    return ROWS_REJECTED if rejected else DONE


def dequeue_lines(client: Client, stream: str, as_json: bool) -> int:
    try:
        for lines in client.dequeue(stream, format="json" if as_json else "csv"):
            write_out([harmless(lines.decode()).encode() if sys.stdout.isatty() else lines])
    except CutOff as error:
        say(error)
        return _UNFINISHED
    return DONE


def show_listing(client: Client, as_json: bool) -> None:
    nodes = client.listing()["nodes"]
    lines = (f"{node['type']} {node['name']} ({', '.join(map(' '.join, node['fields'].items()))})" for node in nodes)
    show(json.dumps(nodes) if as_json else harmless("\n".join(lines)))


def show_status(client: Client, as_json: bool) -> None:
    status = client.status()
    lines = [
        f"serving {status['flow']} on {client.place} for {timedelta(seconds=int(status['uptime']))}",
        f"clock: {status['clock']}; engine: {status['engine']}; state: {status['state'] or 'not kept'}",
        f"readers: {status['readers']}; cut off: {status['cut_off']}; rows rejected: {status['rejected']:,}",
    ]
    for name, node in status["nodes"].items():
        counts = [status["emitted"][name]] if name in status["emitted"] else node["rows"]
        table = status["tables"].get(name)
        parts = [
            *(plural(count, "row") for count in counts),
            node["text"],
            table and "{table} in {database}".format_map(table),
        ]
        lines.append(f"{name}: {', '.join(filter(None, parts))}")
    show(json.dumps(status) if as_json else harmless("\n".join(lines)))
