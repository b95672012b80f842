"""The inner loop: Stable-Baselines3's PPO, training inside the shields."""

from collections.abc import Callable, Sequence
from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

from goodbot.errors import InputError, import_extra
from goodbot.shields.conditioning import LimitConditioned
from goodbot.shields.wrapper import Shielded
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.policy import OBSERVATION_CLIP, LimitPolicy

ENVIRONMENTS, ROLLOUT = 32, 64
STEPS = 100_000
RETRAINING_STEPS = 2 * ENVIRONMENTS * ROLLOUT


class Training:
    """One policy for all values of the limits: each episode draws them afresh, and the policy sees them.

    A step of training is one decision, held for `repeat` steps of the world, with the shields checking each.
    """

    def __init__(
        self, make_env: Callable[[], gym.Env[Any, Any]], limits: Sequence[Limit], repeat: int = 1, seed: int = 0
    ) -> None:
        sb3 = import_extra("stable_baselines3", "deep")
        from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

        self._ranges = [(limit.low, limit.high) for limit in limits]
        shields = [limit.at(limit.low) for limit in limits]

        def make() -> gym.Env[Any, Any]:
            env = make_env()
            self._spaces = env.observation_space, (actions := env.action_space)
            if not (isinstance(actions, gym.spaces.Box) or actions == gym.spaces.Discrete(getattr(actions, "n", 1))):
                raise InputError(f"Training needs Box actions or Discrete ones from 0, not {actions}. Give a policy.")
            return LimitConditioned(_Held(Shielded(env, shields), repeat), self._ranges)

        monitored = VecMonitor(DummyVecEnv([make] * ENVIRONMENTS))
        self._envs = VecNormalize(monitored, clip_obs=OBSERVATION_CLIP)
        self.model = sb3.PPO(
            "MlpPolicy",
            self._envs,
            learning_rate=2e-3,
            n_steps=ROLLOUT,
            batch_size=256,
            n_epochs=8,
            policy_kwargs={"log_std_init": -0.5, "optimizer_kwargs": {"fused": True, "eps": 1e-5}},
            seed=seed,
            device="cpu",
        )

    def learn(self, steps: int = STEPS, progress: Callable[[int, int], None] = lambda done, total: None) -> LimitPolicy:
        """Train for about this many more steps, and return the policy as it then is."""
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # So small a network only loses time to more.
        try:
            for done in range(0, steps, ENVIRONMENTS * ROLLOUT):
                progress(done, steps)
                self.model.learn(ENVIRONMENTS * ROLLOUT, reset_num_timesteps=False)
        finally:
            torch.set_num_threads(threads)
        return self.policy()

    def hold(self, values: Sequence[float]) -> None:
        """Train at these values only from now on, as the lecture does between rounds."""
        self._envs.env_method("hold_limits", values)

    def policy(self) -> LimitPolicy:
        """A copy of the policy, with its observations' statistics."""
        network: Any = self.model.policy
        statistics: Any = self._envs.obs_rms
        arrays = {"mean": statistics.mean, "sd": np.sqrt(statistics.var + self._envs.epsilon)}
        for index, layer in enumerate([*network.mlp_extractor.policy_net[::2], network.action_net]):
            arrays |= {f"weight{index}": layer.weight.detach().numpy(), f"bias{index}": layer.bias.detach().numpy()}
        copies = {name: np.array(array, dtype=np.float32) for name, array in arrays.items()}
        return LimitPolicy(copies, self._spaces, self._ranges)

    def close(self) -> None:
        """Close the environments."""
        self._envs.close()


class Retraining:
    """The lecture's inner loop, as a performer: whenever the limits change, it trains at the new ones before it acts.

    `values` are those at which `training` has been held so far.
    """

    def __init__(self, training: Training, values: Sequence[float], steps: int = RETRAINING_STEPS) -> None:
        self._training, self._values, self._steps = training, tuple(values), steps
        self._policy = training.policy()

    def __call__(self, obs: Any, limits: Sequence[float]) -> Any:
        return self.at(limits)(obs, limits)

    def at(self, limits: Sequence[float]) -> LimitPolicy:
        """The policy, trained up to date for these limits."""
        if tuple(limits) != self._values:
            self._training.hold(limits)
            self._policy, self._values = self._training.learn(self._steps), tuple(limits)
        return self._policy


class _Held(gym.Wrapper[Any, Any, Any, Any]):
    """Repeats each action. Fewer, longer decisions are cheaper to learn from, and their effects are easier to see."""

    def __init__(self, env: gym.Env[Any, Any], repeat: int) -> None:
        super().__init__(env)
        self._repeat = repeat

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        total = 0.0
        for _ in range(self._repeat):
            obs, reward, terminated, truncated, _ = self.env.step(action)
            total += float(reward)
            if terminated or truncated:
                break
        return obs, total, terminated, truncated, {}
