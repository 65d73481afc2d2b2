"""The commands and their options. Each imports what it needs only when it runs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from headrace.cli.arguments import AllowOutside, App, EngineName, Fresh, Functions, Parameters, State, Tick
from headrace.cli.messages import say, show
from headrace.cli.server_commands import server_commands

commands = typer.Typer(
    help="Run, serve, check, test and convert stream processing apps.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
commands.add_typer(server_commands)
Many = list[str] | None


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"headrace {version('headrace')}")
        raise typer.Exit


@commands.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@commands.command()
def run(
    app: App,
    inputs: Annotated[Many, Option("--input", metavar="STREAM=FILE", help="Play a file; - is standard input.")] = None,
    events: Annotated[Path | None, Option(metavar="FILE", help="Play JSON Lines of rows and clock moves.")] = None,
    outputs: Annotated[Many, Option("--output", metavar="STREAM=FILE", help="Write an output to a file.")] = None,
    format_: Annotated[Literal["csv", "jsonl"], Option("--format", help="Of standard output.")] = "csv",
    time_fields: Annotated[
        Many, Option("--time-field", metavar="STREAM=COLUMN", help="Let a column drive the clock.")
    ] = None,
    start: Annotated[str, Option(metavar="SECONDS", help="Where the virtual clock starts.")] = "",
    tick: Tick = "",
    keep_open: Annotated[bool, Option("--keep-open", help="Leave windows open at the end of input.")] = False,
    errors: Annotated[Path | None, Option(metavar="FILE", help="Keep every rejected row.", readable=False)] = None,
    engine: EngineName = "auto",
    settings: Annotated[
        Many, Option("--set", metavar="NAME=VALUE", help="A parameter, or a feed's setting: [STREAM.]date_order=dmy.")
    ] = None,
    rate: Annotated[float, Option(min=0, metavar="ROWS", help="Play so many rows a second.", show_default=False)] = 0,
    speed: Annotated[
        float, Option(min=0, metavar="TIMES", help="Play at a multiple of the input's own time.", show_default=False)
    ] = 0,
    state: State = None,
    fresh: Fresh = False,
    allow_outside: AllowOutside = False,
    functions: Functions = None,
    cluster: Annotated[str, Option(metavar="MASTER", help="Run on Apache Spark, as in spark://host:7077.")] = "",
    partitions: Annotated[
        int, Option(min=1, max=4096, metavar="N", help="The parts that a cluster splits keys into.")
    ] = 8,
    scratch: Annotated[Path | None, Option(metavar="DIR", help="A folder that the whole cluster shares.")] = None,
    once: Annotated[bool, Option("--once", help="On a cluster with --state, end when the folders are read.")] = False,
) -> None:
    """Run an app over files, events, or else its saved feeds."""
    from headrace.cli.run import Request, run_app
    from headrace.hosts.durable.keeping import Keeping

    request = Request(
        app=app,
        inputs=inputs or [],
        events=events,
        outputs=outputs or [],
        format=format_,
        time_fields=time_fields or [],
        start=start,
        tick=tick,
        keep_open=keep_open,
        errors=errors,
        engine=engine,
        settings=settings or [],
        rate=rate,
        speed=speed,
        keeping=Keeping(state, fresh, allow_outside),
    )
    if cluster:
        from headrace.cli.cluster import Cluster, run_on_cluster

        raise typer.Exit(run_on_cluster(request, Cluster(cluster, partitions, scratch, once)))
    raise typer.Exit(run_app(request))


@commands.command()
def check(app: App, settings: Parameters = None, functions: Functions = None) -> None:
    """Report what is wrong with an app, without running it."""
    from headrace.cli.loading import checked_plan
    from headrace.values.types import describe_schema

    plan = checked_plan(app, settings=settings or ())
    say(f"{app}: no errors")
    for name, declared in plan.inputs.items():
        show(f"input {name} ({describe_schema(declared.types)})")
    for name, wire in plan.outputs.items():
        show(f"output {name} ({describe_schema(wire.schema)})")


@commands.command("test")
def try_out(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Test files, or folders of them.", readable=False)],
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.", readable=False)] = None,
    engine: EngineName = "auto",
    functions: Functions = None,
) -> None:
    """Run flow tests, and show how the failures differ."""
    from headrace.cli.testing import run_tests

    raise typer.Exit(run_tests(paths, junit, engine))


@commands.command()
def convert(
    app: App, out: Annotated[Path, Argument(metavar="OUT.flow.yaml", readable=False)], functions: Functions = None
) -> None:
    """Write an app as a flow file, laid out for the canvas."""
    from headrace.cli.loading import checked_plan
    from headrace.flow.expansion import with_files_moved
    from headrace.flow.feeds import moved_feeds
    from headrace.flow.file import SUFFIX, save_flow
    from headrace.flow.layout import laid_out
    from headrace.languages import is_imported
    from headrace.values.problems import HeadraceError, plural

    if out.suffix.lower() not in (".yaml", ".yml"):
        raise HeadraceError(f"{out}: a flow file's name ends in {SUFFIX}")
    flow = (plan := checked_plan(app, faults_allowed=is_imported(app))).flow
    if out.exists() and out.samefile(app):
        raise HeadraceError(f"{out}: will not be written, as it is also the app to convert")
    flow = with_files_moved(flow, app.parent, out.parent)
    save_flow(laid_out(replace(flow, feeds=moved_feeds(flow.feeds, app.parent, out.parent))), out)
    if plan.errors:
        say(f"{out} is written, with {plural(len(plan.errors), 'problem')} to mend before it runs")
