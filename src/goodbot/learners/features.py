"""Sparse features, chosen from the observation space alone.

Every observation switches on the same number of features, and their values have unit length, so that a step size
means the same in every world.
"""

import math
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector, leaf_bounds
from goodbot.learners.pooling import Pools
from goodbot.spaces import Leaf, leaf_size, leaves

FeatureKind = Literal["auto", "joint", "separate", "raw"]
Indices = NDArray[np.uint32]
Values = NDArray[np.float32]

_LARGEST_TABLE = 2**18
_LARGEST_TILING = 2**12
# How much of what is learned about a continuous observation stays with it, and does not spread along each axis.
_JOINT_SHARE = 0.25
# A Box whose bounds reach this far from 0 is taken to have no real bounds, and is tiled on an asinh scale.
_MEANINGLESS = 1000.0
_ASINH_UNIT, _ASINH_REACH, _ASINH_TILES = 0.05, 16.0, 3.0

_INPUT = np.dtype([("low", "f8"), ("span", "f8"), ("levels", "i8"), ("unbounded", "?")], align=True)
_CUT = np.dtype([("input", "i8"), ("scale", "f8"), ("offset", "f8"), ("tiles", "i8")])
_TILING = np.dtype([("end", "i8"), ("first_feature", "i8"), ("size", "i8"), ("hashed", "?")], align=True)


class Features(Protocol):
    """Maps an observation to `len(values)` of `size` features."""

    size: int
    values: Values

    def encode(self, x: Vector, indices: Indices, values: Values, row: int) -> None:
        """Write the active features into a row, whose values already hold `self.values`."""


def make_features(space: Space[Any], kind: FeatureKind = "auto") -> Features:
    """Features for a space.

    `joint` looks at all numbers together, which is a table if they are discrete. `separate` looks at each alone,
    which generalises widely but cannot combine them. `auto` has both, and `raw` takes the numbers as they are.
    """
    if kind == "raw":
        return Raw(sum(leaf_size(leaf) for _, leaf in leaves(space)))
    if isinstance(space, spaces.Discrete) and space.n <= _LARGEST_TABLE:
        return OneHot(int(space.n), int(space.start))
    return Tiles(space, kind)


class OneHot:
    """One feature for each state: a table."""

    def __init__(self, size: int, start: int) -> None:
        self.size, self._start = size, start
        self.values = np.ones(1, dtype=np.float32)

    def encode(self, x: Vector, indices: Indices, values: Values, row: int) -> None:
        indices[row, 0] = x.item() - self._start


