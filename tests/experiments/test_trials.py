"""The compiled loop and the Python loop give the same result from the same seed."""

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot.experiments.trials import can_compile, run_compiled, run_in_python
from goodbot.learners import registry
from goodbot.learners.coach import Coach
from goodbot.people.recipes import make_trainer
from goodbot.records import Pace
from goodbot.worlds.grids import RussellNorvig

METHODS = [name for name in registry.METHODS if not name.startswith(("heed", "deep"))]
HUMAN = {"preset": "attentive", "repeat_rate": 0.3, "later_praise": 0.5}


def assert_same(env, method, judge, habits, pace=Pace(3.0), **settings):  # noqa: B008
    results = []
    for run in (run_compiled, run_in_python):
        learner = goodbot.make_learner(env.observation_space, env.action_space, method, seed=7, **settings)
        trainer = make_trainer(env, judge, 7, **habits)
        assert can_compile(env, learner, trainer, pace)
        results.append((run(env, learner, trainer, 6, 7, pace).episodes.tolist(), learner.tables.weights))
    (fast, fast_weights), (slow, slow_weights) = results
    assert fast == slow
    assert fast_weights.any()
    assert np.array_equal(fast_weights, slow_weights)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("judge", "habits"),
    [("right-or-wrong", HUMAN), ("task-reward", {}), ("graded", {"error_rate": 0.2}), ("advantage", {})],
)
def test_every_method_with_every_tabulated_trainer(method, judge, habits):
    assert_same(gym.make("goodbot/RussellNorvig-v0", time_limit=25), method, judge, habits)


@pytest.mark.parametrize("method", ["coach", "sarsa"])
@pytest.mark.parametrize(
    ("world", "options"),
    [
        ("goodbot/FourRooms-v0", {"coordinates": True}),
        ("FrozenLake-v1", {}),
        ("CliffWalking-v1", {"is_slippery": True}),
        ("Taxi-v4", {}),
    ],
)
def test_tiles_masks_random_starts_and_gymnasiums_own_worlds(method, world, options):
    assert_same(gym.make(world, max_episode_steps=40, **options), method, "right-or-wrong", HUMAN)


def test_the_advantage_of_a_policy_over_tiles():
    assert_same(gym.make("goodbot/RussellNorvig-v0", coordinates=True, time_limit=20), "coach", "advantage", {})


def test_whatever_the_compiled_loop_would_skip_keeps_a_run_in_python():
    class Deaf(Coach):
        def hear(self, press):
            return goodbot.records.Credit()

    env = gym.make("goodbot/FourRooms-v0")
    spaces, trainer = (env.observation_space, env.action_space), make_trainer(env)
    assert can_compile(env, Coach(*spaces), trainer, Pace(1))
    assert not can_compile(env, Deaf(*spaces), trainer, Pace(1))
    assert not can_compile(env, Coach(*spaces), trainer, Pace(1, repeat=2))
    assert not can_compile(env, Coach(*spaces), make_trainer(env, diminishing_returns=True), Pace(1))
    assert not can_compile(gym.wrappers.ClipReward(env, 0, 0.5), Coach(*spaces), trainer, Pace(1))


def test_the_advantage_of_a_table_whose_rows_are_in_another_order():
    class Reversed(RussellNorvig):
        def observation_of(self, state):
            return len(self.cells) - 1 - state

    assert_same(Reversed(time_limit=20), "coach", "advantage", {})
