"""The default estimator: what the ordinal model's posterior says about the limit, and what to ask next."""

from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from goodbot.shields.calibration.answers import FEWEST_ANSWERS, Answers, Finding
from goodbot.shields.calibration.fitting import DRAWS, fit
from goodbot.shields.calibration.likelihood import Floats, Ints

OPENING = (0.5, 0.25, 0.75)
BINS = 20  # For a scale with more points than this, or with answers between its points.
SAFE_VALUE_WEIGHT = 0.3
NEAR_FINE = 0.35
TAIL_ERROR = 0.4  # By about this much, a bell shape may miss the log odds of real answers in its tail.
MODEL_ERROR = 0.002  # No number of ratings places the limit more finely than this share of the range.


class Ordinal:
    """The posterior after some answers. All positions run from 0, the least safe value, to 1."""

    def __init__(self, answers: Answers, tolerance: float, seed: int) -> None:
        self._position = answers.position
        self._tolerance = tolerance
        self._category, self._scores, cuts, self._fine = _categorise(answers.rating, answers.points)
        rater = _with_offsets(answers.rater)
        self._posterior = posterior = fit(answers.position, self._category, rater, cuts, seed)
        curve, noise = (
            np.interp(answers.position, posterior.knots, np.median(draws, axis=0))
            for draws in (posterior.curve, posterior.noise)
        )
        # For each answer: how far its expected level is above each cut point, and the chance that it was meant.
        self._heights = ((curve + posterior.offsets[rater])[:, None] - posterior.cuts.mean(axis=0)) / noise[:, None]
        self._attentive = 1 - posterior.careless_shares[rater]
        self._noise = np.hypot(posterior.noise, posterior.spread[:, None])
        jitter = np.random.default_rng([seed, 1]).standard_normal((2, DRAWS // 2))
        jitter = np.concatenate([jitter, -jitter], axis=1)
        surplus, surplus_error = self._surplus(answers.rating)
        self._margin = posterior.curve - self._level_of(surplus_error * jitter[0] - surplus)[:, None]
        self._crossings = _crossings(posterior.knots, self._margin)
        self._limits = self._crossings + MODEL_ERROR * jitter[1]

    @cached_property
    def estimate(self) -> float:
        return float(np.clip(np.median(self._limits), 0, 1))

    def interval(self, level: float) -> tuple[float, float]:
        low, high = np.clip(np.quantile(self._limits, [(1 - level) / 2, (1 + level) / 2]), 0, 1)
        return float(low), float(high)

    def safe_position(self, share: float) -> tuple[float, float]:
        """Where this share of answers is fine or safer, and the share there, which is less if the range ends first."""
        grid = np.unique(np.concatenate([np.clip(self._posterior.knots, 0, 1), np.linspace(0, 1, 81)]))
        cut = self._posterior.cuts[:, self._fine - 1, None]
        heights = self._at(grid, (self._posterior.curve - cut) / self._noise)
        # Careless answers count too, but so many that no value could reach the share would only hide the others.
        careless = min(self._posterior.careless, 0.75 * (1 - share) * len(self._scores) / self._fine)
        floor, ceiling = self._share_fine(np.array([0.0, 1.0]), careless)
        goal = ndtri(max((share - floor) / (ceiling - floor), 0.01))
        odds = logit(self._share_fine(ndtr(heights).mean(axis=0), careless))
        shares = expit(odds + self._tail_correction(goal, heights.mean(axis=0)))
        if shares.max() < share:
            return 1.0, float(shares[-1])
        first = int(np.argmax(shares >= share))
        rise = slice(max(first - 1, 0), first + 1)
        return float(np.interp(share, shares[rise], grid[rise])), max(share, float(shares[0]))

    @cached_property
    def finding(self) -> Finding:
        if len(self._position) < FEWEST_ANSWERS:
            return "open"
        if np.mean(self._crossings > 1 - 1e-9) > 0.9:
            return "all_unsafe"
        if np.mean(self._crossings < 1e-9) > 0.9:
            return "all_cautious"
        low, high = self.interval(0.95)
        around = self._at(np.clip(self.estimate + np.array([-1, 1]) * self._tolerance, 0, 1), self._posterior.curve)
        rises = np.mean(around[:, 1] > around[:, 0]) > 0.975
        return "converged" if low > 0 and high < 1 and high - low <= self._tolerance and rises else "open"

    def ask(self) -> float:
        """The position whose answer would explain most of the variance of the limit and of the safe value."""
        asked = len(self._position)
        if asked < len(OPENING):
            return OPENING[asked]
        if asked % 3 == 0 and not 0.02 < self.estimate < 0.98:
            # At an end, only answers from elsewhere can tell a limit out of range from a reversed direction.
            return asked * 0.618 % 1
        posterior = self._posterior
        safe = _crossings(
            posterior.knots, posterior.curve - posterior.cuts[:, self._fine - 1, None] - 1.28 * self._noise
        )
        reach = max(abs(np.median(safe) - self.estimate), np.std(self._limits))
        # Answers from far away say most about the limit only if the model is right, so few asks may go there.
        reach *= 1 if asked % 5 == 4 else 0.5
        candidates = np.unique(np.clip(self.estimate + reach * np.linspace(-1, 1, 7), 0, 1))
        level, noise = self._at(candidates, posterior.curve), self._at(candidates, self._noise)
        above = ndtr((level[..., None] - posterior.cuts[:, None]) / noise[..., None])
        mean = self._scores[0] + above @ np.diff(self._scores)
        variance = np.mean(self._scores[0] ** 2 + above @ np.diff(self._scores**2), axis=0) - mean.mean(axis=0) ** 2
        gain = _explained(self._limits, mean) + SAFE_VALUE_WEIGHT * _explained(safe, mean)
        return float(candidates[np.argmax(gain / (variance + posterior.careless / 3))])

    def _surplus(self, rating: Floats) -> tuple[float, float]:
        """By how much the ratings near the limit exceed the model's mean, and the error that this adds.

        The limit is defined by the mean rating. Where answers are skewed, a bell-shaped model misses that mean.
        """
        above = ndtr(self._heights)
        mean = self._scores[0] + above @ np.diff(self._scores)
        variance = self._scores[0] ** 2 + above @ np.diff(self._scores**2) - mean**2
        weights = self._attentive * np.exp(-((mean / NEAR_FINE) ** 2) / 2)
        residuals, total = rating - self._attentive * mean, weights @ self._attentive + 1
        unexplained = weights**2 @ (residuals**2 - variance)
        return float(weights @ residuals / total), float(np.sqrt(max(unexplained, 0)) / total)

    def _tail_correction(self, goal: float, heights: Floats) -> Floats:
        """What to add to the log odds of "fine or safer" at these heights, by a logistic fit to answers near `goal`.

        The safe value lies in the answers' tail, where a bell shape fits worst. A value that is too near loses more
        answers than one too far gains, so half a standard error is taken off.
        """
        seen = self._heights[:, self._fine - 1]
        odds = logit(self._share_fine(ndtr(seen), 1 - self._attentive))
        terms = np.column_stack([np.ones(len(seen)), seen - goal])
        weights, line = self._attentive * np.exp(-2 * (seen - goal) ** 2), np.zeros(2)
        for _ in range(4):
            expected = expit(odds + terms @ line)
            gradient = weights * ((self._category >= self._fine) - expected) @ terms - line / TAIL_ERROR**2
            curvature = terms.T * (weights * expected * (1 - expected)) @ terms + np.eye(2) / TAIL_ERROR**2
            line += np.linalg.solve(curvature, gradient).clip(-1, 1)
        caution = np.sqrt(np.linalg.inv(curvature)[0, 0]) / 2
        return np.asarray(line[0] - caution + line[1] * np.clip(heights - goal, -1, 1))

    def _share_fine(self, attentive: Floats, careless: Floats | float) -> Floats:
        """The share of answers that are fine or safer, from that among the attentive ones."""
        return np.asarray((1 - careless) * attentive + careless * (1 - self._fine / len(self._scores)))

    def _level_of(self, mean_rating: Floats) -> Floats:
        """For each draw, the height of the curve at which the model's mean rating is the given one."""
        posterior = self._posterior
        steps, level = np.diff(self._scores), np.median(posterior.cuts, axis=1)
        # The noise changes along the range, so it is taken at the knot where the mean rating is nearest to fine.
        curve, cuts, usual_noise = (each.mean(axis=0) for each in (posterior.curve, posterior.cuts, self._noise))
        means = self._scores[0] + ndtr((curve[:, None] - cuts) / usual_noise[:, None]) @ steps
        noise = self._noise[:, np.argmin(np.abs(means)), None]
        for _ in range(3):
            z = (level[:, None] - posterior.cuts) / noise
            slope = np.exp(-(z**2) / 2) @ steps / (np.sqrt(2 * np.pi) * noise[:, 0])
            level = level - (self._scores[0] + ndtr(z) @ steps - mean_rating) / np.maximum(slope, 0.3)
        return np.asarray(level)

    def _at(self, positions: Floats, values: Floats) -> Floats:
        """Each draw's values between the knots."""
        knots = self._posterior.knots
        left = np.clip(np.searchsorted(knots, positions, side="right") - 1, 0, len(knots) - 2)
        along = (positions - knots[left]) / np.diff(knots)[left]
        return np.asarray(values[:, left] * (1 - along) + values[:, left + 1] * along)


def _categorise(rating: Floats, points: int | None) -> tuple[Ints, Floats, Floats, int]:
    """Each answer's category, each category's score, the usual cut points, and the first category that is fine."""
    if points is not None and points <= BINS:
        steps = (rating + 1) / 2 * (points - 1)
        if np.abs(steps - np.round(steps)).max(initial=0) < 1e-6:
            scores = np.linspace(-1, 1, points)
            return np.round(steps).astype(np.int64), scores, (scores[1:] + scores[:-1]) / 2, points // 2
    edges = np.linspace(-1, 1, BINS + 1)
    category = np.minimum((rating + 1) / 2 * BINS + 1e-9, BINS - 1).astype(np.int64)
    centres = (edges[1:] + edges[:-1]) / 2
    scores = (np.bincount(category, rating, BINS) + centres / 4) / (np.bincount(category, minlength=BINS) + 1 / 4)
    return category, scores, edges[1:-1], BINS // 2


def _with_offsets(rater: Ints) -> Ints:
    """Number from 1 the raters whose offset can be told from noise and from the curve. The rest share 0."""
    counts = np.bincount(rater, minlength=1)
    own = (counts >= 2) & (np.count_nonzero(counts) > 1)
    own[0] = False
    return np.asarray((np.cumsum(own) * own)[rater], dtype=np.int64)


def _crossings(knots: Floats, margin: Floats) -> Floats:
    """Where each row rises through zero. Wiggles beyond the likeliest crossing are flattened: safety only rises."""
    anchor = int(np.argmin(np.cumsum(np.mean(margin > 0, axis=0) - 0.5)))
    downwards = np.minimum.accumulate(margin[:, anchor::-1], axis=1)
    margin = np.concatenate([downwards[:, :0:-1], np.maximum.accumulate(margin[:, anchor:], axis=1)], axis=1)
    left, right = margin[:, :-1], margin[:, 1:]
    negative = -(np.minimum(left, 0) + np.minimum(right, 0)) / (np.abs(left) + np.abs(right) + 1e-300)
    return np.asarray(knots[0] + negative @ np.diff(knots))


def _explained(target: Floats, answers: Floats) -> Floats:
    """The squared covariance of each column with the target, as a share of the target's variance."""
    centred = target - target.mean()
    return np.asarray((centred @ answers / len(target)) ** 2 / (centred.var() + 1e-12))
