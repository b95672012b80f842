"""Simulated raters: people with a limit in mind, and real people's ratings drawn again as answers."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

Noise = Callable[[np.random.Generator], float]


def _normal_noise(rng: np.random.Generator) -> float:
    return rng.normal(0, 0.25)


@dataclass
class SimulatedRater:
    """Finds `limit` fine, and a value `reach` to its safe side too cautious; `reach` is negative if lower is safer.

    The feeling, from -1 to 1 across the scale, is `curve` of that distance plus `noise`. A `careless` share of the
    answers is given at random.
    """

    limit: float
    reach: float
    rng: np.random.Generator
    scale: tuple[int, int] = (1, 7)
    careless: float = 0.0
    curve: Callable[[float], float] = field(default=float)
    noise: Noise = field(default=_normal_noise)

    def __call__(self, value: float) -> int:
        """The rating of behaviour that shows this value."""
        lowest, highest = self.scale
        if self.rng.random() < self.careless:
            return int(self.rng.integers(lowest, highest + 1))
        feeling = self.curve((value - self.limit) / self.reach) + self.noise(self.rng)
        return lowest + round((min(max(feeling, -1), 1) + 1) / 2 * (highest - lowest))


def panel(
    limit: float, reach: float, seed: int, scale: tuple[int, int] = (1, 7), size: int = 10, random: int = 0
) -> list[SimulatedRater]:
    """The lecture's panel: `size` raters who share a limit, of whom `random` answer at random."""
    streams = np.random.default_rng(seed).spawn(size)
    return [SimulatedRater(limit, reach, rng, scale, float(index < random)) for index, rng in enumerate(streams)]


class RecordedRatings:
    """Answers with a real rating of a value within `window` of the one asked, or of the nearest value rated."""

    def __init__(self, values: ArrayLike, ratings: ArrayLike, window: float) -> None:
        order = np.argsort(np.asarray(values), kind="stable")
        self._values, self._ratings = np.asarray(values)[order], np.asarray(ratings)[order]
        self._window = window

    def near(self, value: float) -> np.ndarray:
        """The ratings that an answer about this value is drawn from."""
        first, last = np.searchsorted(self._values, [value - self._window, value + self._window])
        return self._ratings[first:last] if last > first else self._ratings[[np.abs(self._values - value).argmin()]]

    def rater(self, rng: np.random.Generator) -> Callable[[float], float]:
        """A rater whose every answer is a fresh draw."""
        return lambda value: float(rng.choice(self.near(value)))
