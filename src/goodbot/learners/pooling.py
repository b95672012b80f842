"""Average pooling, which makes an observation as wide as an image small enough for any learner."""

import math
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from goodbot.learners.boundary import Vector
from goodbot.spaces import leaves

_MOST_INPUTS = 768


class Pools:
    """Groups of neighbouring numbers. In a narrow observation each number is its own."""

    def __init__(self, space: Space[Any]) -> None:
        self._pools = _pools(space)
        self.sizes = np.bincount(self._pools)
        self.firsts = np.unique(self._pools, return_index=True)[1]
        """The place in the observation of each pool's first number."""

    def means(self, x: Vector) -> Vector:
        """One number for each pool."""
        return np.bincount(self._pools, weights=x) / self.sizes if len(x) > len(self.sizes) else x


def _pools(space: Space[Any]) -> NDArray[np.intp]:
    """The pool of each number. The longest axis of the largest leaf is halved until few enough pools are left."""
    shapes = [leaf.shape or (1,) for _, leaf in leaves(space)]
    pooled = [list(shape) for shape in shapes]
    while sum(map(math.prod, pooled)) > max(_MOST_INPUTS, len(pooled)):
        largest = max(pooled, key=math.prod)
        largest[largest.index(max(largest))] = (max(largest) + 1) // 2
    pools, first = [], 0
    for shape, small in zip(shapes, pooled, strict=True):
        places = [axis * new // old for axis, new, old in zip(np.indices(shape), small, shape, strict=True)]
        pools.append(first + np.ravel_multi_index(places, small).ravel())
        first += math.prod(small)
    return np.concatenate(pools)
