import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot.api.repairing import Job, say_all
from goodbot.errors import GoodbotError, InputError
from goodbot.worlds.kitchen.env import Kitchen

BALANCE = "never push left when the pole angular velocity is above 0.2"


def last_rewards(env, shield, episodes):
    env, rewards = goodbot.Shielded(env, shield), []
    for seed in range(episodes):
        obs, over = env.reset(seed=seed)[0], False
        while not over:
            obs, reward, terminated, truncated, _ = env.step(shield.policy.predict(obs)[0])
            over = terminated or truncated
        rewards.append(reward)
    return rewards


@pytest.mark.parametrize(
    ("world", "sentence", "prize"),
    [
        ("salad", "chop a whole tomato first", 1),
        ("cake", "use the almond flour instead", 1),
        ("coffee", "don't drive on the carpet", 1),
        ("sandwich", "chop an onion", 1),
        ("Taxi-v4", "never drive into a wall", 20),
    ],
)
def test_one_sentence_gives_a_policy_that_succeeds_at_once(world, sentence, prize):
    env = gym.make(world) if "-" in world else Kitchen(world)
    assert last_rewards(env, goodbot.repair(world, say=sentence), 10) == [prize] * 10


def test_the_stated_success_rate_on_slippery_ice_is_the_real_one():
    session = Job("FrozenLake-v1").begin()
    assert "failure probability is 17.6%" in say_all(session, ["avoid the holes"]).reason
    shield = goodbot.repair("FrozenLake-v1", shield=session.shield, say=[])
    real = np.mean(last_rewards(gym.make("FrozenLake-v1"), shield, 500))
    assert real == pytest.approx(session.now.success_rate, abs=0.06)  # Three standard errors.


def test_a_sentence_that_fails_the_check_raises():
    with pytest.raises(GoodbotError, match="rejected"):
        goodbot.repair("cake", say="use salt")


def test_a_simulated_person_is_asked_until_an_answer_passes():
    class Person:
        def answer(self, failure, last):
            return last.candidates[:1] if last else "hmm"

        def confirm(self, answer):
            return True

    assert [rule.outcome for rule in goodbot.repair("coffee", person=Person()).rules] == ["carpet"]


def test_with_no_model_rules_are_judged_by_runs():
    session = Job("CartPole-v1", lambda obs: 0, min_return=60).begin()
    assert session.consider("never push left when the cart position is above 2").reason.startswith("The rules never")
    answer = say_all(session, [BALANCE.replace("above 0.2", "above 0")])
    assert (answer.status, session.now.proved) == ("accepted", False)
    assert answer.reason.endswith("against 0 with no rules: tested on 50 runs, not proved.")


class Doors(gym.Env):
    """One choice of three doors. It has no model, and only the last door is right."""

    observation_space, action_space = gym.spaces.Box(0, 1, (1,)), gym.spaces.Discrete(3)
    action_names = ("open red", "open green", "open blue")

    def reset(self, *, seed=None, options=None):
        return np.ones(1, np.float32), {}

    def step(self, action):
        return np.ones(1, np.float32), float(action == 2), True, False, {"is_success": action == 2}


def test_a_ban_on_a_policy_that_does_not_fail_is_kept_or_raises():
    assert [rule.action for rule in goodbot.repair(Doors(), lambda obs: 2, say="never open red").rules] == ["open red"]
    for sentence, status in [("never open blue", "rejected.*say “A instead of B”"), ("never knock", "unclear")]:
        with pytest.raises(GoodbotError, match=status):
            goodbot.repair(Doors(), lambda obs: 2, say=sentence)


def test_a_copy_of_an_sb3_policy_is_retrained_inside_the_shield():
    sb3 = pytest.importorskip("stable_baselines3")
    old = sb3.A2C("MlpPolicy", Doors(), learning_rate=0.01, seed=0, device="cpu")
    old.policy.action_net.bias.data[0] = 0.5
    say = "open green instead of opening red"
    with pytest.raises(GoodbotError, match="0 of 50 runs succeed"):
        goodbot.repair(Doors(), old, say=say, retrain_steps=0)
    shield = goodbot.repair(Doors(), old, say=say, retrain_steps=400)
    assert [each.predict(np.ones(1), deterministic=True)[0] for each in (old, shield.policy)] == [0, 2]


@pytest.mark.parametrize(
    ("world", "policy", "cause"),
    [
        ("salat", None, "one of salad"),
        ("CartPole-v1", None, "no policy of its own"),
        ("salad", lambda obs: 99, "chose 99"),
    ],
)
def test_bad_input_is_refused_before_a_log_is_made(tmp_path, world, policy, cause):
    with pytest.raises(InputError, match=cause):
        goodbot.repair(world, policy, say="x", data=tmp_path / "data")
    assert not (tmp_path / "data").exists()
