"""COACH for a Box of actions, with the Gaussian policy `a ~ N(μ(s), σ²)` and `μ = w·x(s)`.

    ∇log π(s, a) = (a - μ) / σ² · x(s)

Actions are measured from the middle of their range, in halves of it. Traces and credit are those of `Coach`.
"""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from pydantic import Field

from goodbot.learners.base import BaseLearner
from goodbot.learners.boundary import Vector
from goodbot.learners.coach import Coach, CoachSettings
from goodbot.learners.features import FeatureKind
from goodbot.learners.tamer import tamer_observe
from goodbot.learners.whims import Whims
from goodbot.records import Step


class GaussianCoachSettings(CoachSettings):
    """`spread` is σ. The settings about a softmax's preferences and its greedy choice do not apply."""

    # Features that look at one number at a time drag the mean the same way in states that want opposite actions.
    features: FeatureKind = "joint"
    step_size: float = Field(0.1, gt=0, le=1e6)
    spread: float = Field(0.5, gt=0)
    bias: float = Field(0.0, ge=0, le=0)


class GaussianCoach(Coach):
    """The mean is kept within the bounds, since beyond them every sample would be the same action."""

    settings_type = GaussianCoachSettings
    action_types = (spaces.Box,)
    # With no weight on silence, this kernel only remembers the step.
    observe_kernel = tamer_observe
    _probabilities = BaseLearner._probabilities

    def __init__(self, observation_space: Space[Any], action_space: Space[Any], seed: int = 0, **settings: Any) -> None:
        super().__init__(observation_space, action_space, seed, **settings)
        bounded = self.actions.high - self.actions.low < 1e30
        low, high = np.where(bounded, self.actions.low, -1.0), np.where(bounded, self.actions.high, 1.0)
        self._middle, self._unit = (low + high) / 2, np.where(high > low, (high - low) / 2, 1.0)
        self._limits = [(end - self._middle) / self._unit for end in (self.actions.low, self.actions.high)]
        self._unmasked = np.ones(self.actions.size, dtype=np.bool_)
        self._whims = Whims()

    def _mean(self, row: int) -> Vector:
        t = self.tables
        return np.asarray(np.clip(t.values[row] @ t.weights[0, t.indices[row]], *self._limits))

    def _act(self, x: Vector, allowed: Any) -> Any:
        now_s = self.tables.steps["shown_at_s"].item((self.steps_seen - 1) & self._last_row)
        noise = self._whims.at(self.steps_seen, now_s, lambda: self.rng.standard_normal(self.actions.size))
        return self._best(x, allowed) + self._unit * self.options.spread * noise

    def _best(self, x: Vector, allowed: Any) -> Any:
        return self._middle + self._unit * self._mean(self._encode(x))

    def _observe(self, step: Step, x: Vector, action: Any, next_x: Vector, allowed: Any, next_allowed: Any) -> None:
        super()._observe(step, x, 0, next_x, self._unmasked, self._unmasked)
        row = self.steps_seen & self._last_row
        self.tables.directions[row] = ((action - self._middle) / self._unit - self._mean(row)) / self.options.spread**2
