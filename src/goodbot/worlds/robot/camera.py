"""The simulated camera: a ray-traced view from the robot, with drifting light and sensor noise."""

import math
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.worlds.robot.room import HALF_VIEW_RAD, ITEM_RADIUS_M, SIDE_M, Room

Picture: TypeAlias = NDArray[np.uint8]
"""Rows, columns, then red, green and blue."""

PINK = (245, 75, 165)
ORANGE = (250, 130, 25)
_WHITE = (225, 225, 220)
_FLOOR = (150, 156, 160)
_WALL = (205, 208, 200)

_LENS_HEIGHT_M = 0.2
_TOP_FROM_M, _TOP_TO_M = 0.27, 0.38
_TILES_PER_M = 2.0
_NOISE_LEVELS = 5.0
_NOISE_STARTS = 65_521


class Camera:
    """The same seed, room and time always give the same picture, however many pictures were taken before."""

    def __init__(self, seed: int, width: int = 96, height: int = 72) -> None:
        self._shape = (height, width, 3)
        self._noise = _noise(math.prod(self._shape))
        self._phases = np.random.default_rng(seed).uniform(0, math.tau, 3).tolist()
        self._seed = seed

    def picture(self, room: Room, at_s: float) -> Picture:
        """What the robot sees."""
        slow, quick, tint = self._phases
        brightness = 0.8 + 0.2 * math.sin(0.21 * at_s + slow) + 0.05 * math.sin(1.3 * at_s + quick)
        warmth = 0.06 * math.sin(0.13 * at_s + tint)
        light = (brightness * (1 + warmth), brightness, brightness * (1 - warmth))
        noise_start = (self._seed + round(at_s * 1000) * 7919) % _NOISE_STARTS
        picture = np.empty(self._shape, np.uint8)
        pose = (*room.position, room.heading_rad)
        _render(picture, pose, _offset(room, "ball"), _offset(room, "cylinder"), light, self._noise[noise_start:])
        return picture


@cache
def _noise(size: int) -> NDArray[np.float32]:
    """Drawing fresh noise would cost more than the picture, so each picture reads this from a new place."""
    return np.random.default_rng(0).normal(0, _NOISE_LEVELS, size + _NOISE_STARTS).astype(np.float32)


def _offset(room: Room, item: str) -> tuple[float, float]:
    """How far an item is ahead of the lens and to its left. One that is absent is put behind it."""
    if (seen := room.sight(item)) is None:
        return -1.0, 0.0
    return seen.distance_m * math.cos(seen.bearing_rad), seen.distance_m * math.sin(seen.bearing_rad)


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _render(
    picture: Picture,
    pose: tuple[float, float, float],
    ball: tuple[float, float],
    cylinder: tuple[float, float],
    light: tuple[float, float, float],
    noise: NDArray[np.float32],
) -> None:
    """The ray of a pixel is (1 ahead, lefts[column], ups[row]), so depths are distances ahead."""
    height, width, _ = picture.shape
    pixel = 2 * math.tan(HALF_VIEW_RAD) / width
    lefts = ((width - 1) / 2 - np.arange(width)) * pixel
    ups = ((height - 1) / 2 - np.arange(height)) * pixel
    surface = np.empty((3, height, width), np.float32)
    _paint_room(surface, lefts, ups, pose)
    # Both items are convex and equally wide, so painting the nearer one last gives the right occlusion.
    ball_is_nearer = math.hypot(*ball) < math.hypot(*cylinder)
    if not ball_is_nearer:
        _paint_ball(surface, lefts, ups, ball)
    _paint_cylinder(surface, lefts, ups, cylinder)
    if ball_is_nearer:
        _paint_ball(surface, lefts, ups, ball)

    _expose(picture, surface, (1 - 0.3 * lefts**2).astype(np.float32), light, noise)


@kernel(fastmath=True, error_model="numpy")
def _expose(
    picture: Picture,
    surface: NDArray[np.float32],
    vignette: NDArray[np.float32],
    light: tuple[float, float, float],
    noise: NDArray[np.float32],
) -> None:
    """Channels are kept apart until the last loop, so that the compiler can work on many pixels at once."""
    _, height, width = surface.shape
    levels = np.empty(surface.shape, np.uint8)
    for channel in range(3):
        gains = vignette * np.float32(light[channel])
        for row in range(height):
            grain = noise[(channel * height + row) * width :]
            for column in range(width):
                level = np.int32(surface[channel, row, column] * gains[column] + grain[column])
                levels[channel, row, column] = min(max(level, np.int32(0)), np.int32(255))
    planes, pixels = levels.reshape(3, -1), picture.reshape(-1)
    for index in range(height * width):
        for channel in range(3):
            pixels[3 * index + channel] = planes[channel, index]


