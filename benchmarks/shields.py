"""The speed of shields and calibration: the wrapper, `ask` and `tell`, a large file, and the wait for a clip."""

import subprocess
import sys
import time
from contextlib import closing

import gymnasium as gym
import numpy as np
from inputs import RATING_OPTIONS, ratings_file
from targets import Targets, arguments, in_new_folder

import goodbot
from goodbot.api.calibrating import begin
from goodbot.api.casting import Cast
from goodbot.people.raters import panel
from goodbot.web.calibrate.view import Projector
from goodbot.workflows.calibrate.presets import limits_for

LIMIT = {"kind": "action_limit", "index": 0, "high": 0.7}


class Idle(gym.Env):
    observation_space, action_space = gym.spaces.Box(-1, 1, (8,)), gym.spaces.Box(-1, 1, (2,))
    obs = np.zeros(8, np.float32)

    def reset(self, *, seed=None, options=None):
        return self.obs, {}

    def step(self, action):
        return self.obs, 0.0, False, False, {}


def step_us(env, action, steps):
    env.reset()
    action, times = np.array(action, np.float32), []
    for _ in range(9):
        began = time.perf_counter()
        for _ in range(steps):
            env.step(action)
        times.append((time.perf_counter() - began) / steps * 1e6)
    return np.median(times)


def wrapper(targets, steps):
    for name, action in (("passes", [0.2, 0.1]), ("is clipped", [0.9, 0.1])):
        added = step_us(goodbot.Shielded(Idle(), LIMIT), action, steps) - step_us(Idle(), action, steps)
        targets.at_most(f"the wrapper adds, when the action {name}", added, 5, "µs")


def ask_and_tell(targets):
    for scale, size in (((1, 7), 10), ((0, 100), 200)):
        calibration, raters = goodbot.Calibration(0.5, 2, scale=scale), panel(1, 0.6, 0, scale, size, size // 10)
        values = np.random.default_rng(0).normal(1, 0.2, 1000)
        ratings = [raters[turn % size](value) for turn, value in enumerate(values)]
        calibration.tell_many(values, ratings, np.arange(1000) % size)
        times = []
        for turn in range(41):
            began = time.perf_counter()
            value = calibration.ask()
            calibration.tell(value, raters[turn % size](value), turn % size)
            times.append(time.perf_counter() - began)
        targets.at_most(f"ask and tell at 1,000 ratings, {size} raters, {scale}", np.median(times) * 1e3, 20, "ms")


def large_file(folder, targets, suffix):
    path = ratings_file(folder, 100_000, suffix)
    began = time.perf_counter()
    command = [sys.executable, "-m", "goodbot", "calibrate", "--ratings", path, *RATING_OPTIONS]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    targets.at_most(f"the whole command on 100,000 rows of {path.name}", time.perf_counter() - began, 5, "s")


def clips(targets, count):
    """A policy that has hardly trained is the slow case: it hovers, and takes many tries to show the limit."""
    pendulum = limits_for(None, {"kind": "action_limit", "low": -1, "high": 1}, low=0.2, high=2, safer="lower")
    for world, limits in (("crowd", None), ("lander", None), ("Pendulum-v1", pendulum)):
        with closing(Cast(world, limits_for(world, limits), train_steps=8192)) as cast:
            study, studio = begin(cast, None, tolerance=0.001)
            waits = []
            for turn in range(count):
                began = time.perf_counter()
                trial, _ = study.next_trial("rater")
                Projector(studio).clip(trial)
                study.answer(trial.id, 3 + turn % 3)
                waits.append(time.perf_counter() - began)
            targets.at_most(f"the longest of {count} waits for a clip, {world}", max(waits), 2, "s")


def main():
    quick, targets = arguments(__doc__).parse_args().quick, Targets()
    wrapper(targets, 2000 if quick else 20_000)
    ask_and_tell(targets)
    for suffix in ["csv"] if quick else ["csv", "xlsx"]:
        in_new_folder(large_file, targets, suffix)
    clips(targets, 2 if quick else 10)
    targets.finish()


if __name__ == "__main__":
    main()
