"""For each behaviour, the actions that a trainer who watches the room accepts just now. None means no opinion."""

from collections.abc import Callable
from typing import TypeAlias

from goodbot.worlds.robot.driving import Action
from goodbot.worlds.robot.room import ITEMS, Room, Sighting

NEAR_M, FAR_M = 0.7, 1.3
"""Between the two, what is right for either is accepted."""

_FACING_RAD, _ASIDE_RAD = 0.1, 0.2

Accepted: TypeAlias = set[Action]
Wish: TypeAlias = Callable[[Room], Accepted]


def follow(room: Room) -> Accepted:
    """Face the ball and drive."""
    ball = in_view(room, "ball")
    return _approach(ball) if ball else set()


def push_pull(room: Room) -> Accepted:
    """Approach a far ball and back away from a near one."""
    ball = in_view(room, "ball")
    return _by_distance(ball, near={Action.BACK}, far=_approach(ball)) if ball else set()


def hide(room: Room) -> Accepted:
    """Back away from a near ball and turn away from a far one, always to the left."""
    ball = in_view(room, "ball")
    return _by_distance(ball, near={Action.BACK}, far={Action.LEFT}) if ball else set()


def alternate(room: Room) -> Accepted:
    """Approach a far item, and turn left from a near one until something else comes into view."""
    seen = next(filter(None, (in_view(room, item) for item in ITEMS)), None)
    return _by_distance(seen, near={Action.LEFT}, far=_approach(seen)) if seen else {Action.LEFT}


def navigate(room: Room) -> Accepted:
    """Only following is judged. Once the cylinder is out, the lure and the +4 must do the teaching."""
    return follow(room) if room.items["cylinder"] is None else set()


def in_view(room: Room, item: str) -> Sighting | None:
    """Where an item is, if the robot could see it."""
    seen = room.sight(item)
    return seen if seen and seen.in_view else None


def _approach(seen: Sighting) -> Accepted:
    accepted = {Action.FORWARD} if abs(seen.bearing_rad) < _ASIDE_RAD else set()
    if abs(seen.bearing_rad) > _FACING_RAD:
        accepted.add(Action.LEFT if seen.bearing_rad > 0 else Action.RIGHT)
    return accepted


def _by_distance(seen: Sighting, near: Accepted, far: Accepted) -> Accepted:
    return near if seen.distance_m < NEAR_M else far if seen.distance_m > FAR_M else near | far
