import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import goodbot
from goodbot import Press, Step
from goodbot.people.recipes import make_trainer
from goodbot.people.trainer import SimulatedTrainer
from goodbot.workflows.evaluate import evaluate

PAPER = {"delay_steps": 0, "preference_limit": None, "step_size": 1.0}


def coach(states=4, actions=2, **settings):
    return goodbot.make_learner(spaces.Discrete(states), spaces.Discrete(actions), "coach", **{**PAPER, **settings})


def walk(learner, *moves, start_s=0.0, gap_s=1.0, ends=False):
    for number, (state, action) in enumerate(moves):
        last = ends and number == len(moves) - 1
        learner.observe(Step(state, action, 0.0, state, last, False, start_s + number * gap_s))


def weights(learner):
    return learner.tables.weights[0, :-1]


@pytest.mark.parametrize(
    ("space", "settings"),
    [
        (spaces.Discrete(3), {}),
        (spaces.Box(-1, 1, (3,)), {"features": "raw"}),
        (spaces.Box(-1, 1, (3,)), {"features": "raw", "bias": 0.7}),
        (spaces.Box(-1, 1, (1,)), {}),
    ],
    ids=["table", "raw", "bias", "tiles"],
)
@pytest.mark.parametrize("mask", [None, np.array([1, 0, 1])])
def test_the_update_is_the_gradient_of_log_pi_by_finite_differences(space, settings, mask):
    learner = goodbot.make_learner(space, spaces.Discrete(3), "coach", **PAPER, **settings)
    theta = learner.tables.weights.reshape(-1)
    theta[:] = np.random.default_rng(0).normal(size=theta.size)
    space.seed(0)
    obs, before, gradient = space.sample(), theta.copy(), []
    for index in range(theta.size):
        sides = []
        for change in (1e-6, -1e-6):
            theta[index] = before[index] + change
            sides.append(np.log(learner.probabilities(obs, mask)[2]))
        theta[index] = before[index]
        gradient.append((sides[0] - sides[1]) / 2e-6)
    learner.observe(Step(obs, 2, 0.0, obs, False, False, 0.0, mask=mask))
    learner.hear(Press(1.0, 0.0))
    assert np.abs(gradient).max() > 0.01
    assert theta - before == pytest.approx(gradient, abs=1e-7)


def test_a_trace_by_hand():
    # Under a uniform policy ∇log π is +1/2 for the action taken and -1/2 for the other. With λ = 1/2 the three steps
    # weigh 1/4, 1/2 and 1, and α·f = 0.4·2. State 0 has 0.8·(1/4·1/2 - 1·1/2) = -0.3, and state 1 0.8·(-1/2·1/2).
    learner = coach(trace=0.5, step_size=0.4)
    walk(learner, (0, 0), (1, 1), (0, 1))
    assert learner.hear(Press(2.0, 2.5)) == ((0, 1, 2), (0.25, 0.5, 1.0))
    assert weights(learner)[:2] == pytest.approx(np.array([[-0.3, 0.3], [-0.2, 0.2]]))


@pytest.mark.parametrize("delay", [0, 2])
def test_it_equals_the_papers_recursion_with_a_dense_trace(delay):
    learner, rng = coach(5, 3, trace=0.6, step_size=0.3, delay_steps=delay), np.random.default_rng(1)
    theta, trace, gradients = np.zeros((5, 3)), np.zeros((5, 3)), []
    for number in range(200):
        state, action, feedback = int(rng.integers(5)), int(rng.integers(3)), rng.choice([-1.0, 0.0, 1.0])
        gradients.append(np.zeros((5, 3)))
        gradients[-1][state] = np.eye(3)[action] - np.exp(theta[state]) / np.exp(theta[state]).sum()
        if number >= delay:
            trace = 0.6 * trace + gradients[number - delay]
        theta += 0.3 * feedback * trace
        walk(learner, (state, action), start_s=number)
        learner.hear(Press(feedback, number + 0.5))
    assert weights(learner) == pytest.approx(theta, abs=0.01)  # A trace is cut where it falls below 0.001.


def test_the_value_selects_the_trace_so_four_small_presses_are_not_a_great_one():
    small, great, named = (coach(trace=0.0, long_trace=0.9) for _ in range(3))
    for learner in (small, great, named):
        walk(learner, (0, 0), (1, 0), (2, 0))
    for _ in range(4):
        small.hear(Press(1.0, 2.5))
    great.hear(Press(4.0, 2.5))
    named.hear(Press(4.0, 2.5, trace=0.0))
    assert weights(small)[:3, 0] == pytest.approx([0, 0, 2])
    assert weights(great)[:3, 0] == pytest.approx([2 * 0.81, 2 * 0.9, 2])
    assert weights(named) == pytest.approx(weights(small))


