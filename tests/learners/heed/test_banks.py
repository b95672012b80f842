"""Heed on a bank of detectors. Every person here is simulated."""

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import norm

import goodbot
from goodbot import Press, Step
from goodbot.learners.heed import memory
from goodbot.learners.heed.banks import beliefs

PLACES = np.linspace(-1, 1, 8)


def sighting(place):
    return np.exp(-(((PLACES - place) / 0.25) ** 2))


def side_by_side(lure, companion):
    return np.concatenate([lure, companion]).astype(np.float32)


def interleaved(lure, companion):
    return np.column_stack([companion, lure]).ravel().astype(np.float32)


def wanted(place):
    return int(place > -0.35) + int(place > 0.35)


def fresh():
    return goodbot.make_learner(gym.spaces.Box(0, 1, (16,)), gym.spaces.Discrete(3))


def show(learner, obs, action, value=0.0, ends=False):
    """One step a second, and a press half a second later."""
    now_s = float(learner.steps_seen)
    learner.observe(Step(obs, action, 0.0, obs, ends, False, now_s))
    if value:
        learner.hear(Press(value, now_s + 0.5, step=learner.steps_seen - 1))


def teach(learner, sees, presses, wish=wanted):
    for place in np.random.default_rng(0).uniform(-1, 1, presses):
        action = learner.act(sees(place))
        show(learner, sees(place), action, 1.0 if action == wish(place) else -1.0, ends=True)
    return learner


def actions(learner, sees):
    return learner.predict(np.array([sees(place) for place in (-0.8, 0, 0.8)]), deterministic=True)[0].tolist()


def alone(place):
    return side_by_side(sighting(place), 0 * PLACES)


def test_a_faint_sighting_is_treated_as_a_strong_one():
    assert actions(teach(fresh(), alone, 40), lambda place: 0.25 * alone(place)) == [0, 1, 2]


def test_numbers_that_are_never_dark_are_learned_too():
    def sees(place):
        return 0.9 - 0.3 * alone(place)

    assert actions(teach(fresh(), sees, 60), sees) == [0, 1, 2]


@pytest.mark.parametrize("noise", [0.0, 0.04])
@pytest.mark.parametrize("layout", [side_by_side, interleaved])
@pytest.mark.parametrize(("value", "carries_over"), [(4.0, True), (1.0, False)])
def test_a_lure_on_one_side_carries_the_whole_lesson_over(layout, noise, value, carries_over):
    rng = np.random.default_rng(1)

    def sees(place, lure, companion):
        return np.maximum(layout(lure * sighting(place), companion * sighting(place)), rng.uniform(0, noise, 16))

    def goes_alone(lesson):
        learner = teach(fresh(), lambda place: sees(place, 1, 0), 40, lambda place: lesson[wanted(place)])
        for place in np.linspace(-0.8, 0, 12):
            show(learner, sees(place, 1, 1), lesson[wanted(place)], value * (place == 0))
        assert actions(learner, lambda place: sees(place, 1, 0)) == lesson
        return actions(learner, lambda place: sees(place, 0, 1)) == lesson

    # The two lessons differ only on the side that the lure never showed.
    assert all(map(goes_alone, [[0, 1, 2], [0, 1, 0]])) == carries_over


def companion(place):
    return side_by_side(0 * PLACES, sighting(place))


def lure(learner, wish=wanted, last=0.0):
    for place in np.linspace(-0.8, last, 12):
        show(learner, alone(place) + companion(place), wish(place), 4.0 * (place == last), ends=place == last)
    return learner


def test_a_lure_keeps_what_its_companion_was_taught():
    learner = teach(fresh(), alone, 200)
    for _ in range(8):
        show(learner, companion(0.8), 0, 1.0, ends=True)
    assert actions(lure(learner), companion) == [0, 1, 0]


def test_a_reward_for_something_else_carries_nothing_over():
    learner = lure(teach(fresh(), alone, 60), lambda place: 2 - wanted(place), last=0.8)
    assert actions(learner, companion) == [2, 1, 0]


