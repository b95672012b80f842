"""What each action does to the observation, which says a good deal about the policy before any press does.

A sensible policy rates an action by where it moves the observation. So actions with opposite effects should have
opposite weights, and it is common to push along the motion or against it, as in swinging and braking.
"""

import numpy as np
from numpy.typing import NDArray

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats

_RIDGE, _DOUBT, _REFITS = 0.1, 4.0, 3


def estimate_effects(z: Vector, match: Floats, ends: NDArray[np.bool_], width: int) -> Vector:
    """How each option moves each standardised number, given consecutive steps.

    The scale is free of units: if the effects are certain, their squares add up to the options' degrees of freedom.
    """
    options, within = match.shape[1], ~(ends[:-2] | ends[1:-1])
    moves = np.diff(z, axis=0)
    # Forces such as gravity change smoothly, so they nearly cancel when a move is compared with the one before.
    jolts = np.diff(moves, axis=0)[within]
    causes = np.column_stack([np.diff(match[:-1], axis=0), moves[:-1]])[within]
    if len(jolts) < 2:
        return np.zeros((options, z.shape[1]))
    weights = np.ones(len(jolts))
    for _ in range(_REFITS):
        weighted = causes.T * weights
        slopes = np.linalg.solve(weighted @ causes + _RIDGE * np.eye(len(weighted)), weighted @ jolts)
        errors = jolts - causes @ slopes
        # A collision is no effect of the action.
        usual = np.median(np.abs(errors), axis=0) + 0.1 * errors.std(axis=0) + 1e-9
        weights = 1 / (1 + ((errors / usual) ** 2).mean(axis=1) / 9)
    groups = slopes[:options].reshape(-1, width, z.shape[1])
    effects = (groups - groups.mean(axis=1, keepdims=True)).reshape(options, -1)
    noise = weights @ errors**2 / max(weights.sum() - options, 0.5)
    explained = weights @ (causes[:, :options] @ effects) ** 2
    trust = explained / (explained + _DOUBT * options * noise + 1e-12)
    effects *= trust**2
    sizes = (effects**2).sum(axis=0) + 1e-30
    return np.asarray(effects * (sizes @ trust) / sizes.sum() * np.sqrt((options - len(groups)) / sizes.sum()))
