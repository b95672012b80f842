"""The lecture's estimator (Marta, Pek, Tumova and Leite, 2021): a human and a shield distribution, by rounds."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from goodbot.shields.calibration.answers import Answers, Finding

ROUND_SIZE = 10
FIRST_SD = 0.25
FLOOR_SD = 0.05
KL_THRESHOLD = 0.01


class Normal(NamedTuple):
    mean: float
    sd: float


class Round(NamedTuple):
    """The two distributions after a round, and the KL divergence of the shield's from its previous one."""

    human: Normal
    shield: Normal
    kl: float


def kl_divergence(p: Normal, q: Normal) -> float:
    """KL(p ‖ q)."""
    return math.log(q.sd / p.sd) + (p.sd**2 + (p.mean - q.mean) ** 2) / (2 * q.sd**2) - 0.5


def next_round(last: Round, position: np.ndarray, rating: np.ndarray, options: int) -> Round:
    """Map the answers evenly onto μ_h ± |H|σ_h/2, take their mean and floored variance, and update the shield:

        1/σ_θ'² = 1/σ_θ² + n/σ_h²        μ_θ' = σ_θ'² (μ_θ/σ_θ² + n·μ_h/σ_h²)

    An answer about a value other than the one that the round asked for is mapped around that value.
    """
    centre = np.where(np.abs(position - last.shield.mean) < 1e-6, last.human.mean, position)
    guesses = np.clip(centre - rating * options * last.human.sd / 2, 0, 1)
    human = Normal(float(guesses.mean()), max(float(guesses.std()), FLOOR_SD))
    old, new = last.shield.sd**-2, len(guesses) / human.sd**2
    shield = Normal((old * last.shield.mean + new * human.mean) / (old + new), (old + new) ** -0.5)
    return Round(human, shield, kl_divergence(shield, last.shield))


class Lecture:
    """The rounds so far. Answers past the last whole round count in the estimate, but do not move what is asked."""

    def __init__(self, answers: Answers, start: float) -> None:
        first = Normal(start, FIRST_SD)
        self.rounds = [Round(first, first, math.inf)]
        for begin in range(0, len(answers.rating), ROUND_SIZE):
            part = slice(begin, begin + ROUND_SIZE)
            self.rounds.append(
                next_round(self.rounds[-1], answers.position[part], answers.rating[part], answers.points or 3)
            )
        self._latest = self.rounds[-1]
        if len(answers.rating) % ROUND_SIZE:
            self.rounds.pop()
        self._recent_rating = float(answers.rating[-3 * ROUND_SIZE :].mean()) if len(self.rounds) > 3 else 0.0

    @property
    def estimate(self) -> float:
        return self._latest.shield.mean

    @property
    def finding(self) -> Finding:
        recent = np.mean([each.human.mean for each in self.rounds[-3:]])
        if recent > 1 - FLOOR_SD and self._recent_rating < -0.1:
            return "all_unsafe"
        if recent < FLOOR_SD and self._recent_rating > 0.1:
            return "all_cautious"
        return "converged" if self.rounds[-1].kl < KL_THRESHOLD else "open"

    def interval(self, level: float) -> tuple[float, float]:
        half = float(ndtri((1 + level) / 2)) * self._latest.shield.sd
        return max(self.estimate - half, 0), min(self.estimate + half, 1)

    def safe_position(self, share: float) -> tuple[float, float]:
        """A quantile of the people's guesses, centred on the estimate."""
        sd = self._latest.human.sd
        position = self.estimate + float(ndtri(share)) * sd
        return (max(position, 0), share) if position <= 1 else (1, float(ndtr((1 - self.estimate) / sd)))

    def ask(self) -> float:
        return self.rounds[-1].shield.mean
