"""The unlearning test (2017): a small reward for a well-learned action should not make the agent give it up."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from gymnasium import spaces

from goodbot.experiments.coach.contest import PAPER_COACH, POLICY_STEPS, VALUE_STEPS, Contender, Contest, Measures
from goodbot.experiments.plots import draw_shares, panels, save
from goodbot.experiments.verdicts import Verdict, share
from goodbot.learners.registry import make_learner
from goodbot.records import Press, Step

RUNS = 40
ACTIONS, STAY, FORWARD = 5, 0, 1
BALL, CYLINDER, BOTH = np.array([1, 0]), np.array([0, 1]), np.array([1, 1])
GREAT, SMALL = 4.0, 1.0

_RAW = {"features": "raw", "memory": 2}
COACH = Contender("COACH", "coach", {**_RAW, **PAPER_COACH, "trace": 0.0}, {"step_size": POLICY_STEPS})
TAMER = Contender("TAMER", "infrequent-tamer", _RAW, {"step_size": VALUE_STEPS})


def reproduce(contest: Contest, out: Path) -> list[Verdict]:
    """Nothing is tuned, since no step size is best at this. Every one of the search is reported."""
    figure, axes = panels("One small reward for staying, with both objects in view (simulated, 95% intervals)", 2)
    tables, verdicts = [], []
    for panel, contender in zip(axes, (TAMER, COACH), strict=True):
        table = pl.concat(
            contest.play([contender.given(**one)], small_reward, RUNS, step_size=f"α {one['step_size']:g}")
            for one in contender.candidates()
        )
        tables.append(table)
        staying = table.filter("stayed")
        draw_shares(panel, staying, "unlearned", "step_size", title=contender.name, xlabel="then drove forward")
        counts = staying.group_by("step_size", maintain_order=True).agg(pl.sum("unlearned"), pl.len()).rows()
        evidence = "Drove forward: " + ", ".join(f"{some} of {runs} at {size}" for size, some, runs in counts)
        rate = share(staying["unlearned"])
        if contender is TAMER:
            claim, holds = "a small reward for staying can make TAMER drive forward", rate.low > 0.05
        else:
            claim, holds = "after the same reward COACH keeps staying", rate.high < 0.05
        verdicts.append(Verdict(f"Unlearning test: {claim}", holds, evidence, {"unlearned": rate}))
    save(figure, out / "coach-4-unlearning", pl.concat(tables))
    return verdicts


def small_reward(contender: Contender, seed: int) -> Measures:
    """Teach staying at the ball and, with fewer rewards, driving at the cylinder. Then show both, and reward once."""
    observations, actions = spaces.MultiBinary(2), spaces.Discrete(ACTIONS)
    learner = make_learner(observations, actions, contender.method, seed=seed, **contender.settings)
    rng = np.random.default_rng([seed, 2])
    rewards = int(rng.integers(3, 9))
    for obs, wanted, remaining in ((BALL, STAY, rewards), (CYLINDER, FORWARD, rewards - int(rng.integers(1, 3)))):
        while remaining:
            action = learner.act(obs)
            _answer(learner, obs, action, GREAT if action == wanted else -1.0)
            remaining -= action == wanted
    stayed = learner.act(BOTH) == STAY
    _answer(learner, BOTH, STAY, SMALL)
    return {"stayed": stayed, "unlearned": stayed and learner.act(BOTH) == FORWARD}


def _answer(learner: Any, obs: Any, action: int, value: float) -> None:
    now_s = float(learner.steps_seen)
    learner.observe(Step(obs, action, 0.0, obs, False, False, now_s))
    learner.hear(Press(value, now_s))
