"""One run of each way to recover in a changed kitchen."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import TimeLimit

from goodbot.learners.registry import make_learner
from goodbot.protocols import as_function
from goodbot.records import Step
from goodbot.shields.rules import Forbid, RuleShield
from goodbot.shields.rules.checker import known_actions
from goodbot.shields.wrapper import Shielded
from goodbot.workflows.repair.proving import Proving
from goodbot.workflows.repair.runs import play
from goodbot.workflows.repair.session import Repair
from goodbot.worlds.kitchen.env import Kitchen

EPISODE_STEPS = 50
TRAINING_EPISODES = 250
EPSILON = 0.1
CARPET_PENALTY = -1.0
OURS, SHIELD, NO_SHIELD = "checked rule, replanned", "retrained with the shield", "retrained without it"
WRONG, PENALTY = "retrained with wrong feedback", "retrained with a carpet penalty"
FEEDBACK = {
    "salad": {SHIELD: "chop a whole tomato first", WRONG: "chop the cucumber instead"},
    "cake": {SHIELD: "use the almond flour instead", WRONG: "use salt instead"},
    "coffee": {SHIELD: "don't drive on the carpet", WRONG: "avoid that square"},
}


class Episode(NamedTuple):
    """`failed` is whether the robot met the very failure that it had asked about."""

    kitchen: str
    condition: str
    run: int
    episode: int
    reward: float
    success: bool
    failed: bool


def begin(kitchen: str) -> Repair:
    """The repair of a shipped kitchen, before anything has been said."""
    env = Kitchen(kitchen)
    return Repair(Proving(env, env.task, env.task.model, env.task.habit))


def recover(kitchen: str, run: int, episodes: int) -> list[Episode]:
    """Train once in the old kitchen, and go on from that same policy under each condition."""
    session = begin(kitchen)
    assert session.now.failure is not None
    assert session.now.failure.fault.trouble is not None
    trouble = session.now.failure.fault.trouble
    cook = _Cook(Kitchen(kitchen, changed=False), run)
    old = cook.train()
    results = {}
    for condition in (SHIELD, NO_SHIELD, WRONG, *([PENALTY] if kitchen == "coffee" else [])):
        said = FEEDBACK[kitchen].get(condition)
        shield = RuleShield(session.read(said) if said else ())
        cook.learner.restore(old)
        penalty = CARPET_PENALTY * (condition == PENALTY)
        results[condition] = list(cook.retrain(Kitchen(kitchen), shield, episodes, trouble.name, penalty))

    session.confirm(session.read(FEEDBACK[kitchen][SHIELD]))
    env, act = Shielded(Kitchen(kitchen), session.shield), as_function(session.now.policy)
    runs = (play(env, session.case.task, act, seed) for seed in range(run * episodes, (run + 1) * episodes))
    ours = [(each.total_reward, each.info["is_success"], each.moves[-1].trouble == trouble) for each in runs]
    return [
        Episode(kitchen, condition, run, number, *outcome)
        for condition, outcomes in ({OURS: ours} | results).items()
        for number, outcome in enumerate(outcomes, 1)
    ]


class _Cook:
    """The authors' tabular Q-learner (α 0.6, γ 0.8). It sees its tray and its square, but not the shelves."""

    def __init__(self, kitchen: Kitchen, seed: int) -> None:
        self._kitchen, self._task, self._rng = kitchen, kitchen.task, np.random.default_rng(seed)
        views = gym.spaces.Discrete(int(self._task.stride[self._task.first_pile]))
        settings = {"step_size": 0.6, "discount": 0.8, "epsilon": 0.0}
        self.learner: Any = make_learner(views, kitchen.action_space, "q-learning", seed=seed, **settings)

    def train(self) -> bytes:
        """Only the old recipe's jobs are open, so the policy is sure to lean on what later changes."""
        env, known = TimeLimit(self._kitchen, EPISODE_STEPS), known_actions(self._task)
        while True:
            for _ in range(TRAINING_EPISODES):
                self._episode(env, lambda: known, EPSILON)
            if self._episode(env, lambda: known, 0.0)[1]:
                return bytes(self.learner.snapshot())

    def retrain(
        self, kitchen: Kitchen, shield: RuleShield, episodes: int, trouble: str, penalty: float
    ) -> Iterator[tuple[float, bool, bool]]:
        """As in the lecture, a ban takes actions away, and a replacement acts behind the learner's back."""
        env = Shielded(TimeLimit(kitchen, EPISODE_STEPS), shield)
        anything = np.ones(len(kitchen.action_names), bool)
        mask = env.action_masks if any(isinstance(rule, Forbid) for rule in shield.rules) else lambda: anything
        for number in range(episodes):
            yield self._episode(env, mask, EPSILON * (1 - number / episodes), trouble, penalty)

    def _episode(
        self, env: gym.Env[Any, Any], masks: Any, epsilon: float, trouble: str = "", penalty: float = 0.0
    ) -> tuple[float, bool, bool]:
        """The reward that is returned leaves out the penalty, so that the conditions can be compared."""
        view, mask, total, failed = self._task.view(env.reset()[0]), masks(), 0.0, False
        while True:
            explores = self._rng.random() < epsilon
            action = self._rng.choice(np.flatnonzero(mask)) if explores else self.learner.act(view, mask)
            obs, reward, terminated, truncated, info = env.step(action)
            after, next_mask, met = self._task.view(obs), masks(), info.get("trouble") == trouble
            taught = float(reward) + penalty * met
            self.learner.observe(Step(view, action, taught, after, terminated, truncated, None, next_mask=next_mask))
            view, mask, total, failed = after, next_mask, total + float(reward), failed or met
            if terminated or truncated:
                return total, bool(info.get("is_success")), failed
