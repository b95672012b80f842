"""An experiment's results as one tidy table, a summary and plots."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goodbot.experiments.plots import COLOURS, bands, draw_curves, panels, save, share_legend
from goodbot.experiments.sweep.plan import Plan
from goodbot.store.export import write_csv

ROLES = ("environment", "learner", "trainer")
MEASURES = ("reward", "steps", "presses")
MOST_PLOTS = 24


def tidy(plan: Plan, episodes: Sequence[NDArray[Any]]) -> pl.DataFrame:
    """One row for each episode of each run. Each swept setting has a column, such as `learner.step_size`."""
    described = [
        {role: part.name for role, part in condition.parts.items()}
        | {f"{role}.{name}": value for role, part in condition.parts.items() for name, value in part.swept.items()}
        for condition in plan.conditions
    ]
    names = dict.fromkeys(name for row in described for name in row)
    conditions = pl.DataFrame([_column(name, [row.get(name) for row in described]) for name in names])
    place, run, episode = np.indices((len(episodes), len(plan.seeds), plan.conditions[0].episodes)).reshape(3, -1)
    results = np.concatenate(episodes)
    return conditions[place].with_columns(
        condition=place + 1,
        seed=run + plan.seeds.start,
        episode=episode + 1,
        **{name: np.ascontiguousarray(results[name]) for name in MEASURES},
        simulated=True,
    )


def summarise(plan: Plan, table: pl.DataFrame) -> pl.DataFrame:
    """For each condition, the mean over runs of each measure per episode, with its 95% interval."""
    runs = table.group_by("condition", "seed", maintain_order=True).agg(pl.mean(*MEASURES))
    summary = _labels(plan).drop("condition")
    for name in MEASURES:
        columns = {"mean": name, "low": f"{name}_low", "high": f"{name}_high"}
        summary = summary.hstack(bands(runs, name, ["condition"]).select(list(columns)).rename(columns))
    return summary


def write_report(plan: Plan, table: pl.DataFrame, out: Path) -> None:
    """Write `results.csv`, and a plot for each environment and trainer."""
    write_csv(table, out / "results.csv")
    for stale in out.glob("curves-[0-9]*.png"):
        stale.unlink()
    settings = _labels(plan).partition_by("environment", "trainer", maintain_order=True)
    for number, labels in enumerate(settings[:MOST_PLOTS], start=1):
        rows = labels.join(
            table.select("condition", "seed", "episode", *MEASURES), on="condition", maintain_order="left"
        )
        environment, trainer = labels.select("environment", "trainer").row(0)
        name = re.sub(r"[^a-z0-9]+", "-", f"{environment} {trainer}".lower())[:80].strip("-")
        _plot(rows, f"{environment}, simulated trainer: {trainer}", out / f"curves-{number}-{name}")


def _plot(rows: pl.DataFrame, title: str, path: Path) -> None:
    """Of more learners than there are colours, those with the most reward, and then the fewest steps, are drawn."""
    means = rows.group_by("learner", maintain_order=True).agg(pl.mean("reward", "steps"))
    if len(means) > len(COLOURS):
        title += f" (best {len(COLOURS)} of {len(means)} learners)"
        best = means.sort("reward", "steps", descending=[True, False], maintain_order=True).head(len(COLOURS))
        rows = rows.filter(pl.col("learner").is_in(best["learner"].to_list()))
    figure, axes = panels(title, len(MEASURES))
    for panel, name in zip(axes, MEASURES, strict=True):
        draw_curves(panel, rows, "episode", name, "learner", ylabel=f"{name} per episode (95% band)")
    share_legend(figure)
    save(figure, path)


def _labels(plan: Plan) -> pl.DataFrame:
    rows = [[part.label for part in condition.parts.values()] for condition in plan.conditions]
    return pl.DataFrame(rows, schema=ROLES, orient="row").with_columns(condition=np.arange(len(rows)) + 1)


def _column(name: str, values: list[Any]) -> pl.Series:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {int, float}:
        return pl.Series(name, values, dtype=pl.Float64)
    if len(kinds) == 1 and kinds <= {int, float, bool, str}:
        return pl.Series(name, values)
    return pl.Series(
        name, [value if value is None or isinstance(value, str) else json.dumps(value) for value in values]
    )
