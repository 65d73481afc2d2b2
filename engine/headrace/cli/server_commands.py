"""The commands that start a server and talk to one. Each imports what it needs only when it runs."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click import argument, option

from headrace.cli.arguments import (
    ALLOW_OUTSIDE,
    APP,
    ENGINE,
    FRESH,
    FUNCTIONS,
    PARAMETERS,
    STATE,
    TICK,
    file_option,
    flag,
    text_option,
)
from headrace.cli.messages import say
from headrace.hosts.server.protocol import DEFAULT_PORT, LOOPBACK
from headrace.values.problems import HeadraceError
lazy from headrace.cli.deciding import deciding
lazy from headrace.cli.feeds import is_for_broker, with_brokers
lazy from headrace.cli.loading import checked_plan
lazy from headrace.cli.talking import dequeue_lines, enqueue_lines, show_listing, show_status
lazy from headrace.hosts.durable.keeping import Keeping
lazy from headrace.hosts.server import serving
lazy from headrace.hosts.server.client import Client
lazy from headrace.runtime.tiers import Engine

_STREAM = argument("stream", default="")
_JSON = flag("--json", help="Use JSON.")


def _with_client(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """It gives a command the options that find a server, and then a client of that server."""

    @option(
        "--port",
        "-p",
        type=click.IntRange(1, 65535),
        metavar="PORT",
        help=f"On this machine. By default, {DEFAULT_PORT}.",
    )
    @text_option("--url", "-u", metavar="URL", help="Such as https://host:10000. Or set HEADRACE_SERVER.")
    @file_option("--tls-ca", help="Trust this certificate or authority.")
    @wraps(command)
    def connected(port: int | None, url: str, tls_ca: Path | None, **others: Any) -> int | None:
        if port and url:
            raise HeadraceError("give --port or --url, not both")
        return command(Client(str(port or url), tls_ca), **others)

    return connected


@click.command()
@APP
@option(
    "--port",
    "-p",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    metavar="PORT",
    help="0 picks one.",
)
@STATE
@FRESH
@ALLOW_OUTSIDE
@option("--host", default=LOOPBACK, show_default=True, metavar="ADDRESS", help="Where to listen.")
@file_option("--tls-certificate", help="Serve HTTPS with this PEM file.")
@file_option("--tls-key", help="The certificate's private key.")
@flag("--no-tls", help="Listen beyond this machine without encryption.")
@TICK
@ENGINE
@PARAMETERS
@FUNCTIONS
def serve(
    app: Path,
    port: int,
    state: Path | None,
    fresh: bool,
    allow_outside: bool,
    host: str,
    tls_certificate: Path | None,
    tls_key: Path | None,
    no_tls: bool,
    tick: str,
    engine: Engine,
    settings: Sequence[str],
) -> None:
    """Run an app as a server, until it is shut down."""
    parameters = [text for text in settings if not is_for_broker(text)]
    plan = with_brokers(checked_plan(app, tick, parameters), list(filter(is_for_broker, settings)))
    keeping = Keeping(state, fresh, allow_outside)
    with deciding(plan, keeping):
        listening = serving.Listening(host, port, tls_certificate, tls_key, no_tls)
        serving.serve(plan, listening, say, keeping=keeping, engine=engine)


@click.command()
@_STREAM
@_with_client
@_JSON
@option(
    "--retry",
    type=click.FloatRange(min=0),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for a server with state to come back.",
)
def enqueue(client: Client, stream: str, json: bool, retry: float) -> int:
    """Send each line of standard input to a server.

    With no STREAM, each line starts with its stream's name.
    """
    return enqueue_lines(client, stream, json, retry)


@click.command()
@_STREAM
@_with_client
@_JSON
def dequeue(client: Client, stream: str, json: bool) -> int:
    """Print a server's output from now on, until it is shut down.

    With no STREAM, each line starts with its stream's name.
    """
    return dequeue_lines(client, stream, json)


@click.command("list")
@_with_client
@_JSON
def list_(client: Client, json: bool) -> None:
    """List a server's inputs, operators and outputs, with their fields."""
    show_listing(client, json)


@click.command()
@_with_client
@_JSON
def status(client: Client, json: bool) -> None:
    """Show how a server is doing."""
    show_status(client, json)


@click.command()
@_with_client
def shutdown(client: Client) -> None:
    """Stop a server, once it has delivered what is pending."""
    client.shutdown()


SERVER_COMMANDS = [serve, enqueue, dequeue, list_, status, shutdown]
