"""Shows a policy its shields' limits, so that one policy serves every value of them."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Ranges = Sequence[tuple[float, float]]


def conditioned(space: gym.Space[Any], obs: Any, limits: Sequence[float], ranges: Ranges) -> NDArray[np.float32]:
    """The flattened observation, followed by each limit as a share of its range."""
    shares = [(limit - low) / (high - low) for limit, (low, high) in zip(limits, ranges, strict=True)]
    return np.concatenate([np.asarray(spaces.flatten(space, obs)), shares], dtype=np.float32)


class LimitConditioned(gym.ObservationWrapper[Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Draws the first shields' limits from their ranges for each episode, and appends them to the observation."""

    def __init__(self, env: gym.Env[Any, Any], ranges: Ranges) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, ranges=ranges)
        gym.ObservationWrapper.__init__(self, env)
        size = spaces.flatdim(env.observation_space) + len(ranges)
        self.observation_space = spaces.Box(-np.inf, np.inf, (size,), np.float32)
        self._ranges = ranges
        self._limits = [low for low, _ in ranges]
        self._held = False
        self._rng = np.random.default_rng(0)

    def hold_limits(self, limits: Sequence[float]) -> None:
        """Stop drawing, and use these limits from now on."""
        self._held = True
        self._apply(limits)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._rng = np.random.default_rng([seed, 1])
        if not self._held:
            self._apply([self._rng.uniform(low, high) for low, high in self._ranges])
        return super().reset(seed=seed, options=options)

    def observation(self, observation: Any) -> NDArray[np.float32]:
        return conditioned(self.env.observation_space, observation, self._limits, self._ranges)

    def _apply(self, limits: Sequence[float]) -> None:
        for index, limit in enumerate(limits):
            self.env.get_wrapper_attr("set_limit")(limit, index)
        self._limits = list(limits)
