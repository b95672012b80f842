"""Deep TAMER (Warnell et al., 2018): a network regresses the human reward, and the agent acts greedily on it.

loss = credit·(H(s, a) - f)²     for each pair of a press `f` and a step that it may be about
"""

import torch
from torch import Tensor

from goodbot.learners.deep.replaying import Pairs, ReplayingLearner, ReplaySettings


class DeepTamer(ReplayingLearner):
    """Deep TAMER for pictures or numbers."""

    method = "deep-tamer"
    settings_type = ReplaySettings

    def _loss(self, outputs: Tensor, pairs: Pairs) -> Tensor:
        predicted = outputs.gather(1, torch.from_numpy(pairs.action[:, None])).squeeze(1)
        return (predicted - torch.from_numpy(pairs.value)).square() @ torch.from_numpy(pairs.credit / len(outputs))
