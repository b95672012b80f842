"""What Heed makes of how actions move the observation, and how it acts so that late presses stay clear."""

from itertools import groupby

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot import Press, Step
from goodbot.learners.heed.effects import estimate_effects

SPOT = np.zeros(2, dtype=np.float32)


def random_moves(env, actions):
    rng, rows, (obs, _) = np.random.default_rng(0), [], env.reset(seed=0)
    for _ in range(150):
        action = rng.integers(actions)
        after, _, *ends, _ = env.step(action)
        rows.append((obs, np.eye(actions)[action], any(ends)))
        obs = env.reset()[0] if any(ends) else after
    z, match, ends = map(np.array, zip(*rows, strict=True))
    return z / z.std(axis=0), match, ends


def test_effects_are_found_under_gravity():
    left, coast, right = estimate_effects(*random_moves(gym.make("MountainCar-v0"), 3), 3)
    np.testing.assert_allclose([left, coast, right], [[0, -1], [0, 0], [0, 1]], atol=0.15)


def test_actions_that_do_nothing_have_no_effects(drift):
    assert np.abs(estimate_effects(*random_moves(drift(actions=3), 3), 3)).max() < 0.05


def test_blame_for_an_action_favours_its_opposite_over_doing_nothing():
    env = gym.make("MountainCar-v0")
    learner, obs = goodbot.make_learner(env.observation_space, env.action_space), env.reset(seed=0)[0]
    for number, action in enumerate([*np.random.default_rng(0).integers(3, size=40), 0]):
        before, obs = obs, env.step(action)[0]
        learner.observe(Step(before, action, 0.0, obs, False, False, number))
    learner.hear(Press(-1.0, 40.0, step=40))
    left, coast, right = learner.probabilities(before)
    assert right > 3 * coast > 9 * left


def dither(learner, value):
    """Show actions 0 and 1 by turns, five a second, with a press on every other one. Returns the time."""
    for number in range(12):
        learner.act(SPOT)
        learner.observe(Step(SPOT, number % 2, 0.0, SPOT, False, False, number / 5))
        if number % 2 and value:
            learner.hear(Press(value, number / 5 + 0.1))
    return 12 / 5


@pytest.mark.parametrize("mask", [None, np.array([1, 1, 0, 1])])
def test_blame_for_dithering_brings_a_held_trial_that_obeys_the_mask(drift, mask):
    learner = goodbot.make_learner(drift().observation_space, gym.spaces.Discrete(4))
    now_s, actions = dither(learner, 0.0), []
    for late_s in np.linspace(-0.15, -0.05, 4):
        learner.hear(Press(-1.0, now_s + late_s))
    for number in range(4):
        actions.append(learner.act(SPOT, None if number < 2 else mask))
        learner.observe(Step(SPOT, actions[-1], 0.0, SPOT, False, False, now_s + number / 5))
    assert learner._listener.muddles >= 1
    assert actions[0] == actions[1] in (2, 3)
    assert len(list(groupby(actions))) == (2 if mask is not None and actions[0] == 2 else 1)


def test_predictions_after_a_lesson_do_not_depend_on_its_last_action(drift):
    learner = goodbot.make_learner(drift().observation_space, gym.spaces.Discrete(4))
    dither(learner, 0.0)
    actions, _ = learner.predict(np.tile(SPOT, (800, 1)))
    np.testing.assert_allclose(np.bincount(actions) / 800, 0.25, atol=0.06)
