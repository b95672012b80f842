"""Actions as a few options to choose among, which is all that the fit knows of them."""

from typing import Any

import numpy as np

from goodbot.errors import InputError
from goodbot.learners.boundary import BoxActions, DiscreteActions, Vector
from goodbot.learners.heed.features import Floats

FORBIDDEN = -1e4
# A trained policy starts with these log-odds of being right, and its other actions keep their order below it.
HEAD_START, RUNNER_UP = 1.5, 1.0
LEVELS, TOLERANCE = 7, 0.2


class DiscreteOptions:
    """One option for each action."""

    def __init__(self, actions: DiscreteActions) -> None:
        self.size = self.width = actions.size
        self._everything = actions.read_mask(None)

    def offset(self, advice: Vector | None, allowed: Any) -> Floats:
        """The preferences before any press, given a trained policy's score for each action."""
        offset = np.zeros(self.size, dtype=np.float32)
        if advice is not None:
            advice = np.where(allowed, advice, -np.inf)
            if self.size > 2:
                offset[:] = np.searchsorted(np.sort(advice), advice) * RUNNER_UP / (self.size - 2)
            best = advice.argmax()
            offset[best] = HEAD_START + np.log(max(1.0, np.exp(offset[allowed]).sum() - np.exp(offset[best])))
        if allowed is not self._everything:
            offset[~allowed] = FORBIDDEN
        return offset

    def mark(self, match: Floats, action: int, advice: Vector | None) -> None:
        """Write how well each option agrees with an action."""
        match.fill(0)
        match[action] = 1

    def choose(self, preferences: Any, advice: Vector | None) -> int:
        """The most preferred action."""
        return int(preferences.argmax())


class BoxOptions:
    """For each number of the action, evenly spaced levels, and a trained policy's own value if there is one.

    A press about an action also speaks, less surely, of the levels near it.
    """

    def __init__(self, actions: BoxActions, advised: bool) -> None:
        self._span = actions.high - actions.low
        if not (self._span < 1e30).all():
            raise InputError("Heed needs finite bounds on a Box of actions. Give the action space its real limits.")
        self._span[self._span == 0] = 1.0
        self._levels = np.linspace(actions.low, actions.high, LEVELS, axis=1)
        self.width = LEVELS + advised
        self.size = actions.size * self.width

    def offset(self, advice: Vector | None, allowed: None) -> Floats:
        """The preferences before any press, given a trained policy's action."""
        offset = np.zeros(self.size, dtype=np.float32)
        if advice is not None:
            offset[LEVELS :: self.width] = HEAD_START + np.log(LEVELS) / 2
        return offset

    def mark(self, match: Floats, action: Vector, advice: Vector | None) -> None:
        """Write how well each option agrees with an action."""
        match[:] = self._closeness(self._values(advice), action).ravel()

    def choose(self, preferences: Any, advice: Vector | None) -> Vector:
        """The mean of the options around the most preferred one, or exactly the trained policy's value."""
        values, preferences = self._values(advice), preferences.reshape(-1, self.width)
        shares = np.exp(2.0 * (preferences - preferences.max(axis=1, keepdims=True)))
        # With nothing to choose between the levels, the middle one wins.
        best = (preferences - 1e-6 * abs(np.arange(self.width) - LEVELS // 2)).argmax(axis=1)
        favourite = values[np.arange(len(values)), best]
        shares = shares[:, :LEVELS] * self._closeness(self._levels, favourite) + 1e-30
        mean = (shares * self._levels).sum(axis=1) / shares.sum(axis=1)
        return np.asarray(np.where(best == LEVELS, favourite, mean))

    def _values(self, advice: Vector | None) -> Vector:
        return self._levels if advice is None else np.column_stack([self._levels, advice])

    def _closeness(self, values: Vector, action: Vector) -> Vector:
        closeness: Vector = np.exp(-0.5 * ((values - action[:, None]) / (TOLERANCE * self._span[:, None])) ** 2)
        return closeness
