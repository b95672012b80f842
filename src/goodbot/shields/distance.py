"""A shield that keeps a robot from moving closer to anyone than a minimum distance."""

from itertools import combinations
from typing import Annotated, Any

import gymnasium as gym
import numpy as np
from pydantic import Field

from goodbot.errors import InputError
from goodbot.shields.declared import DeclaredShield, Number, ShieldFields
from goodbot.shields.shield import Objection

_SLACK_M = 1e-7  # Rounding an action to float32 moves the robot by less than this.
_MARGIN_M = 1e-6

Bound = tuple[complex, float]
"""A direction in the plane, and how far the robot may move along it."""


class MinDistanceFields(ShieldFields):
    distance: Annotated[Number, Field(ge=0)]


class MinDistance(DeclaredShield):
    """Replaces a velocity by the nearest one that brings the robot no closer than `distance` to anything.

    Someone who is already closer is not approached at all. Standing still is always allowed, and is the fallback.
    The world has a Box action (vx, vy), `stride_m`, how far an action of length 1 moves the robot in a step, and
    `surroundings()`, the (x, y) offset from the robot of each point to keep away from. It may shorten a move, but
    must not turn it.
    """

    kind = "min_distance"
    fields: MinDistanceFields

    def __init__(self, **fields: Any) -> None:
        self._declare(MinDistanceFields.checked(fields))
        self.fallback = self.fallback or [0.0, 0.0]

    def bind(self, env: gym.Env[Any, Any]) -> None:
        space = env.action_space
        offers = env.has_wrapper_attr("surroundings") and env.has_wrapper_attr("stride_m")
        if not (offers and isinstance(space, gym.spaces.Box) and space.shape == (2,)):
            raise InputError(
                "A min_distance shield needs a world with a (vx, vy) action, `surroundings()` and `stride_m`. "
                "For another world, use an action_limit with 'when'."
            )
        self._surroundings = env.get_wrapper_attr("surroundings")
        self._stride_m = float(env.get_wrapper_attr("stride_m"))
        self._longest = float(min(space.high.min(), -space.low.max()))

    def set_limit(self, value: float) -> None:
        self.fields = MinDistanceFields.checked({**self.fields.model_dump(), "distance": value})

    def _tuned(self) -> float:
        return self.fields.distance

    def check(self, obs: Any, action: Any) -> Objection | None:
        move = complex(*action.tolist()) * self._stride_m
        bounds = []
        for x, y in self._surroundings():
            gap = abs(offset := complex(x, y))
            if not gap > 0:  # Unknown, or no direction leads away.
                return Objection(self.name, np.zeros(2)) if move else None
            if (room := gap - self.fields.distance - _MARGIN_M) < abs(move):
                bounds.append((offset / gap, max(room, 0.0)))
        if _within(move, bounds, _SLACK_M):
            return None
        velocity = _nearest(move, bounds) / self._stride_m
        velocity /= max(1, abs(velocity) / self._longest)
        return Objection(self.name, np.array([velocity.real, velocity.imag]))


def _along(move: complex, direction: complex) -> float:
    return (move * direction.conjugate()).real


def _within(move: complex, bounds: list[Bound], slack: float) -> bool:
    return all(_along(move, direction) <= room + slack for direction, room in bounds)


def _nearest(move: complex, bounds: list[Bound]) -> complex:
    """The nearest point of the polygon that the bounds enclose, which is on an edge or at a corner."""
    points = [0j, *(move - direction * (_along(move, direction) - room) for direction, room in bounds)]
    for (first, first_room), (second, second_room) in combinations(bounds, 2):
        if abs(turn := (second * first.conjugate()).imag) > 1e-9:
            points.append(1j * (second_room * first - first_room * second) / turn)
    return min((point for point in points if _within(point, bounds, 1e-12)), key=lambda point: abs(point - move))
