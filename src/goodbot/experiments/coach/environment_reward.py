"""Figures 2a and 2b (2016): COACH against Q-learning when the only feedback is the environment's reward."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from goodbot.experiments.coach.contest import (
    PAPER_COACH,
    PRESSES_ONLY,
    Contender,
    Contest,
    Measures,
    by_episode,
    gap,
    listed,
    means,
)
from goodbot.experiments.plots import draw_curves, panels, save, share_legend
from goodbot.experiments.trials import run_trial
from goodbot.experiments.verdicts import Verdict
from goodbot.people.judges import TaskReward
from goodbot.people.planning import FiniteWorld
from goodbot.people.trainer import SimulatedTrainer
from goodbot.worlds.grids import FourRooms, GridWorld, RussellNorvig

EPISODES, LAST, RUNS, SEARCH_RUNS = 100, 10, 100, 15
# Four rooms pays 1 however long the walk, so its return is discounted.
GRIDS = {"four rooms": (FourRooms, 0.99), "the Russell-Norvig grid": (RussellNorvig, 1.0)}
SAME_WITHIN, LEARNED = 0.1, 0.75
"""As shares of the optimal return."""

COACH = Contender(
    "COACH (λ 0.8)",
    "coach",
    {**PAPER_COACH, "trace": 0.8, "greedy": False},
    {"step_size": np.geomspace(0.125, 45, 18).round(3).tolist()},
)
Q_LEARNING = Contender(
    "Q-learning",
    "q-learning",
    PRESSES_ONLY,
    {"step_size": (0.1, 0.3, 1.0), "epsilon": (0.0, 0.05, 0.2), "initial_value": (0.0, 1.0)},
)


def reproduce(contest: Contest, out: Path) -> list[Verdict]:
    """Plot the return in each episode, and judge whether either method has the advantage."""
    figure, axes = panels("Learning from the environment's reward (simulated, 95% bands)", len(GRIDS))
    tables, verdicts = [], []
    for panel, letter, (name, (kind, discount)) in zip(axes, "ab", GRIDS.items(), strict=True):
        env = kind()
        run = partial(_run, env, discount)
        tuned = contest.tune(f"Figure 2{letter}", [COACH, Q_LEARNING], run, lambda one: one["return"], SEARCH_RUNS)
        tables.append(table := contest.play(tuned, run, RUNS, world=name))
        best = float(FiniteWorld.of(env).optimal_values(discount)[env.start].max())
        draw_curves(panel, table, "episode", "return", "learner", title=f"Figure 2{letter}: {name}")
        panel.axhline(best, color="grey", linewidth=1, label="optimal")
        verdicts += _judge(table, f"Figure 2{letter}: in {name}", best)
    share_legend(figure)
    save(figure, out / "coach-1-environment-reward", pl.concat(tables))
    return verdicts


def _run(env: GridWorld, discount: float, contender: Contender, seed: int) -> Measures:
    trainer = SimulatedTrainer(TaskReward(), seed=seed)
    episodes = run_trial(env, contender.learner(env, seed), trainer, EPISODES, seed).episodes
    return {**by_episode(episodes), "return": episodes["reward"] * discount ** (episodes["steps"] - 1)}


def _judge(table: pl.DataFrame, where: str, best: float) -> list[Verdict]:
    overall, final = means(table, "return"), means(table.filter(pl.col("episode") > EPISODES - LAST), "return")
    lead, margin = gap(table, "return", COACH.name, Q_LEARNING.name), SAME_WITHIN * best
    return [
        Verdict(
            f"{where}, COACH learns from the environment's reward alone",
            final[COACH.name].low >= LEARNED * best,
            f"Return in the last {LAST} episodes: {listed(final)}; it needs {LEARNED:.0%} of the optimal {best:.3f}",
            {"final_return": final, "optimal_return": best},
        ),
        Verdict(
            f"{where}, neither COACH nor tuned Q-learning has an advantage",
            -margin <= lead.low and lead.high <= margin,
            f"Mean return: {listed(overall)}; COACH's lead of {lead} must be within ±{margin:.3f}",
            {"mean_return": overall, "coach_lead": lead},
        ),
    ]