@kernel(inline="always")
def _paint(surface: NDArray[np.float32], row: int, column: int, colour: tuple[int, int, int], shade: float) -> None:
    surface[0, row, column] = colour[0] * shade
    surface[1, row, column] = colour[1] * shade
    surface[2, row, column] = colour[2] * shade


@kernel(fastmath=True, error_model="numpy")
def _paint_room(
    surface: NDArray[np.float32], lefts: NDArray[np.float64], ups: NDArray[np.float64], pose: tuple[float, float, float]
) -> None:
    x, y, heading = pose
    along_x = math.cos(heading) - lefts * math.sin(heading)
    along_y = -math.sin(heading) - lefts * math.cos(heading)
    wall_depths, wall_shades = np.empty_like(lefts), np.empty_like(lefts)
    for column in range(len(lefts)):
        to_side = (SIDE_M - x if along_x[column] > 0 else x) / max(abs(along_x[column]), 1e-9)
        to_end = (SIDE_M - y if along_y[column] > 0 else y) / max(abs(along_y[column]), 1e-9)
        wall_depths[column] = min(to_side, to_end)
        wall_shades[column] = (1.0 if to_side < to_end else 0.9) - 0.03 * wall_depths[column]
    for row in range(len(ups)):
        depth = -_LENS_HEIGHT_M / ups[row] if ups[row] < 0 else 2 * SIDE_M
        for column in range(len(lefts)):
            across = np.int32((x + along_x[column] * depth) * _TILES_PER_M)
            down = np.int32((y + along_y[column] * depth) * _TILES_PER_M)
            is_floor = depth < wall_depths[column]
            shade = 0.85 + 0.15 * ((across + down) & 1) if is_floor else wall_shades[column]
            _paint(surface, row, column, _FLOOR if is_floor else _WALL, shade)


@kernel(fastmath=True, error_model="numpy")
def _paint_ball(
    surface: NDArray[np.float32], lefts: NDArray[np.float64], ups: NDArray[np.float64], ball: tuple[float, float]
) -> None:
    rise = ITEM_RADIUS_M - _LENS_HEIGHT_M
    outside = ball[0] ** 2 + ball[1] ** 2 + rise**2 - ITEM_RADIUS_M**2
    for column, left in enumerate(lefts):
        if _depth_of_circle(ball, left) <= 0:
            continue
        for row, up in enumerate(ups):
            length, towards = 1 + left**2 + up**2, ball[0] + left * ball[1] + up * rise
            discriminant = towards**2 - length * outside
            if discriminant > 0:
                depth = (towards - math.sqrt(discriminant)) / length
                facing_up = (depth * up - rise) / ITEM_RADIUS_M
                _paint(surface, row, column, PINK, 0.75 + 0.3 * facing_up)


@kernel(fastmath=True, error_model="numpy")
def _paint_cylinder(
    surface: NDArray[np.float32], lefts: NDArray[np.float64], ups: NDArray[np.float64], cylinder: tuple[float, float]
) -> None:
    for column, left in enumerate(lefts):
        depth = _depth_of_circle(cylinder, left)
        if depth <= 0:
            continue
        shade = 0.8 + 0.2 * (depth * left - cylinder[1]) / ITEM_RADIUS_M
        for row, up in enumerate(ups):
            height_m = _LENS_HEIGHT_M + depth * up
            if 0 <= height_m <= _TOP_TO_M:
                _paint(surface, row, column, ORANGE if height_m >= _TOP_FROM_M else _WHITE, shade)


@kernel(fastmath=True, error_model="numpy")
def _depth_of_circle(centre: tuple[float, float], left: float) -> float:
    """Where a column's rays meet an item's outline as seen from above. Not positive if they miss."""
    length, towards = 1 + left**2, centre[0] + left * centre[1]
    discriminant = towards**2 - length * (centre[0] ** 2 + centre[1] ** 2 - ITEM_RADIUS_M**2)
    return (towards - math.sqrt(discriminant)) / length if discriminant > 0 else 0.0
