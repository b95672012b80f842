"""Inputs of any size: worlds, kitchens, lessons and files of ratings. Child processes can import them too."""

import os
from pathlib import Path

import gymnasium as gym
import numpy as np
import polars as pl

import goodbot
from goodbot.api.course import Course
from goodbot.store.log import Log
from goodbot.workflows.simulate import Simulation
from goodbot.worlds.grids import GridWorld

NOISE, FIELD = "inputs:Noise-v0", "inputs:Field-v0"
RATING_OPTIONS = ["--value-column", "metres", "--rating-column", "rating", "--scale", "1-7", "--safer", "higher"]


class Noise(gym.Env):
    """Random observations. One action is wanted where the first of them is positive, and another elsewhere."""

    def __init__(self, width=8, actions=4):
        self.observation_space, self.action_space = gym.spaces.Box(-1, 1, (width,)), gym.spaces.Discrete(actions)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}

    def target_action(self, obs):
        return 0 if obs[0] > 0 else 1


def field(cells):
    """An open grid, to be crossed from corner to corner."""
    side = round(cells**0.5)
    return GridWorld(["S".ljust(side, "."), *["." * side] * (side - 2), "G".rjust(side, ".")], {"G": 1.0})


gym.register("Noise-v0", Noise, max_episode_steps=50)
gym.register("Field-v0", field, disable_env_checker=True)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.getenv("PYTHONPATH")]))


class Trainer:
    """Simulated. Presses about two steps in five, and wants one action where the first observation is positive."""

    def watch(self, number, step, learner):
        right = (step.action == 0) == (np.ravel(step.obs)[0] > 0)
        return [goodbot.Press(1 if right else -1, step.shown_at_s + 0.35)] if number % 5 in (0, 2) else []


def taught(env, method, minutes, log=None, seed=0):
    course = Course(env, method, seed=seed)
    Simulation(course.begin(log), Trainer(), 5).run(seconds=60 * minutes)
    return course


def recorded(folder, minutes, lessons=1):
    """A log of lessons in `NOISE`, left as a crash would leave them."""
    with Log(folder) as log:
        for seed in range(lessons):
            taught(NOISE, None, minutes, log, seed)
    return folder


def kitchen(folder, squares):
    """A salad kitchen that has run out of chopped tomatoes."""
    side = round(squares**0.5)
    rows = [
        "#l#t".ljust(side, "#"),
        "/ @".ljust(side - 1) + "c",
        *["#".ljust(side - 1) + "#"] * (side - 3),
        "*p".center(side, "#"),
    ]
    items = 'l = "lettuce"\nt = "tomato"\nc = "chopped tomato"\np = "plate"'
    recipe = '[recipes]\nsalad = ["chopped lettuce", "chopped tomato", "plate"]\n[changed]\nremove = ["chopped tomato"]'
    path = folder / "kitchen.toml"
    path.write_text('map = """\n{}\n"""\n[items]\n{}\n{}'.format("\n".join(rows), items, recipe), encoding="utf-8")
    return path


def ratings(count):
    """Ratings of distances, by one rater for every fifty."""
    rng = np.random.default_rng(0)
    values = rng.uniform(0.2, 3, count)
    answers = np.clip(np.round(4 + 2 * (values - 1) + rng.normal(0, 1, count)), 1, 7).astype(int)
    return pl.DataFrame({"rater": rng.integers(count // 50, size=count), "metres": values, "rating": answers})


def ratings_file(folder, count, suffix):
    table, path = ratings(count), folder / f"ratings.{suffix}"
    (table.write_csv if suffix == "csv" else table.write_excel)(path)
    return path
