"""What has been seen of a small discrete world: which states are neighbours, and where each action leads."""

import numpy as np
from numpy.typing import NDArray

from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.features import MOST_RELATED, Features

JOINS_GROUP = 0.8
UNTRIED, ENDING = -1, -2
_MOST_MOVES = 2**15
_MOST_SURPRISES, _FORGIVEN_SURPRISES = 0.1, 2
_REPEATS, _SURPRISES, _FROM, _BY, _TO = range(5)


class Map:
    """A table of moves. Its last row, like that of `groups`, stands for an observation with a number left out."""

    def __init__(self, features: Features, actions: int, rng: np.random.RandomState) -> None:
        self.groups = groups = features.tilings.groups
        self._levels, self._strides = features.levels, features.tilings.cuts[: features.size, 3].copy()
        self.seen = np.zeros(len(groups), dtype=np.bool_)
        self.idle = np.zeros((len(groups), actions), dtype=np.bool_)
        self.after = np.full((len(groups), actions), UNTRIED, dtype=np.int32)
        """The state that an action led to last time, or that it will lead back to if it undoes the way in."""
        self.barred = np.zeros_like(self.idle)
        """What the mask forbade on the latest visit."""
        self.is_small = actions <= MOST_RELATED and self.after.size <= _MOST_MOVES
        """Whether moves may be added, and routes worked out after each."""
        self._undoes = np.zeros((actions, actions) if self.is_small else (0, 0), dtype=np.int32)
        """Positive for two actions of which one nearly always leads back from the other."""
        self._tallies = np.array([0, 0, 0, 0, UNTRIED], dtype=np.int64)
        self._joins = rng.random(groups.shape) < JOINS_GROUP

    def state(self) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        moves: Arrays = {"idle": self.idle, "after": self.after, "undoes": self._undoes, "tallies": self._tallies}
        return moves | {"barred": self.barred, "groups": self.groups, "seen": self.seen}

    def is_sound(self, state: Arrays) -> bool:
        """Whether a kernel can safely be given this state."""
        least = {"groups": 0, "after": ENDING}
        within = all(((state[name] >= low) & (state[name] < len(self.groups))).all() for name, low in least.items())
        return within and 0 <= state["tallies"][_BY] < self.after.shape[1]

    def state_of(self, numbers: Vector) -> int:
        """The state that an observation's numbers stand for."""
        return int(numbers.dot(self._strides))

    def numbers(self) -> Vector:
        """For each state, the numbers from which its features are made."""
        return np.asarray(np.arange(len(self.groups) - 1)[:, None] // self._strides % self._levels)

    @property
    def is_reliable(self) -> bool:
        """Whether an action nearly always leads where it did before."""
        return bool(self._tallies[_SURPRISES] < _FORGIVEN_SURPRISES + _MOST_SURPRISES * self._tallies[_REPEATS])

    def add_visit(self, state: int, next_state: int) -> bool:
        """Whether a state is reached for the first time. It then joins most neighbourhoods of the one before."""
        self.seen[state] = True
        if self.seen[next_state]:
            return False
        self.seen[next_state] = True
        np.copyto(self.groups[next_state], self.groups[state], where=self._joins[next_state])
        return True

    def add_move(self, state: int, action: int, to: int, allowed: NDArray[np.bool_]) -> bool:
        """Note that an action led to a state or to the `ENDING`. Returns whether that changes any route."""
        ways, tallies, was_reliable = self.after[state], self._tallies, self.is_reliable
        news = ways[action] != to or (self.barred[state] == allowed).any()
        if ways[action] != UNTRIED:
            tallies[_REPEATS] += 1
            tallies[_SURPRISES] += ways[action] != to
        ways[action], self.idle[state, action], self.barred[state] = to, to == state, ~allowed
        if to not in (state, ENDING):
            if tallies[_TO] == state:
                pair = [tallies[_BY], action]
                self._undoes[pair, pair[::-1]] += 1 if to == tallies[_FROM] else -2
            tallies[_FROM:] = state, action, to
            back = (self._undoes[action] > 0) & (self.after[to] == UNTRIED)
            self.after[to, back] = state
            news = news or back.any()
        return bool(news or self.is_reliable != was_reliable)
