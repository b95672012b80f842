"""Lure training (2016): follow a lure in two training areas, be led through four rooms, and get one reward."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from goodbot.experiments.coach.contest import (
    POLICY_STEPS,
    PRESSES_ONLY,
    VALUE_STEPS,
    Contender,
    Contest,
    Measures,
)
from goodbot.experiments.plots import draw_shares, panels, save
from goodbot.experiments.verdicts import Verdict, share
from goodbot.people.lure import LureTrainer
from goodbot.people.trainer import Habits
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson
from goodbot.worlds.lure import LureRooms

RUNS, SEARCH_RUNS = 30, 5
MOST_LESSON_STEPS, MOST_STEPS_ALONE = 250, 60


class Protocol(NamedTuple):
    """The paper does not say how its conditioning was divided into episodes, and the result depends on that."""

    one_step_practice: bool = False
    error_rate: float = 0.0
    detour_rate: float = 0.0
    reward: float = 4.0


CONTINUOUS, ONE_STEP, SLOPPY = "continuous conditioning", "one-step conditioning", "10% wrong presses and detours"
CONTROL = "no reward at the goal"
PROTOCOLS = {
    CONTINUOUS: Protocol(),
    ONE_STEP: Protocol(one_step_practice=True),
    SLOPPY: Protocol(error_rate=0.1, detour_rate=0.1),
}

_RAW = {"features": "raw", "delay_steps": 0, "memory": 256}
COACH = Contender(
    "COACH",
    "coach",
    {**_RAW, "trace": 0.0, "long_trace": 0.9999, "preference_limit": None},
    {"step_size": POLICY_STEPS},
)
TAMER = Contender("Infrequent TAMER", "infrequent-tamer", _RAW, {"step_size": VALUE_STEPS})
SARSA = Contender(
    "SARSA(0.99)", "sarsa", {**_RAW, **PRESSES_ONLY, "td_trace": 0.99, "epsilon": 0}, {"step_size": VALUE_STEPS}
)


def reproduce(contest: Contest, out: Path) -> list[Verdict]:
    """Plot how often each method finishes alone after each protocol."""
    tables = []
    for name, protocol in PROTOCOLS.items():
        run = partial(teach_by_lure, protocol)
        tuned = contest.tune(f"Lure training, {name}", [COACH, TAMER, SARSA], run, _score, SEARCH_RUNS)
        tables.append(contest.play(tuned, run, RUNS, protocol=name))
        if name == CONTINUOUS:
            control = contest.play(tuned[:1], partial(teach_by_lure, Protocol(reward=0.0)), RUNS, protocol=CONTROL)
    figure, axes = panels("Lure training in four rooms (simulated trainer, 95% intervals)", len(PROTOCOLS), 2)
    for column, (name, table) in enumerate(zip(PROTOCOLS, tables, strict=True)):
        draw_shares(axes[column], table, "led", "learner", title=name, xlabel="followed the lure to the goal")
        draw_shares(axes[column + len(PROTOCOLS)], table, "alone", "learner", xlabel="then finished without it")
    save(figure, out / "coach-3-lure", table := pl.concat([*tables, control]))
    return _judge(table)


def teach_by_lure(protocol: Protocol, contender: Contender, seed: int) -> Measures:
    """Whether the agent was `led` to the goal, and whether it then got there `alone`, with no lure or feedback."""
    env = LureRooms(one_step_practice=protocol.one_step_practice)
    learner = contender.learner(env, seed)
    habits = Habits(error_rate=protocol.error_rate)
    trainer = LureTrainer(env, habits, seed, detour_rate=protocol.detour_rate, reward=protocol.reward)
    lesson = Lesson(env, learner, seed=seed)
    simulation = Simulation(lesson, trainer, frames_per_s=1.0)
    while not trainer.finished and lesson.started < MOST_LESSON_STEPS:
        simulation.advance()
    env.place("lure", None)
    obs, _ = env.reset()
    steps, arrived = 0, False
    while trainer.finished and not arrived and steps < MOST_STEPS_ALONE:
        obs, _, arrived, _, _ = env.step(learner.act(obs))
        steps += 1
    return {"led": trainer.finished, "alone": arrived}


def _score(measures: Any) -> float:
    """Finishing alone counts most. Being led breaks ties, so that no method fails for a careless choice."""
    return float(measures["alone"] + 0.01 * measures["led"])


def _judge(table: pl.DataFrame) -> list[Verdict]:
    def claim(text: str, contender: Contender, protocols: list[str], finishes: bool) -> Verdict:
        parts = {name: table.filter(protocol=name, learner=contender.name) for name in protocols}
        shares = {name: share(part["alone"]) for name, part in parts.items()}
        counts = (
            f"{p['alone'].sum()} of {len(p)} ({p['led'].sum()} were led there) with {n}" for n, p in parts.items()
        )
        holds = all(one.low > 0.5 if finishes else one.high < 0.5 for one in shares.values())
        return Verdict(f"Lure training: {text}", holds, f"Finished alone: {'; '.join(counts)}", {"alone": shares})

    return [
        claim("COACH finishes without the lure after a single reward", COACH, list(PROTOCOLS), True),
        claim("without that reward, COACH does not", COACH, [CONTROL], False),
        claim("TAMER does not finish without the lure", TAMER, list(PROTOCOLS), False),
        claim(f"SARSA does not finish without the lure, after {CONTINUOUS}", SARSA, [CONTINUOUS], False),
        claim(f"SARSA does not finish without the lure, after {ONE_STEP}", SARSA, [ONE_STEP], False),
    ]
