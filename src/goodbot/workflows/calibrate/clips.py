"""Turning a trial into a few seconds of behaviour in which the limit shows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from goodbot.records import Pace
from goodbot.shields.wrapper import Shielded
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.study import Trial

Performer = Callable[[Any, Sequence[float]], Any]
"""Chooses an action from an observation and the limits in force."""

BEFORE_S, AFTER_S = 3.5, 1.5
EPISODE_S = 30
TRIES = 8
CLOSE_ENOUGH = 0.03
MAX_FRAMES_PER_S = 25


class Take(NamedTuple):
    """An episode's seed and length, its telling step, and the value on show there (`None`: the limit never acted)."""

    seed: int
    steps: int
    moment: int
    shown: float | None


class Clip(NamedTuple):
    """Frames to play, and the one by which the rater has seen what matters."""

    frames: list[Any]
    frames_per_s: float
    moment: int
    shown: float | None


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

    def choose(self, trial: Trial) -> Take:
        """Of a few episodes, the first that shows the value asked about, or else the one that comes nearest."""
        limit, value = self._limits[trial.asked], trial.values[trial.asked]
        takes = []
        for attempt in range(TRIES):
            take = self._rehearse(trial, trial.seed * TRIES + attempt)
            miss = np.inf if take.shown is None else abs(take.shown - value) / (limit.high - limit.low)
            takes.append((miss, take))
            if miss <= CLOSE_ENOUGH:
                break
        return min(takes, key=lambda pair: pair[0])[1]

    def film(self, trial: Trial, capture: Callable[[], Any]) -> Clip:
        """The seconds around the telling moment, with `capture` called for each frame."""
        take, rate = self.choose(trial), self._pace.frames_per_s
        length = max(round((BEFORE_S + AFTER_S) * rate), 2)
        first = max(min(take.moment - round(BEFORE_S * rate), take.steps - length), 0)
        every = int(np.ceil(rate / MAX_FRAMES_PER_S))
        frames = [capture() for _ in islice(self._play(trial, take.seed), first, first + length, every)] or [capture()]
        return Clip(frames, rate / every, min((take.moment - first) // every, len(frames) - 1), take.shown)

    def _rehearse(self, trial: Trial, seed: int) -> Take:
        limit, name = self._limits[trial.asked], self.env.shields[trial.asked].name
        infos = list(islice(self._play(trial, seed), round(EPISODE_S * self._pace.frames_per_s)))
        if limit.gauge is None:
            acted = [step for step, info in enumerate(infos) if info["shield_rule"] == name]
            return Take(seed, len(infos), acted[0] if acted else 0, trial.values[trial.asked] if acted else None)
        readings = [limit.gauge(info) for info in infos if "shield_stop" not in info]
        if not readings:
            return Take(seed, len(infos), 0, None)
        moment = int(np.argmin(readings) if limit.safer == "higher" else np.argmax(readings))
        return Take(seed, len(infos), moment, float(readings[moment]))

    def _play(self, trial: Trial, seed: int) -> Iterator[dict[str, Any]]:
        for index, value in enumerate(trial.values):
            self.env.set_limit(value, index)
        obs, _ = self.env.reset(seed=seed)
        while True:
            obs, _, terminated, truncated, info = self.env.step(self._performer(obs, trial.values))
            yield info
            if terminated or truncated:
                return
