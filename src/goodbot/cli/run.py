"""`goodbot run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import polars as pl

MOST_ROWS = 60

Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="By default results/ and the file's name.")]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, metavar="N", help="Processes; by default one a core.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Ray cluster: HOST:PORT, auto or local.")]
New = Annotated[bool, typer.Option("--new", help="Repeat the runs that are already done.")]


def command(
    experiment: Annotated[Path, typer.Argument(metavar="EXPERIMENT.toml", help="See docs/experiments.md.")],
    out: Out = None,
    workers: Workers = None,
    ray: Ray = None,
    new: New = False,
) -> None:
    """Sweep environments, learners, simulated trainers, settings and seeds. Run it again to resume."""
    from goodbot.experiments.progress import progress_bar
    from goodbot.experiments.sweep.runner import run_experiment

    out = out or Path("results", experiment.stem)
    try:
        with progress_bar("Runs") as advance:
            results = run_experiment(experiment, out, workers=workers, ray=ray, resume=not new, on_progress=advance)
    except KeyboardInterrupt:
        print("Stopped. Finished runs are kept, and the same command resumes.", file=sys.stderr)
        raise
    _print_summary(results.summary)
    reused = f", {results.reused} of them done before" if results.reused else ""
    print(f"{results.runs} runs with simulated trainers{reused}. results.csv and the plots are in {out}")


def _print_summary(summary: "pl.DataFrame") -> None:
    from rich.console import Console
    from rich.table import Table

    from goodbot.experiments.sweep.report import MEASURES
    from goodbot.experiments.verdicts import Estimate

    console = Console(markup=False, highlight=False, emoji=False)
    for (environment, trainer), rows in summary.head(MOST_ROWS).group_by("environment", "trainer", maintain_order=True):
        table = Table("learner", *MEASURES, box=None)
        table.columns[0].overflow = "fold"
        for row in rows.iter_rows(named=True):
            estimates = (Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"]) for name in MEASURES)
            table.add_row(row["learner"], *map(str, estimates))
        console.print(f"{environment}, simulated trainer: {trainer}", style="bold", soft_wrap=True)
        console.print(table, "")
    more = f" The other {len(summary) - MOST_ROWS} conditions are in the table." if len(summary) > MOST_ROWS else ""
    console.print(f"Means per episode, with 95% intervals over seeds.{more}", soft_wrap=True)
