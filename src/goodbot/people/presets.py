"""Ready-made habits, and a trainer for any world that can say what is right."""

from typing import Any

import gymnasium as gym

from goodbot.people.controllers import controller_for
from goodbot.people.judges import RightOrWrong
from goodbot.people.lure import LureTrainer
from goodbot.people.targets import world_target
from goodbot.people.trainer import Habits, SimulatedTrainer
from goodbot.protocols import Trainer
from goodbot.worlds.lure import LureRooms

PERFECT = Habits()
ATTENTIVE = Habits(praise_rate=0.6, blame_rate=0.9, error_rate=0.05, delay_s=0.45, delay_spread=0.3, rest_s=0.45)
# Fitted to statistics of MacGlashan's public logs of crowd workers. docs/experiments.md has the fit.
REAL = Habits(praise_rate=0.094, blame_rate=0.148, error_rate=0.07, delay_s=0.49, delay_spread=0.3, repeat_rate=0.24)
REWARD_FOCUSED = ATTENTIVE._replace(praise_rate=0.9, blame_rate=0.1)
PUNISHMENT_FOCUSED = ATTENTIVE._replace(praise_rate=0.1, blame_rate=0.9)

PRESETS = {
    "perfect": PERFECT,
    "attentive": ATTENTIVE,
    "real": REAL,
    "reward-focused": REWARD_FOCUSED,
    "punishment-focused": PUNISHMENT_FOCUSED,
}


def trainer_for(env: gym.Env[Any, Any], seed: int = 0, target: Any = None, habits: Habits = ATTENTIVE) -> Trainer:
    """A late and sometimes mistaken trainer who wants a target: by default the world's own, or its optimal policy."""
    if target is None and isinstance(env.unwrapped, LureRooms):
        return LureTrainer(env.unwrapped, habits, seed)
    if target is None and (rule := controller_for(env)) and isinstance(env.action_space, gym.spaces.Box):
        # These rules push with full force, and any push in the same direction looks right to a person.
        return SimulatedTrainer(RightOrWrong(rule, tolerance=0.99 * env.action_space.high.item()), habits, seed)
    return SimulatedTrainer(RightOrWrong(world_target(env) if target is None else target), habits, seed)
