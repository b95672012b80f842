import gymnasium as gym
import numpy as np
import pytest

from goodbot.errors import InputError
from goodbot.tasks.describing import describe
from goodbot.tasks.search import LOST, WON, chance_of_winning, distances, prospects


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"])
def test_every_real_step_is_in_the_model(name):
    env, rng = gym.make(name), np.random.default_rng(0)
    model, obs = describe(env).model, env.reset(seed=0)[0]
    for action in rng.integers(env.action_space.n, size=2000).tolist():
        after, _, terminated, truncated, _ = env.step(action)
        assert set(model.next[obs, action]) & ({WON, LOST} if terminated else {after})
        obs = env.reset()[0] if terminated or truncated else after


def test_the_shortest_way_along_the_cliff_is_13_steps():
    model = describe(gym.make("CliffWalking-v1")).model
    assert distances(model.next, model.trouble[:, :, 0] < 0, [WON])[36] == 13


def test_the_best_chance_on_the_slippery_lake_is_14_in_17():
    model = describe(gym.make("FrozenLake-v1")).model
    assert prospects(model.next, model.chance, np.ones((16, 4), bool), 1.0)[0].max() == pytest.approx(14 / 17)


def test_the_chance_of_winning_counts_only_the_steps_allowed():
    coin, policy = np.array([[[WON, 0]]], np.int32), np.zeros(1, np.int32)
    assert chance_of_winning(coin, np.full((1, 1, 2), 0.5), policy, np.ones(1), 3) == 7 / 8


def test_a_wrapper_that_changes_actions_leaves_no_model_to_trust():
    env = gym.make("FrozenLake-v1")
    assert describe(gym.wrappers.TransformAction(env, lambda action: 3 - action, env.action_space)).model is None


def test_an_environment_may_name_its_observations_and_actions():
    env = gym.make("MountainCar-v0")
    env.unwrapped.observation_names, env.unwrapped.action_names = ["place", "pace"], ["back", "wait", "on"]
    task = describe(env)
    assert task.features(np.array([0.5, 0.25])) == {"place": 0.5, "pace": 0.25}
    assert list(task.vocabulary.action_numbers) == ["back", "wait", "on"]


def test_continuous_actions_are_refused_with_a_remedy():
    with pytest.raises(InputError, match="DiscretizeAction"):
        describe(gym.make("Pendulum-v1"))
