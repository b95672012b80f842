"""The rules that simulated trainers want in Gymnasium's classic worlds."""

import gymnasium as gym
import pytest

import goodbot
from goodbot.people.targets import world_target
from goodbot.protocols import FunctionPolicy
from goodbot.workflows.evaluate import evaluate

# Each is far above what random actions score.
GOOD_SCORES = {"CartPole-v1": 475, "MountainCar-v0": -140, "Acrobot-v1": -100, "MountainCarContinuous-v0": 90}
GOOD_SCORES |= {"Pendulum-v1": -200}


@pytest.mark.parametrize("world", GOOD_SCORES)
def test_each_rule_does_its_task(world):
    env = gym.make(world)
    assert evaluate(env, FunctionPolicy(world_target(env), env.observation_space)).reward >= GOOD_SCORES[world]


@pytest.mark.parametrize(("world", "least"), [("CartPole-v1", 150), ("MountainCar-v0", -190), ("Pendulum-v1", -900)])
def test_the_worlds_own_trainer_teaches_it(world, least):
    learner = goodbot.teach(world, trainer="simulated", minutes=6)
    assert evaluate(gym.make(world), learner, episodes=5).reward >= least


def test_a_rule_is_not_used_on_observations_that_a_wrapper_has_changed():
    with pytest.raises(goodbot.GoodbotError, match="does not know what is right"):
        goodbot.teach(gym.wrappers.NormalizeObservation(gym.make("CartPole-v1")), trainer="simulated")
