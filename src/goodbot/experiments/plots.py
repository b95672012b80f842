"""One look for every plot: means with 95% bands, in colours and dashes that stay apart without colour vision."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.special import stdtrit

from goodbot.experiments.verdicts import share

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def panels(title: str, columns: int = 1, rows: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure and its axes in reading order. It needs no display and no global state."""
    figure = Figure(figsize=(max(6.4, 4.6 * columns), 3.5 * rows + 0.5), layout="constrained")
    figure.suptitle(title, fontweight="bold", parse_math=False)
    axes = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
        panel.set_axisbelow(True)
    return figure, axes


def bands(table: pl.DataFrame, y: str, by: Sequence[str]) -> pl.DataFrame:
    """For each group of rows, one row a run: `runs`, and the `mean` of `y` with its 95% interval `low` to `high`."""
    groups = table.group_by(by, maintain_order=True).agg(
        runs=pl.col(y).count(), mean=pl.col(y).mean(), error=pl.col(y).std().fill_null(0) / pl.col(y).count().sqrt()
    )
    half = pl.Series(stdtrit(np.maximum(groups["runs"].to_numpy(), 2) - 1, 0.975)) * groups["error"]
    return groups.with_columns(low=pl.col("mean") - half, high=pl.col("mean") + half).drop("error")


def draw_curves(axes: Axes, table: pl.DataFrame, x: str, y: str, by: str, **labels: Any) -> None:
    """A line with its 95% band for each value of `by`, from one row for each run and `x`.

    `labels` go to `Axes.set`, such as `title`, `xlabel` or `yscale`.
    """
    for index, ((name,), line) in enumerate(bands(table, y, [by, x]).group_by(by, maintain_order=True)):
        line, colour = line.sort(x), COLOURS[index % len(COLOURS)]
        dashes: Any = _DASHES[index % len(_DASHES)]
        marker = "o" if len(line) <= 12 else None
        axes.plot(line[x], line["mean"], color=colour, linestyle=dashes, marker=marker, markersize=4, label=str(name))
        axes.fill_between(line[x], line["low"], line["high"], color=colour, alpha=0.18, linewidth=0)
    if table[x].dtype.is_integer():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
    axes.set(**{"xlabel": x, "ylabel": y, **labels})
    for text in axes.legend(fontsize="small", frameon=False).get_texts():
        text.set_parse_math(False)


def draw_bars(axes: Axes, table: pl.DataFrame, y: str, by: str, **labels: Any) -> None:
    """A level bar with its 95% interval for each value of `by`, from one row for each run."""
    bars = bands(table, y, [by]).select(pl.col(by).cast(str), "mean", "low", "high")
    _draw_level(axes, bars.rows(), {"xlabel": y, **labels})


def draw_shares(axes: Axes, table: pl.DataFrame, y: str, by: str, **labels: Any) -> None:
    """The same for the share of runs in which `y` is true."""
    bars = [(str(name), *share(rows[y])) for (name,), rows in table.group_by(by, maintain_order=True)]
    _draw_level(axes, bars, {"xlabel": y, "xlim": (0, 1.02), **labels})
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_level(axes: Axes, bars: Sequence[tuple[Any, ...]], labels: dict[str, Any]) -> None:
    names, mean, low, high = map(np.array, zip(*bars, strict=True))
    colours = [COLOURS[index % len(COLOURS)] for index in range(len(bars))]
    axes.barh(names, mean, xerr=np.abs([mean - low, high - mean]), color=colours, height=0.6, capsize=3)
    axes.invert_yaxis()
    axes.grid(visible=False, axis="y")
    axes.set(**labels)


def share_legend(figure: Figure) -> None:
    """Replace the panels' legends, which must all be the first's, with one beneath them."""
    handles, names = figure.axes[0].get_lines(), [str(line.get_label()) for line in figure.axes[0].get_lines()]
    for panel in figure.axes:
        if legend := panel.get_legend():
            legend.remove()
    columns = max(1, int(12 * figure.get_figwidth()) // (max(map(len, names)) + 8))
    for text in figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False).get_texts():
        text.set_parse_math(False)


def save(figure: Figure, path: Path, table: pl.DataFrame | None = None) -> None:
    """Write a figure as PNG and, under the same name, the table behind it as CSV."""
    figure.savefig(path.with_suffix(".png"), dpi=120)
    if table is not None:
        table.write_csv(path.with_suffix(".csv"))
