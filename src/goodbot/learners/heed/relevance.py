"""Which dense features matter to this person: their prior variances are estimated along with the weights.

This is MacKay's update, with a prior that is worth `ν` weights:

    v ← (ν·v₀ + Σ w²) / (ν + Σ γ)        γ = 1 - posterior variance / v

So a lesson starts with a nearly linear policy, which few presses can pin down, and bends only where presses ask it to.
"""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Features
from goodbot.learners.heed.fit import Rows, Weights

CONVICTION = 0.5
# With a much wider prior the policy becomes so sure that it takes all blame for slips, and never recovers.
_FASTEST, _MOST = 1.6, 10.0
_MOST_FEATURES, _MOST_ROWS = 160, 2048


def reweigh(features: Features, weights: Weights, rows: Rows, filled: int, run: int) -> None:
    """Update the features' `emphasis`. A `run` of consecutive rows shares its presses, so it counts as one."""
    if features.local or len(features.prior) > _MOST_FEATURES or filled < run:
        return
    squares = (weights.dense**2).sum(axis=0) / features.prior
    squares, known = (np.bincount(features.kinds, each) for each in (squares, _known(weights, rows, filled, run)))
    wanted, emphasis = ((CONVICTION + squares) / (CONVICTION + known))[features.kinds], features.emphasis
    # None falls below its prior: a feature that has not mattered yet may only be waiting for its turn in the lesson.
    emphasis[:] = wanted.clip(emphasis / _FASTEST, emphasis * _FASTEST).clip(1.0, _MOST)
    # A detector that stood out from those that fire with it would rule in places that no lesson has reached.
    if features.is_sparse[0]:
        emphasis[: 1 + features.size] = 1.0


def _known(weights: Weights, rows: Rows, filled: int, run: int) -> Vector:
    """`Σ γ` for each feature, with the scatter of the runs' gradients for the information about its weights."""
    runs = np.arange(filled // run * run).reshape(-1, run)[:: 1 + filled // _MOST_ROWS]
    options, size = weights.dense.shape
    gradients = (rows.alpha[runs].transpose(0, 2, 1) @ rows.dense[runs]).reshape(-1, size).astype(np.float64)
    gradients *= np.sqrt(weights.dense_variances)
    free = max(1, options - 1)
    information = gradients.T @ gradients * (filled / runs.size / free)
    return np.asarray(free * (1 - np.linalg.inv(np.eye(size) + information).diagonal()))
