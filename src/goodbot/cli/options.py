"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DATA = Path("goodbot-data")

Data = Annotated[Path, typer.Option("--data", metavar="DIR", help="The folder that holds the log.")]
Port = Annotated[int | None, typer.Option("--port", metavar="N", help="The port to serve on; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address without opening it.")]
Seed = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="The random seed.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
