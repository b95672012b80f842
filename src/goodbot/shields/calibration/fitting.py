"""The ordinal model's priors, and draws from its posterior by Laplace's method.

Positions run from 0 (the least safe value) to 1, and ratings from -1 through 0 (fine) to 1. The response curve is a
Gaussian process around a rising line, kept at knots that crowd where the answers are. How far it may bend and how
much raters differ are not fitted once but averaged over, each weighted by its evidence.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from goodbot.shields.calibration.answers import FEWEST_ANSWERS
from goodbot.shields.calibration.likelihood import Design, Floats, Ints, Sums, derivatives

DRAWS = 512
MANY = 300  # With more answers, a rough fit is enough to choose where the exact one starts.
BENDS, BEND_PRIOR = np.array([0.2, 0.6, 2.0, 7.0, 25.0]), np.array([0.4, 0.4, 0.13, 0.05, 0.02])
SPREADS, SPREAD_PRIOR = np.array([0.01, 0.06, 0.12, 0.22, 0.4, 0.8]), np.array([0.16, 0.2, 0.22, 0.22, 0.14, 0.06])
BEND_LENGTH = 0.5
SLOPE, SLOPE_SD = 2.5, 2.0
LOG_NOISE, LOG_NOISE_SD, NOISE_TREND_SD = np.log(0.33), 0.45, 0.4
WIDTH_COUNTS = 6.0  # Each category's width has a gamma prior that is worth this many answers.
CARELESS, CARELESS_COUNTS, RATER_COUNTS = 0.01, 25.0, 3.0


class Posterior(NamedTuple):
    """One row per draw: the curve and one answer's noise at each knot, the cut points, and the spread between raters.

    `careless` is the share of answers given at random. `offsets` and `careless_shares` are per rater, at the mode.
    """

    knots: Floats
    curve: Floats
    noise: Floats
    cuts: Floats
    spread: Floats
    careless: float
    offsets: Floats
    careless_shares: Floats


def fit(position: Floats, category: Ints, rater: Ints, cuts: Floats, seed: int) -> Posterior:
    """The posterior, as a function of the answers alone. Rater 0 stands for all who get no offset of their own."""
    model = _Model(position, category, rater, cuts)
    best, spreads = (1, 3 if rater.any() else 0), set(range(len(SPREADS) if rater.any() else 1))
    if len(position) > MANY:
        options = model.weigh(model.climb(*best, turns=5), sorted(spreads))
        best = max(options, key=lambda key: options[key].log_evidence)
    for _ in range(4):
        sums = model.climb(*best)
        # From a fit to many answers, the quadratic flatters a much stiffer curve, and the search would go in circles.
        options = model.weigh(sums, sorted(spreads), max(best[0] - 1, 0) if len(position) > MANY else 0)
        previous, best = best, max(options, key=lambda key: options[key].log_evidence)
        if options[best].log_evidence < options[previous].log_evidence + 1:
            break
        hopeless = options[best].log_evidence - 20
        spreads = {spread for (_, spread), option in options.items() if option.log_evidence > hopeless}
    return model.draw(options, np.random.default_rng(seed))


class _Option(NamedTuple):
    """The Gaussian posterior for one bend and spread: its mean's step from the present point, and a Cholesky factor."""

    log_evidence: float
    step: Floats
    factor: Floats


