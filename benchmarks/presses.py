"""Presses until the policy stays good: the default learner, untuned, against baselines tuned for each task.

A full run takes hours, most of it in the deep baselines. With `--cache` it can be stopped and continued.
"""

from pathlib import Path

import numpy as np
from presses_runs import FITTED, PEOPLE, TUNING_PEOPLE, Runs
from presses_tasks import TASKS
from presses_tuning import read_tuned
from rich.progress import track
from targets import Targets, arguments

HEED = ("heed", {})
RESAMPLES = 2000


class Lessons:
    """One entrant's results on a task, as arrays with a row for each trainer and a column for each seed."""

    def __init__(self, runs, task, entrant, people, seeds):
        results = np.array([[runs(task, person, *entrant, seed, 1.0) for seed in range(seeds)] for person in people])
        self.method, self.people = entrant[0], list(people)
        self.presses, self.succeeded, self.minutes, _ = results.transpose(2, 0, 1)

    def rows(self, people):
        return [self.people.index(person) for person in people]

    def __str__(self):
        return f"{geometric(self.presses):.0f} | {self.succeeded.mean():.0%} | {geometric(self.minutes):.1f}"


def geometric(values):
    return np.exp(np.log(values).mean())


def ratio(pairs, people):
    """How many times fewer presses Heed needs, over pairs of its lessons and a rival's, with a 95% interval."""
    rng, logs = np.random.default_rng(0), []
    for pair in pairs:
        ours, theirs = (np.log(each.presses[each.rows(people)]) for each in pair)
        for our_row, their_row in zip(ours, theirs, strict=True):
            resampled = [rng.choice(row, (RESAMPLES, len(row))).mean(axis=1) for row in (their_row, our_row)]
            logs.append([their_row.mean() - our_row.mean(), *(resampled[0] - resampled[1])])
    ratios = np.exp(np.mean(logs, axis=0))
    return ratios[0], "x (95%: {:.2f} to {:.2f})".format(*np.percentile(ratios[1:], [2.5, 97.5]))


def ratio_of_successes(pairs):
    """The same, over the seeds on which both succeeded. Each task with such a seed counts equally."""
    ratios = []
    for ours, theirs in pairs:
        seeds = min(ours.presses.shape[1], theirs.presses.shape[1])
        both = ours.succeeded[:, :seeds] * theirs.succeeded[:, :seeds] > 0
        if both.any():
            ratios.append(geometric(theirs.presses[:, :seeds][both] / ours.presses[:, :seeds][both]))
    return geometric(ratios) if ratios else np.nan


def compare(title, runs, rivals, people, seeds, rival_seeds):
    """Print a table of Heed against the best of each task's rivals, and return their lessons by task."""
    pairs = {}
    for task in track(rivals, title, transient=True):
        theirs = [Lessons(runs, task, entrant, people, rival_seeds) for entrant in rivals[task]]
        pairs[task] = Lessons(runs, task, HEED, people, seeds), min(theirs, key=lambda each: geometric(each.presses))
    print(f"\n{title}\n\n| Task | Heed: presses | success | minutes | Rival | presses | success | minutes | Ratio |")
    print("|---" * 9 + "|")
    for task, (ours, theirs) in pairs.items():
        name = f"{task} (held out)" if TASKS[task].held_out else task
        times, interval = ratio([(ours, theirs)], people)
        print(f"| {name} | {ours} | {theirs.method} | {theirs} | {times:.2f}{interval} |")
    print()
    return pairs


def judge(targets, name, pairs, least):
    """The overall ratio against its target, and the same for what was kept out of tuning."""
    everything = list(pairs.values())
    times, interval = ratio(everything, PEOPLE)
    targets.at_least(f"fewer presses than {name}", times, least, interval)
    targets.note("  where both succeeded", ratio_of_successes(everything), "x")
    if held_out := [pair for task, pair in pairs.items() if TASKS[task].held_out]:
        targets.note("  held-out tasks", *ratio(held_out, PEOPLE))
    for person in PEOPLE:
        targets.note(
            f"  {person} trainer{'' if person in TUNING_PEOPLE else ' (held out)'}", *ratio(everything, [person])
        )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--deep-seeds", type=int, default=20, help="for the deep baselines; 0 leaves them out")
    parser.add_argument("--fitted-seeds", type=int, default=20, help="for the trainer fitted to real logs; 0 likewise")
    parser.add_argument("--cache", type=Path, help="a file in which to keep each lesson's result")
    options, tuned, targets = parser.parse_args(), read_tuned(), Targets()
    runs, seeds = Runs(options.cache), options.seeds
    if options.quick:
        print("These are two of Heed's better tasks: a check against regressions, not the headline figure.")
        tuned = {task: tuned[task] for task in ("four rooms", "CartPole")}
        seeds, options.deep_seeds, options.fitted_seeds = 4, 0, 0

    rivals = {task: tuned[task]["linear"] for task in tuned}
    pairs = compare("The best of COACH, TAMER, Advise and I-SABL", runs, rivals, PEOPLE, seeds, seeds)
    judge(targets, "the best tuned baseline", pairs, 3)
    targets.at_least("on the worst task", min(ratio([pair], PEOPLE)[0] for pair in pairs.values()), 1, "x")
    if fitted_seeds := options.fitted_seeds:
        rivals = {task: [each for each in rivals[task] if each[0] == pairs[task][1].method] for task in tuned}
        pairs = compare(f"The trainer {FITTED}", runs, rivals, [FITTED], fitted_seeds, fitted_seeds)
        targets.note(f"fewer presses with the trainer {FITTED}", *ratio(pairs.values(), [FITTED]))
    for place, name in enumerate(["Deep TAMER", "Deep COACH"] if options.deep_seeds else []):
        rivals = {task: [tuned[task]["deep"][place]] for task in tuned}
        judge(targets, name, compare(name, runs, rivals, PEOPLE, seeds, options.deep_seeds), 2)
    targets.finish()


if __name__ == "__main__":
    main()
