"""Figure 2c (2016): five episodes in four rooms, with a trainer who is thorough in the first and sparing after it."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goodbot.experiments.coach.contest import (
    FIRST_SEARCH_SEED,
    PAPER_COACH,
    POLICY_STEPS,
    PRESSES_ONLY,
    VALUE_STEPS,
    Contender,
    Contest,
    Measures,
    by_episode,
    gap,
    listed,
    means,
    per_run,
)
from goodbot.experiments.plots import draw_bars, draw_curves, panels, save, share_legend
from goodbot.experiments.trials import run_compiled
from goodbot.experiments.verdicts import Verdict, estimate
from goodbot.people.judges import RightOrWrong
from goodbot.people.targets import world_target
from goodbot.people.trainer import Habits, SimulatedTrainer
from goodbot.worlds.grids import FourRooms, GridWorld

EPISODES, SEARCH_RUNS, SHORTEST = 5, 8, 20
RUNS = {"a table": 100, "function approximation": 30}
FAST = 2 * SHORTEST
SAME_WITHIN = 0.1
CAUGHT = 5

SPARING = Habits(later_praise=0.25)
TRAINERS = {"sparing": SPARING, "steady": Habits(), "lenient": Habits(blame_rate=0.5)}
"""The first is the figure's. The second never eases off, and the third lets half of the mistakes pass."""

COACH = Contender("COACH (λ 0.8)", "coach", {**PAPER_COACH, "trace": 0.8}, {"step_size": POLICY_STEPS})
COACH_0 = Contender("COACH (λ 0)", "coach", {**PAPER_COACH, "trace": 0.0}, {"step_size": POLICY_STEPS})
TAMER = Contender("Infrequent TAMER", "infrequent-tamer", {}, {"step_size": VALUE_STEPS})
SARSA = Contender("SARSA(0.99)", "sarsa", {**PRESSES_ONLY, "td_trace": 0.99, "epsilon": 0}, {"step_size": VALUE_STEPS})
CONTENDERS = (COACH, COACH_0, TAMER, SARSA)


def reproduce(contest: Contest, out: Path) -> list[Verdict]:
    """Plot the steps in each episode, with a table and with tile coding, and look into SARSA's two failings."""
    tables = []
    for features, trainers in (("a table", TRAINERS), ("function approximation", {"sparing": SPARING})):
        env = FourRooms(coordinates=features != "a table")
        judge = RightOrWrong(world_target(env))
        for trainer, habits in trainers.items():
            run = partial(_run, env, judge, habits)
            title = f"Figure 2c with {features}, {trainer} trainer"
            tuned = contest.tune(title, CONTENDERS, run, lambda one: -one["steps"], SEARCH_RUNS)
            tables.append(contest.play(tuned, run, RUNS[features], features=features, trainer=trainer))
    table = pl.concat(tables)
    _plot(table, out / "coach-2-five-episodes")
    sparing = table.filter(trainer="sparing").partition_by("features")
    return [*(verdict for part in sparing for verdict in _judge(part)), *_judge_sarsa(table.filter(features="a table"))]


def _run(env: GridWorld, judge: RightOrWrong, habits: Habits, contender: Contender, seed: int) -> Measures:
    learner, trainer = contender.learner(env, seed), SimulatedTrainer(judge, habits, seed)
    episodes, moments = run_compiled(env, learner, trainer, EPISODES, seed, keep=EPISODES * env.time_limit)
    if seed >= FIRST_SEARCH_SEED:
        return by_episode(episodes)
    cycles = [positive_cycles(moments[moments["episode"] == episode], habits) for episode in range(EPISODES)]
    return {**by_episode(episodes), "positive_cycles": cycles, "relapse_rate": relapse_rate(moments)}


def positive_cycles(moments: NDArray[Any], habits: Habits) -> int:
    """How often an episode's path closed a loop round which the trainer's expected feedback is above 0."""
    earned: dict[int, float] = {}
    total, cycles = 0.0, 0
    for episode, state, _, opinion in moments.tolist():
        if state in earned:
            cycles += total - earned[state] > 1e-9
            while next(reversed(earned)) != state:
                earned.popitem()
            total = earned[state]
        earned[state] = total
        praise_rate = habits.praise_rate * (habits.later_praise if episode else 1.0)
        total += opinion * (praise_rate if opinion > 0 else habits.blame_rate)
    return cycles


