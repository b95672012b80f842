"""Each rival of COACH against a hand-worked case, or the textbook's algorithm written out in NumPy."""

import numpy as np
import pytest
from gymnasium import spaces

import goodbot
from goodbot import Press, Step
from goodbot.experiments.trials import run_trial
from goodbot.people.planning import FiniteWorld
from goodbot.people.recipes import make_trainer
from goodbot.worlds.grids import DogGrid, FourRooms, RussellNorvig

STATES, ACTIONS = 5, 3


def new(method, **settings):
    return goodbot.make_learner(spaces.Discrete(STATES), spaces.Discrete(ACTIONS), method, **settings)


def table(learner, layer=0):
    return learner.tables.weights[layer, :-1]


def experience(steps=300):
    """Random episodes as (step, next action, feedback)."""
    rng = np.random.default_rng(0)
    states, actions = rng.integers(STATES, size=steps + 1).tolist(), rng.integers(ACTIONS, size=steps + 1).tolist()
    for n in range(steps):
        step = Step(states[n], actions[n], rng.normal(), states[n + 1], n % 10 == 9, False, float(n))
        yield step, actions[n + 1], rng.choice([-1.0, 0.0, 1.0])


def feed(learner, step, feedback=0.0):
    learner.observe(step)
    if feedback:
        learner.hear(Press(feedback, step.shown_at_s, step=learner.steps_seen - 1))


def stay(state, action, at_s, reward=0.0):
    return Step(state, action, reward, state, False, False, at_s)


def test_q_learning_is_the_textbooks_with_presses_as_reward():
    learner, q = new("q-learning", step_size=0.3, discount=0.9, initial_value=0.5), np.full((STATES, ACTIONS), 0.5)
    for step, _, feedback in experience():
        later = 0 if step.terminated else 0.9 * q[step.next_obs].max()
        q[step.obs, step.action] += 0.3 * (step.reward + feedback + later - q[step.obs, step.action])
        feed(learner, step, feedback)
    assert table(learner) == pytest.approx(q)


@pytest.mark.parametrize("method", ["q-learning", "sarsa"])
def test_a_time_limit_bootstraps_over_the_allowed_actions(method):
    learner = new(method, step_size=1.0, discount=0.5)
    table(learner)[1] = [8, 4, 0]
    feed(learner, Step(0, 0, 1.0, 1, False, True, 0.0, next_mask=np.array([0, 1, 1])))
    feed(learner, Step(2, 0, 1.0, 1, True, True, 1.0))
    assert table(learner)[[0, 2], 0].tolist() == [3, 1]


def test_q_learning_converges_to_value_iterations_values():
    env = RussellNorvig()
    learner = goodbot.make_learner(env.observation_space, env.action_space, "q-learning", step_size=0.005, epsilon=1)
    run_trial(env, learner, make_trainer(env, "silent"), 40_000, seed=0)
    assert table(learner) == pytest.approx(FiniteWorld.of(env).optimal_values(0.99), abs=0.08)


@pytest.mark.parametrize("replacing", [True, False])
def test_sarsa_is_the_textbooks_with_a_dense_trace(replacing):
    learner = new("sarsa", step_size=0.1, discount=0.9, td_trace=0.8, replacing=replacing)
    q, trace = np.zeros((2, STATES, ACTIONS))
    for step, next_action, feedback in experience():
        # A press counts at once, so it is part of the Q(s', a') of its own step when that repeats the last.
        trace *= 0.9 * 0.8
        if replacing:
            trace[step.obs] = 0
        trace[step.obs, step.action] += 1
        previous = q[step.obs, step.action]
        q += 0.1 * feedback * trace
        later = 0 if step.terminated else 0.9 * q[step.next_obs, next_action]
        q += 0.1 * (step.reward + later - previous) * trace
        trace *= not step.terminated
        feed(learner, step, feedback)
    assert table(learner) == pytest.approx(q)


def test_tamer_shares_a_press_by_the_integral_of_the_delay():
    # The press at 1.0 s is about 0.2 to 0.8 s, of which the steps shown at 0, 0.3 and 0.6 s cover 1/6, 1/2 and 1/3.
    learner = new("tamer", step_size=0.5, silence=0)
    for state in range(4):
        feed(learner, stay(state, 0, 0.3 * state))
    steps, credit = learner.hear(Press(1.0, 1.0))
    assert (steps, credit) == ((0, 1, 2), pytest.approx([1 / 6, 1 / 2, 1 / 3]))
    assert table(learner)[:4, 0] == pytest.approx([1 / 12, 1 / 4, 1 / 6, 0])


def test_infrequent_tamer_regresses_on_the_last_action_and_ignores_silence():
    learner, h = new("infrequent-tamer", step_size=0.3), np.zeros((STATES, ACTIONS))
    for step, _, feedback in experience():
        learner.observe(step)
        if feedback:
            learner.hear(Press(feedback, step.shown_at_s + 0.5))
            h[step.obs, step.action] += 0.3 * (feedback - h[step.obs, step.action])
    assert table(learner) == pytest.approx(h)


def test_tamer_takes_silence_as_zero_once_it_is_final():
    learner = new("tamer", step_size=0.5, silence=1)
    table(learner)[0, 0] = 1
    feed(learner, stay(0, 0, 0.0))
    feed(learner, stay(1, 0, 1.0))
    assert table(learner)[0, 0] == 1
    feed(learner, stay(1, 0, 2.0))
    assert table(learner)[0, 0] == 0.5


