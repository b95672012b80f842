"""Ways to cut an observation space into tiles. Each is a guess at which observations call for the same action."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OWN_VARIANCE, SINGLE_VARIANCE, DIGIT_VARIANCE, GROUP_VARIANCE = 2.0, 8.0, 6.0, 6.0
EXCEPTION_VARIANCE, CORRECTION_VARIANCE = 0.3, 12.0
GROUPINGS = 12
_LARGEST_MAP, _LARGEST_TABLE, _HASHED_TABLE = 4096, 2**15, 509
_MOST_OF_A_KIND = 24


class _Cut(NamedTuple):
    """Adds `floor(number·scale + shift)·stride` to a tile's code."""

    number: int
    scale: float
    shift: float
    stride: int


_Tiling = tuple[list[_Cut], int]


class Tilings(NamedTuple):
    """The tilings, flattened for the encoder. The first covers every number.

    A small discrete space also has `groups[state]`: one more tile in each of several random partitions of the states
    into neighbourhoods, which grow as moves between states are seen.
    """

    ends: NDArray[np.int64]
    cuts: NDArray[np.float64]
    firsts: NDArray[np.int64]
    variances: NDArray[np.float32]
    groups: NDArray[np.int32]
    singles: NDArray[np.int64]
    """For each number, the tiling of that number alone, or -1."""


def lay_out(levels: NDArray[np.int64], rng: np.random.RandomState, local: bool, exceptions: float) -> Tilings:
    """Tilings for numbers that each have so many `levels`, or 0 if continuous. `exceptions` scales the random ones."""
    everything = list(range(len(levels)))
    states = math.prod(levels.tolist())
    named = [index for index in everything if levels[index] > 2 and len(levels) > 1][:_MOST_OF_A_KIND]
    kinds = [([_tiling(everything, levels, rng, 0.5)], OWN_VARIANCE if states else exceptions * EXCEPTION_VARIANCE / 4)]
    if local and states:
        kinds = [(kinds[0][0], CORRECTION_VARIANCE)]
    elif local:
        kinds.append((_subsets(levels, rng, 48, (2, 4)), CORRECTION_VARIANCE))
    else:
        kinds.append(([_tiling([index], levels, rng, 1.0) for index in named], SINGLE_VARIANCE))
        if states and len(levels) == 1:
            kinds.append((_digits(states), DIGIT_VARIANCE))
        else:
            kinds.append((_subsets(levels, rng, 7, (1, 3)), exceptions * EXCEPTION_VARIANCE))
    tilings = [tiling for kind, _ in kinds for tiling in kind]
    variances = [total / len(kind) for kind, total in kinds for _ in kind]
    sizes = [size + 1 for _, size in tilings]
    groups = np.zeros((0, 0), dtype=np.int32)
    if 0 < states <= _LARGEST_MAP and not local:
        groups = np.repeat(np.arange(states + 1, dtype=np.int32)[:, None], GROUPINGS, axis=1)
        variances += [GROUP_VARIANCE / GROUPINGS / len(levels)] * GROUPINGS
        sizes += [states + 1] * GROUPINGS
    singles = np.full(len(levels), -1, dtype=np.int64)
    if not local:
        singles[named] = 1 + np.arange(len(named))
    return Tilings(
        np.cumsum([len(cuts) for cuts, _ in tilings], dtype=np.int64),
        np.array([cut for cuts, _ in tilings for cut in cuts], dtype=np.float64),
        np.cumsum([0, *sizes], dtype=np.int64),
        np.array(variances, dtype=np.float32),
        groups,
        singles,
    )


def _tiling(numbers: list[int], levels: NDArray[np.int64], rng: np.random.RandomState, scale: float) -> _Tiling:
    """One tile for each combination of discrete values, and `scale` tiles a standard deviation, hashed if need be."""
    counts = levels[numbers].tolist()
    size = math.prod(counts)
    if 0 < size <= _LARGEST_TABLE:
        return [_Cut(index, 1.0, 0.5, math.prod(counts[:place])) for place, index in enumerate(numbers)], size
    size = _LARGEST_TABLE - 19 if size else _HASHED_TABLE  # Both are prime.
    strides = rng.randint(1, size, len(numbers)).tolist()
    return [
        _Cut(index, 1.0, 0.5, stride) if levels[index] else _Cut(index, scale, rng.random(), stride)
        for index, stride in zip(numbers, strides, strict=True)
    ], size


def _subsets(
    levels: NDArray[np.int64], rng: np.random.RandomState, count: int, sizes: tuple[int, int]
) -> list[_Tiling]:
    """Tilings of a few numbers each, picked at random."""
    picks = [rng.permutation(len(levels))[: rng.randint(sizes[0], sizes[1] + 1)].tolist() for _ in range(count)]
    return [_tiling(numbers, levels, rng, rng.uniform(0.5, 1.5)) for numbers in picks]


def _digits(states: int) -> list[_Tiling]:
    """The leading and the trailing digits of a state's index in each base that divides the count of states.

    An index is usually several numbers packed into one, such as `row·width + column`.
    """
    if states > _LARGEST_TABLE:
        return []
    bases = [base for base in range(2, states) if states % base == 0]
    bases = bases[:: 1 + 2 * len(bases) // (_MOST_OF_A_KIND + 1)]
    leading = [([_Cut(0, 1 / base, 0.5 / base, 1)], states // base) for base in bases]
    return leading + [([_Cut(0, 1.0, 0.5, 1)], base) for base in bases]
