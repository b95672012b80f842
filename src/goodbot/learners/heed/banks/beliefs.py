"""A second opinion for a bank of detectors, which judges each action on its own and knows how sure it is.

An action is right with the chance `Φ(w·φ(s) - DOUBT)`, where `φ` is the constant and the detectors, and the belief
about its `w` is Gaussian. Expectation propagation stands in for each step's term `q·L + 1 - q` with a Gaussian *site*
in `w·φ(s)`, and adjusts the site until the belief has the mean and the variance that the true term would give it.
"""

import math
from typing import NamedTuple

import numpy as np

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats, Ints
from goodbot.learners.heed.fit import LIKENESS, SETTLED, Rows, Slots, Weights, likelihood_ratio

DOUBT = 0.6
_STEP = 0.7
_PRECISION, _PULL = 0, 1


class Gaussians(NamedTuple):
    """The actions' weights end to end, in the order of their `places`.

    The actions in the first two places form a group, and each other is a group alone. A row of `covariances` is
    against the weights of its group.
    """

    means: Vector
    covariances: Vector
    places: Ints


class Beliefs:
    """The beliefs that some rows support, over their first `size` features."""

    def __init__(self, weights: Weights, rows: Rows, size: int) -> None:
        actions = len(weights.dense)
        self._rows, self._size = rows, size
        self.sites = np.zeros((len(rows.dense), 2))
        self.gaussians = Gaussians(
            np.zeros(actions * size), np.zeros((actions * size, 2 * size)), np.arange(actions, dtype=np.int32)
        )
        self.solve(weights, 0)

    def arrange(self, twins: Ints) -> None:
        """Give the first two places to the twins, if there are any."""
        places = self.gaussians.places
        alone = twins == np.arange(len(twins)) if len(twins) else np.ones(len(places))
        places[np.argsort(alone, kind="stable")] = np.arange(len(places))

    def about(self, dense: Floats) -> Vector:
        """Two rows: the mean of each action's `w·φ`, and its standard deviation."""
        return _about(self.gaussians, dense)

    def visit(self, slots: Slots) -> None:
        """Improve the site at each of some slots."""
        _visit(self.gaussians, self._rows, self.sites, slots)

    def discount(self, slots: Slots, shares: Floats) -> None:
        """Keep only a share of each of some sites."""
        _discount(self.gaussians, self._rows, self.sites, slots, shares)

    def solve(self, weights: Weights, filled: int) -> None:
        """Work out the beliefs from the sites, with the prior of some weights."""
        (means, covariances, places), size = self.gaussians, self._size
        order, first = places.argsort(), 0
        for group in [order[:2], *order[2:, None]]:
            count = len(group) * size
            prior = np.diag(np.tile(weights.dense_variances[:size].astype(np.float64), len(group)))
            if len(weights.images):
                prior += LIKENESS * prior[np.add.outer(size * np.arange(len(group))[::-1], weights.images).ravel()]
            slots = np.flatnonzero(self._rows.match[:filled, group].any(axis=1))
            dense = (self._rows.match[slots][:, group, None] * self._rows.dense[slots, None, :size]).reshape(-1, count)
            precisions, pulls = self.sites[slots].T
            covariance = np.linalg.solve(np.eye(count) + prior @ (dense.T * precisions @ dense), prior)
            covariances[first : first + count] = 0
            covariances[first : first + count, :count] = covariance
            means[first : first + count] = covariance @ (pulls @ dense)
            first += count


@kernel(inline="always")
def _group(g: Gaussians, action: int) -> tuple[int, int, int]:
    """Where an action's weights begin, where its group's do, and how many the group has."""
    size, place = g.covariances.shape[1] // 2, g.places[action]
    return (place * size, 0, min(2 * size, len(g.means))) if place < 2 else (place * size, place * size, size)


@kernel(fastmath=True, inline="always")
def _belief(g: Gaussians, action: int, dense: Floats, reach: Vector) -> tuple[float, float]:
    """The mean and the variance of `w·φ`. Its covariance with each weight of the group is left in `reach`."""
    own, first, count = _group(g, action)
    mean, variance = 0.0, 0.0
    reach.fill(0.0)
    for feature in range(len(reach) // 2):
        if dense[feature]:
            row = g.covariances[own + feature]
            for column in range(count):
                reach[column] += row[column] * dense[feature]
    for feature in range(len(reach) // 2):
        mean += g.means[own + feature] * dense[feature]
        variance += reach[own - first + feature] * dense[feature]
    return mean, max(variance, 0.0)


@kernel(fastmath=True, inline="always")
def _move_site(
    g: Gaussians, action: int, reach: Vector, belief: tuple[float, float], site: Vector, by: tuple[float, float]
) -> None:
    """Add to a site's precision and pull, given the present `belief` at its step."""
    (mean, variance), (precision, pull), (_, first, count) = belief, by, _group(g, action)
    site[_PRECISION] += precision
    site[_PULL] += pull
    scale = 1 / (1 + precision * variance)
    for weight in range(count):
        if reach[weight]:
            g.means[first + weight] += scale * (pull - precision * mean) * reach[weight]
            row, share = g.covariances[first + weight], scale * precision * reach[weight]
            for column in range(count):
                row[column] -= share * reach[column]


@kernel(fastmath=True)
def _about(g: Gaussians, dense: Floats) -> Vector:
    reach, found = np.empty(g.covariances.shape[1]), np.empty((2, len(g.places)))
    for action in range(len(g.places)):
        mean, variance = _belief(g, action, dense, reach)
        found[0, action], found[1, action] = mean, math.sqrt(variance)
    return found


@kernel(fastmath=True, error_model="numpy")
def _visit(g: Gaussians, rows: Rows, sites: Vector, slots: Slots) -> None:
    reach = np.empty(g.covariances.shape[1])
    for slot in slots:
        action, site = rows.match[slot].argmax(), sites[slot]
        belief = _belief(g, action, rows.dense[slot], reach)
        # The belief as it would be without this step.
        rest = max(1 - site[_PRECISION] * belief[1], 0.02)
        mean, variance = (belief[0] - belief[1] * site[_PULL]) / rest, belief[1] / rest
        spread = math.sqrt(1 + variance)
        z = (mean - DOUBT) / spread
        chance, gain = 0.5 * math.erfc(-z / math.sqrt(2)), likelihood_ratio(rows, slot, rows.weight[slot]) - 1
        slope = gain * math.exp(-0.5 * z * z) / (math.sqrt(2 * math.pi) * spread * (1 + gain * chance))
        curvature = slope * (slope + z / spread)
        # A surprise would widen the belief. Its site then moves only the mean, which keeps the covariance sound.
        precision = max(curvature / (1 - curvature * variance), 0.0)
        pull = slope * (1 + precision * variance) + precision * mean
        by = _STEP * (precision - site[_PRECISION]), _STEP * (pull - site[_PULL])
        if abs(by[0]) + abs(by[1]) > SETTLED:
            _move_site(g, action, reach, belief, site, by)


@kernel(fastmath=True, error_model="numpy")
def _discount(g: Gaussians, rows: Rows, sites: Vector, slots: Slots, shares: Floats) -> None:
    reach = np.empty(g.covariances.shape[1])
    for place, slot in enumerate(slots):
        action, site, loss = rows.match[slot].argmax(), sites[slot], shares[place] - 1.0
        belief = _belief(g, action, rows.dense[slot], reach)
        _move_site(g, action, reach, belief, site, (loss * site[_PRECISION], loss * site[_PULL]))