def test_the_actor_critic_is_algorithm_1_plus_the_persons_feedback():
    common = {"delay_steps": 0, "preference_limit": None, "trace": 0.0, "td_trace": 0.0, "discount": 0.9}
    learner = new("actor-critic", step_size=0.1, critic_step_size=0.2, press_weight=0.5, **common)
    theta, v = np.zeros((STATES, ACTIONS)), np.zeros(STATES)
    for step, _, feedback in experience():
        delta = step.reward + (0 if step.terminated else 0.9 * v[step.next_obs]) - v[step.obs]
        gradient = np.eye(ACTIONS)[step.action] - np.exp(theta[step.obs]) / np.exp(theta[step.obs]).sum()
        v[step.obs] += 0.2 * delta
        theta[step.obs] += 0.1 * (delta + 0.5 * feedback) * gradient
        feed(learner, step, feedback)
    assert table(learner) == pytest.approx(theta)
    assert table(learner, 1)[:, 0] == pytest.approx(v)


@pytest.mark.parametrize(
    ("method", "settings", "simpler"),
    [
        ("actor-critic", {"reward_weight": 0, "preference_limit": 2}, "coach"),
        ("tamer-rl", {"influence": 0, "combine": "shaping"}, "q-learning"),
    ],
)
def test_a_method_reduces_to_a_simpler_one(method, settings, simpler):
    learner, other = new(method, **settings), new(simpler)
    for step, _, feedback in experience():
        feed(learner, step, feedback)
        feed(other, step, feedback if simpler == "coach" else 0.0)
    assert table(learner) == pytest.approx(table(other))


def test_action_biasing_sways_the_choice_until_it_anneals_and_shaping_changes_q():
    common = {"influence": 4, "anneal": 0.1, "human_step_size": 0.5, "step_size": 1, "discount": 0, "silence": 0}
    biased, shaped = (new("tamer-rl", combine=combine, **common) for combine in ("biasing", "shaping"))
    for learner in (biased, shaped):
        feed(learner, stay(0, 0, 0.0, reward=1.0))
        feed(learner, stay(0, 1, 1.0), feedback=1.0)
        feed(learner, stay(0, 1, 2.0))
    assert (table(biased)[0].tolist(), table(shaped)[0].tolist()) == ([1, 0, 0], [1, 4 * 0.5, 0])
    assert biased.predict(0, deterministic=True)[0] == 1
    feed(biased, Step(1, 0, 0.0, 1, True, False, 3.0))
    assert biased.predict(0, deterministic=True)[0] == 0


def test_advise_multiplies_the_rl_policy_by_the_odds_of_each_press():
    learner = new("advise", consistency=0.8, temperature=0.5, step_size=1, discount=0)
    for number, (action, value) in enumerate([(0, 1), (0, 4), (0, -1), (0, 1), (1, -1)]):
        feed(learner, stay(0, action, number), value)
    feed(learner, stay(0, 2, 5, reward=1.0))
    odds = np.array([4.0**2, 4.0**-1, np.exp(1 / 0.5)])
    assert learner.probabilities(0) == pytest.approx(odds / odds.sum())


@pytest.mark.parametrize(("if_right", "if_wrong"), [(0.1, 0.9), (0.9, 0.1)])
def test_sabl_picks_the_action_that_makes_praise_blame_and_silence_likeliest(if_right, if_wrong):
    learner = new("sabl", error_rate=0.2, silent_if_right=if_right, silent_if_wrong=if_wrong, delay_steps=0)
    likelihood = np.zeros((STATES, ACTIONS))
    for step, _, feedback in experience(60):
        for wanted in range(ACTIONS):
            seems_right = 0.8 if wanted == step.action else 0.2
            praise, blame = seems_right * (1 - if_right), (1 - seems_right) * (1 - if_wrong)
            likelihood[step.obs, wanted] += np.log({1: praise, -1: blame, 0: 1 - praise - blame}[feedback])
        feed(learner, step, feedback)
    feed(learner, stay(0, 0, 60.0))
    scores = table(learner) + learner.tables.rule["mix"] * table(learner, 1)
    assert np.diff(scores) == pytest.approx(np.diff(likelihood))
    assert [learner.predict(state, deterministic=True)[0] for state in range(STATES)] == likelihood.argmax(1).tolist()


@pytest.mark.parametrize(("praise_rate", "blame_rate"), [(0.9, 0.1), (0.1, 0.9)])
def test_i_sabl_infers_the_trainers_strategy(praise_rate, blame_rate):
    env = DogGrid()
    learner = goodbot.make_learner(env.observation_space, env.action_space, "i-sabl", epsilon=0.5, delay_steps=0)
    run_trial(env, learner, make_trainer(env, praise_rate=praise_rate, blame_rate=blame_rate, error_rate=0.2), 100, 0)
    assert learner.strategy == pytest.approx((1 - praise_rate, 1 - blame_rate), abs=0.1)


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "actor-critic", "tamer-rl", "advise"])
def test_a_method_that_uses_reward_learns_with_no_trainer_and_not_without_reward(method):
    steps = []
    for reward_weight in (1.0, 0.0):
        env = FourRooms(move_reward=-0.1)
        learner = goodbot.make_learner(env.observation_space, env.action_space, method, reward_weight=reward_weight)
        steps.append(run_trial(env, learner, make_trainer(env, "silent"), 600, 0).episodes["steps"][-50:].mean())
    assert steps[0] < steps[1] / 3
