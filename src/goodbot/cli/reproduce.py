"""`goodbot reproduce`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="coach, calibrate, repair, robot or all.")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the results.")] = Path("results"),
    quick: Annotated[bool, typer.Option("--quick", help="Fewer runs, and so wider intervals.")] = False,
) -> None:
    """Rerun the papers' experiments: plots, CSV and a verdict on each claim."""
    from rich.console import Console

    from goodbot.experiments.reproduce import reproduce

    console = Console(markup=False, highlight=False, soft_wrap=True)
    for verdict in reproduce(name, out, quick):
        console.print("HOLDS" if verdict.holds else "DOES NOT HOLD", style="green" if verdict.holds else "red", end=" ")
        console.print(verdict.claim + (" (simulated)" if verdict.simulated else ""))
        console.print(f"    {verdict.evidence}", style="dim")
    console.print(f"Plots, tables and verdicts.json are in {out}")
