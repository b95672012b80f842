"""An environment as a lesson needs it: values that are ours to keep, and failures that read as one line."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from goodbot.errors import GoodbotError, one_line
from goodbot.protocols import Learner
from goodbot.records import Mask
from goodbot.spaces import Leaf, assemble, leaves, part_at


class WorldError(GoodbotError):
    """The environment raised, or returned something unusable."""


class Outcome(NamedTuple):
    """The result of one environment step."""

    obs: Any
    mask: Mask | None
    executed_action: Any
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class CheckedEnv:
    """Copies each value in its space's own dtype, so that the learner sees exactly what the log stores."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        self.env = env
        self.keep_obs = _keeper(env.observation_space)
        self.keep_action = _keeper(env.action_space)
        self._maskable = isinstance(env.action_space, gym.spaces.Discrete)
        self._action_masks = env.get_wrapper_attr("action_masks") if env.has_wrapper_attr("action_masks") else None

    def reset(self, seed: int | None) -> tuple[Any, Mask | None]:
        """Begin an episode, and return its first observation and mask."""
        try:
            obs, info = self.env.reset(seed=seed)
            return self.keep_obs(obs), self.mask(info)
        except Exception as error:
            raise _failure("reset", error) from error

    def step(self, action: Any) -> Outcome:
        """Take a step. Under a shield, the executed action may differ from this one."""
        try:
            obs, reward, terminated, truncated, info = self.env.step(action)
            if not math.isfinite(reward):
                raise FloatingPointError(f"the reward is {reward}")
            executed = self.keep_action(info["executed_action"]) if "executed_action" in info else action
            return Outcome(
                self.keep_obs(obs), self.mask(info), executed, float(reward), bool(terminated), bool(truncated), info
            )
        except Exception as error:
            raise _failure("step", error) from error

    def greedy_action(self, learner: Learner, obs: Any, mask: Mask | None) -> Any:
        """A learner's best action, in the form that `step` takes."""
        return self.keep_action(learner.predict(obs, deterministic=True, action_masks=mask)[0])

    def mask(self, info: dict[str, Any]) -> Mask | None:
        """The actions allowed now. With none allowed there is no choice to guide, and a shield's fallback decides."""
        if not self._maskable:
            return None
        offered = self._action_masks() if self._action_masks else info.get("action_mask")
        if offered is None:
            return None
        mask = np.array(offered, dtype=np.bool_)
        return mask if mask.any() else None


def _failure(call: str, error: Exception) -> GoodbotError:
    if isinstance(error, GoodbotError):
        return error
    cause = str(error) if isinstance(error, FloatingPointError) else one_line(error).rstrip(".")
    return WorldError(f"The environment failed in {call}(): {cause}. Fix the environment; the lesson so far is kept.")


def _keeper(space: gym.Space[Any]) -> Callable[[Any], Any]:
    keepers = [(path, _leaf_keeper(leaf)) for path, leaf in leaves(space)]
    if not isinstance(space, gym.spaces.Dict | gym.spaces.Tuple):
        return keepers[0][1]

    def keep(value: Any) -> Any:
        parts = (keep_leaf(part_at(value, path)) for path, keep_leaf in keepers)
        return assemble(space, lambda _: next(parts))

    return keep


def _leaf_keeper(leaf: Leaf) -> Callable[[Any], Any]:
    if isinstance(leaf, gym.spaces.Discrete):
        return int
    dtype, shape = np.dtype(leaf.dtype), leaf.shape

    def keep(value: Any) -> Any:
        array = np.array(value, dtype=dtype).reshape(shape)
        if dtype.kind == "f" and not np.isfinite(array).all():
            raise FloatingPointError("it returned NaN or infinity")
        return array

    return keep
