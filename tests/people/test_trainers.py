import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot import Step
from goodbot.experiments.trials import run_in_python
from goodbot.people.changes import ChangeOfMind, DiminishingReturns, Improvement, RisingStandard
from goodbot.people.judges import Advantage, Graded, RightOrWrong
from goodbot.people.recipes import make_trainer
from goodbot.people.trainer import Habits, SimulatedTrainer
from goodbot.workflows.evaluate import evaluate
from goodbot.worlds.grids import DogGrid, FourRooms, RussellNorvig

UP, RIGHT, DOWN, LEFT = range(4)


class Fixed:
    """A policy that never learns."""

    def __init__(self, odds):
        self.odds = np.asarray(odds)

    def probabilities(self, obs):
        return self.odds[obs] if self.odds.ndim == 2 else self.odds


def step(obs, action, at_s=0.0, ends=False):
    return Step(obs, action, 0.0, obs, ends, False, at_s)


def answers(opinion, steps=4000, gap_s=1.0, **habits):
    trainer = SimulatedTrainer(lambda step, learner: opinion, Habits(**habits))
    return [trainer.watch(n, step(0, 0, n * gap_s, ends=n == steps // 2), None) for n in range(steps)]


@pytest.mark.parametrize("env", [RussellNorvig(), DogGrid(), gym.make("Taxi-v4")], ids=["slippery", "dog", "taxi"])
def test_the_advantage_agrees_with_a_dense_solve(env):
    model, rng = env.unwrapped.P, np.random.default_rng(0)
    states, actions = len(model), len(model[0])
    moves, rewards = np.zeros((states, actions, states)), np.zeros((states, actions))
    for state, action in np.ndindex(states, actions):
        for chance, end, reward, terminated in model[state][action]:
            moves[state, action, end] += chance * (not terminated)
            rewards[state, action] += chance * reward
    judge = Advantage(env, 0.9)
    for _ in range(2):
        policy = rng.dirichlet(np.ones(actions), states)
        v = np.linalg.solve(np.eye(states) - 0.9 * np.einsum("sa,sat->st", policy, moves), (policy * rewards).sum(1))
        for state in rng.integers(states, size=5).tolist():
            judged = [judge(step(state, action), Fixed(policy)) for action in range(actions)]
            assert judged == pytest.approx(rewards[state] + 0.9 * moves[state] @ v - v[state], abs=1e-9)


def test_grades_run_from_the_worst_action_to_the_best_and_improvement_centres_them():
    env = FourRooms()
    beside_the_goal = env.index_of[9, 0]
    grades = [Graded(env)(step(beside_the_goal, action), None) for action in (RIGHT, UP, LEFT)]
    assert grades == pytest.approx([1, 0, -1], abs=0.01)
    dawdler = Fixed([0, 0, 0, 1])
    gains = [Improvement(Graded(env))(step(beside_the_goal, action), dawdler) for action in (RIGHT, UP, LEFT)]
    assert gains == pytest.approx([2, 1, 0], abs=0.01)


def test_a_target_is_a_function_a_policy_or_a_saved_file(tmp_path):
    env = FourRooms()
    learner = goodbot.teach(env, "coach", trainer=lambda obs: UP, minutes=1)
    learner.save(tmp_path / "up.safetensors")
    for target in (lambda obs: UP, lambda obs: {UP, LEFT}, learner, tmp_path / "up.safetensors"):
        assert [RightOrWrong(target)(step(env.start, action), None) for action in (UP, RIGHT)] == [1, -1]
    assert RightOrWrong(lambda obs: None)(step(0, UP), None) == 0
    steering = RightOrWrong(lambda obs: [0.5])
    assert [steering(step(0, np.array([push])), None) for push in (0.6, 0.9)] == [1, -1]


def test_praise_diminishes_as_an_action_becomes_a_habit_and_blame_does_not():
    judge = DiminishingReturns(RightOrWrong(lambda obs: 0))
    assert [judge(step(0, 0), Fixed([p, 1 - p])) for p in (0.25, 0.75, 0.99)] == [0.75, 0.25, 0]
    assert judge(step(0, 1), Fixed([0.01, 0.99])) == -1


def test_a_middling_action_is_praised_until_the_standard_passes_it():
    judge = RisingStandard(lambda step, learner: 0.5, steps=4, start=0, end=1)
    assert [judge(step(0, 0), None) for _ in range(6)] == [1, 1, 1, -1, -1, -1]


def test_a_change_of_mind():
    judge = ChangeOfMind(RightOrWrong(lambda obs: 0), RightOrWrong(lambda obs: 1), steps=2)
    assert [judge(step(0, 0), None) for _ in range(4)] == [1, 1, -1, -1]


def test_each_habit_has_its_stated_rate():
    assert np.mean([*map(bool, answers(1, praise_rate=0.2, blame_rate=0.9))]) == pytest.approx(0.2, abs=0.02)
    assert np.mean([*map(bool, answers(-1, praise_rate=0.2, blame_rate=0.9))]) == pytest.approx(0.9, abs=0.02)
    assert np.mean([press.value < 0 for (press,) in answers(1, error_rate=0.1)]) == pytest.approx(0.1, abs=0.02)
    assert np.mean([len(presses) > 1 for presses in answers(1, repeat_rate=0.3)]) == pytest.approx(0.3, abs=0.02)
    assert [*map(len, answers(1, steps=6, gap_s=0.25, rest_s=0.6))] == [1, 0, 0, 1, 0, 0]
    assert [*map(len, answers(1, steps=6, later_praise=0))] == [1, 1, 1, 1, 0, 0]
    delays = np.log([press.at_s - n for n, (press,) in enumerate(answers(1, delay_s=0.5, delay_spread=0.3))])
    assert (np.exp(np.median(delays)), delays.std()) == pytest.approx((0.5, 0.3), abs=0.02)


@pytest.mark.parametrize("method", ["coach", None])
def test_a_lure_and_one_reward_teach_the_way(method):
    for seed in range(2):
        learner = goodbot.teach("goodbot/LureRooms-v0", method, trainer="simulated", seed=seed, minutes=3)
        assert evaluate(gym.make("goodbot/LureRooms-v0"), learner, episodes=1, max_steps=40).terminated


def test_the_lure_trainer_presses_only_once_in_the_four_rooms():
    env = gym.make("goodbot/LureRooms-v0")
    learner = goodbot.make_learner(env.observation_space, env.action_space, "coach", features="raw", step_size=0.3)
    episodes = run_in_python(env, learner, make_trainer(env, "lure", practice_steps=30), 5, seed=0).episodes
    assert episodes[["steps", "presses"]].tolist() == [(1, 0), (30, 30), (30, 30), (20, 1), (20, 0)]


@pytest.mark.parametrize(
    ("world", "judge", "settings", "cause"),
    [
        ("goodbot/DogGrid-v0", "advantge", {}, "Did you mean 'advantage'"),
        ("goodbot/DogGrid-v0", "graded", {"error_rate": 2}, "error_rate must be"),
        ("goodbot/DogGrid-v0", "graded", {"target": "a:b"}, "no setting 'target'"),
        ("goodbot/DogGrid-v0", "graded", {"preset": "reel"}, "Did you mean 'real'"),
        ("goodbot/DogGrid-v0", "advantage", {"discount": 1}, "discount = 1"),
        ("goodbot/DogGrid-v0", "right-or-wrong", {"later_target": "math:floor"}, "needs both"),
        ("goodbot/DogGrid-v0", "right-or-wrong", {"target": "no_such_module:best"}, "Cannot import"),
        ("goodbot/DogGrid-v0", "lure", {}, "LureRooms"),
        ("Blackjack-v1", "right-or-wrong", {}, "give the trainer a target"),
        ("CartPole-v1", "advantage", {}, "needs a model"),
    ],
)
def test_a_bad_recipe_is_named(world, judge, settings, cause):
    with pytest.raises(goodbot.GoodbotError, match=cause):
        make_trainer(gym.make(world), judge, **settings)
