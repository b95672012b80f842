"""Putting an environment back in any state of a recorded lesson."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from goodbot.protocols import Editable
from goodbot.records import Event, Step
from goodbot.spaces import vectorizer
from goodbot.workflows.checked import CheckedEnv


class Recorded(NamedTuple):
    """A step, the number of its episode's first step, and how many placements came before it."""

    step: Step
    episode_start: int
    placements: int


class Playback:
    """Runs a lesson's executed actions again, from the seed of each episode. The lesson must have had `reseed`."""

    def __init__(self, env: gym.Env[Any, Any], entries: Iterable[Step | Event], seed: int, repeat: int) -> None:
        self.steps: list[Recorded] = []
        self._placements: list[dict[str, Any]] = []
        start = 0
        for entry in entries:
            if isinstance(entry, Step):
                self.steps.append(Recorded(entry, start, len(self._placements)))
            elif entry.kind == "placement":
                self._placements.append(entry.data)
            elif entry.kind == "episode":
                start = len(self.steps)
        self._env, self._checked, self._seed, self._repeat = env, CheckedEnv(env), seed, repeat
        self._vector = vectorizer(env.observation_space)
        self._taken: int | None = None
        self._placed = 0
        self._matches = False

    def seek(self, number: int) -> bool:
        """Go to just after a step. Returns whether the environment then agrees with the log."""
        start = self.steps[number].episode_start
        if self._taken is None or not start <= self._taken <= number:
            self._checked.reset(self._seed + start)
            self._taken, self._placed = start - 1, 0
        for recorded in self.steps[self._taken + 1 : number + 1]:
            self._take(recorded)
        self._taken = number
        return self._matches

    def _take(self, recorded: Recorded) -> None:
        world = self._env.unwrapped
        latest = {each["item"]: each for each in self._placements[self._placed : recorded.placements]}
        for item, at in latest.items() if isinstance(world, Editable) else ():
            world.place(item, None if at["x"] is None else (at["x"], at["y"]))  # type: ignore[attr-defined]
        self._placed = recorded.placements
        wanted = self._vector(recorded.step.next_obs)
        for _ in range(self._repeat):  # A pause or a shield may have cut the repeat short.
            outcome = self._checked.step(recorded.step.action)
            self._matches = np.array_equal(self._vector(outcome.obs), wanted)
            if self._matches or outcome.terminated or outcome.truncated:
                return
