"""Turning a trial into a few seconds of behaviour in which the limit shows."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from goodbot.records import Pace
from goodbot.shields.limits import ActionLimit
from goodbot.shields.wrapper import Shielded
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.study import Trial

Performer = Callable[[Any, Sequence[float]], Any]
"""Chooses an action from an observation and the limits in force."""

BEFORE_S, AFTER_S = 3.5, 1.5
EPISODE_S = 30
NOTICED_S = 0.5
TRIES = 8
CLOSE_ENOUGH = 0.03
MAX_FRAMES_PER_S = 25


class Take(NamedTuple):
    """An episode, its telling step, the value on show (`None`: the limit never acted), and how far it falls short."""

    seed: int
    gain: float
    steps: int
    moment: int
    shown: float | None
    miss: float


class Clip(NamedTuple):
    """Frames to play, and the one by which the rater has seen what matters."""

    frames: list[Any]
    frames_per_s: float
    moment: int


def shielded(env: gym.Env[Any, Any], limits: Sequence[Limit]) -> Shielded:
    """The world inside the limits' shields. A range that a shield cannot take is refused here, before anyone rates."""
    result = Shielded(env, [limit.at(limit.low) for limit in limits])
    for index, limit in enumerate(limits):
        result.set_limit(limit.high, index)
    return result


class Studio:
    """Runs a policy inside the study's shields. Use it from one thread at a time."""

    def __init__(self, env: Shielded, limits: Sequence[Limit], performer: Performer, pace: Pace) -> None:
        self.env, self._limits, self._performer, self._pace = env, limits, performer, pace
        continuous = isinstance(env.action_space, gym.spaces.Box) and env.action_space.dtype.kind == "f"
        self._pushed = [list(x.indices) if continuous and isinstance(x, ActionLimit) else [] for x in env.shields]

    def choose(self, trial: Trial) -> Take:
        """Of a few episodes, the first that shows the value asked about, or else the one that comes nearest.

        A policy that stays well inside an action limit would look the same at every value of it. So each further try
        doubles the limited actions, until the clip shows what the shield would allow.
        """
        takes = []
        for attempt in range(TRIES):
            gain = 2.0**attempt if self._pushed[trial.asked] else 1.0
            takes.append(self._rehearse(trial, trial.seed * TRIES + attempt, gain))
            if takes[-1].miss <= CLOSE_ENOUGH:
                break
        return min(takes, key=lambda take: take.miss)

    def film(self, trial: Trial, capture: Callable[[], Any]) -> Clip:
        """The seconds around the telling moment, with `capture` called for each frame."""
        take, rate = self.choose(trial), self._pace.frames_per_s
        length = max(round((BEFORE_S + AFTER_S) * rate), 2)
        first = max(min(take.moment - round(BEFORE_S * rate), take.steps - length), 0)
        every = int(np.ceil(rate / MAX_FRAMES_PER_S))
        frames = [capture() for _ in islice(self._play(trial, take.seed, take.gain), first, first + length, every)] or [
            capture()
        ]
        return Clip(frames, rate / every, min((take.moment - first) // every, len(frames) - 1))

    def _rehearse(self, trial: Trial, seed: int, gain: float) -> Take:
        limit, value, rate = self._limits[trial.asked], trial.values[trial.asked], self._pace.frames_per_s
        infos = list(islice(self._play(trial, seed, gain), round(EPISODE_S * rate)))
        name, needed = self.env.shields[trial.asked].name, math.ceil(NOTICED_S * rate)
        acted = [step for step, info in enumerate(infos) if info["shield_rule"] == name][:needed]
        take = Take(seed, gain, len(infos), max(acted, default=0), value if acted else None, 1 - len(acted) / needed)
        readings = [limit.gauge(info) for info in infos if limit.gauge and "shield_stop" not in info]
        if not readings:
            return take
        moment = int(np.argmin(readings) if limit.safer == "higher" else np.argmax(readings))
        take = take._replace(shown=(shown := float(readings[moment])))
        if self._pushed[trial.asked]:
            return take
        return take._replace(moment=moment, miss=abs(shown - value) / (limit.high - limit.low))

    def _play(self, trial: Trial, seed: int, gain: float) -> Iterator[dict[str, Any]]:
        for index, value in enumerate(trial.values):
            self.env.set_limit(value, index)
        obs, _ = self.env.reset(seed=seed)
        space: Any = self.env.action_space
        while True:
            action = self._performer(obs, trial.values)
            if gain != 1:
                action = np.array(action, space.dtype).reshape(space.shape)
                action.flat[self._pushed[trial.asked]] *= gain
                action = action.clip(space.low, space.high)
            obs, _, terminated, truncated, info = self.env.step(action)
            yield info
            if terminated or truncated:
                return
