"""A simulated person who teaches the robot, with a human's delay, slips and speed of hand."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from goodbot.people.presets import REAL
from goodbot.people.robot.wishes import Accepted, Wish
from goodbot.people.trainer import Habits, react
from goodbot.protocols import Learner
from goodbot.records import Gesture, NewEpisode, Placement, Press, Step
from goodbot.worlds.robot.room import Point, Room, inside

PRESS_GAP_S = 1 / 3
CHANGE_GAP_S = 2.0
_PRAISES_AFTER_A_CORRECTION = 4
_WALL_MARGIN_M = 0.1
# However often the robot decides, a person forms no more than five opinions a second.
_GLANCE_S = 0.2
_ROUNDING_S = 1e-6

Waiting: TypeAlias = Iterator[None]
"""A part of a lesson, which yields to let the robot take one step."""


class Manner(NamedTuple):
    """How a trainer presses. `later_praise` applies once a correction has been praised four times."""

    habits: Habits
    slip_rate: float = 0.0
    """The share of presses that have the wrong sign."""


CAREFUL = Manner(Habits(delay_s=0.45, delay_spread=0.3, later_praise=0.1), slip_rate=0.1)
CROWD_WORKER = Manner(REAL)


class RobotTrainer:
    """Blames what is wrong, praises four times after a correction and then rarely, and rearranges the room.

    `script` is a generator that uses the methods below. It sees the room, as a person would, but never the learner.
    """

    def __init__(
        self, room: Room, wish: Wish, script: Callable[["RobotTrainer"], Waiting], manner: Manner, seed: int
    ) -> None:
        self.room = room
        self.rng = np.random.default_rng([seed, 2])
        self.now_s = -math.inf
        self.scene_changes = 0
        self.right_for_s = 0.0
        """How long the robot has been doing the right thing in this scene."""
        self.wrong_glances = 0
        """How often it has been seen to do the wrong thing in this scene."""
        self._wish, self._manner, self._script = wish, manner, script(self)
        self._accepted: Accepted | None = None
        self._praises_owed = _PRAISES_AFTER_A_CORRECTION
        self._busy_until_s = self._pressed_s = self._changed_s = -math.inf
        self._gestures: list[Gesture] = []

    def watch(self, number: int, step: Step, learner: Learner) -> Sequence[Gesture]:
        """Judge the step by the room as it was when the step began, then go on with the script."""
        before, self._accepted = self._accepted, self._wish(self.room)
        if step.shown_at_s is None or step.shown_at_s - self.now_s < _GLANCE_S - _ROUNDING_S:
            return []
        self.now_s, self._gestures = step.shown_at_s, []
        if accepted := self._accepted if before is None else before:
            is_right = step.action in accepted
            self.right_for_s = self.right_for_s + _GLANCE_S if is_right else 0.0
            self.wrong_glances += not is_right
            self._judge(is_right)
        next(self._script, None)
        return self._gestures

    @property
    def has_opinion(self) -> bool:
        """Whether anything is right or wrong in the room as it is."""
        return bool(self._accepted)

    def wait(self, until: Callable[[], object], at_most_s: float = math.inf) -> Waiting:
        """Let the robot act until something is true."""
        deadline_s = self.now_s + at_most_s
        while not until() and self.now_s < deadline_s:
            yield

    def show(self, item: str, bearing_rad: float, distance_m: float) -> Waiting:
        """Put an item where the robot will see it so. If a wall is in the way, first carry the robot back."""
        yield from self._free_hand()
        spot = self.room.point_at(bearing_rad, distance_m)
        if inside(spot, _WALL_MARGIN_M) != spot:
            yield from self.restart()
            yield from self._free_hand()
        yield from self.put(item, self.room.point_at(bearing_rad, distance_m))

    def put(self, item: str, position: Point | None) -> Waiting:
        """Move an item to a spot in the room, or take it away."""
        yield from self._free_hand()
        yield from self._change(Placement(item, position, self.now_s))

    def restart(self) -> Waiting:
        """Start a new episode."""
        yield from self._free_hand()
        yield from self._change(NewEpisode(self.now_s))

    def reward(self) -> None:
        """Give +4 for the present step. However seldom this trainer presses, this press is not left out."""
        self._react(self._manner.habits._replace(praise_rate=1.0, blame_rate=1.0, repeat_rate=0.0), 4.0, False)

    def _judge(self, is_right: bool) -> None:
        if not is_right:
            self._praises_owed = _PRAISES_AFTER_A_CORRECTION
        if self.now_s >= self._busy_until_s:
            pressed = self._react(self._manner.habits, 1.0 if is_right else -1.0, self._praises_owed <= 0)
            self._praises_owed -= pressed and is_right

    def _react(self, habits: Habits, opinion: float, is_later: bool) -> bool:
        value, delay_s, presses = react(habits, opinion, is_later, self.rng)
        for _ in range(presses):
            meant = -value if self.rng.random() < self._manner.slip_rate else value
            self._pressed_s = max(self.now_s + delay_s, self._pressed_s + PRESS_GAP_S)
            self._gestures.append(Press(max(meant, -1.0), self._pressed_s))
        self._busy_until_s = self.now_s + presses * PRESS_GAP_S
        return presses > 0

    def _free_hand(self) -> Waiting:
        return self.wait(lambda: self.now_s - self._changed_s >= CHANGE_GAP_S - _ROUNDING_S)

    def _change(self, gesture: Gesture) -> Waiting:
        self._gestures.append(gesture)
        self._changed_s, self._accepted, self.right_for_s, self.wrong_glances = self.now_s, None, 0.0, 0
        self.scene_changes += 1
        yield
