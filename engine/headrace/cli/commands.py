"""The commands and their options. Each imports what it needs only when it runs."""

from collections.abc import Sequence
from dataclasses import replace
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
    PATH,
    STATE,
    TICK,
    file_option,
    flag,
    text_option,
)
from headrace.cli.messages import say, show
from headrace.cli.server_commands import SERVER_COMMANDS
lazy from headrace.cli.cluster import Cluster, run_on_cluster
lazy from headrace.cli.loading import checked_plan
lazy from headrace.cli.run import Request, run_app
lazy from headrace.cli.testing import run_tests
lazy from headrace.flow.expansion import with_files_moved
lazy from headrace.flow.feeds import moved_feeds
lazy from headrace.flow.file import SUFFIX, format_flow, save_flow
lazy from headrace.flow.layout import laid_out
lazy from headrace.hosts.durable.keeping import Keeping
lazy from headrace.languages import is_imported
lazy from headrace.runtime.tiers import Engine
lazy from headrace.values.problems import HeadraceError, plural
lazy from headrace.values.types import describe_schema

_NOT_NEGATIVE = click.FloatRange(min=0)


class _InOrder(click.Group):
    def list_commands(self, _: click.Context) -> list[str]:
        """As they are defined, the server's last."""
        return sorted(self.commands, key=lambda name: self.commands[name] in SERVER_COMMANDS)


@click.group(cls=_InOrder, commands=SERVER_COMMANDS, context_settings={"max_content_width": 120})
@click.version_option(package_name="headrace", message="headrace %(version)s", help="Show the version.")
def commands() -> None:
    """Run, serve, check, test and convert stream processing apps."""


@commands.command()
@APP
@option("--input", "inputs", metavar="STREAM=FILE", multiple=True, help="Play a file; - is standard input.")
@file_option("--events", help="Play JSON Lines of rows and clock moves.")
@option("--output", "outputs", metavar="STREAM=FILE", multiple=True, help="Write an output to a file.")
@option("--format", type=click.Choice(["csv", "jsonl"]), default="csv", help="Of standard output.")
@option("--time-field", "time_fields", metavar="STREAM=COLUMN", multiple=True, help="Let a column drive the clock.")
@text_option("--start", metavar="SECONDS", help="Where the virtual clock starts.")
@TICK
@flag("--keep-open", help="Leave windows open at the end of input.")
@file_option("--errors", help="Keep every rejected row.")
@ENGINE
@option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    help="A parameter, or a feed's setting: [STREAM.]date_order=dmy.",
)
@option("--rate", type=_NOT_NEGATIVE, default=0, metavar="ROWS", help="Play so many rows a second.")
@option("--speed", type=_NOT_NEGATIVE, default=0, metavar="TIMES", help="Play at a multiple of the input's own time.")
@STATE
@FRESH
@ALLOW_OUTSIDE
@FUNCTIONS
@text_option("--cluster", metavar="MASTER", help="Run on Apache Spark, as in spark://host:7077.")
@option(
    "--partitions",
    type=click.IntRange(1, 4096),
    default=8,
    show_default=True,
    metavar="N",
    help="The parts that a cluster splits keys into.",
)
@file_option("--scratch", metavar="DIR", help="A folder that the whole cluster shares.")
@flag("--once", help="On a cluster with --state, end when the folders are read.")
def run(
    state: Path | None,
    fresh: bool,
    allow_outside: bool,
    cluster: str,
    partitions: int,
    scratch: Path | None,
    once: bool,
    **asked: Any,
) -> int:
    """Run an app over files, events, or else its saved feeds.

    APP is a flow file, or an app in another language.
    """
    request = Request(keeping=Keeping(state, fresh, allow_outside), **asked)
    if cluster:
        return run_on_cluster(request, Cluster(cluster, partitions, scratch, once))
    return run_app(request)


@commands.command()
@APP
@PARAMETERS
@FUNCTIONS
def check(app: Path, settings: Sequence[str]) -> None:
    """Report what is wrong with an app, without running it."""
    plan = checked_plan(app, settings=settings)
    say(f"{app}: no errors")
    for name, declared in plan.inputs.items():
        show(f"input {name} ({describe_schema(declared.types)})")
    for name, wire in plan.outputs.items():
        show(f"output {name} ({describe_schema(wire.schema)})")


@commands.command("test")
@argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@file_option("--junit", help="Also write JUnit XML.")
@ENGINE
@FUNCTIONS
def try_out(paths: Sequence[Path], junit: Path | None, engine: Engine) -> int:
    """Run flow tests, and show how the failures differ.

    Each PATH is a test file, or a folder of them.
    """
    return run_tests(paths, junit, engine)


@commands.command()
@APP
@argument("out", metavar="OUT.flow.yaml", type=PATH)
@flag("--force", help="Replace a different flow that is there.")
@FUNCTIONS
def convert(app: Path, out: Path, force: bool) -> None:
    """Write an app as a flow file, laid out for the canvas."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise HeadraceError(f"{out}: a flow file's name ends in {SUFFIX}")
    flow = (plan := checked_plan(app, faults_allowed=is_imported(app))).flow
    if out.exists() and out.samefile(app):
        raise HeadraceError(f"{out}: will not be written, as it is also the app to convert")
    flow = with_files_moved(flow, app.parent, out.parent)
    flow = laid_out(replace(flow, feeds=moved_feeds(flow.feeds, app.parent, out.parent)))
    if not force and out.is_file() and out.read_bytes() not in (b"", format_flow(flow).encode()):
        raise HeadraceError(f"{out}: holds a different flow; give --force to replace it")
    save_flow(flow, out)
    if plan.errors:
        say(f"{out} is written, with {plural(len(plan.errors), 'problem')} to mend before it runs")
