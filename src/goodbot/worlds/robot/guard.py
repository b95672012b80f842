"""Decides whether a real robot may move, and what it is told. It has no clock, thread or socket of its own."""

import math
from enum import IntEnum

from goodbot.errors import GoodbotError
from goodbot.worlds.robot.driving import FRAMES_PER_S, STILL, Velocity
from goodbot.worlds.robot.settings import RobotSettings

COMMAND_LIFE_S = 0.12
"""A command that is not renewed in this time becomes zero."""

_ABANDONED_S = 1.0
_SENSOR_TIMEOUT_S = 1.0
_ZEROS_FOR_S = 0.5
_NO_EFFECT_S = 1.5
_LEAST_EFFECT = 0.15


class Hazard(IntEnum):
    """The `type` of an `irobot_create_msgs/HazardDetection`."""

    BACKUP_LIMIT = 0
    BUMP = 1
    CLIFF = 2
    STALL = 3
    WHEEL_DROP = 4


_DANGERS = {
    Hazard.BUMP: "The bumper is pressed",
    Hazard.CLIFF: "The robot is at the edge of a drop",
    Hazard.STALL: "A wheel has stalled",
    Hazard.WHEEL_DROP: "A wheel is off the ground",
}


class Guard:
    """Starts halted. Once halted, for any reason, it stays so until `release`.

    The link writes what it hears into the public attributes. Times are seconds on one steady clock.
    """

    def __init__(self, settings: RobotSettings) -> None:
        self.halted: str | None = "The robot is paused."
        """Why the robot may not move, or `None` if it may."""
        self.link_fault: str | None = f"There is no link to {settings.address} yet."
        self.camera_fault: str | None = None
        self.picture_taken_s = -math.inf
        self._settings = settings
        self._drive = settings.drive()
        self._hazards: frozenset[int] = frozenset()
        self._hazards_heard_s = self._odometry_heard_s = self._zeros_until_s = self._sent_s = -math.inf
        self._wanted = self._sent = STILL
        self._wanted_s = math.inf
        self._unanswered_s = 0.0
        self._has_obeyed = self._was_released = False

    def hear_link(self, now_s: float) -> None:
        """A link is up. The zeros that were sent into a dying one may never have arrived, so they are repeated."""
        self.link_fault = None
        if self._was_released:
            self._zeros_until_s = now_s + _ZEROS_FOR_S

    def hear_hazards(self, hazards: frozenset[int], now_s: float) -> None:
        """Halts at once, since a bump may be over before the next command is due."""
        self._hazards, self._hazards_heard_s = hazards, now_s
        if danger := self._danger():
            self.halt(danger, now_s)

    def hear_odometry(self, measured: Velocity, now_s: float) -> None:
        """Any real motion shows that commands are getting through."""
        self._odometry_heard_s = now_s
        if self._share_of_full_speed(measured) >= _LEAST_EFFECT:
            self._has_obeyed |= self._sent != STILL
            self._unanswered_s = 0.0

    def want(self, velocity: Velocity, now_s: float) -> bool:
        """Replace the one command that is kept, and say whether that is news. While halted, nothing is kept."""
        self._watch(now_s)
        if self.halted:
            return False
        is_news = velocity != self._wanted
        self._wanted, self._wanted_s = velocity, now_s
        return is_news

    def halt(self, reason: str, now_s: float) -> None:
        """Stop. The first reason is the one that is kept."""
        if not self.halted:
            self.halted, self._wanted, self._zeros_until_s = reason, STILL, now_s + _ZEROS_FOR_S

    def release(self, now_s: float) -> None:
        """Allow motion again, or raise `GoodbotError` with the reason why not."""
        if fault := self.fault(now_s):
            raise GoodbotError(fault)
        self.halted, self._wanted, self._wanted_s, self._unanswered_s = None, STILL, math.inf, 0.0
        self._was_released = True

    def command(self, now_s: float) -> Velocity | None:
        """What to send now. Some time after a stop there is nothing, which leaves a joystick free to drive."""
        self._watch(now_s)
        elapsed_s, self._sent_s = min(now_s - self._sent_s, 2 / FRAMES_PER_S), now_s
        if self.halted or now_s - self._wanted_s > COMMAND_LIFE_S:
            was_moving, self._sent = self._sent != STILL, STILL
            return STILL if was_moving or not self.halted or now_s < self._zeros_until_s else None
        if self._share_of_full_speed(self._sent) > 0.5:
            self._unanswered_s += elapsed_s
        self._sent = self._drive.ramp(self._sent, self._wanted, elapsed_s)
        return self._sent

    def fault(self, now_s: float) -> str | None:
        """What makes it unsafe to move just now."""
        settings = self._settings
        if fault := self.link_fault or self._danger():
            return fault
        if now_s - self.picture_taken_s > settings.camera_timeout_s:
            return self.camera_fault or (
                f"No fresh picture on {settings.camera_topic} for {settings.camera_timeout_s:g} s. "
                "Run `goodbot robot check`."
            )
        if now_s - self._odometry_heard_s > _SENSOR_TIMEOUT_S:
            return f"No odometry on {settings.odometry_topic}. Check odometry_topic."
        if settings.hazard_topic and now_s - self._hazards_heard_s > _SENSOR_TIMEOUT_S:
            return f'Nothing on {settings.hazard_topic}. Check hazard_topic, or set it to "" if there is no bumper.'
        return None

    def _watch(self, now_s: float) -> None:
        if self.halted:
            return
        if fault := self.fault(now_s):
            self.halt(fault, now_s)
        elif now_s - self._wanted_s > _ABANDONED_S:
            self.halt("The program stopped sending commands. Resume to go on.", now_s)
        elif self._unanswered_s > _NO_EFFECT_S:
            self.halt(f"Odometry shows that commands have no effect. {self._likely_cause()}", now_s)

    def _danger(self) -> str | None:
        dangers = (text for hazard, text in _DANGERS.items() if hazard in self._hazards)
        return next((f"{text}. Move the robot clear, then resume." for text in dangers), None)

    def _likely_cause(self) -> str:
        if Hazard.BACKUP_LIMIT in self._hazards and self._wanted.forward_m_s < 0:
            return "The base is at its backup limit: set its safety_override to backup_only if the floor has no drops."
        if self._has_obeyed:
            return "They worked before, so the robot is probably stuck, docked or emergency-stopped."
        other = "Twist" if self._settings.command_type == "TwistStamped" else "TwistStamped"
        return (
            f'The likely cause is the message type: try command_type = "{other}", '
            f"and check that the base listens on {self._settings.command_topic}."
        )

    def _share_of_full_speed(self, velocity: Velocity) -> float:
        drive = self._drive
        return max(abs(velocity.forward_m_s) / drive.forward_m_s, abs(velocity.turn_rad_s) / drive.turn_rad_s)
