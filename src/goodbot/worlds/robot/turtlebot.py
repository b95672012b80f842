"""What the simulated and the real robot have in common."""

import base64
from typing import Any

import gymnasium as gym
import simplejpeg

from goodbot.records import Pace
from goodbot.worlds.robot.camera import Picture
from goodbot.worlds.robot.driving import ACTION_NAMES, FRAMES_PER_DECISION, FRAMES_PER_S
from goodbot.worlds.robot.features import SHAPE, Features, feature_space
from goodbot.worlds.robot.guides import guide_to

# The best of the same search for each method: benchmarks/robot_tuning.py.
LEARNER_SETTINGS: dict[str, dict[str, Any]] = {
    "coach": {
        "features": "raw",
        "step_size": 0.7,
        "delay_s": [0.3, 0.7],
        "trace": 0.0,
        "long_trace": 0.997,
        "long_trace_kind": "accumulating",
        "long_trace_bias": False,
        "bias": 0.3,
        "preference_limit": None,
    },
    "tamer": {
        "features": "raw",
        "step_size": 0.3,
        "credit": "onset",
        "delay_s": [0.3, 0.7],
        "silence": 0.0,
        "bias": 0.3,
    },
}


def jpeg_text(picture: Picture) -> str:
    """A picture as a JPEG in base64, which is how both a page and rosbridge carry one."""
    return base64.b64encode(simplejpeg.encode_jpeg(picture)).decode()


class TurtleBot(gym.Env[Features, Any]):
    """Both robots have these spaces, so a policy taught on one loads onto the other. The reward is always 0."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_S}  # noqa: RUF012
    action_names = ACTION_NAMES
    pace = Pace(FRAMES_PER_S, FRAMES_PER_DECISION)
    has_score = False
    learner_settings = LEARNER_SETTINGS

    _picture: Picture
    _features: Features

    def __init__(self, behaviour: str | None, render_mode: str | None) -> None:
        self.observation_space = feature_space()
        self.action_space = gym.spaces.Discrete(len(ACTION_NAMES))
        self.render_mode = render_mode
        self.behaviour = behaviour
        guide = guide_to(behaviour)
        self.instruction, self.guide = guide.instruction, list(guide.steps)

    def render(self) -> Any:
        """The camera's picture."""
        return self._picture.copy() if self.render_mode else None

    def _camera_scene(self, *colours: str) -> dict[str, Any]:
        return {
            "kind": "robot",
            "picture": jpeg_text(self._picture),
            "picture_aspect": self._picture.shape[1] / self._picture.shape[0],
            "colours": colours,
            "features": self._features.astype(float).round(2).reshape(SHAPE).tolist(),
        }