class _Model:
    def __init__(self, position: Floats, category: Ints, rater: Ints, cuts: Floats) -> None:
        self.knots = knots = _place_knots(position)
        knot = np.clip(np.searchsorted(knots, position, side="right") - 1, 0, len(knots) - 2)
        self.design = Design(position, knot, (position - knots[knot]) / np.diff(knots)[knot], category, rater)
        self.count = count = len(knots)
        self.prior_mean = np.concatenate([SLOPE * (knots - 0.5), [LOG_NOISE, 0], cuts])
        firmness = 4 * int(rater.max(initial=0)) + len(position)
        self.priors = [_prior(knots, cuts, bend, firmness) for bend in BENDS]
        self.widening = np.diff(np.eye(len(self.prior_mean))[count + 2 :], axis=0)
        self.usual_widths = np.diff(cuts)
        # A flat, noisy start lets answers that run the wrong way be fitted, and not written off as careless.
        self.parameters = np.concatenate([np.zeros(count), [np.log(0.7), 0], cuts])
        self.answers = np.bincount(rater, minlength=1)
        self.offsets = np.zeros(len(self.answers))
        self.careless = CARELESS
        self.careless_shares = np.full(len(self.answers), CARELESS)

    def climb(self, bend: int, spread: int, turns: int = 40) -> Sums:
        """Newton's method to the mode, with an EM step for the careless shares at each turn."""
        count, damping, previous = self.count, 1.0, np.zeros(len(self.parameters))
        for turn in range(turns):
            sums = self._sums(SPREADS[spread])
            gradient, curvature, pull, stiffness, _ = self._without_raters(sums, SPREADS[spread])
            option = self._option(gradient, curvature, bend)
            moved = self._update_careless(sums.careless)
            if turn == turns - 1 or (np.sum((option.step @ option.factor) ** 2) < 0.03 and moved < 0.05):
                break
            narrowing = -(self.widening @ option.step) / (self.widening @ self.parameters)
            # The curvature is approximate, and a step that turns back shows that the last one overshot.
            turned_back = (option.step @ option.factor) @ (previous @ option.factor) < 0
            damping, previous = damping * 0.6 if turned_back and turn > 2 else min(1, damping * 1.3), option.step
            length = damping / max(1, 2 * narrowing.max(initial=0), 2 * np.abs(option.step[count : count + 2]).max())
            self.parameters = self.parameters + length * option.step
            self.offsets[1:] += length * (pull - sums.cross[1:] @ option.step) / stiffness
        return sums

    def weigh(self, sums: Sums, spreads: list[int], stiffest: int = 0) -> dict[tuple[int, int], _Option]:
        """The posterior and evidence for each bend and spread, taking the log likelihood as quadratic."""
        options = {}
        for spread in spreads:
            gradient, curvature, _, _, evidence = self._without_raters(sums, SPREADS[spread])
            for bend in range(stiffest, len(BENDS)):
                option = self._option(gradient, curvature, bend)
                total = option.log_evidence + evidence + math.log(BEND_PRIOR[bend] * SPREAD_PRIOR[spread])
                options[bend, spread] = _Option(total, option.step, option.factor)
        return options

    def draw(self, options: dict[tuple[int, int], _Option], rng: np.random.Generator) -> Posterior:
        evidence = np.array([option.log_evidence for option in options.values()])
        shares = np.cumsum(np.exp(evidence - evidence.max()))
        ends = 2 * np.round(shares / shares[-1] * DRAWS / 2).astype(int)
        # Mirrored pairs take most of the sampling noise out of the median.
        normal = np.repeat(rng.standard_normal((DRAWS // 2, len(self.parameters))), 2, axis=0)
        normal[1::2] *= -1
        # Laplace's method takes the noise and the careless share as known, which makes it too sure, early on most.
        normal *= 1.03 + 3 / (len(self.design.position) + 10)
        draws, spreads, count = np.empty_like(normal), np.empty(DRAWS), self.count
        flattest = _flattest(self.design.position, self.design.category)
        for ((_, spread), option), start, end in zip(options.items(), [0, *ends], ends, strict=False):
            if end > start:
                deviation = lapack.dtrtrs(option.factor, normal[start:end].T, lower=True, trans=1)[0].T
                draws[start:end] = (mean := self.parameters + option.step) + deviation
                along = mean[:count] @ option.factor[:count]
                steepness = 1 + normal[start:end] @ along / (along @ along + 1e-12)
                draws[start:end, :count] += np.outer(np.maximum(flattest - steepness, 0), mean[:count])
                spreads[start:end] = SPREADS[spread]
        noise = np.exp(draws[:, count, None] + draws[:, count + 1, None] * np.clip(self.knots - 0.5, -0.5, 0.5))
        raters = self.careless, self.offsets, self.careless_shares
        return Posterior(self.knots, draws[:, :count], noise, draws[:, count + 2 :], spreads, *raters)

    def _sums(self, spread: float) -> Sums:
        sums = derivatives(self.design, self.parameters, self.count, self.offsets, self.careless_shares)
        widths = self.widening @ self.parameters
        sums.gradient[:] += WIDTH_COUNTS * (1 / widths - 1 / self.usual_widths) @ self.widening
        sums.curvature[:] += WIDTH_COUNTS * (self.widening.T / widths**2) @ self.widening
        # As in REML: each fitted offset, and the line, hides up to one answer's worth of noise.
        hidden = np.sum(sums.rater_curvature[1:] / (sums.rater_curvature[1:] + spread**-2))
        sums.gradient[self.count] += hidden + min(2, len(self.design.position) / 4)
        return sums

    def _without_raters(self, sums: Sums, spread: float) -> tuple[Floats, Floats, Floats, Floats, float]:
        """Integrate out the offsets: the gradient and curvature left, their own, and their share of the evidence."""
        offsets, cross = self.offsets[1:], sums.cross[1:]
        pull, stiffness = sums.rater_gradient[1:] - offsets / spread**2, sums.rater_curvature[1:] + spread**-2
        evidence = np.sum(pull**2 / stiffness - (offsets / spread) ** 2 - np.log(stiffness * spread**2)) / 2
        scaled = cross.T / stiffness
        return sums.gradient - scaled @ pull, sums.curvature - scaled @ cross, pull, stiffness, float(evidence)

    def _option(self, gradient: Floats, curvature: Floats, bend: int) -> _Option:
        precision, log_root_determinant = self.priors[bend]
        away = self.parameters - self.prior_mean
        restoring = precision @ away
        factor, failed = lapack.dpotrf((curvature + precision).T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The ordinal model's curvature is not positive definite.")
        step = lapack.dpotrs(factor, gradient - restoring, lower=True)[0]
        fitness = (step @ (gradient - restoring) - away @ restoring) / 2
        return _Option(fitness + log_root_determinant - np.log(factor.diagonal()).sum(), step, factor)

    def _update_careless(self, counts: Floats) -> float:
        """Returns by how many answers the careless share moved, relative to its sampling error."""
        answers, before = len(self.design.position), self.careless
        found = (counts.sum() + CARELESS * CARELESS_COUNTS) / (answers + CARELESS_COUNTS)
        self.careless = min(0.5, found * (found / before) ** 0.5)  # EM creeps, so go half as far again.
        self.careless_shares = (counts + self.careless * RATER_COUNTS) / (self.answers + RATER_COUNTS)
        self.careless_shares[0] = self.careless
        return float(abs(self.careless - before) * np.sqrt(answers))


def _flattest(position: Floats, category: Ints) -> float:
    """The least multiple of the fitted curve that the answers' rank correlation with the position leaves credible.

    Answers that split cleanly fit any steep curve and no flat one. A Gaussian cannot say so, and would allow both.
    """
    if len(position) < FEWEST_ANSWERS or np.ptp(position) == 0 or np.ptp(category) == 0:
        return -np.inf
    evidence = np.corrcoef(_ranks(position), _ranks(category))[0, 1] * np.sqrt(len(position) - 1)
    return float(1 - 2.5 / evidence) if evidence > 2.5 else -np.inf


def _ranks(values: Floats | Ints) -> Floats:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[which])


def _place_knots(position: Floats) -> Floats:
    ordered = np.sort(position)
    quantiles = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), 14)).astype(int)]
    return np.unique(np.round(np.concatenate([np.linspace(0, 1, 11), quantiles]) * 1000) / 1000)


