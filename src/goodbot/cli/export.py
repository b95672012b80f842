"""`goodbot export`."""

from pathlib import Path
from typing import Annotated

import typer

from goodbot.cli.options import DEFAULT_DATA, Data


def command(
    data: Data = DEFAULT_DATA,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the CSV files.")] = Path("goodbot-export"),
) -> None:
    """Write the log as CSV tables. This is safe while a lesson is running."""
    from goodbot.store.export import export

    for name, rows in export(data, out).items():
        print(f"{out / name}: {rows} {'row' if rows == 1 else 'rows'}")
