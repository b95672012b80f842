"""The three training strategies of the 2016 paper: the advantage should produce each, and COACH learn under each."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goodbot.experiments.coach.contest import (
    PAPER_COACH,
    POLICY_STEPS,
    Contender,
    Contest,
    Measures,
    by_episode,
    listed,
)
from goodbot.experiments.plots import draw_bars, draw_curves, draw_shares, panels, save
from goodbot.experiments.trials import run_compiled, run_trial
from goodbot.experiments.verdicts import Estimate, Verdict, estimate, share
from goodbot.people.changes import DiminishingReturns, Improvement, RisingStandard
from goodbot.people.judges import Advantage, Graded, Judge, RightOrWrong
from goodbot.people.planning import FiniteWorld, advantage, evaluate_policy
from goodbot.people.targets import world_target
from goodbot.people.trainer import SimulatedTrainer
from goodbot.workflows.evaluate import evaluate
from goodbot.worlds.grids import DogGrid

EPISODES, RUNS, SEARCH_RUNS = 30, 30, 3
STAGES = (4, 8, 16, 32, 64, 128, 256, 512)
"""The last episode of each stage. The paper's claims about the advantage are about the long run."""
SHORTEST, BEST_REWARD, STANDARD_RISES_OVER = 9, 5.0, 200
KINDS = ("optimal", "wastes steps", "costs a penalty")

COACH = Contender("COACH", "coach", {**PAPER_COACH, "trace": 0.0, "greedy": False}, {"step_size": POLICY_STEPS})
STRATEGIES: dict[str, Callable[[DogGrid], Judge]] = {
    "diminishing returns": lambda env: DiminishingReturns(RightOrWrong(world_target(env))),
    "magnitudes graded by improvement": lambda env: Improvement(Graded(env)),
    "magnitudes graded on a fixed scale": Graded,
    "a rising standard": lambda env: RisingStandard(Graded(env), STANDARD_RISES_OVER),
}


def reproduce(contest: Contest, out: Path) -> list[Verdict]:
    """Plot what an advantage trainer presses, and how COACH does when each strategy is followed on its own."""
    env = DogGrid(time_limit=200)
    figure, axes = panels("Training strategies on the 8x5 grid (simulated trainers, 95% bands)", 2, 3)
    figure.set_figwidth(12)
    feedback = pl.concat(_advantage_feedback(env, seed) for seed in contest.seeds(RUNS))
    standards, tables = _standards(env), []
    for name, judge in STRATEGIES.items():
        run = partial(_run, env, judge)
        tuned = contest.tune(f"Under {name}", [COACH], run, lambda one: one["reward"] - one["steps"] / 100, SEARCH_RUNS)
        tables.append(contest.play(tuned, run, RUNS, strategy=name))
    table = pl.concat(tables)

    optimal, wasteful = (feedback.filter(action=kind) for kind in KINDS[:2])
    stage: dict[str, Any] = {"xlabel": "episode", "xscale": "log", "ylim": (0, None)}
    draw_curves(axes[0], optimal, "stage", "feedback", "action", title="The advantage: diminishing returns", **stage)
    draw_bars(axes[1], feedback.filter(stage=STAGES[0]), "feedback", "action", title="The advantage: graded magnitudes")
    labels = {"title": "The standard as a policy improves", "ylabel": "share of all such actions praised"}
    draw_curves(
        axes[2], standards, "share_optimal", "praised", "action", xlabel="weight of the optimal policy", **labels
    )
    labels = {"title": "The standard while COACH learns", "ylabel": "share of those taken praised", **stage}
    draw_curves(axes[3], wasteful, "stage", "praised", "action", **labels)
    draw_curves(axes[4], table, "episode", "reward", "strategy", title="COACH under each strategy")
    draw_shares(
        axes[5], table.filter(episode=EPISODES), "learned", "strategy", xlabel="then finished alone, with no penalty"
    )
    save(figure, out / "coach-5-strategies", table)
    feedback.write_csv(out / "coach-5-strategies-advantage.csv")
    standards.write_csv(out / "coach-5-strategies-standard.csv")
    return [*_judge_advantage(feedback), _judge_standard(standards), *map(_judge_learning, tables)]


def _kinds(world: FiniteWorld) -> NDArray[np.intp]:
    """The index in `KINDS` of each action in each state."""
    return np.where(world.optimal_actions(), 0, np.where(world.outcomes["reward"][..., 0] < 0, 2, 1))