def _prior(knots: Floats, cuts: Floats, bend: float, firmness: int) -> tuple[Floats, float]:
    """The parameters' prior precision, and half the log determinant of the curve's part of it."""
    count, centred = len(knots), knots - 0.5
    apart = np.abs(knots[:, None] - knots) * (3**0.5 / BEND_LENGTH)
    line = (1 + bend**2) * (1.5**2 + SLOPE_SD**2 * np.outer(centred, centred))
    covariance = line + bend**2 * ((1 + apart) * np.exp(-apart) + 1e-7 * np.eye(count))
    root = lapack.dtrtri(np.linalg.cholesky(covariance), lower=True)[0]
    precision = np.zeros((count + 2 + len(cuts),) * 2)
    precision[:count, :count] = root.T @ root
    precision[count, count], precision[count + 1, count + 1] = LOG_NOISE_SD**-2, NOISE_TREND_SD**-2
    # Moving the curve and every cut point together changes nothing, so the cut points' mean is pinned.
    precision[count + 2 :, count + 2 :] = (0.01 * len(cuts)) ** -2
    # Nor does stretching them with the noise. More answers and raters pull harder on that scale, so it is held firmer.
    if len(cuts) > 1:
        precision[count + 2 :, count + 2 :] += firmness * np.outer(cuts, cuts) / (cuts @ cuts) ** 2
    else:
        precision[count, count] += firmness
    return precision, float(np.log(root.diagonal()).sum())
