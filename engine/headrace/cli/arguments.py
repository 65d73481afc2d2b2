"""What several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def _load_functions(paths: list[Path] | None) -> None:
    if paths:
        from headrace.expressions.python import load_functions

        for path in paths:
            load_functions(path)


Functions = Annotated[
    list[Path] | None,
    Option(
        "--functions",
        metavar="FILE.py",
        help="Run this file, for its functions.",
        readable=False,
        callback=_load_functions,
    ),
]
App = Annotated[Path, Argument(metavar="APP", help="A flow file, or an app in another language.", readable=False)]
EngineName = Annotated[Literal["auto", "python", "native"], Option(help="native waits for the compiler.")]
State = Annotated[Path | None, Option(metavar="DIR", help="Keep state here, and continue from it.", readable=False)]
Fresh = Annotated[bool, Option("--fresh", help="Discard the saved state, and empty the global tables.")]
AllowOutside = Annotated[bool, Option("--allow-outside", help="Let the app reach brokers and outside databases.")]
Tick = Annotated[str, Option(metavar="AMOUNT", help="The length of a tick, such as 1ms.")]
Parameters = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter of the flow.")]