def _standards(env: DogGrid) -> pl.DataFrame:
    """The share of all wasteful actions with a positive advantage, as a uniform policy is blended into the optimal.

    The paper argues for diminishing returns in the same way, with no learner.
    """
    world, judge = FiniteWorld.of(env), Advantage(env)
    best, wasteful, rows = world.optimal_actions(), np.argwhere(_kinds(world) == 1), []
    for weight in np.linspace(0, 1, 11).round(1):
        judge.evaluation.policy[:] = weight * best / best.sum(axis=1, keepdims=True) + (1 - weight) / best.shape[1]
        evaluate_policy(world.outcomes, judge.evaluation, judge.discount)
        gains = np.array([advantage(world.outcomes, judge.evaluation, s, a, judge.discount) for s, a in wasteful])
        rows.append({"action": KINDS[1], "share_optimal": weight, "praised": np.mean(gains > 0), "simulated": True})
    return pl.DataFrame(rows)


def _advantage_feedback(env: DogGrid, seed: int) -> pl.DataFrame:
    """What the advantage says of each kind of action while COACH learns from it, stage by stage."""
    learner, trainer = COACH.given(step_size=0.5).learner(env, seed), SimulatedTrainer(Advantage(env), seed=seed)
    moments = run_compiled(env, learner, trainer, STAGES[-1], seed, keep=STAGES[-1] * env.time_limit).moments
    kinds = _kinds(FiniteWorld.of(env))
    steps = pl.DataFrame(
        {
            "seed": seed,
            "stage": np.take(STAGES, np.searchsorted(STAGES, moments["episode"] + 1)),
            "kind": kinds[moments["state"], moments["action"]],
            "feedback": moments["opinion"].astype(np.float64),
        }
    )
    stages = steps.group_by("seed", "stage", "kind").agg(pl.mean("feedback"), praised=(pl.col("feedback") > 0).mean())
    named = pl.col("kind").replace_strict(dict(enumerate(KINDS)))
    return stages.sort("stage", "kind").with_columns(action=named, simulated=True).drop("kind")


def _run(env: DogGrid, judge: Callable[[DogGrid], Judge], contender: Contender, seed: int) -> Measures:
    learner = contender.learner(env, seed)
    episodes = run_trial(env, learner, SimulatedTrainer(judge(env), seed=seed), EPISODES, seed).episodes
    alone = evaluate(env, learner, episodes=1, max_steps=2 * SHORTEST)
    return {**by_episode(episodes), "learned": alone.reward == BEST_REWARD, "steps_alone": alone.steps}


def _judge_advantage(feedback: pl.DataFrame) -> list[Verdict]:
    def mean(measure: str, action: str, stage: int) -> Estimate:
        return estimate(feedback.filter(action=action, stage=stage)[measure])

    first, last = (mean("feedback", KINDS[0], stage) for stage in (STAGES[0], STAGES[-1]))
    grades = {kind: mean("feedback", kind, STAGES[0]) for kind in KINDS}
    early, late = (mean("praised", KINDS[1], stage) for stage in (STAGES[0], STAGES[-1]))
    return [
        Verdict(
            "Strategies: advantage feedback produces diminishing returns",
            last.high < first.low / 10,
            f"Feedback for an optimal action falls from {first} to {last}, and must fall tenfold",
            {"first": first, "last": last},
        ),
        Verdict(
            "Strategies: advantage feedback produces graded magnitudes",
            all(better.low > worse.high for better, worse in pairwise(grades.values())),
            f"Early feedback by the action's quality: {listed(grades)}",
            {"feedback": grades},
        ),
        Verdict(
            "Strategies: advantage feedback produces a rising standard for the actions that COACH takes as it learns",
            late.high < early.low,
            f"The share of harmless but suboptimal actions that are praised goes from {early} to {late}",
            {"early": early, "late": late},
        ),
    ]


def _judge_standard(standards: pl.DataFrame) -> Verdict:
    praised = standards["praised"].to_list()
    return Verdict(
        "Strategies: advantage feedback produces a rising standard as a policy nears the optimal one",
        praised[0] > 0 and praised[-1] == 0 and praised == sorted(praised, reverse=True),
        f"The share of all harmless but suboptimal actions that it praises: {', '.join(f'{p:.0%}' for p in praised)}",
        {"praised": praised},
    )


def _judge_learning(table: pl.DataFrame) -> Verdict:
    runs = table.filter(episode=EPISODES)
    learned = share(runs["learned"])
    return Verdict(
        f"Strategies: COACH learns under {table['strategy'][0]}",
        learned.low > 0.5,
        f"In {runs['learned'].sum()} of {len(runs)} runs it then reaches the goal alone with no penalty; "
        f"it takes {estimate(runs['steps_alone'])} steps, and the shortest way is {SHORTEST}",
        {"learned": learned},
    )
