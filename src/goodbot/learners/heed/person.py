"""A model of the person: how late they press, and how often they praise or blame a right or a wrong step.

Each step draws presses of each sign at `rate[sign, right]`, which arrive after a log-normal delay. So a press has the
likelihood `Σ_step density(delay)·rate[sign, right(step)]`, and a step's silence has `exp(-Σ_sign rate[sign, right])`.
Belief propagation between presses and steps turns these into evidence about each step, and is repeated for the latest
presses as the policy, the delay and the rates become clearer.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.delays import BIN_S, BINS, DENSITIES, LOG_PRIOR, MEDIANS_S, to_bins
from goodbot.learners.heed.features import Floats, Ints
from goodbot.learners.heed.fit import Rows, Slots
from goodbot.records import TrainerEstimate

OPEN_PRESSES, MOST_CANDIDATES = 256, 96
_PRIOR_PRESSES, _PRIOR_ERROR, _RATE_MEMORY = 8.0, 0.15, 0.99
_PRIOR_SHARES = np.array([[1 - _PRIOR_ERROR, _PRIOR_ERROR], [_PRIOR_ERROR, 1 - _PRIOR_ERROR]])
_MOST_ERRORS = 0.6
_SETTLED_SHARE, _MOST_SETTLED = 0.5, 40.0
BLAME, PRAISE = WRONG, RIGHT = 0, 1


class Presses(NamedTuple):
    """The latest presses in a ring, each with the steps that it may be about and what it has told each of them."""

    sign: Ints
    strength: Floats
    timed: NDArray[np.bool_]
    oldest_row: NDArray[np.int64]
    steps: Ints
    slots: NDArray[np.int16]
    bins: NDArray[np.uint8]
    told: Floats


class Person:
    """The open presses, and the estimates that they support.

    While the delay is in doubt, credit leans towards longer ones: each counts by its length to the power of `caution`.
    """

    def __init__(self, caution: float) -> None:
        self._leaning = MEDIANS_S**caution
        ring, table = OPEN_PRESSES, (OPEN_PRESSES, MOST_CANDIDATES)
        self.presses = Presses(
            np.zeros(ring, np.int32), np.zeros(ring, np.float32), np.zeros(ring, np.bool_), np.zeros(ring, np.int64),
            np.zeros(ring, np.int32), np.zeros(table, np.int16), np.zeros(table, np.uint8), np.zeros(table, np.float32),
        )  # fmt: skip
        self.open = np.zeros(2, dtype=np.int64)
        """The number of the first open press, and of the next to come."""
        self.rates = 0.3 * _PRIOR_SHARES
        self.counts = np.zeros((2, 2))
        self.belief, self.density = np.zeros(len(MEDIANS_S)), np.zeros(BINS)
        self._believe(LOG_PRIOR)
        self.settled, self.usual = np.zeros(len(MEDIANS_S)), _PRIOR_PRESSES * _PRIOR_SHARES
        """What presses from before a change of mind said of the delay, and as counts of each kind."""
        self._shares = np.zeros(MOST_CANDIDATES)

    def state(self) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        estimates = {
            name: getattr(self, name) for name in ("open", "rates", "counts", "belief", "density", "settled", "usual")
        }
        return estimates | self.presses._asdict()

    def is_sound(self, state: Arrays, rows: int) -> bool:
        """Whether a kernel can safely be given this state."""
        limits = {"sign": 2, "steps": MOST_CANDIDATES + 1, "slots": rows, "bins": BINS}
        within = all(((state[name] >= 0) & (state[name] < limit)).all() for name, limit in limits.items())
        return within and 0 <= state["open"][1] - state["open"][0] <= OPEN_PRESSES

    def estimate(self) -> TrainerEstimate:
        """The median delay, and the share of presses with the wrong sign."""
        counts = self.counts + self.usual
        mistakes = counts[BLAME, RIGHT] + counts[PRAISE, WRONG]
        return TrainerEstimate(float(self.belief @ MEDIANS_S), float(mistakes / counts.sum()))

    def add(self, praise: bool, strength: float, slots: Slots, oldest_row: int, delays_s: Vector | None) -> None:
        """Open a press about one of some steps, closing the oldest if need be. With no delays it names its step."""
        presses, place, count = self.presses, self.open[1] % OPEN_PRESSES, len(slots)
        self.open[1] += 1
        self.open[0] = max(self.open[0], self.open[1] - OPEN_PRESSES)
        presses.sign[place], presses.strength[place], presses.timed[place] = praise, strength, delays_s is not None
        presses.oldest_row[place], presses.steps[place], presses.told[place] = oldest_row, count, 0
        presses.slots[place, :count] = slots
        presses.bins[place, :count] = 0 if delays_s is None else to_bins(delays_s)

    def close_before(self, row: int) -> None:
        """Let what has been said about steps before a row stand."""
        numbers = np.arange(*self.open)
        stale = numbers[self.presses.oldest_row[numbers % OPEN_PRESSES] < row]
        if len(stale):
            self.open[0] = stale[-1] + 1

    def settle_before(self, row: int) -> None:
        """Keep what presses before a change of mind showed of the person. The new policy would take them for errors."""
        self.settled[:] = _SETTLED_SHARE * (np.log(self.belief + 1e-30) - LOG_PRIOR)
        counts = self.counts + self.usual
        self.usual[:] = counts * min(1.0, _MOST_SETTLED / counts.sum())
        self.counts.fill(0)
        self.close_before(row)

    def first_row(self) -> int:
        """Where the rows of the oldest open press begin."""
        return int(self.presses.oldest_row[self.open[0] % OPEN_PRESSES])

    def weigh(self, rows: Rows, latest: int) -> Vector:
        """Renew the evidence from the latest presses. Returns the chance that the last is about each of its steps."""
        first, end = self.open.tolist()
        _weigh(self.presses, max(first, end - latest), end, rows, self.density, self.rates, self._shares)
        return self._shares[: self.presses.steps[(end - 1) % OPEN_PRESSES]]

    def timeliness(self) -> Vector:
        """By timing alone, the chance that the latest press is about each of its steps."""
        press = (self.open[1] - 1) % OPEN_PRESSES
        densities = self.density[self.presses.bins[press, : self.presses.steps[press]]]
        return np.asarray(densities / densities.sum())

    def reconsider(self, rows: Rows, slots: Slots) -> None:
        """One round of expectation-maximisation for the delay and the rates. `slots` are the steps pressed on."""
        first, end = self.open.tolist()
        log_posterior, exposure = LOG_PRIOR + self.settled * (1 - (end - first) / OPEN_PRESSES), np.zeros(2)
        _tally(self.presses, first, end, rows, self.density, self.rates, DENSITIES, log_posterior, self.counts)
        self._believe(log_posterior)
        _expose(rows, slots, _RATE_MEMORY ** ((end - first) / len(slots)), exposure)
        # Earlier counts add to the presses on each kind of step, and to its exposure at the usual rate of pressing.
        exposure += self.usual.sum(axis=0) * exposure.sum() / self.counts.sum()
        self.rates[:] = (self.counts + self.usual) / exposure
        self.usual += (1 - _RATE_MEMORY) * (_PRIOR_PRESSES * _PRIOR_SHARES - self.usual)
        # Without this the model could as well decide that good means bad.
        self.rates[BLAME, RIGHT] = min(self.rates[BLAME, RIGHT], _MOST_ERRORS * self.rates[BLAME, WRONG])
        self.rates[PRAISE, WRONG] = min(self.rates[PRAISE, WRONG], _MOST_ERRORS * self.rates[PRAISE, RIGHT])

    def silence(self) -> float:
        """The log-odds that a step gains by drawing no press. Negative if the person mostly praises."""
        return float(self.rates[:, WRONG].sum() - self.rates[:, RIGHT].sum())

    def unblamed(self) -> float:
        """The log-odds that a step gains by drawing no blame."""
        return float(self.rates[BLAME, WRONG] - self.rates[BLAME, RIGHT])

    def answered(self, ages_s: Vector) -> Vector:
        """The chance that a press about a step of each age would have come by now."""
        return np.cumsum(self.density)[to_bins(ages_s)] * BIN_S

    def _believe(self, log_posterior: Vector) -> None:
        belief = np.exp(log_posterior - log_posterior.max())
        self.belief[:] = belief / belief.sum()
        belief *= self._leaning
        self.density[:] = DENSITIES @ (belief / belief.sum()).astype(np.float32)


@kernel(fastmath=True, inline="always")
def _right(rows: Rows, slot: int, told: float) -> float:
    """The chance that a step was right, on everything but what one press told it."""
    odds = rows.chance[slot] * math.exp(min(max(rows.evidence[slot] + rows.silence[slot] - told, -12.0), 12.0))
    return float(odds / (odds + 1 - rows.chance[slot]))


@kernel(fastmath=True, error_model="numpy", _nrt=False)
def _weigh(presses: Presses, first: int, end: int, rows: Rows, density: Vector, rates: Vector, shares: Vector) -> None:
    for number in range(first, end):
        press = number % OPEN_PRESSES
        if_wrong, if_right = rates[presses.sign[press], WRONG], rates[presses.sign[press], RIGHT]
        total = 0.0
        for place in range(presses.steps[press]):
            right = _right(rows, presses.slots[press, place], presses.told[press, place])
            shares[place] = density[presses.bins[press, place]] * (if_wrong + (if_right - if_wrong) * right)
            total += shares[place]
        for place in range(presses.steps[press]):
            timely, others = density[presses.bins[press, place]], max(total - shares[place], 0.0)
            told = presses.strength[press] * math.log((others + timely * if_right) / (others + timely * if_wrong))
            rows.evidence[presses.slots[press, place]] += told - presses.told[press, place]
            presses.told[press, place] = told
            shares[place] /= total


@kernel(fastmath=True, error_model="numpy")
def _tally(
    presses: Presses,
    first: int,
    end: int,
    rows: Rows,
    density: Vector,
    rates: Vector,
    densities: Floats,
    log_posterior: Vector,
    counts: Vector,
) -> None:
    """Add each delay's log-likelihood, and count the presses of each sign on wrong and on right steps."""
    likelihood, product = np.empty(len(log_posterior), np.float32), np.ones(len(log_posterior))
    counts.fill(0.0)
    for number in range(first, end):
        press = number % OPEN_PRESSES
        sign = presses.sign[press]
        on_wrong, on_right = 0.0, 0.0
        likelihood.fill(1e-3)
        for place in range(presses.steps[press]):
            right, delay = (
                _right(rows, presses.slots[press, place], presses.told[press, place]),
                presses.bins[press, place],
            )
            wrong_rate, right_rate = rates[sign, WRONG] * (1 - right), rates[sign, RIGHT] * right
            on_wrong += density[delay] * wrong_rate
            on_right += density[delay] * right_rate
            fit = np.float32((wrong_rate + right_rate) / (rates[sign, WRONG] + rates[sign, RIGHT]))
            for guess in range(len(likelihood)):
                likelihood[guess] += fit * densities[delay, guess]
        recency = _RATE_MEMORY ** (end - 1 - number) / (on_wrong + on_right)
        counts[sign, WRONG] += recency * on_wrong
        counts[sign, RIGHT] += recency * on_right
        for guess in range(len(likelihood) if presses.timed[press] else 0):
            product[guess] *= likelihood[guess]
        if number % 32 == 0 or number == end - 1:
            for guess in range(len(likelihood)):
                log_posterior[guess] += math.log(product[guess])
                product[guess] = 1.0


@kernel(fastmath=True, error_model="numpy", _nrt=False)
def _expose(rows: Rows, slots: Slots, memory: float, exposure: Vector) -> None:
    """Count the wrong and the right steps, forgetting as the counts of presses do."""
    for slot in slots:
        right = _right(rows, slot, 0.0)
        exposure[WRONG] = memory * exposure[WRONG] + 1 - right
        exposure[RIGHT] = memory * exposure[RIGHT] + right
