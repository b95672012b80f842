"""The search behind the robot's settings for COACH and TAMER: nine settings each, on seeds that no result uses."""

from itertools import product

import numpy as np
from targets import Targets, arguments

from goodbot.experiments.robot.lessons import LESSON_S, teach_and_test
from goodbot.experiments.robot.study import COACH, PAPER, TAMER

CREDITS = [("onset", (0.25, 0.85)), ("onset", (0.3, 0.7)), ("interval", (0.2, 0.8))]


def grid(*step_sizes):
    return [{"step_size": size, "credit": kind, "delay_s": s} for size, (kind, s) in product(step_sizes, CREDITS)]


SEARCHES = {
    "coach": (COACH, grid(0.7, 1.5, 3), 64),
    "tamer": (TAMER, grid(0.04, 0.1, 0.3), 16),
    # The paper leaves only the step size open. It decides six times as often, so a seed costs six times as much.
    "paper": (PAPER, [{"step_size": size} for size in (0.001, 0.01, 0.1)], 4),
}

parser = arguments(__doc__)
parser.add_argument("--learner", choices=SEARCHES, action="append")
options = parser.parse_args()
targets = Targets()
for learner in options.learner or SEARCHES:
    condition, candidates, count = SEARCHES[learner]
    for settings in candidates:
        tried = condition._replace(settings={**condition.settings, **settings})
        seeds = range(100, 101 if options.quick else 100 + count)
        shares = [np.mean([teach_and_test(tried, each, seed, 2).success for seed in seeds]) for each in LESSON_S]
        targets.note(f"{condition.name} {settings} {np.round(shares, 2)}", 100 * np.mean(shares), "%")
targets.finish()
