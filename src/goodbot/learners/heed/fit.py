"""The wanted policy, fitted to the evidence about each remembered step.

The policy is a softmax of `f = offset + w·φ(s)` with a Gaussian prior on `w`. If it gives a step's action the chance
`q`, and the presses are `L` times likelier if that action was right than if it was wrong, the step contributes

    weight · log(q·L + 1 - q)

The maximum has `w = Σ variance·φ(s)·α`, where `α` is that term's gradient in `f`. Dual coordinate ascent visits one
step at a time and moves its `α` towards the gradient, so any amount of work is useful and no step size is needed.

Options share the prior of their dense weights as far as their effects `E` are alike. Across options its covariance is
`own·I + KINSHIP·E·Eᵀ`, and one more weight belongs to the feature `E·z`: whether an option pushes along the motion.

If there is a mirror, each weight has the correlation `LIKENESS` with its image: the twin option's, for the mirrored
feature.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats, Ints

IDLE_VARIANCE, KINSHIP, PUSH_VARIANCE = 8.0, 0.85, 4.0
LIKENESS = 0.8
NO_MIRROR = np.zeros(0, np.int32), np.zeros(0, np.int32)
# Leaving a step out of the fit would lower its action's log-odds by about this many times its α.
_OWN_INFLUENCE = 4.0
_CERTAIN = 12.0
SETTLED = 1e-3

Slots = NDArray[np.int64]


class Weights(NamedTuple):
    """Weights for each option, and their prior variances. `idle` is shared by the actions known to change nothing."""

    dense: Floats
    tiles: Floats
    idle: Floats
    dense_variances: Floats
    tile_variances: Floats
    effects: Floats
    """`Eᵀ`, with a row for each linear feature or none."""
    twins: Ints
    images: Ints
    """What each option, and each of the first dense features, becomes in the mirror. Empty if there is none."""


class Rows(NamedTuple):
    """The steps being fitted. An option is a Discrete action, or one level of one number of a Box action."""

    dense: Floats
    tiles: Ints
    idle: NDArray[np.bool_]
    offset: Floats
    match: Floats
    """How well each option agrees with the action taken, from 0 to 1."""
    alpha: Floats
    weight: Floats
    evidence: Floats
    """`log L` from the presses."""
    silence: Floats
    """`log L` from the lack of presses."""
    chance: Floats
    """`q`, as it would be had this step been left out of the fit."""


@kernel(fastmath=True, inline="always")
def _add_preferences(
    dense_weights: Floats, tile_weights: Floats, dense: Floats, tiles: Ints, row: int, f: Floats
) -> None:
    for option in range(len(f)):
        total = np.float32(0)
        for column in range(dense.shape[1]):
            total += dense_weights[option, column] * dense[row, column]
        for column in range(tiles.shape[1]):
            total += tile_weights[np.uint32(tiles[row, column]), option]
        f[option] += total


@kernel(fastmath=True)
def add_preferences(dense_weights: Floats, tile_weights: Floats, dense: Floats, tiles: Ints, f: Floats) -> None:
    """Add `w·φ` for each row of features to that row of `f`."""
    for row in range(len(f)):
        _add_preferences(dense_weights, tile_weights, dense, tiles, row, f[row])


@kernel(fastmath=True, inline="always")
def _move_weights(w: Weights, rows: Rows, slot: int, change: Floats, shared: Floats, own: float) -> None:
    pushed = np.float32(0)
    for option in range(len(change)):
        shared[option] = own * change[option]
    for number in range(len(w.effects)):
        along = np.float32(0)
        for option in range(len(change)):
            along += w.effects[number, option] * change[option]
        for option in range(len(change)):
            shared[option] += np.float32(KINSHIP) * along * w.effects[number, option]
        pushed += np.float32(PUSH_VARIANCE) * along * rows.dense[slot, 1 + number]
    for option in range(len(change)):
        amount, dense_amount = change[option], shared[option]
        for number in range(len(w.effects)):
            w.dense[option, 1 + number] += pushed * w.effects[number, option]
        for column in range(rows.dense.shape[1]):
            w.dense[option, column] += dense_amount * w.dense_variances[column] * rows.dense[slot, column]
        for column in range(len(w.images)):
            mirrored = np.float32(LIKENESS) * dense_amount * w.dense_variances[column] * rows.dense[slot, column]
            w.dense[w.twins[option], w.images[column]] += mirrored
        for column in range(rows.tiles.shape[1]):
            w.tiles[np.uint32(rows.tiles[slot, column]), option] += amount * w.tile_variances[column]
        if rows.idle[slot, option]:
            w.idle[0] += amount * IDLE_VARIANCE


@kernel(fastmath=True, _nrt=False)
def add_rows(w: Weights, rows: Rows, slots: Slots, shares: Floats, own: float, room: Floats) -> None:
    """Add a share of each row's `α` to the weights. `room` has two rows of one number an option."""
    change, shared = room[0], room[1]
    for place in range(len(slots)):
        for option in range(len(change)):
            change[option] = shares[place] * rows.alpha[slots[place], option]
        _move_weights(w, rows, slots[place], change, shared, own)


