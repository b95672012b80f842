"""What Stable-Baselines3's off-policy learners need in order to train inside a shield."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.errors import import_extra

if not TYPE_CHECKING:
    import_extra("stable_baselines3", "deep")

from stable_baselines3.common.buffers import DictReplayBuffer, ReplayBuffer


def _executed(space: spaces.Space[Any], proposed: NDArray[Any], infos: list[dict[str, Any]]) -> NDArray[Any]:
    """The actions that ran, in the buffer's units: SB3 keeps a Box action scaled to [-1, 1]."""
    actions = np.array(proposed)
    for index, info in enumerate(infos):
        if info.get("shield_rule") is not None and "executed_action" in info:
            action = info["executed_action"]
            if isinstance(space, spaces.Box):
                action = 2 * (action - space.low) / (space.high - space.low) - 1
            actions[index] = action
    return actions


class ExecutedActionBuffer(ReplayBuffer):
    """Pass as `replay_buffer_class` to SAC, TD3 or DQN, so that old transitions stay true when the limit changes."""

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: list[dict[str, Any]]) -> None:
        super().add(obs, next_obs, _executed(self.action_space, action, infos), reward, done, infos)


class ExecutedActionDictBuffer(DictReplayBuffer):
    """`ExecutedActionBuffer` for Dict observations."""

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: list[dict[str, Any]]) -> None:
        super().add(obs, next_obs, _executed(self.action_space, action, infos), reward, done, infos)
