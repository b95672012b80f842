"""The plot of where taught robots drive in their tests."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from goodbot.experiments.plots import COLOURS, panels, save
from goodbot.experiments.robot.trials import Outcome
from goodbot.worlds.robot.camera import ORANGE, PINK
from goodbot.worlds.robot.features import colour_text
from goodbot.worlds.robot.room import SIDE_M

_STYLES: dict[str, dict[str, Any]] = {
    "passed": {"color": COLOURS[0]},
    "failed": {"color": COLOURS[6], "linestyle": ":"},
    "ball": {"marker": "o", "color": colour_text(PINK), "linestyle": ""},
    "cylinder": {"marker": "s", "color": colour_text(ORANGE), "linestyle": ""},
}


def plot_paths(outcomes: Mapping[str, Mapping[str, Sequence[Outcome]]], path: Path) -> None:
    """A row for each learner and a column for each behaviour, from `outcomes[learner][behaviour]`."""
    cells = [(name, *cell) for name, row in outcomes.items() for cell in row.items()]
    rows = len(outcomes)
    figure, axes = panels("Paths from unseen starts, after lessons by simulated trainers", len(cells) // rows, rows)
    figure.set_size_inches(3.0 * len(cells) // rows, 3.1 * rows + 0.8)
    for panel, (name, behaviour, trials) in zip(axes, cells, strict=True):
        for trial in trials:
            track = np.array(trial.path)
            panel.plot(*track.T, linewidth=1.2, **_STYLES["passed" if trial.passed else "failed"])
            for item, spot in trial.placed:
                panel.plot(*spot, markersize=4, **_STYLES[item])
        title = f"{name}: {behaviour}"
        panel.set(title=title, xlim=(0, SIDE_M), ylim=(SIDE_M, 0), aspect="equal", xlabel="m")
    handles = [Line2D([], [], label=label, **style) for label, style in _STYLES.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False)
    save(figure, path)
