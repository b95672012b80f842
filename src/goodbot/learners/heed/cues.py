"""Lure training: behaviour that earns a large reward should hold without the cue that led to it."""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.memory import Memory

_SHARE_OF_STRONGEST, _LEAST_SUPPORT = 0.2, 0.5


def without_cues(memory: Memory, slots: Slots, support: Vector, least_left: Vector | float = 0) -> tuple[Slots, Vector]:
    """The slots whose action was already cued, and their numbers with the cues left out.

    The cues are the numbers with the most `support`. If no more than `least_left` remains to go by, there is nothing
    for the behaviour to attach to.
    """
    features, numbers = memory.features, memory.numbers[slots]
    strongest = support.max(axis=1, keepdims=True)
    cues = (support > _SHARE_OF_STRONGEST * strongest) & (strongest > _LEAST_SUPPORT)
    left = np.where(cues, 0.0, np.where(features.is_strength, numbers, 1.0)).sum(axis=1)
    useful = cues.any(axis=1) & (left > least_left)
    return slots[useful], np.where(cues, np.where(features.is_strength, 0.0, np.nan), numbers)[useful]


def weighed_support(memory: Memory, slots: Slots) -> Vector:
    """How far the weights of each discrete value, or of each thing present, favour the action that was taken."""
    features, rows, weights = memory.features, memory.rows, memory.weights
    numbers, measured, singles = memory.numbers[slots], features.scales.measured, features.tilings.singles
    direction = rows.match[slots] - rows.match[slots].mean(axis=1, keepdims=True)
    support = np.zeros_like(numbers)
    linear = slice(1, 1 + len(measured))
    support[:, measured] = (direction @ weights.dense[:, linear]) * rows.dense[slots, linear]
    support *= features.is_strength & (numbers > 0)
    for index in np.flatnonzero(singles >= 0):
        support[:, index] = (direction * weights.tiles[rows.tiles[slots, singles[index]]]).sum(axis=1)
    return support
