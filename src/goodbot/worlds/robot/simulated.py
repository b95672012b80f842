"""The simulated TurtleBot as a Gymnasium environment."""

import math
from typing import Any

from goodbot.errors import InputError
from goodbot.records import Pace
from goodbot.worlds.robot.camera import ORANGE, PINK, Camera
from goodbot.worlds.robot.driving import FRAMES_PER_DECISION, FRAMES_PER_S, STILL, Drive
from goodbot.worlds.robot.features import Features, Vision, colour_text
from goodbot.worlds.robot.guides import guide_to
from goodbot.worlds.robot.room import SIDE_M, Point, Room
from goodbot.worlds.robot.turtlebot import TurtleBot

EPISODE_S = 300
_PANEL_WIDTH_M = 3.4
_START_TURN_RAD = (0.3, 0.55)


class SimulatedTurtleBot(TurtleBot):
    """A differential-drive robot in a 5 m room, which sees a pink ball and an orange-topped cylinder only as pixels.

    A new episode carries the robot back to the middle, facing up and by turns a little left or right, and leaves the
    items where they are. A reset with a seed, or the first one, lays the items out afresh too.

    `behaviour` picks a guided lesson. `frames_per_step` holds each action for that many frames and renders only the
    last, which is quicker and gives the same observations. `exclusive_scales=False` gives the paper's own features.
    """

    def __init__(
        self,
        behaviour: str | None = None,
        frames_per_step: int = 1,
        exclusive_scales: bool = True,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(behaviour, render_mode)
        if frames_per_step not in (1, 2, 3, 6):
            raise InputError(f"frames_per_step must be 1, 2, 3 or 6, to divide a decision, not {frames_per_step!r}.")
        self.pace = Pace(FRAMES_PER_S / frames_per_step, FRAMES_PER_DECISION // frames_per_step)
        self.room = Room()
        self.exclusive_scales = exclusive_scales
        self._first_items = guide_to(behaviour).items
        self._frames_per_step = frames_per_step
        self._vision = Vision(exclusive=exclusive_scales)
        self._drive = Drive()
        self._camera = Camera(0)
        self._laid_out = False
        self._side = 1
        self._velocity = STILL
        self._frame = self._episode_start = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        room, rng = self.room, self.np_random
        room.position = (SIDE_M / 2, SIDE_M / 2)
        afresh = seed is not None or not self._laid_out
        self._side = int(rng.choice([-1, 1])) if afresh else -self._side
        room.heading_rad = math.pi / 2 + self._side * rng.uniform(*_START_TURN_RAD)
        if afresh:
            self._camera, self._frame, self._laid_out = Camera(int(rng.integers(2**31))), 0, True
            for item in room.items:
                spot = room.point_at(rng.uniform(-0.5, 0.5), rng.uniform(1.4, 2.0))
                room.items[item] = spot if item in self._first_items else None
        for item, position in room.items.items():
            room.place(item, position)
        self._velocity, self._episode_start = STILL, self._frame
        return self._look(), {}

    def step(self, action: Any) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        wanted = self._drive.velocity(action)
        for _ in range(self._frames_per_step):
            self._velocity = self._drive.ramp(self._velocity, wanted, 1 / FRAMES_PER_S)
            self.room.drive(self._velocity, 1 / FRAMES_PER_S)
        self._frame += self._frames_per_step
        return self._look(), 0.0, False, self._frame - self._episode_start >= EPISODE_S * FRAMES_PER_S, {}

    def place(self, item: str, position: Point | None) -> Features:
        """Move, add or remove the ball or the cylinder."""
        self.room.place(item, position)
        return self._look()

    def scene(self) -> dict[str, Any]:
        """The room from above, with the camera and the features in a panel on its right."""
        room = self.room
        return {
            **self._camera_scene(colour_text(PINK), colour_text(ORANGE)),
            "width": SIDE_M + _PANEL_WIDTH_M,
            "height": SIDE_M,
            "robot": [*room.position, room.heading_rad],
            "movable": {item: None if spot is None else list(spot) for item, spot in room.items.items()},
            "movable_width": SIDE_M,
        }

    def _look(self) -> Features:
        self._picture = self._camera.picture(self.room, self._frame / FRAMES_PER_S)
        self._features = self._vision.features(self._picture)
        return self._features.copy()
