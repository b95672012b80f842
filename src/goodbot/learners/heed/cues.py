"""Lure training: behaviour that earns a large reward should hold without the cue that led to it."""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.memory import Memory

_SHARE_OF_STRONGEST, _LEAST_SUPPORT, _LEAST_LEFT = 0.2, 0.5, 0.15
_LEAST_MATCH, _MOST_OVERLAP, _LEAST_SAID, _MOST_CARRIED = 0.6, 0.2, 0.05, 600


def without_cues(memory: Memory, slots: Slots, judged: Vector) -> tuple[Slots, Vector]:
    """The slots whose action was already cued, and their numbers with the cues left out.

    A cue is a discrete value, or the presence of something, whose weights favour the action that was taken. In a bank
    it is a detector that has often been `judged`. If nothing else is left to go by, there is nothing for the behaviour
    to attach to.
    """
    features, numbers = memory.features, memory.numbers[slots]
    support = judged * (numbers > 0) if features.is_bank else _support(memory, slots)
    strongest = support.max(axis=1, keepdims=True)
    cues = (support > _SHARE_OF_STRONGEST * strongest) & (strongest > _LEAST_SUPPORT)
    left = np.where(cues, 0.0, np.where(features.is_strength, numbers, 1.0)).sum(axis=1)
    useful = cues.any(axis=1) & (left > features.is_bank * _LEAST_LEFT * numbers.sum(axis=1))
    return slots[useful], np.where(cues, np.where(features.is_strength, 0.0, np.nan), numbers)[useful]


def _support(memory: Memory, slots: Slots) -> Vector:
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


def in_parallel(memory: Memory, lure: Vector, companion: Vector, judged: Vector) -> tuple[Slots, Vector]:
    """Slots that were taught with the lure alone, and their numbers as if its companion had stood there instead.

    A bank often has the same detectors for each kind of thing, a fixed number of places apart. Each sighting of the
    companion then repeats the lure's at that distance, among detectors that have hardly been `judged`. If no distance
    fits, there are no such slots.
    """
    size = len(judged)
    shifts = np.array([np.eye(size, k=distance) for distance in range(1 - size, size)])
    matches = np.tensordot(shifts, lure.T @ companion) / (np.linalg.norm(lure) * np.linalg.norm(companion))
    matches[shifts @ judged @ judged > _MOST_OVERLAP * judged @ judged] = 0
    shift, slots = shifts[matches.argmax()], memory.before(memory.added, _MOST_CARRIED)[::-1]
    numbers, firing = memory.numbers[slots], memory.features.firing
    movable = shift.any(axis=1) & ((judged > _LEAST_SUPPORT) | ~firing(companion).any(axis=0))
    alone = firing(numbers).any(axis=1) & ~(firing(numbers) & ~movable).any(axis=1)
    taught = alone & (np.abs(memory.said(slots)) > _LEAST_SAID) & (matches.max() > _LEAST_MATCH)
    return slots[taught], numbers[taught] @ shift