class Raw:
    """The observation's own numbers, for a world that has already made good features."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.values = np.zeros(size, dtype=np.float32)
        self._indices = np.arange(size, dtype=np.uint32)

    def encode(self, x: Vector, indices: Indices, values: Values, row: int) -> None:
        indices[row], values[row] = self._indices, x


class _Tiling(NamedTuple):
    inputs: list[int]
    tiles: int
    copy: int
    copies: int


class Tiles:
    """Tile coding (Sutton and Barto, section 9.5.4), with one tile for each value of a discrete number.

    Tilings too large to store are hashed, and observations as wide as an image are average-pooled first.
    """

    def __init__(self, space: Space[Any], kind: FeatureKind) -> None:
        self._pools = Pools(space)
        self._inputs = np.concatenate([_describe_inputs(leaf) for _, leaf in leaves(space)])[self._pools.firsts]
        self._inputs["levels"][self._pools.sizes > 1] = 0
        usual = 0.5 if self._inputs["levels"].all() else _JOINT_SHARE
        joint_share = {"auto": usual, "joint": 1.0, "separate": 0.0}[kind]
        families = [(self._joint(), joint_share), (self._separate(), 1 - joint_share)]
        shares = [(tiling, share / len(family)) for family, share in families if share for tiling in family]
        self.values = np.sqrt([share for _, share in shares]).astype(np.float32)
        self._lay_out([tiling for tiling, _ in shares])

    def _joint(self) -> list[_Tiling]:
        continuous = int((self._inputs["levels"] == 0).sum())
        copies = 1 if not continuous else 16 if continuous <= 4 else 8
        tiles = 6 if continuous <= 2 else 4 if continuous <= 4 else 2
        return [_Tiling(list(range(len(self._inputs))), tiles, copy, copies) for copy in range(copies)]

    def _separate(self) -> list[_Tiling]:
        """Ever finer halvings of each number. The first presses then teach in broad strokes, and later ones refine."""
        halvings = (2, 4, 8, 16) if len(self._inputs) <= 64 else (4,)
        return [
            _Tiling([index], tiles, 0, 1)
            for index, levels in enumerate(self._inputs["levels"])
            for tiles in ((levels,) if levels else halvings)
        ]

    def _lay_out(self, tilings: list[_Tiling]) -> None:
        cuts: list[tuple[int, float, float, int]] = []
        rows, self.size = [], 0
        for tiling in tilings:
            own = [self._cut(tiling, place, index) for place, index in enumerate(tiling.inputs)]
            cuts += own
            needed = math.prod(cut[3] for cut in own)
            discrete = len(own) <= 32 and self._inputs["levels"][tiling.inputs].all()
            size = min(needed, _LARGEST_TABLE if discrete else _LARGEST_TILING)
            rows.append((len(cuts), self.size, size, size < needed))
            self.size += size
        self._cuts, self._tilings = np.array(cuts, dtype=_CUT), np.array(rows, dtype=_TILING)

    def _cut(self, tiling: _Tiling, place: int, index: int) -> tuple[int, float, float, int]:
        _, span, levels, unbounded = self._inputs[index].item()
        if levels:
            return index, span, 0.5, levels
        tiles = round(tiling.tiles * _ASINH_TILES) if unbounded else tiling.tiles
        # Odd multiples keep the tilings from lining up along the diagonal.
        return index, tiles, (tiling.copy * (2 * place + 1) % tiling.copies) / tiling.copies, tiles + 1

    def encode(self, x: Vector, indices: Indices, values: Values, row: int) -> None:
        _find_tiles(self._pools.means(x), self._inputs, self._cuts, self._tilings, indices, row)


def _describe_inputs(leaf: Leaf) -> NDArray[Any]:
    low, high = leaf_bounds(leaf)
    inputs = np.zeros(len(low), dtype=_INPUT)
    if isinstance(leaf, spaces.Box):
        reach = np.maximum(np.abs(low), np.abs(high))
        inputs["unbounded"] = (reach > 1e15) | ((reach >= _MEANINGLESS) & (low <= 0) & (high >= 0))
        low, high = np.where(inputs["unbounded"], -_ASINH_REACH, low), np.where(inputs["unbounded"], _ASINH_REACH, high)
        if not np.issubdtype(leaf.dtype, np.floating):
            inputs["levels"] = np.where(high - low < 16, high - low + 1, 0)
    else:
        inputs["levels"] = high - low + 1
    inputs["low"], inputs["span"] = low, np.where(high > low, high - low, 1.0)
    return inputs


@kernel
def _find_tiles(
    x: Vector, inputs: NDArray[Any], cuts: NDArray[Any], tilings: NDArray[Any], indices: Indices, row: int
) -> None:
    unit = np.empty(len(x))
    for index in range(len(x)):
        number = np.arcsinh(x[index] / _ASINH_UNIT) if inputs[index].unbounded else x[index]
        unit[index] = min(max((number - inputs[index].low) / inputs[index].span, 0.0), 1.0)
    start = 0
    for column in range(len(tilings)):
        tiling, code = tilings[column], 0
        for cut in cuts[start : tiling.end]:
            tile = min(int(unit[cut.input] * cut.scale + cut.offset), cut.tiles - 1)
            if tiling.hashed:
                code = (code + tile + 1) * 0x2545F4914F6CDD1D
                code ^= code >> 29
            else:
                code = code * cut.tiles + tile
        indices[row, column] = tiling.first_feature + code % tiling.size
        start = tiling.end
