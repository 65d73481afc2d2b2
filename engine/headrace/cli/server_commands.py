"""The commands that start a server and talk to one. Each imports what it needs only when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headrace.cli.arguments import AllowOutside, App, EngineName, Fresh, Functions, Parameters, State, Tick
from headrace.cli.messages import say
from headrace.hosts.server.protocol import DEFAULT_PORT, LOOPBACK
from headrace.values.problems import HeadraceError

if TYPE_CHECKING:
    from headrace.hosts.server.client import Client

server_commands = typer.Typer()
Stream = Annotated[str, Argument(metavar="[STREAM]", help="With none, each line starts with its stream's name.")]
Port = Annotated[
    int | None,
    Option("--port", "-p", min=1, max=65535, metavar="PORT", help=f"On this machine. By default, {DEFAULT_PORT}."),
]
Url = Annotated[str, Option("--url", "-u", metavar="URL", help="Such as https://host:10000. Or set HEADRACE_SERVER.")]
Authority = Annotated[Path | None, Option("--tls-ca", metavar="FILE", help="Trust this certificate or authority.")]
Json = Annotated[bool, Option("--json", help="Use JSON.")]


def _client(port: int | None, url: str, authority: Path | None) -> "Client":
    from headrace.hosts.server.client import Client

    if port and url:
        raise HeadraceError("give --port or --url, not both")
    return Client(str(port or url), authority)


@server_commands.command()
def serve(
    app: App,
    port: Annotated[int, Option("--port", "-p", min=0, max=65535, metavar="PORT", help="0 picks one.")] = DEFAULT_PORT,
    state: State = None,
    fresh: Fresh = False,
    allow_outside: AllowOutside = False,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = LOOPBACK,
    tls_certificate: Annotated[Path | None, Option(metavar="FILE", help="Serve HTTPS with this PEM file.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's private key.")] = None,
    no_tls: Annotated[bool, Option("--no-tls", help="Listen beyond this machine without encryption.")] = False,
    tick: Tick = "",
    engine: EngineName = "auto",
    settings: Parameters = None,
    functions: Functions = None,
) -> None:
    """Run an app as a server, until it is shut down."""
    from headrace.cli.deciding import deciding
    from headrace.cli.feeds import is_for_broker, with_brokers
    from headrace.cli.loading import checked_plan
    from headrace.hosts.durable.keeping import Keeping
    from headrace.hosts.server import serving

    parameters = [text for text in settings or () if not is_for_broker(text)]
    plan = with_brokers(checked_plan(app, tick, parameters), list(filter(is_for_broker, settings or ())))
    keeping = Keeping(state, fresh, allow_outside)
    with deciding(plan, keeping):
        listening = serving.Listening(host, port, tls_certificate, tls_key, no_tls)
        serving.serve(plan, listening, say, keeping=keeping, engine=engine)


@server_commands.command()
def enqueue(
    stream: Stream = "",
    port: Port = None,
    url: Url = "",
    authority: Authority = None,
    json: Json = False,
    retry: Annotated[
        float, Option(min=0, metavar="SECONDS", help="How long to wait for a server with state to come back.")
    ] = 30,
) -> None:
    """Send each line of standard input to a server."""
    from headrace.cli.talking import enqueue_lines

    raise typer.Exit(enqueue_lines(_client(port, url, authority), stream, json, retry))


@server_commands.command()
def dequeue(
    stream: Stream = "", port: Port = None, url: Url = "", authority: Authority = None, json: Json = False
) -> None:
    """Print a server's output from now on, until it is shut down."""
    from headrace.cli.talking import dequeue_lines

    raise typer.Exit(dequeue_lines(_client(port, url, authority), stream, json))


@server_commands.command("list")
def list_(port: Port = None, url: Url = "", authority: Authority = None, json: Json = False) -> None:
    """List a server's inputs, operators and outputs, with their fields."""
    from headrace.cli.talking import show_listing

    show_listing(_client(port, url, authority), json)


@server_commands.command()
def status(port: Port = None, url: Url = "", authority: Authority = None, json: Json = False) -> None:
    """Show how a server is doing."""
    from headrace.cli.talking import show_status

    show_status(_client(port, url, authority), json)


@server_commands.command()
def shutdown(port: Port = None, url: Url = "", authority: Authority = None) -> None:
    """Stop a server, once it has delivered what is pending."""
    _client(port, url, authority).shutdown()
