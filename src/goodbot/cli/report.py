"""`goodbot report`."""

from pathlib import Path
from typing import Annotated

import typer

from goodbot.cli.options import DEFAULT_DATA, Data, working


def command(
    data: Data = DEFAULT_DATA,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path("goodbot-report.html"),
    everyone: Annotated[bool, typer.Option("--everyone", help="Keep people who failed an attention check.")] = False,
) -> None:
    """Write one self-contained page of results by condition."""
    from goodbot.experiments.report.page import write_report

    with working("Writing the report"):
        path = write_report(data, out, everyone)
    print(f"Report: {path}")
