"""A lesson as the page shows it."""

from typing import Any

import gymnasium as gym
import numpy as np
import simplejpeg

from goodbot.errors import one_line
from goodbot.protocols import Drawable
from goodbot.spaces import column_names, vectorizer
from goodbot.workflows.progress import Heard
from goodbot.workflows.teach import Lesson
from goodbot.worlds.briefing import Briefing
from goodbot.worlds.making import render

MAX_NUMBERS = 48
MAX_CHOICES = 10
MAX_CREDITED_STEPS = 64
MAX_PICTURE_SIDE = 1000
DRIVE_LEVELS = 9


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


class View(Camera):
    """Turns a lesson's state into messages."""

    def __init__(self, lesson: Lesson, briefing: Briefing) -> None:
        super().__init__(lesson.env, briefing)
        self.lesson = lesson

    def frame(self) -> tuple[dict[str, Any], bytes | None]:
        """The world, the latest action and the odds of the next."""
        move = self.lesson.move
        frame, picture = self.shoot(self.lesson.obs)
        frame |= {"type": "frame", "odds": self.odds()}
        if move is not None:
            frame |= {"action": self.action_name(move.action), "chosen_by": move.chosen_by}
        return frame, picture

    def odds(self) -> list[tuple[int, float]]:
        """The likeliest actions now, in their own order."""
        if not self.briefing.action_names:
            return []
        probabilities = self.lesson.learner.probabilities(self.lesson.obs, self.lesson.mask).tolist()
        likeliest = sorted(enumerate(probabilities), key=lambda pair: -pair[1])[:MAX_CHOICES]
        return sorted((index, round(probability, 3)) for index, probability in likeliest)

    def choices(self) -> list[Any]:
        """The action that each digit takes over with: a Discrete's first ten, or nine levels of a single number."""
        space = self._action_space
        if isinstance(space, gym.spaces.Discrete):
            return [int(space.start) + index for index in range(min(int(space.n), MAX_CHOICES))]
        if isinstance(space, gym.spaces.Box) and space.low.size == 1 and space.is_bounded():
            return list(np.linspace(space.low, space.high, DRIVE_LEVELS))
        return []

    def arrows(self) -> dict[str, Any] | None:
        """The policy in each cell, if the world is a grid."""
        learner, world = self.lesson.learner, self.lesson.env.unwrapped
        if not hasattr(world, "arrow_cells"):
            return None
        cells = world.arrow_cells()
        odds = np.round([learner.probabilities(obs) for _, _, obs in cells], 2).tolist()
        return {"type": "arrows", "arrows": [(x, y, each) for (x, y, _), each in zip(cells, odds, strict=True)]}

    def learned(self) -> dict[str, Any]:
        """What changes with each press: the odds and the estimate of the person."""
        estimate = self.lesson.learner.trainer_estimate()
        return {
            "type": "learned",
            "odds": self.odds(),
            "trainer": estimate and estimate._asdict(),
            "presses": len(self.lesson.progress.presses),
        }


def credit_message(heard: Heard) -> dict[str, Any]:
    """Which steps a press was credited to."""
    steps, weights = (list(part[-MAX_CREDITED_STEPS:]) for part in heard.credit)
    return {
        "type": "credit",
        "id": heard.id,
        "value": heard.value,
        "steps": steps,
        "weights": weights,
        "count": len(heard.credit.steps),
    }


def jpeg(picture: Any) -> bytes:
    """An `rgb_array` frame, ready to stream."""
    stride = -(-max(picture.shape[:2]) // MAX_PICTURE_SIDE)
    pixels = np.ascontiguousarray(picture[::stride, ::stride, :3], dtype=np.uint8)
    encoded: bytes = simplejpeg.encode_jpeg(pixels, quality=85, colorsubsampling="420", fastdct=True)
    return encoded