def relapse_rate(moments: NDArray[Any]) -> float:
    """After the first episode, the share of wrong actions in cells where the previous action was right."""
    was_right: dict[int, bool] = {}
    relapses = []
    for episode, state, _, opinion in moments.tolist():
        if episode and was_right.get(state):
            relapses.append(opinion < 0)
        was_right[state] = opinion > 0
    return float(np.mean(relapses or [0]))


def _plot(table: pl.DataFrame, path: Path) -> None:
    figure, axes = panels("Five episodes in four rooms (simulated trainers, 95% bands)", 2, 2)
    for panel, part in zip(axes, table.filter(trainer="sparing").partition_by("features"), strict=False):
        title = f"Figure 2c, with {part['features'][0]}"
        draw_curves(panel, part, "episode", "steps", "learner", title=title, ylim=(0, None))
    share_legend(figure)
    by_run = table.filter(features="a table").group_by("trainer", "learner", "seed", maintain_order=True)
    runs = by_run.agg(pl.mean("positive_cycles", "relapse_rate"))
    labels = {"title": "If half of the mistakes pass", "xlabel": "positive cycles per episode"}
    draw_bars(axes[2], runs.filter(trainer="lenient"), "positive_cycles", "learner", **labels)
    labels = {"title": "Once praise becomes sparing", "xlabel": "share of right actions unlearned"}
    draw_bars(axes[3], runs.filter(trainer="sparing"), "relapse_rate", "learner", **labels)
    save(figure, path, table)


def _judge(table: pl.DataFrame) -> list[Verdict]:
    where = f"Figure 2c: with {table['features'][0]}"
    first, later = table.filter(episode=1), means(table.filter(pl.col("episode") > 1), "steps")
    opening, overall = means(first, "steps"), means(table, "steps")
    tamer_lead, no_trace_lead = (gap(first, "steps", coach.name, TAMER.name) for coach in (COACH, COACH_0))
    margin = SAME_WITHIN * opening[TAMER.name].mean
    return [
        Verdict(
            f"{where}, COACH (λ 0.8) and TAMER both learn very fast",
            max(later[COACH.name].high, later[TAMER.name].high) <= FAST,
            f"Steps in episodes 2 to 5, which must be at most {FAST}: {listed(later)}",
            {"later_steps": later},
        ),
        Verdict(
            f"{where}, TAMER does better than COACH (λ 0.8) in the first episode",
            tamer_lead.low > 0,
            f"Steps in the first episode: {listed(opening)}; TAMER saves {tamer_lead}",
            {"first_steps": opening, "tamer_saves": tamer_lead},
        ),
        Verdict(
            f"{where}, COACH with λ 0 matches TAMER in the first episode",
            no_trace_lead.high <= margin,
            f"COACH (λ 0) takes {no_trace_lead} steps more, which must be at most {margin:.1f}",
            {"extra_steps": no_trace_lead},
        ),
        Verdict(
            f"{where}, SARSA(0.99) does worse than COACH and TAMER",
            all(gap(table, "steps", SARSA.name, other.name).low > 0 for other in (COACH, TAMER)),
            f"Steps per episode: {listed(overall)}",
            {"steps": overall},
        ),
    ]


def _judge_sarsa(table: pl.DataFrame) -> list[Verdict]:
    sparing, steady, lenient = (table.filter(trainer=name) for name in TRAINERS)
    cycles, relapses = means(lenient, "positive_cycles"), means(sparing, "relapse_rate")
    rise = estimate(per_run(sparing, "relapse_rate", SARSA.name) - per_run(steady, "relapse_rate", SARSA.name))
    return [
        Verdict(
            "Figure 2c: SARSA gets caught in positive cycles",
            cycles[SARSA.name].low > CAUGHT * cycles[TAMER.name].high,
            f"Loops per episode that earn net praise, if half of the mistakes pass: {listed(cycles)}",
            {"positive_cycles": cycles},
        ),
        Verdict(
            "Figure 2c: COACH (λ 0.8) does not get caught in positive cycles",
            cycles[COACH.name].high <= CAUGHT * cycles[TAMER.name].low,
            f"It makes {cycles[COACH.name]} such loops; to be caught is to make over {CAUGHT} times TAMER's",
            {"positive_cycles": cycles},
        ),
        Verdict(
            "Figure 2c: SARSA unlearns right actions when feedback becomes sparing",
            rise.low > 0 and gap(sparing, "relapse_rate", SARSA.name, COACH.name).low > 0,
            f"Share of right actions unlearned: {listed(relapses)}; SARSA's is {rise} above that with steady praise",
            {"relapse_rate": relapses, "rise": rise},
        ),
    ]
