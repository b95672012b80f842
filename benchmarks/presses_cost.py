"""What a very long lesson costs the default learner: 10,000 presses in 300,000 steps, at 30 decisions a second."""

import heapq
import time
import tracemalloc

import numpy as np
from gymnasium import spaces
from targets import Targets, arguments

from goodbot import Press, Step, make_learner

DECISIONS_PER_S, STEPS_PER_PRESS = 30, 30
NUMBERS, ACTIONS = 8, 4


def lesson(presses, clock):
    """Seconds for each step with a press and each without, and the snapshot's size after a tenth, a half and all."""
    rng = np.random.default_rng(0)
    wanted, obs = rng.normal(size=(ACTIONS, NUMBERS)), np.zeros(NUMBERS)
    learner = make_learner(spaces.Box(-np.inf, np.inf, (NUMBERS,), np.float64), spaces.Discrete(ACTIONS))
    steps, pending, spent, sizes = presses * STEPS_PER_PRESS, [], {True: [], False: []}, []
    for number in range(steps):
        now_s, next_obs = number / DECISIONS_PER_S, 0.98 * obs + 0.2 * rng.normal(size=NUMBERS)
        due = heapq.heappop(pending) if pending and pending[0][0] <= now_s else None
        started = clock()
        action = learner.act(obs)
        learner.observe(Step(obs, action, 0.0, next_obs, False, False, now_s))
        if due:
            learner.hear(Press(due[1], due[0]))
        spent[bool(due)].append(clock() - started)
        if rng.random() < 1 / STEPS_PER_PRESS:
            praise = (action == (wanted @ obs).argmax()) != (rng.random() < 0.15)
            heapq.heappush(pending, (now_s + rng.lognormal(np.log(0.45), 0.3), 1.0 if praise else -1.0))
        obs = next_obs
        if number + 1 in (steps // 10, steps // 2, steps):
            sizes.append(len(learner.snapshot()))
    return learner, np.array(spent[True]), np.array(spent[False]), sizes


def megabytes(learner):
    """All that a copy of a learner allocates, including the room that it has not filled yet."""
    snapshot = learner.snapshot()
    tracemalloc.start()
    copy = make_learner(learner.observation_space, learner.action_space)
    copy.restore(snapshot)
    allocated = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return allocated / 1e6


def main():
    parser = arguments(__doc__)
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, for a machine that is busy")
    options, targets = parser.parse_args(), Targets()
    presses = 1000 if options.quick else 10_000
    learner, pressed, silent, sizes = lesson(presses, time.process_time if options.cpu_time else time.perf_counter)
    targets.note("presses", len(pressed))
    targets.at_most("a step with a press, p99", 1e3 * np.percentile(pressed, 99), 10, "ms")
    targets.at_most("the same in the last tenth", 1e3 * np.percentile(pressed[-presses // 10 :], 99), 10, "ms")
    targets.note("a step with a press, p50", 1e3 * np.median(pressed), "ms")
    targets.note("a step with a press, longest", 1e3 * pressed.max(), "ms")
    targets.note("a step without, p50", 1e6 * np.median(silent), "µs")
    targets.at_most("growth of the state over ten times the presses", sizes[2] / sizes[0], 10, "x")
    for share, size in zip(("a tenth", "half", "all"), sizes, strict=True):
        targets.note(f"snapshot after {share} of the presses", size / 1e6, "MB")
    targets.note("memory allocated", megabytes(learner), "MB")
    targets.finish()


if __name__ == "__main__":
    main()
