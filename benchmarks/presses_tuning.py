"""Tunes the baselines for each task by successive halving, on seeds that are not reported, into presses_tuned.json."""

import itertools
import json
import math
from pathlib import Path

from presses_runs import TUNING_PEOPLE, Runs
from presses_tasks import TASKS
from targets import arguments

TUNED = Path(__file__).with_name("presses_tuned.json")
LINEAR = {
    "coach": {"step_size": [0.1, 0.3, 1.0, 3.0], "preference_limit": [2.0, 6.0]},
    "tamer": {"step_size": [0.03, 0.1, 0.3], "silence": [0.0, 0.05], "credit": ["onset"]},
    "advise": {"consistency": [0.8], "reward_weight": [0.0, 1.0], "greedy": [True, False]},
    "i-sabl": {"error_rate": [0.1, 0.25], "epsilon": [0.0, 0.05]},
}
DEEP = {
    "deep-tamer": {"step_size": [0.001, 0.003, 0.01]},
    "deep-coach": {"step_size": [0.001, 0.003], "entropy": [0.05, 0.3]},
}
WINDOWS_S = [[0.2, 0.8], [0.15, 1.2], [0.2, 1.6]]
# The early rounds stop at this share of the budget.
SHORT = 0.4


def grid(values):
    """Every combination of some settings' values."""
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def ranked(task, entrants, seeds, budget_share, runs):
    """Pairs of a method and its settings, fewest presses first. Among runs that fail, more right actions win."""

    def cost(entrant):
        lessons = itertools.product(TUNING_PEOPLE, range(1000, 1000 + seeds))
        results = [runs(task, person, *entrant, seed, budget_share) for person, seed in lessons]
        return sum(math.log(result.presses) - (not result.succeeded) * result.right_share for result in results)

    return sorted(entrants, key=cost)


def tune_linear(task, runs):
    """The best entrant among COACH, TAMER, Advise and I-SABL, and its closest rival from another method.

    Whole grids are first tried with each trainer's true delay, so that no setting is lost to a poor window. The best
    of each method, and two more, then try each window.
    """
    features = {"features": ["auto", "separate", "raw"]} if TASKS[task].target else {}
    entrants = [(method, each) for method, values in LINEAR.items() for each in grid(values | features)]
    entrants = ranked(task, entrants, 1, SHORT, runs)
    entrants = ranked(task, entrants[:10], 2, SHORT, runs) + entrants[10:]
    leaders = [next(entrant for entrant in entrants if entrant[0] == method) for method in LINEAR]
    leaders += [entrant for entrant in entrants if entrant not in leaders][:2]
    entrants = [(method, each | {"delay_s": window}) for method, each in leaders for window in WINDOWS_S]
    return play_off(task, best_two(ranked(task, ranked(task, entrants, 1, SHORT, runs)[:6], 2, 1.0, runs)), runs)


def play_off(task, finalists, runs):
    """Give every setting a second chance with the winner's features and window, and choose on more seeds."""
    shared = {name: value for name, value in finalists[0][1].items() if name in ("features", "delay_s")}
    entrants = [(method, each | shared) for method, values in LINEAR.items() for each in grid(values)]
    entrants = [each for each in ranked(task, entrants, 2, SHORT, runs) if each not in finalists]
    return best_two(ranked(task, [*finalists, *entrants[:3]], 6, 1.0, runs))


def best_two(entrants):
    return [entrants[0], next((entrant for entrant in entrants if entrant[0] != entrants[0][0]), entrants[1])]


def tune_deep(task, runs):
    """The best entrant of each deep method. These are always told the trainer's true delay."""
    return [
        ranked(task, [(method, each) for each in grid(values)], 1, SHORT, runs)[0] for method, values in DEEP.items()
    ]


def read_tuned():
    """`{task: {"linear" or "deep": [(method, settings), ...]}}`"""
    return json.loads(TUNED.read_text(encoding="utf-8"))


def main():
    searches = {"linear": tune_linear, "deep": tune_deep}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=list(searches))
    parser.add_argument("--cache", type=Path, help="a file in which to keep each lesson's result")
    options = parser.parse_args()
    runs, tuned = Runs(options.cache), read_tuned()
    for kind in [options.only] if options.only else list(searches)[: 1 if options.quick else 2]:
        for task in ["CliffWalking"] if options.quick else TASKS:
            tuned.setdefault(task, {})[kind] = searches[kind](task, runs)
            print(task, tuned[task][kind], flush=True)
            if not options.quick:
                TUNED.write_text(json.dumps(tuned, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
