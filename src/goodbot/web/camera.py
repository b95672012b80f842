"""An environment as any page shows it."""

from typing import Any

import gymnasium as gym
import numpy as np
import simplejpeg

from goodbot.errors import one_line
from goodbot.protocols import Drawable
from goodbot.spaces import column_names, vectorizer
from goodbot.worlds.briefing import Briefing
from goodbot.worlds.making import render

MAX_NUMBERS = 48
MAX_PICTURE_SIDE = 1000


class Camera:
    """Shows an environment as a scene, a picture or numbers, and names its actions."""

    def __init__(self, env: gym.Env[Any, Any], briefing: Briefing) -> None:
        self.briefing = briefing
        self.notice: str | None = None
        """Why the world appears as numbers, if its rendering failed."""
        self._env = env
        self._drawable = env.unwrapped if isinstance(env.unwrapped, Drawable) else None
        self._renders = env.render_mode == "rgb_array"
        self._action_space = env.action_space
        self._obs_vector = vectorizer(env.observation_space)
        self._action_vector = vectorizer(self._action_space)

    def shoot(self, obs: Any, in_numbers: bool = False) -> tuple[dict[str, Any], bytes | None]:
        """The world as it is now, with a JPEG if it is streamed."""
        if self._drawable is not None and not in_numbers:
            return {"scene": self._drawable.scene()}, None
        if self._renders and not in_numbers:
            try:
                return {}, jpeg(render(self._env))
            except Exception as error:
                self._renders = False
                self.notice = f"It cannot draw itself ({one_line(error)}), so here is what it senses."
        return {"numbers": self._obs_vector(obs)[:MAX_NUMBERS].tolist()}, None

    def number_names(self) -> list[str]:
        """Labels for a frame's `numbers`."""
        own = getattr(self._env.unwrapped, "observation_names", None)
        names = column_names(self._env.observation_space, "")
        names = own if own and len(own) == len(names) else [name.replace("_", " ").strip() or "state" for name in names]
        return list(names[:MAX_NUMBERS])

    def action_name(self, action: Any) -> str:
        """A Discrete action's name, or any other's numbers."""
        if isinstance(self._action_space, gym.spaces.Discrete):
            return self.briefing.action_names[int(action - self._action_space.start)]
        return ", ".join(f"{number:+.2f}" for number in self._action_vector(action)[:6])


def jpeg(picture: Any) -> bytes:
    """An `rgb_array` frame, ready to stream."""
    stride = -(-max(picture.shape[:2]) // MAX_PICTURE_SIDE)
    pixels = np.ascontiguousarray(picture[::stride, ::stride, :3], dtype=np.uint8)
    encoded: bytes = simplejpeg.encode_jpeg(pixels, quality=85, colorsubsampling="420", fastdct=True)
    return encoded
