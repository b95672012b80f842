"""What the simulated and the real robot have in common."""

import base64
from typing import Any, ClassVar

import gymnasium as gym
import simplejpeg

from goodbot.records import Pace
from goodbot.worlds.robot.camera import Picture
from goodbot.worlds.robot.driving import ACTION_NAMES, FRAMES_PER_DECISION, FRAMES_PER_S
from goodbot.worlds.robot.features import SHAPE, Features, feature_space
from goodbot.worlds.robot.guides import guide_to


class TurtleBot(gym.Env[Features, Any]):
    """Both robots have these spaces, so a policy taught on one loads onto the other. The reward is always 0."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_S}  # noqa: RUF012
    action_names = ACTION_NAMES
    pace = Pace(FRAMES_PER_S, FRAMES_PER_DECISION)
    learner_settings: ClassVar[dict[str, dict[str, Any]]] = {}

    _picture: Picture
    _features: Features

    def __init__(self, behaviour: str | None, render_mode: str | None) -> None:
        self.observation_space = feature_space()
        self.action_space = gym.spaces.Discrete(len(ACTION_NAMES))
        self.render_mode = render_mode
        guide = guide_to(behaviour)
        self.instruction, self.guide = guide.instruction, list(guide.steps)

    def render(self) -> Any:
        """The camera's picture."""
        return self._picture.copy() if self.render_mode else None

    def _camera_scene(self, *colours: str) -> dict[str, Any]:
        return {
            "kind": "robot",
            "picture": base64.b64encode(simplejpeg.encode_jpeg(self._picture, quality=80)).decode(),
            "picture_aspect": self._picture.shape[1] / self._picture.shape[0],
            "colours": colours,
            "features": self._features.astype(float).round(2).reshape(SHAPE).tolist(),
        }
