"""The robot's five actions, and the velocities that they ask for."""

from enum import IntEnum
from typing import Any, NamedTuple

from goodbot.errors import InputError

FRAMES_PER_S = 30
FRAMES_PER_DECISION = 6


class Action(IntEnum):
    """Staying comes first, so that a learner which breaks ties by order begins at rest."""

    STAY = 0
    FORWARD = 1
    BACK = 2
    LEFT = 3
    RIGHT = 4


ACTION_NAMES = ["stay", "forward", "back", "turn left", "turn right"]
_DIRECTIONS = {0: (0, 0), 1: (1, 0), 2: (-1, 0), 3: (0, 1), 4: (0, -1)}


class Velocity(NamedTuple):
    """Forwards and anticlockwise are positive, as in ROS."""

    forward_m_s: float = 0.0
    turn_rad_s: float = 0.0


STILL = Velocity()


class Drive(NamedTuple):
    """The speeds, which are the paper's by default, and how quickly they may change."""

    forward_m_s: float = 0.1
    turn_rad_s: float = 0.5
    forward_m_s2: float = 0.9
    turn_rad_s2: float = 5.0

    def velocity(self, action: Any) -> Velocity:
        """What an action asks for."""
        try:
            forward, turn = _DIRECTIONS[action.item() if hasattr(action, "item") else action]
        except (KeyError, TypeError, ValueError):
            raise InputError(f"The robot's actions are 0 to 4 ({', '.join(ACTION_NAMES)}), not {action!r}.") from None
        return Velocity(forward * self.forward_m_s, turn * self.turn_rad_s)

    def ramp(self, current: Velocity, wanted: Velocity, elapsed_s: float) -> Velocity:
        """The velocity nearest to `wanted` that the acceleration caps allow."""
        if current == wanted:
            return wanted
        forward, turn = self.forward_m_s2 * elapsed_s, self.turn_rad_s2 * elapsed_s
        return Velocity(
            min(max(wanted.forward_m_s, current.forward_m_s - forward), current.forward_m_s + forward),
            min(max(wanted.turn_rad_s, current.turn_rad_s - turn), current.turn_rad_s + turn),
        )
