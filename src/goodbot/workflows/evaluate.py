"""How well a learner does on its own."""

from typing import Any, NamedTuple

import gymnasium as gym

from goodbot.protocols import Learner
from goodbot.workflows.checked import CheckedEnv


class Evaluation(NamedTuple):
    """Means over episodes. `terminated` is the share that ended before any time limit."""

    episodes: int
    reward: float
    steps: float
    terminated: float

    def __str__(self) -> str:
        return (
            f"On its own, over {self.episodes} episodes: mean score {self.reward:.3g} in {self.steps:.1f} steps; "
            f"{self.terminated:.0%} ended before the time limit."
        )


def evaluate(
    env: gym.Env[Any, Any], learner: Learner, episodes: int = 10, max_steps: int = 2000, seed: int = 0
) -> Evaluation:
    """Run the greedy policy, which learns nothing."""
    checked = CheckedEnv(env)
    reward, steps, terminated = 0.0, 0, 0
    for episode in range(episodes):
        obs, mask = checked.reset(seed + episode)
        for _ in range(max_steps):
            outcome = checked.step(checked.greedy_action(learner, obs, mask))
            obs, mask = outcome.obs, outcome.mask
            reward, steps, terminated = reward + outcome.reward, steps + 1, terminated + outcome.terminated
            if outcome.terminated or outcome.truncated:
                break
    return Evaluation(episodes, reward / episodes, steps / episodes, terminated / episodes)
