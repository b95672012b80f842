import runpy
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot.people.raters import panel
from goodbot.workflows.calibrate.policy import LimitPolicy
from goodbot.workflows.calibrate.presets import CROWD, LANDER
from goodbot.workflows.calibrate.training import Retraining, Training

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_shield.py"
TORQUE = {"shield": {"kind": "action_limit", "low": -1, "high": 1}, "low": 0.2, "high": 2, "safer": "lower"}


def test_the_crowds_shield_is_safer_than_the_estimate_and_its_policy_arrives():
    shield = goodbot.calibrate("crowd", raters="simulated")
    about = shield.to_data()["about"]
    assert about["interval"][0] < 1.0 < about["interval"][1]
    assert shield.limit == about["safe_value"] > about["estimate"]
    env = goodbot.Shielded(gym.make("goodbot/Crowd-v0"), shield)
    obs, over = env.reset(seed=0)[0], False
    while not over:
        obs, _, terminated, truncated, info = env.step(shield.policy.predict(obs)[0])
        over = terminated or truncated
    assert info["is_success"]


def test_two_shields_in_one_study():
    speed = goodbot.Limit({"kind": "action_limit", "name": "speed", "low": -1, "high": 1}, 0.3, 0.95, "lower")
    raters = {"distance": panel(1.0, 0.6, 0), "speed": panel(0.7, -0.25, 0)}
    distance, cap = goodbot.calibrate("crowd", shield=[CROWD.limit, speed], raters=raters, max_ratings=25)
    assert 1.0 < distance.limit < 1.3
    assert 0.58 < cap.limit < 0.7


def test_the_example_with_its_own_world_and_shield(monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), "--simulated"])
    assert 0.9 < runpy.run_path(str(EXAMPLE), run_name="__main__")["shield"].limit < 1.2


def test_no_shield_comes_of_ratings_that_run_backwards():
    with pytest.raises(goodbot.GoodbotError, match="against the stated direction"):
        goodbot.calibrate("crowd", raters=panel(1.0, -0.6, 0), max_ratings=20)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give a shield"),
        ({"shield": TORQUE["shield"], "low": 0.2}, "give high, safer"),
        (TORQUE | {"policy": 3}, "A policy is"),
        (TORQUE | {"scale": (0, 100)}, "1-3, 1-5 or 1-7"),
        (TORQUE | {"raters": "robots"}, "Raters of"),
    ],
)
def test_bad_arguments_are_refused_before_any_training(arguments, cause):
    with pytest.raises(goodbot.GoodbotError, match=cause):
        goodbot.calibrate("Pendulum-v1", **{"raters": "simulated", "train_steps": 10**9} | arguments)


def test_a_trained_policy_is_kept_and_can_be_given_again(tmp_path):
    pytest.importorskip("stable_baselines3")
    options = TORQUE | {"raters": "simulated", "max_ratings": 10}
    trained = goodbot.calibrate(gym.make("Pendulum-v1"), train_steps=1, data=tmp_path, **options)
    again = goodbot.calibrate("Pendulum-v1", policy=tmp_path / "policy-1.safetensors", **options)
    obs = np.float32([1, 0, 3])
    assert (again.limit, again.policy.predict(obs)) == (trained.limit, trained.policy.predict(obs))


def test_the_exported_policy_is_the_trained_one_and_retraining_waits_for_a_new_limit(tmp_path):
    pytest.importorskip("stable_baselines3")
    pytest.importorskip("Box2D")
    training = Training(lambda: gym.make(LANDER.env_id), [LANDER.limit], repeat=3)
    performer, obs = Retraining(training, [0.9], steps=1), np.full(8, 0.1, np.float32)
    performer(obs, [0.9])
    assert training.model.num_timesteps == 0
    action = performer(obs, [0.6])
    assert training.model.num_timesteps > 0
    assert set(training.model.env.env_method("get_limit")) == {0.6}
    seen = training.model.env.normalize_obs(np.float32([*obs, 0.5]))
    assert action == pytest.approx(training.model.predict(seen, deterministic=True)[0], abs=1e-5)
    performer.at([0.6]).save(tmp_path / "policy")
    assert LimitPolicy.load(tmp_path / "policy")(obs, [0.6]).tolist() == action.tolist()
