"""Features from the observation space alone, with a prior variance for each.

Numbers that measure something are standardised and give dense features: linear ones, and random cosines for curved
boundaries. Tiles over a few numbers at a time allow local exceptions, and are all that a correction may use.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector, leaf_bounds
from goodbot.learners.heed.banks.levels import FIRING, level
from goodbot.learners.heed.tilings import Tilings, lay_out
from goodbot.learners.pooling import Pools
from goodbot.spaces import leaves

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

BIAS_VARIANCE, LINEAR_VARIANCE, CURVE_VARIANCE = 0.25, 8.0, 0.5
BEND_VARIANCE, PRODUCT_VARIANCE = 1.25, 1.0
BANK_BIAS_VARIANCE, BANK_VARIANCE = 0.5, 4.5
CURVES, CURVE_LENGTH = 24, 2.0
_OUTLIER, NEARNESS = 6.0, 1.5
# A discrete number may be a count or a place, unless it has so many values that it is probably an index.
_MOST_ORDERED = 64
# An observation with more numbers than this is usually a bank of detectors, among which it is easy to overfit.
WIDE, LEAST_FREEDOM = 12, 0.5
MOST_RELATED = 64
"""Work that is quadratic in the numbers, or in the options, is done only up to this many."""


class Scales(NamedTuple):
    """What turns numbers into dense features: `z = (x - centre) / unit`, then `cos(slopes·z + phases)`."""

    centre: Vector
    unit: Vector
    measured: NDArray[np.int64]
    pairs: NDArray[np.int64]
    slopes: Floats
    phases: Floats


class Features:
    """Encodes observations. With `local`, a weight matters only near the observations that it was learned from."""

    def __init__(self, space: Space[Any], rng: np.random.RandomState, local: bool) -> None:
        self.local = local
        self._pools = Pools(space)
        parts = [(*leaf_bounds(leaf), _has_levels(leaf)) for _, leaf in leaves(space)]
        low, high, whole = (np.concatenate(column)[self._pools.firsts] for column in zip(*parts, strict=True))
        self.size = len(low)
        self.levels = np.where(whole & (self._pools.sizes == 1), high - low + 1, 0).astype(np.int64)
        self.is_strength = (low == 0) & np.isin(high, (1, 255)) & (self.levels <= 2)
        """Which numbers say how strongly something is present, as a detector or a pixel does."""
        self._faintest = FIRING * high
        self._least_unit = np.where(self.is_strength, high / 4, 0.0)
        # Zero usually means something to a number that can lie on both sides of it, such as a speed.
        self._aside = np.where((low < 0) & (high > 0), 3.0, 1.0)
        self._origin = np.where(self.levels > 0, low, 0.0)
        self._may_stray = any(isinstance(leaf, spaces.Box) and _has_levels(leaf).any() for _, leaf in leaves(space))
        measured = np.flatnonzero((self.levels <= _MOST_ORDERED) & (not local) & (self.size > 1 or not self.levels[0]))
        self._freedom = min(1.0, max(LEAST_FREEDOM, WIDE / self.size))
        related = len(measured) == self.size <= MOST_RELATED
        self.is_bank = bool(related and self.size > WIDE and self.is_strength.all())
        self.is_sparse = np.full(1, self.is_bank)
        """Whether this is a bank in which few detectors have fired at a time."""
        self.movable = self.size if related and not self.is_bank and not self.levels.all() else 0
        """For how many numbers it is worth estimating what the actions do to them: all or none."""
        curves = CURVES if len(measured) else 0
        self.scales = Scales(
            np.zeros(self.size),
            np.where(self.is_strength, high / 2, 1.0),
            measured,
            np.column_stack(np.triu_indices(len(measured) if self.size <= WIDE else 0)).astype(np.int64),
            rng.normal(size=(len(measured), curves)).astype(np.float32),
            rng.uniform(0, 2 * math.pi, curves).astype(np.float32),
        )
        self._directions = self.scales.slopes.copy()
        self.tilings: Tilings = lay_out(self.levels, rng, local, self._freedom**2)
        first, second = self.scales.pairs.T
        self.prior = np.concatenate(
            [
                [0.0 if local else BANK_BIAS_VARIANCE if self.is_bank else BIAS_VARIANCE],
                np.zeros(len(measured)),
                np.where(first == second, BEND_VARIANCE, PRODUCT_VARIANCE) / max(len(first), 1),
                np.full(curves, 2 * CURVE_VARIANCE * self._freedom**2 / CURVES),
            ]
        )
        """The variance of each dense weight before any press."""
        self.emphasis = np.ones(len(self.prior))
        """The factor by which the presses have changed each of those."""
        self.kinds = np.arange(len(self.prior)).clip(max=len(self.prior) - curves)
        """Features of one kind share their emphasis."""
        self.nearness = np.zeros(self.size)
        """Two observations are alike by `exp(-‖nearness·difference‖²)`. Different discrete values are not alike."""
        self._share_out(len(measured))
        self._set_nearness(self.size)

    def numbers(self, x: Vector) -> Vector:
        """The numbers that stand for an observation: an image is pooled, and a discrete value counts from 0."""
        numbers = self._pools.means(x) - self._origin
        # A Box of whole numbers may stray outside its bounds, where there are no levels.
        return np.where(self.levels > 0, numbers.clip(0, self.levels - 1), numbers) if self._may_stray else numbers

    def firing(self, numbers: Vector) -> NDArray[np.bool_]:
        """Which detectors of a bank see something."""
        return np.asarray(numbers > self._faintest)

    def rescale(self, seen: Vector) -> None:
        """Fit the scales to the rows of `seen`. Zero stays the centre unless the numbers lie well to one side of it."""
        seen = seen[~np.isnan(seen).any(axis=1)]
        if not len(seen):
            return
        mean, spread = seen.mean(axis=0), seen.std(axis=0)
        steady = spread <= 1e-9 * np.abs(mean)
        centre = np.where((np.abs(mean) > self._aside * spread) & ~(steady & self.is_strength), mean, 0.0)
        size = np.hypot(mean - centre, spread)
        unit = np.maximum(np.where(steady, np.abs(mean), size), self._least_unit)
        self.is_sparse[0] = self.is_bank and self.firing(seen).mean() < 0.5
        if self.is_sparse[0]:
            centre, size, unit = np.zeros(self.size), np.hypot(mean, spread), self._least_unit
        self.scales.centre[:], self.scales.unit[:] = centre, np.where(unit > 0, unit, 1.0)
        self._share_out(float(np.sum((size / self.scales.unit)[self.scales.measured] ** 2)))
        self._set_nearness(float(np.sum((spread / self.scales.unit)[self.levels == 0] ** 2)))

    def _set_nearness(self, variance: float) -> None:
        self.nearness[:] = np.where(self.levels > 0, 4.0, NEARNESS / math.sqrt(max(variance, 1.0)) / self.scales.unit)

    def _share_out(self, active: float) -> None:
        """Share the prior among the numbers that vary, so that adding idle ones changes nothing."""
        active = max(active, 1.0)
        linear = BANK_VARIANCE if self.is_sparse[0] else LINEAR_VARIANCE * self._freedom / active
        self.prior[1 : 1 + len(self.scales.measured)] = linear
        self.scales.slopes[:] = self._directions * math.sqrt(2 / active) / CURVE_LENGTH

    def encode(self, numbers: Vector, dense: Floats, tiles: Ints) -> None:
        """Write the features of each row of `numbers`. A NaN is a number left out."""
        tilings = self.tilings
        _encode(
            numbers, *self.scales, self.levels, tilings.ends, tilings.cuts, tilings.firsts, tilings.groups, dense, tiles
        )
        if self.is_sparse[0]:
            level(dense[: len(numbers), 1 : 1 + self.size])


def _has_levels(leaf: Any) -> NDArray[np.bool_]:
    low, high = leaf_bounds(leaf)
    if isinstance(leaf, spaces.Box):
        return (high - low < _MOST_ORDERED) & (not np.issubdtype(leaf.dtype, np.floating))
    return np.ones(len(low), dtype=np.bool_)


@kernel
def _encode(
    numbers: Vector,
    centre: Vector,
    unit: Vector,
    measured: NDArray[np.int64],
    pairs: NDArray[np.int64],
    slopes: Floats,
    phases: Floats,
    levels: NDArray[np.int64],
    ends: NDArray[np.int64],
    cuts: Vector,
    firsts: NDArray[np.int64],
    groups: Ints,
    dense: Floats,
    tiles: Ints,
) -> None:
    z, angles = np.empty(len(centre)), np.empty(len(phases), np.float32)
    for row in range(len(numbers)):
        for index in range(len(z)):
            z[index] = min(max((numbers[row, index] - centre[index]) / unit[index], -1e6), 1e6)
        for curve in range(len(phases)):
            angles[curve] = phases[curve]
        dense[row, 0] = 1.0
        for column, index in enumerate(measured):
            absent = math.isnan(numbers[row, index])
            linear = np.float32(0.0 if absent else z[index] / math.sqrt(1 + (z[index] / _OUTLIER) ** 2))
            dense[row, 1 + column] = linear
            for curve in range(len(phases)):
                angles[curve] += slopes[column, curve] * linear
        for pair in range(len(pairs)):
            product = dense[row, 1 + pairs[pair, 0]] * dense[row, 1 + pairs[pair, 1]]
            # Growing no faster than the numbers do keeps these from taking over far from what has been seen.
            product *= 1.5 / math.sqrt(0.5 + abs(product))
            dense[row, 1 + len(measured) + pair] = product - (pairs[pair, 0] == pairs[pair, 1])
        for curve in range(len(phases)):
            dense[row, 1 + len(measured) + len(pairs) + curve] = math.cos(angles[curve])
        start = 0
        for tiling, end in enumerate(ends):
            # Each tiling's last tile is for observations that lack one of its numbers.
            size, code, absent = firsts[tiling + 1] - firsts[tiling] - 1, 0, False
            for cut in range(start, end):
                index = int(cuts[cut, 0])
                if math.isnan(numbers[row, index]):
                    absent = True
                else:
                    place = numbers[row, index] if levels[index] else z[index]
                    code += math.floor(place * cuts[cut, 1] + cuts[cut, 2]) * int(cuts[cut, 3])
            tiles[row, tiling] = firsts[tiling] + (size if absent else code % size)
            start = end
        for group in range(groups.shape[1]):
            tiles[row, len(ends) + group] = firsts[len(ends) + group] + groups[tiles[row, 0], group]
