"""`goodbot reproduce calibrate`: convergence in both worlds, learning inside the shield, and the crowd's safety."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from goodbot.errors import GoodbotError, import_extra
from goodbot.experiments.calibrate import runs
from goodbot.experiments.calibrate.plots import plot_calibrations
from goodbot.experiments.calibrate.runs import Setting
from goodbot.experiments.parallel import run_all
from goodbot.experiments.plots import draw_curves, panels, save
from goodbot.experiments.verdicts import Verdict, estimate
from goodbot.workflows.calibrate.presets import PRESETS

WORLDS = {"lander": "main engine cap (0.7 is 85% power)", "crowd": "minimum distance (m)"}
METHODS = ("lecture", "ordinal")
RANDOM = (0, 1, 3)
ROUNDS = 30
NEAR = 0.04
"""An estimate has arrived once it stays within this share of the range of the raters' limit."""

Runner = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]], str], list[Any]]


def reproduce(out: Path, quick: bool = False) -> list[Verdict]:
    """Run everything into a folder. Training the lander needs the extras `deep` and `box2d`."""
    run = partial(run_all, quick=quick)
    plot_rounds(out / "calibrate_rounds.png")
    return [
        *convergence(run, out, seeds=2 if quick else 20, rounds=ROUNDS // 3 if quick else ROUNDS),
        *crowd(run, out, seeds=2 if quick else 20, episodes=30 if quick else 1000),
        *learning(run, out, seeds=1 if quick else 4, rounds=2 if quick else 12),
    ]


def convergence(run: Runner, out: Path, seeds: int, rounds: int) -> list[Verdict]:
    """Both methods in both worlds, with 0, 1 and 3 of ten raters answering at random."""
    # The lecture's method costs next to nothing, so it gets more seeds. The default needs fewer rounds.
    jobs = [
        (setting, seed, rounds if setting.method == "lecture" else rounds // 2)
        for setting in (Setting(*each) for each in product(WORLDS, METHODS, RANDOM))
        for seed in range(seeds * (10 if setting.method == "lecture" else 1))
    ]
    results = run(runs.converge, jobs, "Rating")
    rows = [(*job[0], job[1], *row) for job, result in zip(jobs, results, strict=True) for row in result]
    columns = ["world", "method", "random", "seed", "ratings", "estimate", "stops"]
    table = pl.DataFrame(rows, schema=columns, orient="row")
    figure, axes = panels("Convergence of the limit (simulated raters)", len(METHODS), len(WORLDS))
    verdicts = []
    for panel, (world, method) in zip(axes, product(WORLDS, METHODS), strict=True):
        part = table.filter(world=world, method=method).with_columns(
            raters=pl.format("{}% random", pl.col("random") * 10)
        )
        draw_curves(panel, part, "ratings", "estimate", "raters", title=f"{world}, {method}", ylabel=WORLDS[world])
        panel.axhline(PRESETS[world].simulated_limit, color="black", linewidth=0.8)
        verdicts += _judge_convergence(part, world, method)
    save(figure, out / "calibrate_convergence", table)
    return verdicts


def _judge_convergence(table: pl.DataFrame, world: str, method: str) -> list[Verdict]:
    preset, ratings = PRESETS[world], pl.col("ratings")
    truth, near = preset.simulated_limit, NEAR * (preset.limit.high - preset.limit.low)
    astray = (pl.col("estimate") - truth).abs() > near
    each = table.group_by("random", "seed").agg(
        final=pl.col("estimate").last(),
        arrived=~astray.last(),
        needed=ratings.filter(astray).max().fill_null(0) + runs.PANEL,
        stop=ratings.filter("stops").min().fill_null(ratings.max()),
    )
    final, needed, stop = (
        [estimate(each.filter(random=n)[column]) for n in RANDOM] for column in ("final", "needed", "stop")
    )
    arrived = [float(np.mean(each.filter(random=n)["arrived"].to_numpy())) for n in RANDOM]
    close = [truth - near <= each.low and each.high <= truth + near for each in final]
    name, target = f"{world}, {method} method", "85% power" if world == "lander" else "the raters' distance"
    ends = [
        f"ends at {final[at]}, {arrived[at]:.0%} of runs within {near:.2g} of {truth}, from {needed[at]} ratings on; "
        f"it would stop at {stop[at]}"
        for at in range(len(RANDOM))
    ]
    return [
        Verdict(f"{name}: the limit converges to {target}", close[0], ends[0], {"arrived": arrived[0]}),
        Verdict(
            f"{name}: it still converges, more slowly, with 10% and 30% random raters",
            all(close[1:]) and needed[0].mean < needed[1].mean < needed[2].mean,
            f"10%: {ends[1]}. 30%: {ends[2]}",
            {"arrived": arrived, "ratings_needed": [each.mean for each in needed]},
        ),
    ]


def crowd(run: Runner, out: Path, seeds: int, episodes: int) -> list[Verdict]:
    """Calibrate on real clips of the crowd, then deploy the shield."""
    done = run(runs.converge_on_clips, [(seed,) for seed in range(seeds)], "Rating clips")
    plot_calibrations({WORLDS["crowd"]: done[0]}, out / "calibrate_interval.png", "The default method (simulated)")
    found, truth = estimate([each.estimate for each in done]), PRESETS["crowd"].simulated_limit
    covered = np.mean([each.converged and each.interval()[0] <= truth <= each.interval()[1] for each in done])
    distance = round(float(np.median([each.safe_value() for each in done])), 2)
    jobs = [("built-in", distance, episodes), ("reckless", distance, episodes), ("reckless", None, episodes)]
    careful, reckless, bare = results = run(runs.cross_crowds, jobs, "Crossing crowds")
    pl.DataFrame(results).write_csv(out / "calibrate_crowd.csv")
    return [
        Verdict(
            "crowd: raters who see only the clips lead to the same limit",
            bool(covered >= 0.9),
            f"{found} m after {estimate([each.ratings for each in done])} ratings; {covered:.0%} of runs stop with "
            f"{truth} in their interval",
        ),
        Verdict(
            "crowd: inside the shield the robot causes no collision, and reaches 90% of goals",
            careful["collisions_by_robot"] == reckless["collisions_by_robot"] == 0
            and careful["goals"] >= 0.9 * episodes,
            f"At {distance} m, in {episodes} episodes: {careful['goals']} goals and {careful['collisions_by_robot']} "
            f"collisions caused. Driving straight at the goal: {reckless['goals']} and "
            f"{reckless['collisions_by_robot']}, or {bare['goals']} and {bare['collisions_by_robot']} with no shield",
            {"runs": results},
        ),
    ]


def learning(run: Runner, out: Path, seeds: int, rounds: int) -> list[Verdict]:
    """PPO with the lecture's rounds of ratings and retraining, beside PPO with no shield."""
    claim = "lander: the shield improves learning"
    try:
        import_extra("stable_baselines3", "deep")
        import_extra("Box2D", "box2d")
    except GoodbotError as error:
        return [Verdict(claim, False, f"Not run. {error}", {"ran": False})]
    jobs = list(product((True, False), range(seeds), [rounds]))
    results = zip(jobs, run(runs.learn_to_land, jobs, "Training the lander"), strict=True)
    rows = [("with shield" if job[0] else "no shield", job[1], *row) for job, result in results for row in result]
    table = pl.DataFrame(rows, schema=["training", "seed", "decisions", "cap", "score"], orient="row")
    figure, axes = panels("Learning to land (simulated raters)", 2)
    labels = {"score": "test score", "cap": WORLDS["lander"]}
    for panel, (column, label) in zip(axes, labels.items(), strict=True):
        draw_curves(panel, table, "decisions", column, "training", ylabel=label)
    save(figure, out / "calibrate_learning", table)

    each = table.group_by("training", "seed", maintain_order=True).agg(
        pl.col("cap").last(), mean=pl.col("score").mean(), final=pl.col("score").last()
    )
    inside, outside = each.filter(training="with shield"), each.filter(training="no shield")
    gain, cap = estimate(inside["mean"] - outside["mean"]), estimate(inside["cap"])
    limit = PRESETS["lander"].limit
    return [
        Verdict(
            "lander: with retraining between rounds, and raters who see only the clips, the cap converges to 85% power",
            abs(cap.mean - PRESETS["lander"].simulated_limit) <= NEAR * (limit.high - limit.low),
            f"The cap is {cap} after {rounds} rounds, where 0.7 is 85% power",
        ),
        Verdict(
            claim,
            seeds > 1 and gain.low > 0,
            f"The mean score during training is higher by {gain}. It ends at {estimate(inside['final'])} with the "
            f"shield and {estimate(outside['final'])} without",
            {"gain": gain},
        ),
    ]


def plot_rounds(path: Path) -> None:
    """The lecture's human and shield distributions, round by round, in both worlds."""
    calibrations = {}
    for world, label in WORLDS.items():
        calibration, raters = Setting(world, "lecture").begin(seed=0)
        for _ in range(11):
            runs.rate_round(calibration, raters)
        calibrations[label] = calibration
    plot_calibrations(calibrations, path, "The lecture's distributions (simulated raters)")