def test_a_lesson_carries_over_only_once():
    def said_of_the_unseen_side(store):
        return np.abs(store.said(np.flatnonzero(store.numbers[:, -1] > 0.1))).sum()

    learner = lure(teach(fresh(), alone, 40))
    once = said_of_the_unseen_side(learner._memory)
    assert said_of_the_unseen_side(lure(lure(learner))._memory) == once > 0


def test_a_long_lesson_elsewhere_keeps_a_rare_action():
    learner = fresh()
    for _ in range(4):
        show(learner, alone(0.8), 2, 1.0, ends=True)
    teach(learner, lambda place: alone(0.55 * place - 0.45), 700, lambda place: wanted(0.55 * place - 0.45))
    assert actions(learner, alone) == [0, 1, 2]


def test_a_four_with_no_companion_carries_nothing_over():
    learner = teach(fresh(), alone, 40)
    for place in np.linspace(-1, 1, 12):
        show(learner, alone(place), wanted(place), 4.0 * (place == 1))
    assert learner._memory.numbers[:, 8:].max() == 0
    assert learner._memory.added < 40 + 2 * 12
    assert actions(learner, alone) == [0, 1, 2]


def test_in_a_new_place_it_does_what_has_usually_been_right():
    learner = fresh()
    for _ in range(10):
        for place, action in [(-1, 1), (1, 2)]:
            show(learner, alone(place), action, 1.0)
    for _ in range(20):
        show(learner, alone(0), 0, 1.0)
    odds = learner.probabilities(companion(0))
    assert odds[0] < 0.1 * odds[1:].min()
    assert learner.predict(alone(0), deterministic=True)[0] == 0


def test_just_after_blame_it_tries_what_has_not_been_ruled_out():
    def tries_of_the_third_action(wait_s):
        learner = fresh()
        for action, value in [(0, 1.0), (1, -1.0), (0, -1.0)] * 4:
            show(learner, alone(0), action, value)
        learner.observe(Step(alone(0), 0, 0.0, alone(0), True, False, learner.steps_seen + wait_s))
        return sum(learner.act(alone(0)) == 2 for _ in range(100))

    assert tries_of_the_third_action(wait_s=0) > 90
    assert tries_of_the_third_action(wait_s=60) < 10


def test_it_follows_a_change_of_mind():
    learner = teach(teach(fresh(), alone, 80), alone, 80, lambda place: 2 - wanted(place))
    assert actions(learner, alone) == [2, 1, 0]


@pytest.mark.parametrize("value", [1.0, -1.0])
def test_after_one_press_the_belief_has_the_exact_mean_and_variance(value):
    show(learner := fresh(), alone(0), 1, value)
    store = learner._memory
    for _ in range(20):
        store.visit(np.zeros(1, np.int64))
    dense, ratio = store.rows.dense[0], np.exp(store.said(0))
    grid = np.linspace(-30, 30, 6001)
    density = norm.pdf(grid, scale=np.sqrt(store.weights.dense_variances[:17] @ dense[:17] ** 2))
    density *= 1 + (ratio - 1) * norm.cdf(grid - beliefs.DOUBT)
    mean = np.average(grid, weights=density)
    assert mean * value > 0.5
    believed, spread = store.beliefs.about(dense)[:, 1]
    assert believed == pytest.approx(mean, rel=0.01)
    assert spread**2 == pytest.approx(np.average((grid - mean) ** 2, weights=density), 0.01)


def test_a_full_memory_keeps_its_beliefs_in_step_with_its_rows(classroom, drift, monkeypatch):
    monkeypatch.setattr(memory, "_MOST_ARCHIVED", 100)
    env = gym.wrappers.TransformObservation(drift(actions=3), lambda obs: alone(obs[0]), gym.spaces.Box(0, 1, (16,)))
    room = classroom(env, lambda obs, action: 1.0 if action == wanted(obs[:8] @ PLACES / obs.sum()) else -1.0, hz=5)
    store = room.teach(700)._memory
    means, covariances = (part.copy() for part in store.beliefs.gaussians[:2])
    store._solve()
    assert store.added > store.filled
    np.testing.assert_allclose(means, store.beliefs.gaussians.means, atol=1e-4)
    np.testing.assert_allclose(covariances, store.beliefs.gaussians.covariances, atol=1e-4)
    assert actions(room.learner, alone) == [0, 1, 2]
