"""What `--policy` takes, which is the same for every command."""

import json

import pytest
from stable_baselines3 import PPO

import goodbot

TEACH = ("teach", "CartPole-v1", "--simulated", "--no-browser", "--minutes", 0.5)
CALIBRATE = ("calibrate", "CartPole-v1", "--simulated", "--max-ratings", 10, "--shield", "limit.json")
CALIBRATE += ("--low", 0, "--high", 1, "--safer", "lower")
REPAIR = ("repair", "CartPole-v1", "--min-return", 0)
BOTH = ("--policy", "model", "--policy", "corrected.safetensors")


@pytest.fixture
def result(run):
    def result_(*arguments):
        code, out, err = run(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return result_


@pytest.fixture
def first(result, tmp_path):
    """A model that is named without its .zip, beside a folder of the same name, and a correction of it."""
    PPO("MlpPolicy", "CartPole-v1", seed=0, device="cpu", policy_kwargs={"net_arch": [8]}).save(tmp_path / "model")
    (tmp_path / "model").mkdir()
    (tmp_path / "limit.json").write_text('{"kind": "action_limit", "high": 1}')
    return result(*TEACH, "--policy", "model", "--out", "corrected.safetensors")


def test_a_correction_goes_on_learning_beside_its_policy(first, result, run):
    assert (first["corrects"], first["policy"]) == (["model"], "corrected.safetensors")
    second = result(*TEACH, *BOTH[2:], *BOTH[:2], "--seed", 1)
    assert second["corrects"] == ["model"]
    both = ["model.zip", "corrected.safetensors"]
    went_on = goodbot.load_learner(second["policy"], policy="model.zip")
    assert goodbot.load_learner(second["policy"], policy=both).snapshot() == went_on.snapshot()
    assert (
        goodbot.load_learner(result(*TEACH, *BOTH[:2], "--seed", 1)["policy"], "model").snapshot() != went_on.snapshot()
    )
    assert run("replay", "--lesson", second["lesson"], *BOTH).returncode == 0
    assert goodbot.load_learner("goodbot-replay/lesson-2-heed.safetensors", "model").snapshot() == went_on.snapshot()


def test_a_correction_is_calibrated_and_repaired(first, result):
    assert result(*CALIBRATE, *BOTH)["ratings"] == 10
    assert result(*REPAIR, *BOTH)["status"] == "no_failure"


def test_a_correction_alone_or_beside_another_policy_says_what_to_give(first, run, tmp_path):
    PPO("MlpPolicy", "CartPole-v1", seed=1, device="cpu", policy_kwargs={"net_arch": [8]}).save(tmp_path / "other")
    for command in (TEACH, CALIBRATE, REPAIR):
        assert "--policy MODEL.zip --policy corrected.safetensors" in run(*command, *BOTH[2:]).stderr
        assert "corrects the policy with hash" in run(*command, "--policy", "other", *BOTH[2:]).stderr
        assert "is a saved correction" in run(*command, *BOTH[:2], "--policy", "other").stderr
        assert "Cannot read nothing" in run(*command, "--policy", "nothing").stderr
