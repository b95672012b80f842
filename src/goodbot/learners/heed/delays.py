"""The reaction times that a person may have: a grid of medians and spreads, each with its density and prior.

When steps come at a steady pace, a delay and that delay plus one step explain the times of presses equally well, and
only their signs can tell them apart. So every median has the same spreads in seconds, and none wins by being sharper.
"""

import numpy as np
from numpy.typing import NDArray

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats

LONGEST_DELAY_S, BIN_S = 3.0, 0.025
BINS = round(LONGEST_DELAY_S / BIN_S)
_USUAL_MEDIAN_S, _USUAL_SPREAD = 0.45, 0.35
_SPREADS_S = (0.07, 0.12, 0.2, 0.33, 0.55)
_STRAY = 0.02

_GRID = [
    (median_s, spread_s)
    for median_s in [*np.linspace(0.05, 1.0, 20), *np.linspace(1.1, 2.0, 10)]
    for spread_s in _SPREADS_S
    if spread_s == _SPREADS_S[0] or spread_s < 0.75 * median_s
]
MEDIANS_S, _SPREAD_S = np.array(_GRID).T
# Log-normal in the median and in the relative spread. The last term allows for the grid's uneven spacing.
LOG_PRIOR: Vector = (
    -0.5 * (np.log(MEDIANS_S / _USUAL_MEDIAN_S) / 0.55) ** 2
    - 0.5 * (np.log(_SPREAD_S / MEDIANS_S / _USUAL_SPREAD) / 0.6) ** 2
    + np.log(np.where(MEDIANS_S > 1, 2, 1) / MEDIANS_S)
)


def _densities() -> Floats:
    """Log-normal, except that the sharpest are normal, so that their peaks are all equally high."""
    delays_s = (np.arange(BINS)[:, None] + 0.5) * BIN_S
    normal = np.exp(-0.5 * ((delays_s - MEDIANS_S) / _SPREAD_S) ** 2)
    skewed = np.exp(-0.5 * (np.log(delays_s / MEDIANS_S) * MEDIANS_S / _SPREAD_S) ** 2) * MEDIANS_S / delays_s
    shapes = np.where(_SPREADS_S[0] < _SPREAD_S, skewed, normal) / _SPREAD_S / np.sqrt(2 * np.pi)
    return np.asarray((1 - _STRAY) * shapes + _STRAY * np.exp(-delays_s), dtype=np.float32)


DENSITIES = _densities()
"""For each bin of delay and each point of the grid. A little is kept for stray presses."""


def to_bins(delays_s: Vector) -> NDArray[np.uint8]:
    """The bin of each delay. Longer ones share the last."""
    return np.minimum(np.maximum(delays_s, 0) / BIN_S, BINS - 1).astype(np.uint8)
