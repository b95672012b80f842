"""The latest steps, held until a press makes them worth fitting."""

import math

import numpy as np

from goodbot.learners.files import Arrays
from goodbot.learners.heed.delays import LONGEST_DELAY_S
from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.person import MOST_CANDIDATES

KEPT = 1024
NO_ROW = -1


class Recent:
    """A ring in which step `n` has the place `n % KEPT`."""

    def __init__(self, numbers: int, options: int) -> None:
        self.numbers = np.zeros((KEPT, numbers))
        self.offset = np.zeros((KEPT, options), dtype=np.float32)
        self.match = np.zeros((KEPT, options), dtype=np.float32)
        self.idle = np.zeros((KEPT, options), dtype=np.bool_)
        self.shown_at_s = np.full(KEPT, math.nan)
        self.ends = np.zeros(KEPT, dtype=np.bool_)
        self.row = np.full(KEPT, NO_ROW, dtype=np.int64)
        """The row of the memory that each step became."""

    def state(self, steps_seen: int) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        return {name: column[:steps_seen] for name, column in vars(self).items()}

    def shown_by(self, steps_seen: int, at_s: float) -> Slots:
        """The steps shown up to a moment, oldest first. If the clock once went back, those before that are left out."""
        steps = np.arange(max(0, steps_seen - KEPT), steps_seen)
        shown_at_s = self.shown_at_s[steps % KEPT]
        shown = shown_at_s <= at_s
        steps, shown_at_s = steps[shown], shown_at_s[shown]
        jumps = np.flatnonzero(shown_at_s[1:] < shown_at_s[:-1] - LONGEST_DELAY_S)
        return steps[jumps[-1] + 1 :] if len(jumps) else steps

    def moves(self, steps_seen: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The numbers, the actions and the episodes' ends of the steps in order."""
        places = np.arange(max(0, steps_seen - KEPT), steps_seen) % KEPT
        return self.numbers[places], self.match[places], self.ends[places]

    def candidates(self, shown: Slots, at_s: float) -> Slots:
        """The steps that a press may be about. The one on screen always is, however long it has been there."""
        latest = shown[-MOST_CANDIDATES:]
        timely = at_s - self.shown_at_s[latest % KEPT] < LONGEST_DELAY_S
        timely[-1] = True
        return np.asarray(latest[timely])

    def behaviour(self, shown: Slots, last: int) -> Slots:
        """The steps of an episode, up to one of them."""
        steps = np.arange(shown[0], last)
        ends = steps[self.ends[steps % KEPT]]
        return shown[(shown <= last) & (shown > (ends[-1] if len(ends) else -1))]
