"""The simulation of the 2017 paper: Q-learning, TAMER and COACH on the 8x5 grid, under three kinds of feedback."""

from functools import partial
from pathlib import Path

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
from goodbot.people.judges import Advantage, Judge, RightOrWrong, TaskReward
from goodbot.people.targets import world_target
from goodbot.people.trainer import SimulatedTrainer
from goodbot.worlds.grids import DogGrid

EPISODES, LAST, RUNS, SEARCH_RUNS = 100, 10, 99, 15
AS_PRINTED, TUNED = "the paper's settings", "tuned settings"
# A softmax explores less as its step size grows, so the others may choose how much they explore too.
_SOFTMAX_SEARCH = {"step_size": (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)}
_GREEDY_SEARCH = {"step_size": (0.05, 0.2, 1.0), "epsilon": (0.0, 0.05, 0.2)}

Q_LEARNING = Contender("Q-learning", "q-learning", {**PRESSES_ONLY, "step_size": 0.2, "epsilon": 0.2}, _GREEDY_SEARCH)
TAMER = Contender("TAMER", "infrequent-tamer", {"step_size": 0.2, "epsilon": 0.2}, _GREEDY_SEARCH)
COACH = Contender("COACH", "coach", {**PAPER_COACH, "step_size": 0.05, "trace": 0.0, "greedy": False}, _SOFTMAX_SEARCH)
CONTENDERS = (Q_LEARNING, TAMER, COACH)
WINNERS = {"the task's reward": Q_LEARNING, "+1 for optimal actions": TAMER, "the advantage": COACH}


def reproduce(contest: Contest, out: Path) -> list[Verdict]:
    """Plot the task's reward in each episode, with the paper's settings and with tuned ones."""
    env = DogGrid()
    judges: list[Judge] = [TaskReward(), RightOrWrong(world_target(env), wrong=0.0), Advantage(env)]
    printed, tuned = [], []
    for feedback, judge in zip(WINNERS, judges, strict=True):
        run = partial(_run, env, judge)
        best = contest.tune(f"8x5 grid, given {feedback}", CONTENDERS, run, lambda one: one["reward"], SEARCH_RUNS)
        printed.append(contest.play(CONTENDERS, run, RUNS, settings=AS_PRINTED, feedback=feedback))
        tuned.append(contest.play(best, run, RUNS, settings=TUNED, feedback=feedback))
    figure, axes = panels("Three kinds of feedback on the 8x5 grid (simulated trainers, 95% bands)", len(WINNERS), 2)
    for panel, table in zip(axes, printed + tuned, strict=True):
        title = f"Given {table['feedback'][0]}\nwith {table['settings'][0]}"
        draw_curves(panel, table, "episode", "reward", "learner", title=title, ylim=(-20, 6))
    share_legend(figure)
    save(figure, out / "coach-4-three-trainers", pl.concat(printed + tuned))
    return [*map(_judge_winner, printed + tuned), _judge_cycles(printed[1], env.time_limit)]


def _run(env: DogGrid, judge: Judge, contender: Contender, seed: int) -> Measures:
    trainer = SimulatedTrainer(judge, seed=seed)
    return by_episode(run_trial(env, contender.learner(env, seed), trainer, EPISODES, seed).episodes)


def _judge_winner(table: pl.DataFrame) -> Verdict:
    feedback, rewards = table["feedback"][0], means(table, "reward")
    winner, final = WINNERS[feedback].name, means(table.filter(pl.col("episode") > EPISODES - LAST), "reward")
    return Verdict(
        f"8x5 grid: given {feedback}, {winner} does best, with {table['settings'][0]}",
        all(gap(table, "reward", winner, other).low > 0 for other in rewards if other != winner),
        f"Reward per episode: {listed(rewards)}; in the last {LAST} alone: {listed(final)}",
        {"reward": rewards, "final_reward": final},
    )


def _judge_cycles(table: pl.DataFrame, time_limit: int) -> Verdict:
    late = table.filter(pl.col("episode") > EPISODES // 2)
    steps, praise = means(late, "steps"), means(late, "presses")
    return Verdict(
        "8x5 grid: given +1 for optimal actions, Q-learning loops on positive cycles",
        all(gap(late, measure, Q_LEARNING.name, COACH.name).low > 0 for measure in ("steps", "presses"))
        and steps[Q_LEARNING.name].low > time_limit / 10,
        f"Steps in each of the later episodes: {listed(steps)}; praise collected: {listed(praise)}",
        {"steps": steps, "praise": praise},
    )
