"""A simulated trainer: a judge, and the human habits that stand between its opinion and the buttons."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from goodbot.errors import InputError
from goodbot.people.judges import Judge
from goodbot.protocols import Learner
from goodbot.records import Press, Step

REPEAT_GAP_S = 0.15
MOST_REPEATS = 5


class Habits(NamedTuple):
    """How human a trainer is. The defaults answer every step, at once and without fault."""

    praise_rate: float = 1.0
    """The chance of answering a step that seems good. A reward-focused trainer has this high and `blame_rate` low."""
    blame_rate: float = 1.0
    error_rate: float = 0.0
    """The chance of misjudging a step."""
    delay_s: float = 0.0
    """The median of a log-normal reaction time. With 0 a press names its step, as if the lesson waited."""
    delay_spread: float = 0.0
    """The standard deviation of the reaction time's logarithm."""
    repeat_rate: float = 0.0
    """The chance that a press is followed by another."""
    rest_s: float = 0.0
    """How long after answering one step the trainer lets others pass, as anyone must in a fast world."""
    later_praise: float = 1.0
    """The share of `praise_rate` that is left after the first episode."""

    def checked(self) -> "Habits":
        """The same habits as floats, if they make sense."""
        for name, value in self._asdict().items():
            highest = 60 if name in ("delay_s", "delay_spread", "rest_s") else 1
            if not (isinstance(value, int | float) and 0 <= value <= highest):
                raise InputError(f"A trainer's {name} must be a number from 0 to {highest}, not {value!r}.")
        return Habits(*map(float, self))


@register_jitable
def react(habits: Habits, opinion: float, episode: int, rng: np.random.Generator) -> tuple[float, float, int]:
    """The value pressed, the reaction time and the number of presses. The compiled loop compiles this very function."""
    if habits.error_rate and rng.random() < habits.error_rate:
        opinion = -opinion
    rate = habits.praise_rate * (habits.later_praise if episode else 1.0) if opinion > 0 else habits.blame_rate
    if rate < 1 and rng.random() >= rate:
        return 0.0, 0.0, 0
    delay_s, presses = habits.delay_s, 1
    if habits.delay_spread:
        delay_s *= math.exp(habits.delay_spread * rng.standard_normal())
    while habits.repeat_rate and presses < MOST_REPEATS and rng.random() < habits.repeat_rate:
        presses += 1
    return opinion, delay_s, presses


class SimulatedTrainer:
    """Presses what a judge thinks of each step, as a person with these habits would."""

    def __init__(self, judge: Judge, habits: Habits | None = None, seed: int = 0) -> None:
        self.judge = judge
        self.habits = (habits or Habits()).checked()
        # The second word keeps this stream apart from those of a learner and a world with the same seed.
        self.rng = np.random.default_rng([seed, 2])
        self._episode = 0
        self._answered_at_s = -math.inf

    def watch(self, number: int, step: Step, learner: Learner) -> Sequence[Press]:
        """The presses that a step draws."""
        habits, shown_at_s, episode = self.habits, step.shown_at_s, self._episode
        if step.terminated or step.truncated:
            self._episode += 1
        opinion = self.judge(step, learner)
        if not opinion or shown_at_s is None or 0 <= shown_at_s - self._answered_at_s < habits.rest_s:
            return ()
        value, delay_s, presses = react(habits, opinion, episode, self.rng)
        if presses:
            self._answered_at_s = shown_at_s
        if not habits.delay_s:
            return [Press(value, shown_at_s, step=number)] * presses
        return [Press(value, shown_at_s + delay_s + repeat * REPEAT_GAP_S) for repeat in range(presses)]
