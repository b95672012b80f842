"""Each feature in Python, on a usual input and on one ten times its size. No cost may outgrow its job."""

import time

from inputs import NOISE, Noise, field, kitchen, ratings, recorded, taught
from targets import MOST_GROWTH, Targets, arguments, in_new_folder

import goodbot
from goodbot.api.course import Course
from goodbot.api.replaying import replay
from goodbot.experiments.report.page import write_report
from goodbot.store.export import export
from goodbot.store.log import Log
from goodbot.web.teach.view import View


def undo(folder, minutes):
    with Log(folder) as log:
        progress = taught(NOISE, None, minutes, log).lesson.progress
        return cpu_s(progress.undo, "undo")


def resume(folder, minutes):
    with Log(recorded(folder, minutes)) as log:
        return cpu_s(lambda: Course(NOISE).begin(log, resume=True))


def arrows(_, cells):
    course = taught(field(cells), None, 1)
    return cpu_s(View(course.lesson, course.briefing).arrows)


def calibrate(_, count):
    table, calibration = ratings(count), goodbot.Calibration(0.2, 3)
    return cpu_s(lambda: (calibration.tell_many(table["metres"], table["rating"], table["rater"]), calibration.ask()))


def repair(folder, squares):
    path = kitchen(folder, squares)
    return cpu_s(lambda: goodbot.repair(path, say="chop a whole tomato first"))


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


def main():
    quick, targets = arguments(__doc__).parse_args().quick, Targets()
    for name, unit, full_size, job in JOBS:
        size = full_size // 4 if quick and "lesson" in unit else full_size
        _, usual_s, large_s = (in_new_folder(job, each) for each in (size, size, 10 * size))
        label = f"{name}: {1000 * usual_s:.0f} ms with {size} {unit}, {1000 * large_s:.0f} ms with {10 * size}"
        targets.at_most(label, large_s / usual_s, MOST_GROWTH, "times")
    targets.finish()


if __name__ == "__main__":
    main()
