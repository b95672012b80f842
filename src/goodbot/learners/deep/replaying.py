"""What Deep TAMER and Deep COACH share: each press is paired with the steps it may be about, and replayed."""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import Space
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from goodbot.learners.base import BaseLearner, Settings
from goodbot.learners.boundary import Allowed, Vector
from goodbot.learners.deep.network import Network
from goodbot.learners.files import Arrays
from goodbot.learners.views import copy_into
from goodbot.records import Credit, Press, Step

_RECENT, _MOST_PAIRS, _MOST_NUMBERS = 256, 2**14, 2**22


class ReplaySettings(Settings):
    """A batch of pairs is replayed `updates` times at each press, and once every `replay_every` steps."""

    step_size: float = Field(0.003, gt=0, le=1)
    delay_s: tuple[float, float] = (0.2, 0.8)
    batch: int = Field(64, ge=1, le=4096)
    updates: int = Field(2, ge=1, le=1000)
    replay_every: int = Field(10, ge=1)
    epsilon: float = Field(0.0, ge=0, le=1)


class Pairs(NamedTuple):
    """Steps with the press that each was paired with. `chance` is `π(a|s)` when the step was taken."""

    numbers: NDArray[np.float32]
    allowed: Allowed
    action: NDArray[np.int64]
    chance: NDArray[np.float32]
    credit: NDArray[np.float32]
    value: NDArray[np.float32]


def _empty(rows: int, numbers: int, actions: int) -> Pairs:
    columns = np.zeros((rows, numbers), np.float32), np.zeros((rows, actions), np.bool_), np.zeros(rows, np.int64)
    return Pairs(*columns, *(np.zeros(rows, np.float32) for _ in range(3)))


