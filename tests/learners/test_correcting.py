"""Starting from a trained policy: any object with `predict`, or a real Stable-Baselines3 model."""

import shutil

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

import goodbot
from goodbot.errors import InputError


class Rule:
    def __init__(self, choose):
        self.choose = choose

    def predict(self, obs, deterministic=True):
        return self.choose(obs), None


def start_from(env_id, policy):
    env = gym.make(env_id)
    return goodbot.make_learner(env.observation_space, env.action_space, policy=policy)


def actions_of(policy, observations):
    return policy.predict(observations, deterministic=True)[0]


@pytest.fixture(scope="module")
def normalised(tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("ppo"), VecNormalize(make_vec_env("CartPole-v1", 4, seed=0))
    model = PPO("MlpPolicy", env, n_steps=64, n_epochs=3, seed=0, device="cpu").learn(512)
    model.save(folder / "model.zip")
    env.save(folder / "model_vecnormalize.pkl")
    return model, folder / "model.zip"


@pytest.mark.parametrize("elsewhere", [0.0, 1.0], ids=["silent elsewhere", "praising elsewhere"])
def test_a_correction_stays_where_the_person_objects(classroom, drift, wish, elsewhere):
    def judge(obs, action):
        if obs[0] > 0.4:
            return 1.0 if action == 2 else -1.0
        return elsewhere * (1.0 if action == rule.choose(obs) else -1.0)

    rule, points = Rule(lambda obs: int(obs[1] > 0)), wish.POINTS
    actions = actions_of(classroom(drift(actions=3), judge, policy=rule).teach(100 + 100 * elsewhere), points)
    assert np.mean(actions[points[:, 0] > 0.5] == 2) > 0.85
    assert np.mean((actions == (points[:, 1] > 0))[points[:, 0] < 0.1]) > 0.95


def test_a_continuous_action_is_exactly_the_policys_until_corrected(classroom, drift, wish):
    env, points = drift(), wish.POINTS
    env.action_space = gym.spaces.Box(-1, 1, (1,))
    rule = Rule(lambda obs: np.array([0.8 + 0.1 * obs[1]], dtype=np.float32))
    room = classroom(env, lambda obs, action: (obs[0] > 0.4) * (1.0 if action[0] < 0.3 else -1.0), policy=rule)
    actions = actions_of(room.teach(100), points)[:, 0]
    assert np.mean(actions[points[:, 0] > 0.5] < 0.3) > 0.85
    assert np.mean((actions == [rule.choose(point)[0] for point in points])[points[:, 0] < 0.1]) > 0.95


@pytest.mark.parametrize(("algorithm", "env_id"), [(DQN, "CartPole-v1"), (SAC, "Pendulum-v1"), (PPO, "FrozenLake-v1")])
def test_before_any_press_it_is_the_policy(algorithm, env_id, tmp_path):
    model = algorithm("MlpPolicy", env_id, seed=0, device="cpu", policy_kwargs={"net_arch": [8]})
    model.save(tmp_path / "model.zip")
    model.observation_space.seed(0)
    observations = np.array([model.observation_space.sample() for _ in range(20)])
    learner = start_from(env_id, tmp_path / "model.zip")
    np.testing.assert_allclose(actions_of(learner, observations), actions_of(model, observations), atol=1e-5)


def test_vecnormalize_statistics_are_used(normalised):
    model, path = normalised
    raw = np.random.default_rng(0).normal(0, 0.1, (200, 4)).astype(np.float32)
    expected = actions_of(model, model.get_vec_normalize_env().normalize_obs(raw))
    assert (expected != actions_of(model, raw)).any()
    for policy in (model, path, (path, path.with_name("model_vecnormalize.pkl"))):
        assert (actions_of(start_from("CartPole-v1", policy), raw) == expected).all()


def test_missing_statistics_are_named(normalised, tmp_path):
    with pytest.raises(InputError, match=r"VecNormalize.*model_vecnormalize\.pkl"):
        start_from("CartPole-v1", shutil.copy(normalised[1], tmp_path))


def test_other_spaces_are_refused_with_both_named(normalised):
    with pytest.raises(InputError, match=r"\(4,\).*\(2,\)"):
        start_from("MountainCar-v0", normalised[1])


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "model.zip").write_text("not a zip")
    with pytest.raises(InputError, match="Cannot load"):
        start_from("CartPole-v1", tmp_path / "model.zip")


def test_a_correction_saves_loads_and_is_evaluated(normalised, tmp_path):
    path, saved = normalised[1], tmp_path / "corrected.safetensors"
    learner = goodbot.teach("CartPole-v1", policy=path, trainer=lambda obs: int(obs[2] + obs[3] > 0), minutes=0.5)
    learner.save(saved)
    loaded = goodbot.load_learner(saved, policy=path)
    assert loaded.snapshot() == learner.snapshot()
    scores = [evaluate_policy(each, make_vec_env("CartPole-v1", 2, seed=1), 2) for each in (learner, loaded)]
    assert scores[0] == scores[1]
    with pytest.raises(InputError, match="policy="):
        goodbot.load_learner(saved)
    with pytest.raises(InputError, match="hash"):
        goodbot.load_learner(saved, policy=Rule(lambda obs: 0))


def test_a_plain_function_is_a_policy_too():
    points = np.array([[0, 0, -0.1, 0], [0, 0, 0.1, 0]], dtype=np.float32)
    assert actions_of(start_from("CartPole-v1", lambda obs: int(obs[2] > 0)), points).tolist() == [0, 1]
