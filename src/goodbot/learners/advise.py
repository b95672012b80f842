"""Advise (Griffith et al., 2013): a press says that an action is or is not optimal, and is true with probability C.

    π(a) ∝ π_RL(a)·exp(Δ(s, a)·logit C)

where Δ is praise minus blame. `π_RL` is a Boltzmann policy over Q-learning's values.
"""

import math
from typing import Any

import numpy as np
from pydantic import Field

from goodbot.learners.credit import assign_credit
from goodbot.learners.linear import LinearLearner
from goodbot.learners.q_learning import ValueSettings, q_observe
from goodbot.learners.tables import Tables, nudge, row_of, rule_kernel

_DELTA = 1


class AdviseSettings(ValueSettings):
    """`consistency` is C. `temperature` is that of the Boltzmann policy, in units of reward."""

    consistency: float = Field(0.9, ge=0.5, lt=1)
    temperature: float = Field(0.5, gt=0)
    greedy: bool = False


@rule_kernel
def advise_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Count a press, whatever its size."""
    first, end = assign_credit(t, count, at_s, step, 0.0)
    for number in range(first, end):
        row = row_of(t, number)
        nudge(t, _DELTA, row, t.steps[row].action, np.sign(value) * t.steps[row].weight)
    return first, end


class Advise(LinearLearner):
    """Policy shaping of a Q-learner."""

    method = "advise"
    settings_type = AdviseSettings
    observe_kernel = q_observe
    hear_kernel = advise_hear
    layers = 2
    looks_ahead = True

    def _rule(self) -> dict[str, Any]:
        odds = self.options.consistency / (1 - self.options.consistency)
        return {**super()._rule(), "mix": self.options.temperature * math.log(odds)}
