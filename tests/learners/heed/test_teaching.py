"""What a person can teach Heed, and how. Every person here is simulated, late and sometimes wrong."""

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot import Press, Step
from goodbot.workflows.evaluate import evaluate

SPOT = np.array([0.3, -0.2], dtype=np.float32)


def fresh(env, **made):
    return goodbot.make_learner(env.observation_space, env.action_space, **made)


def show(learner, action, at_s, obs=SPOT, ends=False, **fields):
    learner.observe(Step(obs, action, 0.0, obs, ends, False, at_s, **fields))


@pytest.mark.parametrize("hz", [1, 5, 30])
def test_it_learns_at_any_pace_but_not_from_shuffled_presses(classroom, drift, diagonal, replay, hz):
    room = classroom(drift(jump=0.6 / hz), diagonal, hz=hz, presses_per_s=0.8)
    assert diagonal.agreement(room.teach(120)) > 0.85
    values = iter(np.random.default_rng(0).choice([-1.0, 1.0], 1000))
    shuffled = [Press(next(values), event.at_s) if isinstance(event, Press) else event for event in room.events]
    assert diagonal.agreement(replay(fresh(room.env), shuffled)) < 0.8


@pytest.mark.parametrize(
    "wanted", [lambda obs: int(obs[0] * obs[1] > 0), lambda obs: int(obs @ obs < 0.6)], ids=["quadrants", "disc"]
)
def test_it_bends_the_policy_when_no_line_will_do(classroom, drift, wish, wanted):
    assert wish(wanted).agreement(classroom(drift(), wish(wanted)).teach(200)) > 0.8


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0.0), (1e4, 0.0), (10.0, 500.0)])
def test_units_do_not_matter(classroom, drift, diagonal, scale, shift):
    space = gym.spaces.Box(-np.inf, np.inf, (2,))
    env = gym.wrappers.TransformObservation(drift(), lambda obs: obs * scale + shift, space)
    learner = classroom(env, lambda obs, action: diagonal((obs - shift) / scale, action)).teach(120)
    actions = learner.predict(diagonal.POINTS * scale + shift, deterministic=True)[0]
    assert np.mean(actions == [diagonal.wanted(point) for point in diagonal.POINTS]) > 0.85


@pytest.mark.parametrize(("delay_s", "errors"), [(0.25, 0.05), (0.5, 0.25), (0.9, 0.12)])
def test_it_learns_the_delay_and_the_error_rate(classroom, drift, diagonal, delay_s, errors):
    rooms = [classroom(drift(), diagonal, seed, hz=4, delay_s=delay_s, errors=errors) for seed in range(5)]
    found_delay_s, found_errors = np.median([room.teach(250).trainer_estimate() for room in rooms], axis=0)
    assert found_delay_s == pytest.approx(delay_s, abs=0.05 + 0.1 * delay_s)
    # Some slips are put down to a neighbouring step, so a high rate reads low.
    assert 0.6 * errors < found_errors < errors + 0.05


@pytest.mark.parametrize("sign", [1.0, -1.0], ids=["praise", "blame"])
def test_presses_of_one_sign_are_enough(classroom, drift, diagonal, sign):
    room = classroom(drift(), lambda obs, action: sign * (diagonal(obs, action) == sign), errors=0.0)
    assert diagonal.agreement(room.teach(80, steps=3000)) > 0.85


@pytest.mark.parametrize("later_praise", [0.0, 0.05], ids=["stops", "shrinks"])
def test_fading_praise_never_unlearns(classroom, drift, diagonal, later_praise):
    room = classroom(drift(), diagonal)
    before = diagonal.agreement(room.teach(100))
    room.judge = lambda obs, action: min(diagonal(obs, action), later_praise)
    for _ in range(5):
        assert diagonal.agreement(room.teach(steps=300)) > before - 0.08


def test_a_larger_press_counts_for_more(drift):
    for larger in (0, 1):
        learner = fresh(drift(actions=3))
        for action in (0, 1):
            show(learner, action, 10.0 * action)
            learner.hear(Press(3.0 if action == larger else 1.0, 10.0 * action + 0.4))
        assert learner.probabilities(SPOT).argmax() == larger