def test_a_replacing_trace_keeps_only_the_last_way_out_of_a_state():
    learner = coach(long_trace=1.0)
    walk(learner, (0, 0), (0, 0), (0, 0), (0, 1), (1, 1))
    learner.hear(Press(4.0, 4.5))
    assert weights(learner)[0] == pytest.approx([-2, 2])


def test_a_trace_stops_at_the_start_of_its_episode_and_a_late_press_credits_the_one_that_ended():
    learner = coach(trace=0.9, delay_steps=1)
    walk(learner, (0, 0), (1, 0), ends=True)
    walk(learner, (2, 0), start_s=2)
    assert learner.hear(Press(1.0, 2.5)).steps == (0, 1)
    walk(learner, (3, 0), start_s=3)
    assert learner.hear(Press(1.0, 3.5)).steps == (2,)


@pytest.mark.parametrize("value", [1.0, 4.0])
def test_a_press_is_worth_the_same_at_2_and_at_30_decisions_a_second(value):
    learned = []
    for rate in (2, 30):
        learner = coach(delay_steps=None)
        walk(learner, *[(0, 1)] * (5 * rate), gap_s=1 / rate)
        learner.hear(Press(value, 5.0))
        learned.append(weights(learner)[0, 1])
    assert learned[0] > 0.1
    assert learned[1] == pytest.approx(learned[0], rel=0.1)


def test_a_press_goes_to_what_was_seen_a_reaction_time_ago_and_never_to_an_unseen_step():
    learner = coach(delay_steps=None, trace=0.0)
    for number in range(30):
        learner.observe(Step(0, 0, 0.0, 0, False, False, None if number == 25 else number / 10))
    steps, shares = learner.hear(Press(1.0, 3.0))
    # Nine tenths of a log-normal between 0.2 and 0.8 s make its median 0.4 s, its σ 0.42 and its mode 0.335 s.
    assert steps[np.argmax(shares)] == 27
    assert 25 not in steps
    assert sum(shares) == pytest.approx(1)


def test_credit_is_reported_in_order_when_the_memory_has_wrapped_round():
    learner = coach(trace=0.5, memory=4)
    walk(learner, *[(0, 0)] * 6)
    assert learner.hear(Press(1.0, 5.5)) == ((2, 3, 4, 5), (0.125, 0.25, 0.5, 1.0))


def test_greedy_takes_the_likeliest_action_and_sampling_follows_the_policy():
    greedy, sampling = coach(), coach(greedy=False)
    for learner in (greedy, sampling):
        walk(learner, (0, 1))
        learner.hear(Press(1.0, 0.5))
    assert {greedy.act(0) for _ in range(50)} == {1}
    assert np.mean([sampling.act(0) for _ in range(3000)]) == pytest.approx(1 / (1 + np.exp(-1)), abs=0.03)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 1), st.floats(-1e9, 1e9)), max_size=30))
def test_by_default_no_presses_can_saturate_the_policy(lesson):
    learner = goodbot.make_learner(spaces.Discrete(4), spaces.Discrete(2), "coach")
    for number, (state, action, value) in enumerate(lesson):
        walk(learner, (state, action), start_s=number)
        learner.hear(Press(value, number + 0.4))
    assert min(learner.probabilities(state).min() for state in range(4)) > 0.01


def with_the_motion(obs):
    return 2 if obs[1] > 0 else 0


@pytest.mark.parametrize(
    ("world", "target"), [("goodbot/FourRooms-v0", "simulated"), ("MountainCar-v0", with_the_motion)]
)
def test_late_noisy_presses_teach_it_and_shuffled_ones_do_not(world, target):
    rng, taught, control = np.random.default_rng(0), [], []
    for seed in range(4):
        habits = make_trainer(gym.make("goodbot/FourRooms-v0"), preset="attentive").habits
        shuffled = SimulatedTrainer(lambda step, learner: rng.choice([-1.0, 1.0]), habits, seed)
        for results, trainer in ((taught, target), (control, shuffled)):
            learner = goodbot.teach(world, "coach", trainer=trainer, seed=seed, minutes=4)
            results.append(evaluate(gym.make(world), learner, episodes=2, max_steps=200).terminated)
    assert np.mean(taught) >= 0.75
    assert np.mean(control) <= 0.25