class ReplayingLearner(BaseLearner):
    """Acts greedily on a network's outputs. A method gives the loss, and how far back a press reaches."""

    def __init__(self, observation_space: Space[Any], action_space: Space[Any], seed: int = 0, **settings: Any) -> None:
        super().__init__(observation_space, action_space, seed, **settings)
        self.network = Network(observation_space, self.actions.size, self.seed)
        numbers = self.network.inputs.size
        self._recent = _empty(_RECENT, numbers, self.actions.size)
        self._shown_at_s, self._ends = np.full(_RECENT, math.nan), np.zeros(_RECENT, dtype=np.bool_)
        self._pairs = _empty(min(_MOST_PAIRS, max(_RECENT, _MOST_NUMBERS // numbers)), numbers, self.actions.size)
        self._paired = np.zeros(1, dtype=np.int64)
        self._latest: tuple[Vector, Any, Vector] | None = None

    @abstractmethod
    def _loss(self, outputs: Tensor, pairs: Pairs) -> Tensor:
        """What to minimise on a batch."""

    def _trace(self, press: Press) -> float:
        """The λ by which credit decays for each step further back."""
        return 0.0

    def interrupt(self) -> None:
        """The episode ended after the last observed step, although that step did not say so."""
        if self.steps_seen:
            self._ends[(self.steps_seen - 1) % _RECENT] = True

    def new_lesson(self) -> None:
        """Keep what was learned, and number steps from 0 again on a new clock."""
        self.steps_seen = 0

    def _look(self, x: Vector, allowed: Allowed) -> tuple[Any, Vector]:
        """An observation's kept numbers and outputs. Acting on it and then observing it runs the network once."""
        if self._latest is None or not np.array_equal(x, self._latest[0]):
            numbers = self.network.inputs.shrink(x)
            with torch.no_grad():
                self._latest = x, numbers, self.network(numbers[None]).numpy()[0].astype(np.float64)
        return self._latest[1], np.where(allowed, self._latest[2], -np.inf)

    def _greedy_shares(self, x: Vector, allowed: Allowed) -> Vector:
        outputs, epsilon = self._look(x, allowed)[1], self.options.epsilon
        best = outputs == outputs.max()
        return np.asarray((1 - epsilon) * best / best.sum() + epsilon * allowed / allowed.sum())

    def _probabilities(self, x: Vector, allowed: Allowed) -> Vector:
        return self._greedy_shares(x, allowed)

    def _act(self, x: Vector, allowed: Allowed) -> int:
        totals = self._greedy_shares(x, allowed).cumsum()
        return int(totals.searchsorted(self.rng.random() * totals[-1], side="right"))

    def _best(self, x: Vector, allowed: Allowed) -> int:
        return int(self._look(x, allowed)[1].argmax())

    def _observe(self, step: Step, x: Vector, action: int, next_x: Vector, allowed: Any, next_allowed: Any) -> None:
        recent, place = self._recent, self.steps_seen % _RECENT
        recent.allowed[place], recent.action[place] = allowed, action
        recent.allowed[place, action] = True  # A shield's fallback may lie outside the mask.
        recent.numbers[place], outputs = self._look(x, recent.allowed[place])
        recent.chance[place] = softmax(outputs)[action]
        self._shown_at_s[place] = math.nan if step.shown_at_s is None else step.shown_at_s
        self._ends[place] = step.terminated or step.truncated
        if self._paired[0] and self.steps_seen % self.options.replay_every == 0:
            self._replay(np.zeros(0, dtype=np.int64))

    def _hear(self, press: Press) -> Credit:
        steps, credit = self._credit(press)
        if not (len(steps) and press.value):
            return Credit()
        before, size = int(self._paired[0]), len(self._pairs.action)
        slots = np.arange(before, before + len(steps)) % size
        for name in Pairs._fields:
            getattr(self._pairs, name)[slots] = getattr(self._recent, name)[steps % _RECENT]
        self._pairs.credit[slots], self._pairs.value[slots] = credit, press.value
        self._paired += len(steps)
        if before < size and before.bit_length() < (before + len(steps)).bit_length():
            self.network.rescale(self._pairs.numbers[: self._paired[0]])
        self._replay(slots)
        for _ in range(self.options.updates - 1):
            self._replay(slots[:0])
        return Credit(tuple(steps.tolist()), tuple(credit.tolist()))

    def _credit(self, press: Press) -> tuple[NDArray[np.int64], Vector]:
        """Share a press among the steps that began within the delay window, and pass it back along the trace."""
        steps = np.arange(max(0, self.steps_seen - _RECENT), self.steps_seen)
        ages_s = press.at_s - self._shown_at_s[steps % _RECENT]
        earliest_s, latest_s = sorted(self.options.delay_s)
        meant = (ages_s >= earliest_s) & (ages_s <= latest_s) if press.step is None else steps == press.step
        if press.step is None and not meant.any():
            meant[np.flatnonzero(ages_s >= earliest_s)[-1:]] = True
        if not meant.any():
            return steps[:0], ages_s[:0]
        credit, trace, first = meant / meant.sum(), self._trace(press), int(meant.argmax())
        for place in range(np.flatnonzero(meant)[-1] - 1, -1, -1):
            if place < first and credit[place + 1] < 0.01:
                break
            credit[place] += trace * credit[place + 1] * (not self._ends[steps[place] % _RECENT])
        kept = (credit >= 0.005) & ~np.isnan(ages_s)
        return steps[kept], credit[kept]

    def _replay(self, fresh: NDArray[np.int64]) -> None:
        rng = np.random.default_rng([self.seed, 3, int(self.network.updates[0])])
        slots = np.append(fresh, rng.integers(0, min(self._paired[0], len(self._pairs.action)), self.options.batch))
        batch = Pairs._make(column[slots] for column in self._pairs)
        with torch.enable_grad():
            self.network.descend(self._loss(self.network(batch.numbers), batch), self.options.step_size)
        self._latest = None

    def _stored(self, steps_seen: int, paired: int) -> Arrays:
        recent = {**self._recent._asdict(), "shown_at_s": self._shown_at_s, "ends": self._ends}
        stored = {f"recent.{name}": column[:steps_seen] for name, column in recent.items()}
        stored |= {f"pairs.{name}": column[:paired] for name, column in self._pairs._asdict().items()}
        return stored | self.network.state() | {"paired": self._paired}

    def _state(self) -> Arrays:
        return self._stored(self.steps_seen, self._paired[0])

    def _restore(self, arrays: Arrays, steps_seen: int) -> None:
        copy_into(self._stored(steps_seen, arrays["paired"].item()), arrays)
        self._latest = None


def softmax(outputs: Vector) -> Vector:
    """Probabilities from preferences, of which the forbidden ones are -∞."""
    shares: Vector = np.exp(outputs - outputs.max())
    return np.asarray(shares / shares.sum())
