import gymnasium as gym
import numpy as np
import pytest

import goodbot

sb3 = pytest.importorskip("stable_baselines3")
contrib = pytest.importorskip("sb3_contrib")
from stable_baselines3.common.vec_env import SubprocVecEnv  # noqa: E402

from goodbot.shields.sb3 import ExecutedActionBuffer  # noqa: E402


def pendulum():
    return goodbot.Shielded(gym.make("Pendulum-v1"), {"kind": "action_limit", "high": 0.5})


def infos_while_learning(model, steps):
    seen = []
    model.learn(steps, callback=lambda local, _: seen.extend(local["infos"]) or True)
    return seen


def test_ppo_in_a_subprocess_with_a_changing_limit():
    env = pendulum()
    envs = SubprocVecEnv([lambda env=env: env], start_method="spawn")
    model = sb3.PPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0)
    for cap in (0.5, -0.25):
        envs.env_method("set_limit", cap)
        assert max(info["executed_action"][0] for info in infos_while_learning(model, 64)) == cap
    envs.close()


@pytest.mark.parametrize(("buffer", "within"), [(ExecutedActionBuffer, True), (None, False)])
def test_sac_stores_the_executed_action(buffer, within):
    model = sb3.SAC("MlpPolicy", pendulum(), replay_buffer_class=buffer, buffer_size=100, learning_starts=58, seed=0)
    executed = [info["executed_action"] for info in infos_while_learning(model, 60)]
    assert np.allclose(model.policy.unscale_action(model.replay_buffer.actions[:60, 0]), executed, atol=1e-5) == within


def test_maskable_ppo_never_proposes_what_is_forbidden():
    env = goodbot.Shielded(gym.make("MountainCar-v0"), {"kind": "action_limit", "high": 1})
    infos = infos_while_learning(contrib.MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0), 64)
    assert {info["proposed_action"] for info in infos} == {0, 1}
