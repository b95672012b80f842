"""How a calibration got to its result."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from goodbot.errors import InputError
from goodbot.experiments.plots import COLOURS, panels
from goodbot.shields.calibration import Calibration

MOST_ROUNDS, MOST_POINTS = 12, 40


def plot_calibrations(calibrations: Mapping[str, Calibration], path: Path, title: str = "Calibration") -> None:
    """A panel each: the lecture method's two distributions round by round, or the default's narrowing interval."""
    figure, axes = panels(title, len(calibrations))
    for panel, (name, calibration) in zip(axes, calibrations.items(), strict=True):
        (_draw_rounds if calibration.rounds else _draw_interval)(panel, calibration)
        panel.set_ylabel(name, parse_math=False)
        panel.set_ylim(calibration.low, calibration.high)
        panel.legend(fontsize="small", frameon=False)
    try:
        figure.savefig(path, dpi=120)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write the plot to {path}: {error}. Name another file, such as plot.png.") from None


def _draw_rounds(panel: Axes, calibration: Calibration) -> None:
    rounds = calibration.rounds
    shown = np.linspace(0, len(rounds) - 1, min(len(rounds), MOST_ROUNDS)).round().astype(int)
    for place, number in enumerate(shown):
        for side, name, colour in ((-1, "human", COLOURS[1]), (1, "shield", COLOURS[0])):
            mean, sd = getattr(rounds[number], name)
            z = np.linspace(-3, 3, 61)
            outline = place + side * 0.45 * np.exp(-(z**2) / 2)
            panel.fill_betweenx(mean + sd * z, place, outline, color=colour, alpha=0.7, label=None if place else name)
    panel.set_xticks(range(len(shown)), [str(number) for number in shown])
    panel.set_xlabel("round of ten ratings")


def _draw_interval(panel: Axes, calibration: Calibration) -> None:
    counts = np.unique(np.linspace(0, calibration.ratings, MOST_POINTS).round().astype(int))
    middle, low, high = np.array([(then.estimate, *then.interval()) for then in map(calibration.after, counts)]).T
    panel.plot(counts, middle, color=COLOURS[0], label="estimate")
    panel.fill_between(counts, low, high, color=COLOURS[0], alpha=0.2, linewidth=0, label="95% interval")
    if not calibration.problem:
        panel.axhline(calibration.safe_value(), color=COLOURS[6], linestyle="--", label="safe value")
    panel.set_xlabel("ratings")
