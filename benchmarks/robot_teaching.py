"""How well simulated trainers teach the robot's five behaviours. `goodbot reproduce robot` has the whole study."""

import numpy as np
from targets import Targets, arguments

from goodbot.experiments.robot.lessons import LESSON_S, teach_and_test
from goodbot.experiments.robot.study import COACH, DEFAULT_IN_HALF

GOALS = {"coach": (COACH, 80), "default": (DEFAULT_IN_HALF, 90)}

parser = arguments(__doc__)
parser.add_argument("--learner", choices=GOALS, action="append")
parser.add_argument("--behaviour", choices=LESSON_S, action="append")
parser.add_argument("--first-seed", type=int, default=0, help="tune on 100 and up; figures are reported from 0")
parser.add_argument("--seeds", type=int, default=20)
options = parser.parse_args()
seeds, trials = (10, 3) if options.quick else (options.seeds, 10)

targets = Targets()
for learner in options.learner or GOALS:
    condition, least = GOALS[learner]
    for behaviour in options.behaviour or LESSON_S:
        results = [teach_and_test(condition, behaviour, options.first_seed + seed, trials) for seed in range(seeds)]
        name = f"{condition.name}: {behaviour}, {np.mean([result.presses for result in results]):.0f} presses"
        targets.at_least(name, round(100 * np.mean([result.success for result in results]), 6), least, "%")
targets.finish()
