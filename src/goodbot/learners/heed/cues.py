"""Lure training: behaviour that earns a large reward should hold without the cue that led to it."""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.memory import Memory

_SHARE_OF_STRONGEST, _LEAST_SUPPORT, _LEAST_LEFT = 0.2, 0.5, 0.15
_LEAST_MATCH, _MOST_OVERLAP, _LEAST_OBEYED = 0.6, 0.2, 0.7
_TAUGHT, _MOST_CARRIED = 2.5, 600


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


def find_parallel(memory: Memory, cued: Slots, companion: Vector, judged: Vector) -> Vector | None:
    """A matrix that turns a sighting of the lure into the same sighting of its companion, if they are to be alike.

    A bank often has the same detectors for each kind of thing, a fixed number of places apart. Each sighting of the
    companion then repeats the lure's at that distance, among detectors that have hardly been `judged`. They are to be
    alike only if the `cued` slots did what the lure had been taught to call for.
    """
    lure, size = memory.numbers[cued] - companion, len(judged)
    shifts = np.array([np.eye(size, k=distance) for distance in range(1 - size, size)])
    matches = np.tensordot(shifts, lure.T @ companion) / (np.linalg.norm(lure) * np.linalg.norm(companion))
    matches[shifts @ judged @ judged > _MOST_OVERLAP * judged @ judged] = 0
    called_for = memory.preferences(lure).reshape(len(cued), -1, memory.width).argmax(axis=2, keepdims=True)
    obeyed = np.take_along_axis(memory.rows.match[cued].reshape(len(cued), -1, memory.width), called_for, axis=2)
    return shifts[matches.argmax()] if matches.max() > _LEAST_MATCH and obeyed.mean() > _LEAST_OBEYED else None


def carriable(memory: Memory, shift: Vector, judged: Vector) -> Slots:
    """The most telling slots that saw the lure alone, except where its companion has been taught for itself."""
    slots = np.sort(np.argsort(-np.abs(memory.said(slice(memory.filled))), kind="stable")[:_MOST_CARRIED])
    firing = memory.features.firing(memory.numbers[slots])
    movable = shift.any(axis=1) & (judged > 0) & (shift @ judged < _TAUGHT)
    return np.asarray(slots[firing.any(axis=1) & ~(firing & ~movable).any(axis=1) & (memory.said(slots) != 0)])
