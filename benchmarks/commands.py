"""How long each command takes, on a usual input and on one ten times its size, and on its first run."""

import asyncio
import os
import subprocess
import time

from inputs import FIELD, NOISE, RATING_OPTIONS, kitchen, ratings_file, recorded
from scripted_page import GOODBOT, Server, first_frame
from targets import MOST_GROWTH, Targets, arguments, in_new_folder

ALONE = ["--simulated", "--no-browser"]
SWEEP = """
episodes = 100
seeds = {}
environments = [{{ id = "goodbot/FourRooms-v0" }}]
learners = [{{ method = "coach" }}]
trainers = [{{ judge = "right-or-wrong" }}]
"""


def teach(world, option):
    return lambda _, size: ["teach", world, "--env-arg", f"{option}={size}", "--minutes", 2, *ALONE]


def from_file(suffix):
    return lambda folder, rows: ["calibrate", "--ratings", ratings_file(folder, rows, suffix), *RATING_OPTIONS]


def on_lessons(command):
    return lambda folder, lessons: [command, "--data", recorded(folder, 0.2, lessons)]


def sweep(folder, runs):
    (folder / "sweep.toml").write_text(SWEEP.format(runs), encoding="utf-8")
    return ["run", "sweep.toml"]


JOBS = [
    ("teach --simulated", "observations", 30, teach(NOISE, "width")),
    ("teach --simulated", "actions", 10, teach(NOISE, "actions")),
    ("teach --simulated", "cells", 400, teach(FIELD, "cells")),
    ("teach --simulated", "minutes", 6, lambda _, size: ["teach", NOISE, "--minutes", size, *ALONE]),
    ("replay", "minutes", 6, lambda folder, size: ["replay", "--data", recorded(folder, size)]),
    ("export", "lessons", 20, on_lessons("export")),
    ("report", "lessons", 20, on_lessons("report")),
    ("calibrate --simulated", "people", 2, lambda _, n: ["calibrate", "crowd", "--env-arg", f"people={n}", *ALONE]),
    ("calibrate --ratings", "rows of CSV", 10_000, from_file("csv")),
    ("calibrate --ratings", "rows of Excel", 10_000, from_file("xlsx")),
    ("repair --say", "squares", 49, lambda folder, n: ["repair", kitchen(folder, n), "--say", "chop a tomato first"]),
    ("run", "runs", 30, sweep),
]
STARTS = ["teach goodbot/FourRooms-v0", "calibrate crowd --simulated --no-browser", "repair salad --say chop"]


def wait_s(folder, command):
    started = time.perf_counter()
    subprocess.run([GOODBOT, *map(str, command)], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def job_s(folder, job, size):
    return wait_s(folder, job(folder, size))


def start_s(folder, command):
    """Until a served page's first frame, or else until the command ends."""
    if not command.startswith("teach"):
        return wait_s(folder, command.split())
    started = time.perf_counter()
    with Server(*command.split(), "--data", folder) as server:
        asyncio.run(first_frame(server.url))
        return time.perf_counter() - started


def cold_and_warm(folder, command):
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    return start_s(folder, command), start_s(folder, command)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", metavar="WORD", default="", help="the commands that have this word, or `first`")
    options, targets = parser.parse_args(), Targets()
    for name, unit, size, job in JOBS:
        if options.only in f"{name} {unit}" and not (options.quick and unit not in ("cells", "squares")):
            usual_s, large_s = (in_new_folder(job_s, job, each) for each in (size, 10 * size))
            label = f"{name}: {usual_s:.1f} s with {size} {unit}, {large_s:.1f} s with {10 * size}"
            targets.at_most(label, large_s / usual_s, MOST_GROWTH, "times")
    for command in STARTS if options.only in "first" and not options.quick else []:
        cold_s, warm_s = in_new_folder(cold_and_warm, command)
        targets.note(f"{command}: {warm_s:.1f} s, and on the first run", cold_s, "s")
    targets.finish()


if __name__ == "__main__":
    main()
