"""From pixels to the 42 features that the learner sees, by the pipeline of MacGlashan et al. (ICML 2017).

    two colour channels → sums over an 8x8 grid → min(sum / φ, 1) for three φ → maxima over 2x8 windows

The three φ act as distance scales, since a nearer item fills more of a grid cell.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.worlds.robot.camera import ORANGE, PINK, Picture
from goodbot.worlds.robot.room import HALF_VIEW_RAD, ITEM_RADIUS_M

Colour: TypeAlias = tuple[int, int, int]
Features: TypeAlias = NDArray[np.float32]

GRID = 8
SHAPE = (2, 3, GRID - 1)
"""Ball then cylinder; far, middle then near; windows from left to right. Observations are this, flattened."""

SCALES = (0.05, 0.6, 1.0)
"""Each φ as a share of a grid cell, for the simulator's camera and items."""

_HUE_TOLERANCE = 16 / 360
_LEAST_SATURATION_SHARE = 0.55
_LEAST_BRIGHTNESS = 48


class Target(NamedTuple):
    """An item to look for."""

    colour: Colour
    width_m: float = 2 * ITEM_RADIUS_M


BALL, CYLINDER = Target(PINK), Target(ORANGE)


def colour_text(colour: Colour) -> str:
    """A colour as `#rrggbb`."""
    return f"#{bytes(colour).hex()}"


def colour_at(picture: Picture, x: float, y: float) -> Colour:
    """The median colour of the few pixels around a point, given as shares of the width and height."""
    row, column = int(y * picture.shape[0]), int(x * picture.shape[1])
    patch = picture[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    red, green, blue = np.median(patch, axis=(0, 1)).astype(int).tolist()
    return red, green, blue


def feature_space() -> spaces.Space[Any]:
    """The observation space of the simulated and the real robot."""
    return spaces.Box(0, 1, (math.prod(SHAPE),), np.float32)


class Vision:
    """Computes features from a picture of any size.

    φ grows with an item's apparent area, so another camera or a larger ball gives the same features at the same
    distance. With `exclusive`, each scale has the next nearer one subtracted, at its strongest in that window or the
    two beside it. Without it they are the paper's.
    """

    def __init__(
        self,
        ball: Target = BALL,
        cylinder: Target = CYLINDER,
        half_view_rad: float = HALF_VIEW_RAD,
        exclusive: bool = True,
    ) -> None:
        self._table = _colour_table(ball.colour, cylinder.colour)
        zoom = math.tan(HALF_VIEW_RAD) / math.tan(half_view_rad)
        areas = [(zoom * target.width_m / BALL.width_m) ** 2 for target in (ball, cylinder)]
        self._scales = np.outer(areas, SCALES)
        self._exclusive = exclusive

    def features(self, picture: Picture) -> Features:
        """The observation for a picture."""
        return _features(picture, self._table, self._scales, self._exclusive)

    def labels(self, picture: Picture) -> NDArray[np.uint8]:
        """For each pixel, 1 if it has the ball's colour, 2 if the cylinder's, and otherwise 0."""
        return np.asarray(self._table[tuple(np.moveaxis(picture >> 3, -1, 0))])


def hue_and_saturation(colours: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Both from 0 to 1, for colours along the last axis. Neither changes when the light dims."""
    red, green, blue = np.moveaxis(colours, -1, 0)
    hue = np.arctan2(math.sqrt(3) * (green - blue), 2 * red - green - blue) / math.tau % 1
    return hue, np.ptp(colours, axis=-1) / np.maximum(colours.max(axis=-1), 1)


def hue_gap(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distance around the colour wheel, in units of the tolerance for a match."""
    return np.abs((first - second + 0.5) % 1 - 0.5) / _HUE_TOLERANCE


@lru_cache(maxsize=8)
def _colour_table(*targets: Colour) -> NDArray[np.uint8]:
    """The label of every colour at five bits a channel, which makes matching one look-up a pixel."""
    colours = np.moveaxis(np.mgrid[3.5:256:8, 3.5:256:8, 3.5:256:8], 0, -1)
    hue, saturation = hue_and_saturation(colours)
    gaps = [np.ones_like(hue)]
    for target in targets:
        target_hue, target_saturation = hue_and_saturation(np.array(target, dtype=np.float64))
        vivid = (saturation >= _LEAST_SATURATION_SHARE * target_saturation) & (colours.max(-1) >= _LEAST_BRIGHTNESS)
        gaps.append(np.where(vivid, hue_gap(hue, target_hue), np.inf))
    return np.asarray(np.argmin(gaps, axis=0), np.uint8)


@kernel(nogil=True)
def _features(picture: Picture, table: NDArray[np.uint8], scales: NDArray[np.float64], exclusive: bool) -> Features:
    height, width, _ = picture.shape
    sums = np.zeros((2, GRID, GRID))
    for row in range(height):
        for column in range(width):
            label = table[picture[row, column, 0] >> 3, picture[row, column, 1] >> 3, picture[row, column, 2] >> 3]
            if label:
                sums[label - 1, row * GRID // height, column * GRID // width] += 1
    # A cell of a 4:3 picture is the unit of area, so that cropping the top and bottom off changes no distance.
    cell_pixels = 0.75 * (width / GRID) ** 2
    features = np.empty(SHAPE, np.float32)
    for item in range(2):
        for window in range(GRID - 1):
            # Saturation keeps order, so taking the maximum first gives the same result with less work.
            share = sums[item, :, window : window + 2].max() / cell_pixels
            # The rim of a near item reaches into the next window, where it must not pass for a far item.
            around = sums[item, :, max(window - 1, 0) : window + 3].max() / cell_pixels
            for scale in range(3):
                nearer = min(around / scales[item, scale + 1], 1.0) if exclusive and scale < 2 else 0.0
                features[item, scale, window] = max(min(share / scales[item, scale], 1.0) - nearer, 0.0)
    return features.ravel()
