"""A real TurtleBot, reached through rosbridge, as a Gymnasium environment."""

from os import PathLike
from typing import Any

from goodbot.errors import GoodbotError, InputError
from goodbot.worlds.robot.features import Features
from goodbot.worlds.robot.guides import steps_on_hardware
from goodbot.worlds.robot.link import Link
from goodbot.worlds.robot.settings import RobotSettings, load_settings
from goodbot.worlds.robot.turtlebot import TurtleBot


class RosTurtleBot(TurtleBot):
    """The simulator's features and actions on the robot that a settings file describes.

    It connects at the first `reset` and does not move until `release`. `step` sets the command and returns the latest
    features without waiting, so call it 30 times a second. While the robot is halted, `step` truncates and gives the
    reason in `info["halted"]`. A reset moves nothing.
    """

    real_time = True

    def __init__(
        self,
        settings: RobotSettings | str | PathLike[str] | None = None,
        behaviour: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(behaviour, render_mode)
        self.guide = steps_on_hardware(behaviour)
        if settings is None:
            raise InputError("A real robot needs settings=FILE. `goodbot robot new FILE --address URL` writes one.")
        self.settings = settings if isinstance(settings, RobotSettings) else load_settings(settings)
        self._drive = self.settings.drive()
        self._link: Link | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        self._link = self._link or Link(self.settings)
        return self._look(), {}

    def step(self, action: Any) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        link = self._connected()
        try:
            link.want(self._drive.velocity(action))
        except InputError as error:
            link.halt(str(error))
            raise
        reason = link.halted
        return self._look(), 0.0, False, reason is not None, {"halted": reason} if reason else {}

    def halt(self) -> None:
        """Stop now, and stay stopped until `release`."""
        if self._link is not None:
            self._link.halt()

    def release(self) -> None:
        """Allow motion, or raise `GoodbotError` if the link, the camera or a hazard forbids it."""
        self._connected().release()

    def scene(self) -> dict[str, Any]:
        """The camera and the features, which stay live while the lesson is paused."""
        self._look()
        colours = self.settings.ball_colour, self.settings.cylinder_colour
        return {**self._camera_scene(*colours), "width": 8.4, "height": 3.6}

    def close(self) -> None:
        if self._link is not None:
            self._link.close()
            self._link = None

    def _connected(self) -> Link:
        if self._link is None:
            raise GoodbotError("The robot is not connected. Call reset() first.")
        return self._link

    def _look(self) -> Features:
        self._picture, self._features = self._connected().wait_for_view()
        return self._features.copy()