@kernel(fastmath=True, inline="always")
def likelihood_ratio(rows: Rows, slot: int, power: float) -> float:
    """`L` to a power, short of certainty."""
    return math.exp(min(max(power * (rows.evidence[slot] + rows.silence[slot]), -_CERTAIN), _CERTAIN))


@kernel(fastmath=True, error_model="numpy", _nrt=False)
def visit(w: Weights, rows: Rows, slots: Slots, width: int, damping: float, own: float, room: Floats) -> None:
    """Improve the fit at each slot in turn, by steps that `damping` above 1 shortens.

    Every `width` options form one softmax.
    """
    f, shared, tile_reach = room[0], room[1], 0.0
    for column in range(len(w.tile_variances)):
        tile_reach += w.tile_variances[column]
    for slot in slots:
        chance, influence = _chance(w, rows, slot, width, f), 0.0
        ratio = likelihood_ratio(rows, slot, 1.0)
        pull = rows.weight[slot] * (ratio - 1) * chance / (chance * ratio + 1 - chance)
        curvature, distance = 0.0, 0.0
        for option in range(len(f)):
            alpha, gradient = rows.alpha[slot, option], pull * f[option]
            influence += alpha * rows.match[slot, option]
            curvature += abs(gradient) + abs(alpha)
            f[option] = gradient - alpha
            distance += abs(f[option])
        rows.chance[slot] = chance / (chance + (1 - chance) * math.exp(min(max(_OWN_INFLUENCE * influence, -5.0), 5.0)))
        if distance < SETTLED:
            continue
        reach = np.float32(tile_reach)
        for column in range(rows.dense.shape[1]):
            reach += w.dense_variances[column] * rows.dense[slot, column] * rows.dense[slot, column]
        for option in range(len(f)):
            pushed = np.float32(0)
            for number in range(len(w.effects)):
                pushed += w.effects[number, option] * rows.dense[slot, 1 + number]
            reach += np.float32(PUSH_VARIANCE) * pushed * pushed
        # A Newton step for this row alone. The term's curvature is at most about the size of its gradient.
        step = 1 / (1 + reach * damping * min(0.35 * curvature, 0.5))
        for option in range(len(f)):
            f[option] *= step
            rows.alpha[slot, option] += f[option]
        _move_weights(w, rows, slot, f, shared, own)


@kernel(fastmath=True, error_model="numpy")
def chances(w: Weights, rows: Rows, slots: Slots, width: int) -> Vector:
    """`q` for each slot."""
    f, found = np.empty(rows.match.shape[1], np.float32), np.empty(len(slots))
    for place, slot in enumerate(slots):
        found[place] = _chance(w, rows, slot, width, f)
    return found


@kernel(fastmath=True, inline="always")
def _chance(w: Weights, rows: Rows, slot: int, width: int, f: Floats) -> float:
    """Return `q`, and leave `∂log q / ∂f` in `f`."""
    for option in range(len(f)):
        f[option] = rows.offset[slot, option] + w.idle[0] * rows.idle[slot, option]
    _add_preferences(w.dense, w.tiles, rows.dense, rows.tiles, slot, f)
    chance = 1.0
    for first in range(0, len(f), width):
        chance *= _log_chance_gradient(f, rows.match, slot, first, first + width)
    return min(max(chance, 1e-6), 1 - 1e-6)


@kernel(fastmath=True, inline="always")
def _log_chance_gradient(f: Floats, match: Floats, slot: int, first: int, end: int) -> float:
    """Return `q = Σ π·match` for one softmax, and replace its preferences with `∂log q / ∂f = π·(match / q - 1)`."""
    highest, total, matched = f[first], 0.0, 1e-30
    for option in range(first, end):
        highest = max(highest, f[option])
    for option in range(first, end):
        f[option] = math.exp(max(f[option] - highest, np.float32(-40)))
        total += f[option]
        matched += f[option] * match[slot, option]
    for option in range(first, end):
        f[option] *= match[slot, option] / matched - 1 / total
    return matched / total
