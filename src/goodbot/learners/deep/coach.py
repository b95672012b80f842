"""Deep COACH (Arumugam et al., 2019): COACH's gradient, replayed with importance weights and an entropy bonus.

    e ← λe + π(a|s)/p·∇log π(a|s)        θ ← θ + α·(mean(f·e) + β·∇entropy)

where `p` is the action's probability when it was taken. Unrolled, the step `k` before the one meant has the credit
`λ^k` and contributes `f·λ^k·∇π(a|s)/p`.
"""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from goodbot.learners.boundary import Allowed, Vector
from goodbot.learners.deep.replaying import Pairs, ReplayingLearner, ReplaySettings, softmax
from goodbot.records import Press

# An action that someone else chose may have had almost no chance, and would then outweigh everything.
_LEAST_CHANCE = 0.05


class DeepCoachSettings(ReplaySettings):
    """`trace` is λ for each step, and `entropy` is β for each unit of credit."""

    trace: float = Field(0.35, ge=0, le=1)
    entropy: float = Field(0.2, ge=0)


class DeepCoach(ReplayingLearner):
    """Deep COACH for pictures or numbers."""

    method = "deep-coach"
    settings_type = DeepCoachSettings

    def _trace(self, press: Press) -> float:
        return float(self.options.trace if press.trace is None else press.trace)

    def _probabilities(self, x: Vector, allowed: Allowed) -> Vector:
        """The softmax policy itself, of which the agent takes the likeliest action."""
        return softmax(self._look(x, allowed)[1])

    def _loss(self, outputs: Tensor, pairs: Pairs) -> Tensor:
        log_policy = outputs.masked_fill(torch.from_numpy(~pairs.allowed), -30.0).log_softmax(1)
        gains = np.zeros(outputs.shape, dtype=np.float32)
        gains[np.arange(len(gains)), pairs.action] = pairs.value / np.maximum(pairs.chance, _LEAST_CHANCE)
        objective = log_policy.exp() * torch.from_numpy(gains).sub(log_policy, alpha=self.options.entropy)
        return objective.sum(1) @ torch.from_numpy(-pairs.credit / len(outputs))
