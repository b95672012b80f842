"""Exploration that a person can follow."""

import math
from collections.abc import Callable

from goodbot.learners.boundary import Vector

HOLD_S = 0.5


class Whims:
    """Keeps the same noise over consecutive steps for a moment, so that a trial lasts long enough to be judged."""

    def __init__(self) -> None:
        self._noise: Vector
        self._until_s, self._step = -math.inf, -1

    def at(self, step: int, now_s: float, draw: Callable[[], Vector]) -> Vector:
        """The noise for a step. It is drawn afresh if the time is unknown, or no step was observed since the last."""
        if not (step == self._step + 1 and 0 < self._until_s - now_s <= HOLD_S):
            self._noise, self._until_s = draw(), now_s + HOLD_S
        self._step = step
        return self._noise
