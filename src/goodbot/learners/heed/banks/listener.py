"""Lure training for a bank, which often has the same detectors for each kind of thing, a fixed number of places apart.

A cue is then a detector that presses have often been about. What was taught for the lure is carried over to the thing
that stood beside it, its *companion*.
"""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.cues import without_cues
from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.listener import Listener
from goodbot.learners.heed.memory import Memory

_LEAST_LEFT = 0.15
_LEAST_MATCH, _MOST_OVERLAP, _LEAST_OBEYED = 0.6, 0.2, 0.7
_TAUGHT, _MOST_CARRIED = 2.5, 600


class BankListener(Listener):
    """A listener that knows which detectors have been taught."""

    # Too short a delay blames the very action that put a mistake right. Sightings are so alike from step to step that
    # the agent then dithers, which seems to confirm that delay. Too long a one only blurs.
    caution = 2.5

    def __init__(self, memory: Memory, options: int) -> None:
        super().__init__(memory, options)
        self._judged = np.zeros(memory.features.size)
        """For each detector, how many presses have been about single steps in which it fired."""

    def state(self) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        return super().state() | {"judged": self._judged}

    def _count_press(self, size: float, slots: Slots, shares: Vector) -> None:
        super()._count_press(size, slots, shares)
        self._judged += shares @ self.memory.features.firing(self.memory.numbers[slots])

    def _uncue(self, slots: Slots) -> tuple[Slots, Slots]:
        seen = self.memory.numbers[slots]
        cued, companion = without_cues(self.memory, slots, self._judged * (seen > 0), _LEAST_LEFT * seen.sum(axis=1))
        carried = self._carry_over(cued, companion) if len(cued) else cued
        return self._copy(cued, companion), carried

    def _carry_over(self, cued: Slots, companion: Vector) -> Slots:
        """Say of the companion what has been said of the lure, if the two are to be alike."""
        memory = self.memory
        shift = self._find_shift(cued, companion)
        if shift is None or not len(taught := self._carriable(shift)):
            return cued[:0]
        said = memory.said(taught)
        copies = self._copy(taught, memory.numbers[taught] @ shift)
        memory.rows.evidence[copies] = said
        # The companion now counts as taught, so no press is carried over twice.
        self._judged += self._judged @ shift
        return copies

    def _find_shift(self, cued: Slots, companion: Vector) -> Vector | None:
        """A matrix that turns a sighting of the lure into the same sighting of its companion.

        Each sighting of the companion must repeat the lure's at one distance, among detectors that have hardly been
        judged, and the `cued` slots must have done what the lure had been taught to call for.
        """
        memory, judged = self.memory, self._judged
        lure, size = memory.numbers[cued] - companion, len(judged)
        shifts = np.array([np.eye(size, k=distance) for distance in range(1 - size, size)])
        matches = np.tensordot(shifts, lure.T @ companion) / (np.linalg.norm(lure) * np.linalg.norm(companion))
        matches[shifts @ judged @ judged > _MOST_OVERLAP * judged @ judged] = 0
        shape = len(cued), -1, memory.width
        called_for = memory.preferences(lure).reshape(shape).argmax(axis=2, keepdims=True)
        obeyed = np.take_along_axis(memory.rows.match[cued].reshape(shape), called_for, axis=2)
        return shifts[matches.argmax()] if matches.max() > _LEAST_MATCH and obeyed.mean() > _LEAST_OBEYED else None

    def _carriable(self, shift: Vector) -> Slots:
        """The most telling slots that saw the lure alone, except where its companion has been taught for itself."""
        memory = self.memory
        slots = np.sort(np.argsort(-np.abs(memory.said(slice(memory.filled))), kind="stable")[:_MOST_CARRIED])
        firing = memory.features.firing(memory.numbers[slots])
        movable = shift.any(axis=1) & (self._judged > 0) & (shift @ self._judged < _TAUGHT)
        return np.asarray(slots[firing.any(axis=1) & ~(firing & ~movable).any(axis=1) & (memory.said(slots) != 0)])
