"""How well the default estimator finds a limit: on SocNav1's real ratings, and on raters that break its model.

A real answer is a rating drawn from those within 2.5 cm of the distance asked. The truth is where a line fitted to
the ratings within 20 cm of it crosses 50. Errors are root mean squares over seeded runs.
"""

from pathlib import Path

import numpy as np
from targets import Targets, arguments

import goodbot
from goodbot.people.raters import RecordedRatings, SimulatedRater, panel
from goodbot.workflows.calibrate.surveys import read_ratings

LOW, HIGH, WINDOW = 0.2, 2.5, 0.025
COUNTS = (30, 100)


def run(raters, counts, low=LOW, high=HIGH, **settings):
    """The estimate, interval and safe value after each count. Raters take turns, and are named if there are several."""
    calibration, results = goodbot.Calibration(low, high, **settings), []
    for turn in range(max(counts)):
        value, who = calibration.ask(), turn % len(raters)
        calibration.tell(value, raters[who](value), who if len(raters) > 1 else None)
        if turn + 1 in counts:
            results.append((calibration.estimate, *calibration.interval(0.95), calibration.safe_value()))
    return results


def run_lecture(rater, points):
    """The lecture's estimate and interval after four times each count, with answers binned into so many points."""
    calibration, results = goodbot.Calibration(LOW, HIGH, scale=(1, points), method="lecture"), []
    while calibration.ratings < 4 * max(COUNTS):
        values = [calibration.ask()] * 10
        calibration.tell_many(values, [1 + int((rater(value) + 0.5) / 101 * points) for value in values])
        if calibration.ratings / 4 in COUNTS:
            results.append((calibration.estimate, *calibration.interval(0.95)))
    return results


def covered(results, truth):
    return np.mean((results[:, 1] <= truth) & (truth <= results[:, 2]))


def real(targets, path, runs):
    table = read_ratings(path, "distance_m", "score", (0, 100))
    recorded = RecordedRatings(table.values, table.ratings, WINDOW)
    rough = min(np.arange(LOW, HIGH, 0.01), key=lambda value: abs(recorded.near(value).mean() - 50))
    near = np.abs(table.values - rough) < 0.2
    slope, level = np.polyfit(table.values[near], table.ratings[near], 1)
    truth, spread = (50 - level) / slope, np.std(table.ratings[near] - level - slope * table.values[near])
    targets.note(f"SocNav1: truth (spread {spread:.1f}, slope {slope:.1f} a metre)", truth, "m")

    def rater(seed):
        return recorded.rater(np.random.default_rng(seed))

    def rms(results):
        return np.sqrt(np.mean((results[:, 0] - truth) ** 2))

    lectures = {size: np.array([run_lecture(rater(seed), size) for seed in range(runs)]) for size in (3, 5, 7, 101)}
    ours = np.array([run([rater(seed)], COUNTS, scale=(0, 100), seed=seed) for seed in range(runs)])
    for index, count in enumerate(COUNTS):
        error, size = rms(ours[:, index]), min(lectures, key=lambda size: rms(lectures[size][:, index]))
        lecture = lectures[size]
        against = f"the lecture's after {4 * count}, on its best scale ({size} points)"
        targets.at_most(f"n = {count}: error, against {against}", error, round(rms(lecture[:, index]), 4), "m")
        targets.at_most(f"n = {count}: error over the statistical limit", error / (spread / slope / count**0.5), 1.3)
        targets.at_least(f"n = {count}: coverage of the 95% interval", covered(ours[:, index], truth), 0.9)
        targets.note(f"n = {4 * count}: coverage of the lecture's", covered(lecture[:, index], truth))
        fine = np.mean([np.mean(recorded.near(value) >= 50) for value in ours[:, index, 3]])
        targets.note(f"n = {count}: share of real ratings at the safe value that are fine or safer", fine)


def unruly(name, limit, rng):
    """Raters that the model does not describe."""

    def one(**traits):
        return [SimulatedRater(limit, 0.9, rng, **traits)]

    return {
        "heavy tails": lambda: one(noise=lambda rng: 0.2 * rng.standard_t(2)),
        "skewed noise": lambda: one(noise=lambda rng: 0.3 - rng.exponential(0.3)),
        "two moods": lambda: one(noise=lambda rng: rng.choice([-0.35, 0.35]) + rng.normal(0, 0.08)),
        "a kink at the limit": lambda: one(curve=lambda x: 2.5 * x if x < 0 else 0.6 * x),
        "a near step": lambda: one(curve=lambda x: 0.7 * np.tanh(8 * x)),
        "3 of 10 at random": lambda: panel(limit, 0.9, rng.integers(2**31), random=3),
        "6 raters with limits of their own": lambda: [
            SimulatedRater(limit + rng.uniform(-0.3, 0.3), 0.9, rng) for _ in range(6)
        ],
    }[name]()


def true_limit(name, limit):
    """Where the mean rating is fine. Of these kinds, only skewed noise moves it from `limit`."""
    if name != "skewed noise":
        return limit
    values = limit + np.linspace(-0.1, 0.1, 5)
    (rater,) = unruly(name, limit, np.random.default_rng(0))
    return np.interp(4, [np.mean([rater(value) for _ in range(40_000)]) for value in values], values)


def simulated(targets, runs, counts):
    names = ["heavy tails", "skewed noise", "two moods", "a kink at the limit", "a near step", "3 of 10 at random"]
    for name in [*names, "6 raters with limits of their own"]:
        shift, results = true_limit(name, 1.0) - 1.0, []
        for seed in range(runs):
            rng = np.random.default_rng(seed)
            limit = rng.uniform(0.7, 1.9)
            results.append(np.array(run(unruly(name, limit, rng), counts, seed=seed)) - limit - shift)
        for index, count in enumerate(counts):
            targets.at_least(f"simulated, {name}, n = {count}: coverage", covered(np.array(results)[:, index], 0), 0.9)


def main():
    parser = arguments(__doc__)
    parser.add_argument("socnav1", type=Path, nargs="?", help="a CSV of SocNav1, with `distance_m` and `score`")
    parser.add_argument("--only-real", action="store_true")
    options = parser.parse_args()
    targets = Targets()
    if options.socnav1:
        real(targets, options.socnav1, 40 if options.quick else 200)
    else:
        targets.skip("real ratings", "no SocNav1 file was given.")
    if not options.only_real:
        simulated(targets, *((20, COUNTS[:1]) if options.quick else (100, COUNTS)))
    targets.finish()


if __name__ == "__main__":
    main()
