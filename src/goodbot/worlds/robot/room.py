"""The simulated room: where the robot, the ball and the cylinder are, and how they move.

Lengths are in metres from the top left corner, as on the page. A heading is anticlockwise from the right.
"""

import math
from typing import NamedTuple, TypeAlias

from goodbot.errors import InputError
from goodbot.worlds.robot.driving import Velocity

Point: TypeAlias = tuple[float, float]

ITEMS = ("ball", "cylinder")
SIDE_M = 5.0
ROBOT_RADIUS_M = 0.17
ITEM_RADIUS_M = 0.07
HALF_VIEW_RAD = math.radians(69 / 2)
_TOUCHING_M = ROBOT_RADIUS_M + ITEM_RADIUS_M


class Sighting(NamedTuple):
    """Where an item is from the robot's centre. Bearings to the left are positive."""

    bearing_rad: float
    distance_m: float

    @property
    def in_view(self) -> bool:
        """Whether any of the item lies within the camera's field of view."""
        return abs(self.bearing_rad) < HALF_VIEW_RAD + ITEM_RADIUS_M / self.distance_m


def inside(point: Point, margin_m: float) -> Point:
    """The nearest point that is at least a margin from every wall."""
    far = SIDE_M - margin_m
    return min(max(point[0], margin_m), far), min(max(point[1], margin_m), far)


def _apart(point: Point, fixed: Point) -> Point:
    """`point`, moved straight away from `fixed` if the robot and an item there would overlap."""
    gap_m = math.dist(point, fixed)
    if gap_m >= _TOUCHING_M:
        return point
    angle = math.atan2(point[1] - fixed[1], point[0] - fixed[0])
    return fixed[0] + _TOUCHING_M * math.cos(angle), fixed[1] + _TOUCHING_M * math.sin(angle)


class Room:
    """The robot pushes the ball along. The cylinder and the walls stop it."""

    def __init__(self) -> None:
        self.position: Point = (SIDE_M / 2, SIDE_M / 2)
        self.heading_rad = math.pi / 2
        self.items: dict[str, Point | None] = dict.fromkeys(ITEMS)
        self.bumped = False

    def drive(self, velocity: Velocity, elapsed_s: float) -> None:
        """Move as a differential drive does."""
        turn_rad = velocity.turn_rad_s * elapsed_s
        if velocity.forward_m_s:
            self._move_to(self.point_at(turn_rad / 2, velocity.forward_m_s * elapsed_s))
        else:
            self.bumped = False
        self.heading_rad = math.remainder(self.heading_rad + turn_rad, math.tau)

    def place(self, item: str, position: Point | None) -> None:
        """Put an item at the nearest free spot, or remove it."""
        if item not in self.items:
            raise InputError(f"The room has a ball and a cylinder, but no {item!r}.")
        if position is not None:
            if not all(map(math.isfinite, position)):
                raise InputError(f"The {item} needs a finite position, not {position}.")
            position = inside(_apart(inside(position, ITEM_RADIUS_M), self.position), ITEM_RADIUS_M)
        self.items[item] = position

    def point_at(self, bearing_rad: float, distance_m: float) -> Point:
        """The point that the robot would see at this bearing and distance."""
        angle = self.heading_rad + bearing_rad
        return self.position[0] + distance_m * math.cos(angle), self.position[1] - distance_m * math.sin(angle)

    def sight(self, item: str) -> Sighting | None:
        """Where an item truly is, for simulated trainers and tests. A learner never gets this."""
        if (point := self.items[item]) is None:
            return None
        right_m, up_m = point[0] - self.position[0], self.position[1] - point[1]
        bearing_rad = math.remainder(math.atan2(up_m, right_m) - self.heading_rad, math.tau)
        return Sighting(bearing_rad, math.hypot(right_m, up_m))

    def _move_to(self, wanted: Point) -> None:
        reached = wanted
        if (ball := self.items["ball"]) is not None and math.dist(ball, wanted) < _TOUCHING_M:
            pushed = _apart(ball, wanted)
            self.items["ball"] = ball = inside(pushed, ITEM_RADIUS_M)
            if ball != pushed:
                reached = _apart(reached, ball)
        if (cylinder := self.items["cylinder"]) is not None:
            reached = _apart(reached, cylinder)
        self.position = inside(reached, ROBOT_RADIUS_M)
        self.bumped = self.position != wanted
