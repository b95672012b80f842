"""`goodbot reproduce robot`: the five behaviours, for each learner and kind of trainer."""

from itertools import product
from pathlib import Path

import polars as pl

from goodbot.experiments.parallel import run_all
from goodbot.experiments.plots import draw_bars, panels, save
from goodbot.experiments.robot.lessons import LESSON_S, Condition, teach_and_test
from goodbot.experiments.robot.paths import plot_paths
from goodbot.experiments.verdicts import Verdict, estimate
from goodbot.people.robot.trainer import CROWD_WORKER

_PAPER_SETTINGS = {
    "gradient": "preference",
    "delay_steps": 6,
    "trace": 0.95,
    "long_trace": 0.9999,
    "long_trace_bias": True,
    "bias": 1.0,
    "step_size": 0.01,
    "memory": 4096,
}

COACH = Condition("COACH", "coach")
TAMER = Condition("TAMER", "tamer")
DEFAULT = Condition("default", None)
DEFAULT_IN_HALF = Condition("default, half the time", None, time_share=0.5)
PAPER = Condition("COACH, paper's settings", "coach", settings=_PAPER_SETTINGS, env_args={"exclusive_scales": False})
CROWD = [each._replace(name=f"{each.name}, real preset", manner=CROWD_WORKER) for each in (COACH, TAMER, DEFAULT)]
NO_LURE = COACH._replace(name="COACH, no lure")


def reproduce(out: Path, quick: bool = False) -> list[Verdict]:
    """Run 20 seeds with 10 test starts each, or 2 with 2, and write the table and the plots."""
    seeds, trials = (2, 2) if quick else (20, 10)
    conditions = [COACH, TAMER, DEFAULT, DEFAULT_IN_HALF, PAPER, *CROWD]
    runs = [*product(conditions, LESSON_S, range(seeds)), *product([NO_LURE], ["navigate"], range(seeds))]
    jobs = [
        (condition, "follow" if condition is NO_LURE else behaviour, seed, trials, behaviour)
        for condition, behaviour, seed in runs
    ]
    keys = [(condition.name, behaviour, seed) for condition, behaviour, seed in runs]
    results = dict(zip(keys, run_all(teach_and_test, jobs, "Teaching the robot", quick), strict=True))
    table = pl.DataFrame(
        [(*key, each.teaching_s, each.presses, each.scene_changes, each.success) for key, each in results.items()],
        schema=["condition", "behaviour", "seed", "teaching_s", "presses", "scene_changes", "success"],
        orient="row",
    )
    _plot_success(table, out / "robot_success")
    first_trials = {
        name: {each: [results[name, each, seed].outcomes[0] for seed in range(min(seeds, 8))] for each in LESSON_S}
        for name in (COACH.name, TAMER.name, DEFAULT.name)
    }
    plot_paths(first_trials, out / "robot_paths")
    return _verdicts(table)


def _plot_success(table: pl.DataFrame, path: Path) -> None:
    figure, axes = panels("Success from unseen starts, with simulated trainers (95% intervals over seeds)", 3, 2)
    for panel, behaviour in zip(axes, LESSON_S, strict=False):
        draw_bars(panel, table.filter(behaviour=behaviour), "success", "condition", title=behaviour, xlim=(0, 1.02))
    axes[-1].remove()
    save(figure, path, table)


def _verdicts(table: pl.DataFrame) -> list[Verdict]:
    def successes(condition: Condition, behaviour: str) -> pl.Series:
        return table.filter(condition=condition.name, behaviour=behaviour)["success"]

    def reaches(claim: str, condition: Condition, least: float) -> Verdict:
        means = (
            table.filter(condition=condition.name)
            .group_by("behaviour", maintain_order=True)
            .agg(pl.mean("success", "teaching_s", "presses", "scene_changes"))
        )
        evidence = "; ".join(
            f"{behaviour} {100 * success:g}% ({seconds:.0f} s, {presses:.0f} presses, {changes:.0f} scene changes)"
            for behaviour, success, seconds, presses, changes in means.iter_rows()
        )
        figures = {row.pop("behaviour"): row for row in means.to_dicts()}
        return Verdict(claim, (means["success"].round(9) >= least).all(), evidence, figures)

    def coach_beats(claim: str, other: Condition, behaviour: str) -> Verdict:
        ours, theirs = successes(COACH, behaviour), successes(other, behaviour)
        gap = estimate(ours - theirs)
        figures = {COACH.name: estimate(ours).mean, other.name: estimate(theirs).mean}
        evidence = ", ".join(f"{name} {100 * share:g}%" for name, share in figures.items())
        return Verdict(claim, gap.low > 0, f"{evidence}; the gap is {gap}", figures)

    in_time = "learns each robot behaviour in two minutes (alternate in three) with 80% success"
    return [
        reaches(f"COACH {in_time}", COACH, 0.8),
        reaches("The default learner learns each robot behaviour in half that time with 90%", DEFAULT_IN_HALF, 0.9),
        reaches(f"The default learner {in_time}", DEFAULT, 0.8),
        reaches(f"TAMER {in_time}", TAMER, 0.8),
        reaches(f"COACH with the paper's own settings {in_time}", PAPER, 0.8),
        coach_beats("COACH composes alternate from its parts better than TAMER", TAMER, "alternate"),
        coach_beats("COACH learns target navigation from a lure better than TAMER", TAMER, "navigate"),
        coach_beats("It is the lure, and not ball following, that teaches target navigation", NO_LURE, "navigate"),
        *(
            reaches(f"Under the preset fitted to real trainers, {name} {in_time}", condition, 0.8)
            for name, condition in zip(("COACH", "TAMER", "the default learner"), CROWD, strict=True)
        ),
    ]
