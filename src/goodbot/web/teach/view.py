"""A lesson as the page shows it."""

from typing import Any

import gymnasium as gym
import numpy as np

from goodbot.web.camera import Camera
from goodbot.workflows.progress import Heard
from goodbot.workflows.teach import Lesson
from goodbot.worlds.briefing import Briefing

MAX_CHOICES = 10
MAX_CREDITED_STEPS = 64
DRIVE_LEVELS = 9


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
