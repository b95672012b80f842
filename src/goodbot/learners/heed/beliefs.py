"""A second opinion for a bank of detectors, which judges each action on its own and knows how sure it is.

An action is right with the chance `Φ(w·φ(s) - DOUBT)`, and the belief about its `w` is Gaussian. Expectation
propagation stands in for each step's term `q·L + 1 - q` with a Gaussian *site* in `w·φ(s)`, and adjusts the site until
the belief has the mean and the variance that the true term would give it.

Each preference gains `mean + boldness · standard deviation`. Just after blame the agent is bold, and tries what has not
been ruled out. At other times it is wary: where it is unsure, it avoids actions that have seldom been right anywhere.
"""

import math

import numpy as np

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.features import Features, Floats
from goodbot.learners.heed.fit import SETTLED, Rows, Slots, likelihood_ratio
from goodbot.learners.heed.memory import Memory

DOUBT, BOLDNESS, WARINESS = 0.6, 3.5, 0.45
# Any warier, and a long lesson elsewhere would override a few clear presses for a rare action.
WARIEST = 1.5
MOST_ACTIONS = 16
_STEP, _MOST_VISITS = 0.7, 300
_PRECISION, _PULL = 0, 1


class BankMemory(Memory):
    """A memory that also keeps a belief about each Discrete action. It counts while few detectors fire at a time."""

    def __init__(self, features: Features, options: int, width: int) -> None:
        super().__init__(features, options, width)
        self._most_visits = min(self._most_visits, _MOST_VISITS)
        self._sites = self._columns["sites"] = np.zeros((len(self.numbers), 2))
        self._means = np.zeros(self.weights.dense.shape)
        self._covariances = np.tile(np.diag(features.prior), (options, 1, 1))
        self._wariness = np.zeros(options)

    def state(self, sizes: Slots) -> Arrays:
        """Views of everything that belongs in a snapshot of a memory with these sizes."""
        beliefs = {"w_means": self._means, "w_covariances": self._covariances, "w_wariness": self._wariness}
        return super().state(sizes) | beliefs

    def add_preferences(self, numbers: Vector, f: Floats, unrest: float) -> None:
        """Add what has been learned about an observation. `unrest` is 1 just after blame, and fades to 0."""
        super().add_preferences(numbers, f, unrest)
        if self.features.is_sparse[0]:
            boldness = unrest * BOLDNESS - (1 - unrest) * self._wariness
            _add_beliefs(self._means, self._covariances, self._dense[0], boldness, f)

    def visit(self, slots: Slots, damping: float = 1.0) -> None:
        """Improve the fit and the site at each of some slots."""
        super().visit(slots, damping)
        _visit(self._means, self._covariances, self.rows, self._sites, slots)

    def refit(self, fresh: Slots, event: int) -> None:
        """Take in new evidence about some slots, then count how many runs of each action were right."""
        super().refit(fresh, event)
        rows, filled = self.rows, slice(self.filled)
        actions = rows.match[filled].argmax(axis=1)
        begun = np.diff(actions, prepend=-1) != 0
        runs = 1 + np.bincount(actions, begun * rows.chance[filled] * rows.weight[filled].clip(max=1), self.width)
        self._wariness[:] = np.minimum(WARINESS * np.log(runs.max() / runs) ** 2, WARIEST)

    def discount(self, slots: Slots, shares: Floats) -> None:
        """Keep only a share of what each of some rows says."""
        super().discount(slots, shares)
        _discount(self._means, self._covariances, self.rows, self._sites, slots, shares)

    def _solve(self) -> None:
        super()._solve()
        prior = np.diag(1 / self.weights.dense_variances)
        for option, taken in enumerate(self.rows.match[: self.filled].T):
            slots = np.flatnonzero(taken)
            dense, (precisions, pulls) = self.rows.dense[slots], self._sites[slots].T
            self._covariances[option] = np.linalg.inv(prior + dense.T * precisions @ dense)
            self._means[option] = self._covariances[option] @ (pulls @ dense)


@kernel(fastmath=True, inline="always")
def _belief(means: Vector, covariance: Vector, dense: Floats, reach: Vector) -> tuple[float, float]:
    """The mean and the variance of `w·φ`. Its covariance with each weight is left in `reach`."""
    mean, variance = 0.0, 0.0
    for row in range(len(dense)):
        total = 0.0
        for column in range(len(dense)):
            total += covariance[row, column] * dense[column]
        reach[row] = total
        mean += means[row] * dense[row]
        variance += total * dense[row]
    return mean, max(variance, 0.0)


@kernel(fastmath=True, inline="always")
def _move_site(
    means: Vector, covariance: Vector, reach: Vector, belief: tuple[float, float], site: Vector, by: tuple[float, float]
) -> None:
    """Add to a site's precision and pull, given the present `belief` at its step."""
    (mean, variance), (precision, pull) = belief, by
    site[_PRECISION] += precision
    site[_PULL] += pull
    scale = 1 / (1 + precision * variance)
    for row in range(len(reach)):
        means[row] += scale * (pull - precision * mean) * reach[row]
        share = scale * precision * reach[row]
        for column in range(len(reach)):
            covariance[row, column] -= share * reach[column]


@kernel(fastmath=True)
def _add_beliefs(means: Vector, covariances: Vector, dense: Floats, boldness: Vector, f: Floats) -> None:
    reach = np.empty(len(dense))
    for option in range(len(f)):
        mean, variance = _belief(means[option], covariances[option], dense, reach)
        f[option] += mean + boldness[option] * math.sqrt(variance)


@kernel(fastmath=True, error_model="numpy")
def _visit(means: Vector, covariances: Vector, rows: Rows, sites: Vector, slots: Slots) -> None:
    reach = np.empty(means.shape[1])
    for slot in slots:
        option, site = rows.match[slot].argmax(), sites[slot]
        belief = _belief(means[option], covariances[option], rows.dense[slot], reach)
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
            _move_site(means[option], covariances[option], reach, belief, site, by)


@kernel(fastmath=True, error_model="numpy")
def _discount(means: Vector, covariances: Vector, rows: Rows, sites: Vector, slots: Slots, shares: Floats) -> None:
    reach = np.empty(means.shape[1])
    for place, slot in enumerate(slots):
        option, site, loss = rows.match[slot].argmax(), sites[slot], shares[place] - 1.0
        belief = _belief(means[option], covariances[option], rows.dense[slot], reach)
        by = loss * site[_PRECISION], loss * site[_PULL]
        _move_site(means[option], covariances[option], reach, belief, site, by)
