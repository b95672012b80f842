"""`goodbot teach` and `goodbot export`, run as commands."""

import socket
import subprocess
import sys

import gymnasium as gym
import polars as pl
import pytest

import goodbot
from goodbot.store.log import Log
from goodbot.workflows.evaluate import evaluate

BAD_WORLDS = """
import gymnasium as gym

class Wordy(gym.Env):
    observation_space, action_space = gym.spaces.Text(5), gym.spaces.Discrete(2)

class Broken(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        raise OSError("no\\nlicence")

class Door(gym.Env):
    metadata = {"render_modes": ["rgb_array"]}
    observation_space, action_space = gym.spaces.Discrete(1), gym.spaces.Discrete(3)

    def __init__(self, wanted=0):
        self.target_action = lambda obs: wanted

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 0.0, False, False, {}

class CartPole(Door): ...

def short_door(**options):
    return gym.wrappers.TimeLimit(Door(**options), 20)

class Bare:
    def __init__(self, *spaces, seed): ...
    act = observe = hear = print

gym.register("Wordy-v0", Wordy)
gym.register("Broken-v0", Broken)
"""


def assert_refused(result, cause):
    assert result.returncode == 2, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert cause in result.stderr


def test_a_simulated_lesson_runs_to_the_end_and_exports(goodbot_command, tmp_path):
    result = goodbot_command("teach", "goodbot/FourRooms-v0", "--simulated", "--no-browser")
    assert result.returncode == 0, result.stderr
    assert "simulated trainer" in result.stdout
    learner = goodbot.load_learner(tmp_path / result.stdout.split()[-1])
    assert evaluate(gym.make("goodbot/FourRooms-v0"), learner).terminated == 1

    assert goodbot_command("export", "--out", "tables").returncode == 0
    presses, steps = (pl.read_csv(tmp_path / "tables" / f"{name}.csv") for name in ("presses", "steps"))
    assert f": {presses.height} presses over {steps.height} steps" in result.stdout
    on_screen = presses.join(steps, on=["lesson", "step"])
    assert on_screen.height == presses.height
    assert (on_screen["at_s"] >= on_screen["shown_at_s"]).all()
    assert presses["simulated"].all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("teach MountianCar-v0", "Did you mean MountainCar-v0?"),
        ("teach fourrooms", "Did you mean goodbot/FourRooms-v0?"),
        ("teach Taxi-v3", "Use Taxi-v4"),
        ("teach missing:Thing-v0", "No module named 'missing'"),
        ("teach bad_worlds:Wordy-v0", "Text spaces are not supported"),
        ("teach bad_worlds:Broken-v0 --method coach --port 0", "failed in reset(): OSError: no licence"),
        ("teach bad_worlds:Dor", "Did you mean bad_worlds:Door?"),
        ("teach bad_worlds.py", "write cart:Cart"),
        ("teach MountainCar-v0 --env-arg colour=red", "colour"),
        ("teach MountainCar-v0 --env-arg colour", "KEY=VALUE"),
        ("teach MountainCar-v0 --method caoch", "Did you mean 'coach'?"),
        ("teach MountainCar-v0 --method bad_worlds:Bare --port 0", "also needs interrupt, probabilities"),
        ("teach MountainCar-v0 --frames-per-s 0", "frames a second"),
        ("teach MountainCar-v0 --port http", "--port"),
        ("teach MountainCar-v0 --method coach --data bad_worlds.py/inside", "Cannot write to"),
        ("export --data nowhere", "no goodbot.sqlite in nowhere"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, arguments, cause):
    (tmp_path / "bad_worlds.py").write_text(BAD_WORLDS)
    assert_refused(run(*arguments.split()), cause)


@pytest.mark.parametrize("name", ["Door", "short_door", "CartPole"])
def test_a_class_or_a_function_needs_no_registering(run, tmp_path, name):
    (tmp_path / "bad_worlds.py").write_text(BAD_WORLDS)
    options = ["--env-arg", "wanted=2", "--simulated", "--no-browser", "--minutes", 1, "--out", "door.safetensors"]
    assert run("teach", f"bad_worlds:{name}", *options).returncode == 0
    assert goodbot.load_learner(tmp_path / "door.safetensors").predict(0, deterministic=True)[0] == 2


def test_a_port_or_folder_in_use_gets_one_line(goodbot_command, tmp_path):
    command = ("teach", "goodbot/FourRooms-v0", "--method", "coach", "--no-browser")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(goodbot_command(*command, "--port", taken.getsockname()[1]), "is in use")
    with Log(tmp_path / "goodbot-data"):
        assert_refused(goodbot_command(*command), "Another goodbot")


def test_help_loads_nothing_heavy():
    script = "import sys, goodbot.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numpy", "numba", "scipy", "polars", "starlette", "torch", "matplotlib", "pygame"}


@pytest.mark.parametrize("imports", ["goodbot, gymnasium", "gymnasium, goodbot"])
def test_the_worlds_are_registered_in_either_order_of_import(imports):
    script = f"import {imports}; gymnasium.make('goodbot/FourRooms-v0').reset()"
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)


def test_a_correction_is_never_saved_over_the_policy_that_it_needs(run, tmp_path):
    env = gym.make("CartPole-v1")
    goodbot.make_learner(env.observation_space, env.action_space, "coach").save(path := tmp_path / "p.safetensors")
    before = path.read_bytes()
    result = run("teach", "CartPole-v1", "--policy", path.name, "--out", path, "--simulated", "--no-browser")
    assert_refused(result, "is the policy being corrected")
    assert path.read_bytes() == before


def test_a_new_lesson_leaves_alone_a_policy_that_was_copied_into_its_folder(run, tmp_path):
    env = gym.make("CartPole-v1")
    (data := tmp_path / "copied").mkdir()
    goodbot.make_learner(env.observation_space, env.action_space, "coach").save(path := data / "lesson-1.safetensors")
    before = path.read_bytes()
    options = ["--policy", path, "--data", data, "--simulated", "--no-browser", "--minutes", 0.2]
    assert "lesson-2.safetensors" in run("teach", "CartPole-v1", *options).stdout.splitlines()[-1]
    assert path.read_bytes() == before
