"""Finds a bank's left and right, from how its sightings move.

Detectors usually come in rows of neighbours. If one action sweeps sightings along the rows and another sweeps them back
as fast, the two are *twins*: seen in a mirror, which reverses every row, each does what the other did.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.learners.heed.features import Floats, Ints

_SHORTEST_ROW, _MOST_ACROSS, _LEAST_WITHIN = 3, 0.02, 0.7
_LEAST_STAYING, _LEAST_Z, _LEAST_AGREEMENT, _MOST_FASTER = 0.4, 2.0, 0.6, 3.0

Firing = NDArray[np.bool_]


class Mirror(NamedTuple):
    """How many detectors make a row, and the twins."""

    row: int
    one: int
    other: int

    def images(self, detectors: int) -> Ints:
        """Which feature each becomes in the mirror: first the constant, then the detectors."""
        reversed_rows = np.arange(detectors).reshape(-1, self.row)[:, ::-1].ravel()
        return np.append(0, 1 + reversed_rows).astype(np.int32)

    def twins(self, actions: int) -> Ints:
        """Which action each becomes in the mirror."""
        twins = np.arange(actions, dtype=np.int32)
        twins[[self.one, self.other]] = self.other, self.one
        return twins


def find_mirror(firing: Firing, match: Floats, ends: NDArray[np.bool_]) -> Mirror | None:
    """The mirror that some consecutive steps show, if they leave no doubt."""
    twins = _find_twins(firing, match, ends)
    row = twins and _find_row(firing)
    return Mirror(row, *twins) if twins and row else None


def _find_twins(firing: Firing, match: Floats, ends: NDArray[np.bool_]) -> list[int] | None:
    before, after = firing[:-1], firing[1:]
    # A sighting that jumps was moved by something other than the action.
    stays = (before & after).sum(axis=1) > _LEAST_STAYING * np.maximum(before.sum(axis=1), after.sum(axis=1))
    taken = match[:-1] * (stays & ~ends[:-1])[:, None]
    sweeps = np.sign((before[:, :-1] & after[:, 1:]).sum(axis=1) - (before[:, 1:] & after[:, :-1]).sum(axis=1))
    net, moves = sweeps @ taken, np.abs(sweeps) @ taken
    speeds = net / (taken.sum(axis=0) + 1)
    twins = [int(speeds.argmin()), int(speeds.argmax())]
    net, moves, speeds = net[twins] * (-1, 1), moves[twins], np.abs(speeds[twins])
    clear = (net > 0) & (net >= _LEAST_Z * np.sqrt(moves)) & (net >= _LEAST_AGREEMENT * moves)
    return sorted(twins) if clear.all() and speeds.max() <= _MOST_FASTER * speeds.min() else None


def _find_row(firing: Firing) -> int | None:
    """Neighbours fire together, but the end of one row and the start of the next do not."""
    size, together = firing.shape[1], (firing[:, :-1] & firing[:, 1:]).sum(axis=0)
    seams = {row: np.arange(1, size) % row == 0 for row in range(_SHORTEST_ROW, size + 1) if size % row == 0}
    row, *longer = (row for row in seams if together[seams[row]].sum() <= _MOST_ACROSS * together.sum())
    # Two things in view can bridge a seam by chance, so that two rows pass for one.
    within = [together[seams[part] & ~seams[row]].mean() for part in seams if part < row and row % part == 0]
    is_whole = all(each >= _LEAST_WITHIN * together.mean() for each in within)
    is_reached = row == size or (firing[:, :-1] | firing[:, 1:])[:, seams[row]].any()
    return row if is_whole and is_reached and all(each % row == 0 for each in longer) else None
