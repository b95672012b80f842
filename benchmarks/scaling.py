"""Each feature on a usual input and on one ten times its size, and each verb's start. No cost may outgrow its job."""

import asyncio
import os
import subprocess
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from scripted_page import GOODBOT, Server, first_frame
from targets import Targets, arguments

import goodbot
from goodbot.api.course import Course
from goodbot.api.replaying import replay
from goodbot.experiments.report.page import write_report
from goodbot.store.export import export
from goodbot.store.log import Log
from goodbot.web.teach.view import View
from goodbot.workflows.simulate import Simulation
from goodbot.worlds.grids import GridWorld

MOST_GROWTH = 15


class Trainer:
    """Simulated. Presses about two steps in five, and wants one action where the first observation is positive."""

    def watch(self, number, step, learner):
        right = (step.action == 0) == (np.ravel(step.obs)[0] > 0)
        return [goodbot.Press(1 if right else -1, step.shown_at_s + 0.35)] if number % 5 in (0, 2) else []


class Noise(gym.Env):
    def __init__(self, width=8, actions=4):
        self.observation_space, self.action_space = gym.spaces.Box(-1, 1, (width,)), gym.spaces.Discrete(actions)

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}


def taught(env, method, minutes, log=None, seed=0):
    course = Course(env, method, seed=seed)
    Simulation(course.begin(log), Trainer(), 5).run(seconds=60 * minutes)
    return course


def recorded(folder, minutes, lessons=1):
    with Log(folder) as log:
        for seed in range(lessons):
            taught(Noise(), None, minutes, log, seed)
    return folder


def undo(folder, minutes):
    with Log(folder) as log:
        progress = taught(Noise(), None, minutes, log).lesson.progress
        return cpu_s(progress.undo, "undo")


def resume(folder, minutes):
    with Log(recorded(folder, minutes)) as log:
        return cpu_s(lambda: Course(Noise()).begin(log, resume=True))


def arrows(_, cells):
    side = round(cells**0.5)
    course = taught(GridWorld(["S".ljust(side, "."), *["." * side] * (side - 2), "G".rjust(side, ".")], {}), None, 1)
    return cpu_s(View(course.lesson, course.briefing).arrows)


def calibrate(_, ratings):
    rng, calibration = np.random.default_rng(0), goodbot.Calibration(0, 2)
    values = rng.uniform(0, 2, ratings)
    answers = np.clip(np.round(4 + 3 * (values - 1) + rng.normal(size=ratings)), 1, 7)
    return cpu_s(
        lambda: (calibration.tell_many(values, answers, rng.integers(ratings // 20, size=ratings)), calibration.ask())
    )


def repair(folder, squares):
    side = round(squares**0.5)
    rows = [
        "#l#t".ljust(side, "#"),
        "/ @".ljust(side - 1) + "c",
        *["#".ljust(side - 1) + "#"] * (side - 3),
        "*p".center(side, "#"),
    ]
    items = 'l = "lettuce"\nt = "tomato"\nc = "chopped tomato"\np = "plate"'
    recipe = '[recipes]\nsalad = ["chopped lettuce", "chopped tomato", "plate"]\n[changed]\nremove = ["chopped tomato"]'
    (folder / "kitchen.toml").write_text('map = """\n{}\n"""\n[items]\n{}\n{}'.format("\n".join(rows), items, recipe))
    return cpu_s(lambda: goodbot.repair(folder / "kitchen.toml", say="chop a whole tomato first"))


def cpu_s(call, *values):
    started = time.process_time()
    call(*values)
    return time.process_time() - started


JOBS = [
    ("a minute with the default learner", "observations", 30, lambda _, n: cpu_s(taught, Noise(width=n), None, 1)),
    ("a minute with the default learner", "actions", 10, lambda _, n: cpu_s(taught, Noise(actions=n), None, 1)),
    ("a minute with COACH", "observations", 30, lambda _, n: cpu_s(taught, Noise(width=n), "coach", 1)),
    ("a minute with COACH", "actions", 10, lambda _, n: cpu_s(taught, Noise(actions=n), "coach", 1)),
    ("a grid's arrows", "cells", 400, arrows),
    ("undo", "minutes of lesson", 6, undo),
    ("resume", "minutes of lesson", 6, resume),
    ("replay", "minutes of lesson", 6, lambda folder, n: cpu_s(list, replay(recorded(folder, n)))),
    ("export", "lessons", 20, lambda folder, n: cpu_s(export, recorded(folder, 0.2, n), folder / "out")),
    ("report", "lessons", 20, lambda folder, n: cpu_s(write_report, recorded(folder, 0.2, n), folder / "out")),
    ("a calibration's fit", "ratings", 1000, calibrate),
    ("a repair, from the file", "squares", 49, repair),
]


def in_new_folder(job, size):
    with tempfile.TemporaryDirectory() as folder:
        return job(Path(folder), size)


def start_s(folder, command):
    """Until a served page's first frame, or else until the command ends."""
    started = time.perf_counter()
    if command.startswith("teach"):
        with Server(*command.split(), "--data", folder) as server:
            asyncio.run(first_frame(server.url))
            return time.perf_counter() - started
    subprocess.run([GOODBOT, *command.split()], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    quick, targets = arguments(__doc__).parse_args().quick, Targets()
    for name, unit, size, job in JOBS:
        size //= 2 if quick else 1
        _, usual_s, large_s = (in_new_folder(job, each) for each in (size, size, 10 * size))
        label = f"{name}: {1000 * usual_s:.0f} ms with {size} {unit}, {1000 * large_s:.0f} ms with {10 * size}"
        targets.at_most(label, large_s / usual_s, MOST_GROWTH, "times")
    commands = ["teach goodbot/FourRooms-v0", "calibrate crowd --simulated --no-browser", "repair salad --say chop"]
    for command in [] if quick else commands:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["NUMBA_CACHE_DIR"] = folder
            for state in ("cold", "warm"):
                targets.note(f"goodbot {command}, {state}", start_s(folder, command), "s")
    targets.finish()


if __name__ == "__main__":
    main()