@pytest.mark.parametrize(("values", "whole"), [([4.0], True), ([1.0] * 4, False)])
def test_only_a_four_credits_the_whole_behaviour(values, whole):
    learner, path = goodbot.make_learner(gym.spaces.Discrete(13), gym.spaces.Discrete(4)), [0, 3, 1, 2] * 3
    show(learner, 0, 0.0, obs=12, ends=True)
    for state, action in enumerate(path):
        learner.observe(Step(state, action, 0.0, state + 1, False, False, state + 1.0))
    credits = [learner.hear(Press(value, 12.4)) for value in values]
    assert (credits[0].steps == tuple(range(1, 13))) == whole
    assert (learner.predict(np.arange(12), deterministic=True)[0].tolist() == path) == whole


def test_a_lure_and_one_reward_teach_the_way():
    def finishes_alone(seed):
        learner = goodbot.teach("goodbot/LureRooms-v0", trainer="simulated", seed=seed, minutes=3)
        env = gym.make("goodbot/LureRooms-v0")
        obs, _ = env.reset(seed=seed)
        for _ in range(40):
            obs, reward, *_ = env.step(learner.predict(obs, deterministic=True)[0].item())
            if reward > 0:
                return True
        return False

    assert sum(map(finishes_alone, range(5))) >= 4


@pytest.mark.parametrize("first_lesson", [60, 400])
def test_it_follows_a_change_of_mind_about_as_fast_as_it_first_learned(classroom, drift, diagonal, wish, first_lesson):
    opposite, first, second = wish(lambda obs: 1 - diagonal.wanted(obs)), [], []
    for seed in range(5):
        room = classroom(drift(), diagonal, seed=seed)
        first.append(room.presses_until(lambda learner: diagonal.agreement(learner) > 0.85, 300))
        room.teach(first_lesson - room.presses)
        room.judge = opposite
        second.append(room.presses_until(lambda learner: opposite.agreement(learner) > 0.85, 300))
    assert np.median(second) <= np.median(first) + 25


def test_a_change_of_mind_about_one_place_keeps_the_rest(classroom, drift, wish):
    before, after = wish(lambda obs: int(obs[0] > 0)), wish(lambda obs: int(obs[0] > 0 and obs[1] < 0))
    agreements = []
    for seed in range(4):
        room = classroom(drift(), before, seed)
        room.teach(200)
        room.judge = after
        agreements.append(after.agreement(room.teach(150)))
    assert sorted(agreements)[1] > 0.85


@pytest.mark.parametrize("seed", [2, 4])
def test_a_long_lesson_does_not_collapse_after_it_was_learned(classroom, drift, diagonal, seed):
    shift = np.array([6.0, 0.0], dtype=np.float32)
    env = gym.wrappers.TransformObservation(drift(), lambda obs: obs - shift, gym.spaces.Box(-10, 10, (2,)))
    room = classroom(env, lambda obs, action: 1.0 if action == 1 else -1.0, seed, hz=5)
    room.teach(30)
    env.func, room.judge = lambda obs: obs, diagonal
    room.teach(250)
    assert min(diagonal.agreement(room.teach(50)) for _ in range(10)) > 0.85


def test_take_over_is_a_demonstration(drift, diagonal):
    for chosen_by, learns in (("person", True), ("agent", False), ("shield", False)):
        learner = fresh(drift())
        for number, obs in enumerate(np.random.default_rng(1).uniform(-1, 1, (25, 2))):
            show(learner, diagonal.wanted(obs), number / 2, obs, chosen_by=chosen_by)
        assert (diagonal.agreement(learner) > 0.85) == learns


def test_it_learns_from_a_lesson_that_another_method_drove(classroom, drift, diagonal, replay):
    room = classroom(drift(), diagonal, method="tamer")
    room.teach(120)
    assert diagonal.agreement(replay(fresh(room.env), room.events)) > 0.85


def swing_up(obs):
    cos, sin, speed = obs
    if cos > 0.8:
        return np.clip([-10 * sin - 2 * speed], -2, 2)
    return np.array([2.0 * np.sign(speed * (1 - cos - speed**2 / 30) + 1e-9)])


@pytest.mark.parametrize("method", ["heed", "coach"])
def test_pendulum_is_teachable(classroom, method):
    def judge(obs, action):
        return 1.0 if abs(action - swing_up(obs)).max() < 1.2 else -1.0

    room = classroom("Pendulum-v1", judge, method=method, errors=0.05)
    before = evaluate(room.env, room.learner, episodes=4)
    after = evaluate(room.env, room.teach(1000), episodes=4)
    assert after.reward > before.reward + 400
