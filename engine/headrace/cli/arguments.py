"""What several commands take."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from click import argument, option

lazy from headrace.expressions.python import load_functions

PATH = click.Path(path_type=Path, readable=False)  # whatever opens it says better what is wrong with it
flag = partial(option, is_flag=True)
file_option = partial(option, type=PATH, metavar="FILE")
text_option = partial(option, default="")


def _load_functions(_: click.Context, __: click.Parameter, paths: Sequence[Path]) -> None:
    for path in paths:
        load_functions(path)


FUNCTIONS = file_option(
    "--functions",
    metavar="FILE.py",
    multiple=True,
    help="Run this file, for its functions.",
    callback=_load_functions,
    expose_value=False,
)
APP = argument("app", type=PATH)
ENGINE = option(
    "--engine", type=click.Choice(["auto", "python", "native"]), default="auto", help="native waits for the compiler."
)
STATE = file_option("--state", metavar="DIR", help="Keep state here, and continue from it.")
FRESH = flag("--fresh", help="Discard the saved state, and empty the global tables.")
ALLOW_OUTSIDE = flag("--allow-outside", help="Let the app reach brokers and outside databases.")
TICK = text_option("--tick", metavar="AMOUNT", help="The length of a tick, such as 1ms.")
PARAMETERS = option("--set", "settings", metavar="NAME=VALUE", multiple=True, help="A parameter of the flow.")
