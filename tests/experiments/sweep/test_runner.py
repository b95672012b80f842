import importlib
import subprocess
import sys
import time

import gymnasium as gym
import polars as pl
import psutil
import pytest

import goodbot
from goodbot.experiments.sweep.runner import run_experiment
from goodbot.experiments.trials import run_in_python
from goodbot.people.recipes import make_trainer
from goodbot.records import Pace
from goodbot.worlds.grids import RussellNorvig

PLUG_INS = """
import os, pathlib, time
import numpy as np
from goodbot import Press
from goodbot.records import Credit
from chosen import WANTED

class Wanderer:
    def __init__(self, observation_space, action_space, seed=0, odds=1.0):
        self.odds = odds
        if seed == 3 and os.environ.get("FAULT") == "raise":
            raise ZeroDivisionError("no luck")
        if seed == 3 and os.environ.get("FAULT") == "hang":
            pathlib.Path("hanging").touch()
            time.sleep(200)

    def act(self, obs, mask=None):
        return np.random.randint(4) if np.random.random() < self.odds else WANTED

    def observe(self, step):
        pass

    def hear(self, press):
        return Credit()

class Fan:
    def __init__(self, env, seed=0):
        pass

    def watch(self, number, step, learner):
        return [Press(1.0, step.shown_at_s, step=number)] if step.action == WANTED else []
"""
PLAN = """
episodes = 3
seeds = 4
max_steps = 30

[[environments]]
id = "goodbot/RussellNorvig-v0"

[[learners]]
method = "coach"
name = "=COACH $x$"
sweep = { step_size = [0.5, 2], greedy = [false] }

[[learners]]
method = "mine:Wanderer"
settings = { odds = 0.5 }

[[trainers]]
settings = { preset = "real" }

[[trainers]]
judge = "mine:Fan"

[[trainers]]
name = "imitator"
settings = { target = "policies/taught.safetensors" }
"""
SMALL = {
    "episodes": 4,
    "seeds": 3,
    "environments": [{"id": "goodbot/RussellNorvig-v0"}],
    "learners": [{"method": "coach"}],
}


def write_experiment(folder):
    for name, text in {"mine.py": PLUG_INS, "chosen.py": "WANTED = 0", "plan.toml": PLAN}.items():
        (folder / name).write_text(text)
    policy = goodbot.teach(RussellNorvig(), "coach", trainer="simulated", minutes=1)
    policy.save(folder / "policies" / "taught.safetensors")


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The results of one worker that nothing interrupts."""
    folder = tmp_path_factory.mktemp("reference")
    write_experiment(folder)
    run_experiment(folder / "plan.toml", folder / "out", workers=1)
    return folder / "out"


def test_one_tidy_table_and_a_plot_for_each_trainer(reference):
    table = pl.read_csv(reference / "results.csv")
    assert table.columns == [
        *("environment", "learner", "trainer", "learner.step_size", "learner.greedy", "condition", "seed"),
        *("episode", "reward", "steps", "presses", "simulated"),
    ]
    assert table.n_unique(["condition", "seed", "episode"]) == len(table) == 3 * 3 * 4 * 3
    assert table["learner"].unique().sort().to_list() == ["'=COACH $x$", "mine:Wanderer"]
    assert table["steps"].max() == 30
    assert table["simulated"].all()
    assert len(list(reference.glob("curves-*.png"))) == 3


def test_a_row_is_what_a_lesson_with_that_seed_gives(tmp_path):
    table = run_experiment({**SMALL, "first_seed": 5, "trainers": [{"settings": {"preset": "real"}}]}, tmp_path).table
    env = RussellNorvig()
    learner = goodbot.make_learner(env.observation_space, env.action_space, "coach", seed=6)
    lesson = run_in_python(env, learner, make_trainer(env, "right-or-wrong", 6, preset="real"), 4, 6, Pace(1.25))
    assert table.filter(seed=6).select("reward", "steps", "presses").rows() == lesson.episodes.tolist()


def test_only_what_an_edit_adds_or_changes_is_run_again(tmp_path):
    first = run_experiment(SMALL, tmp_path)
    more = run_experiment({**SMALL, "seeds": 5, "learners": [{"method": "tamer"}, {"method": "coach"}]}, tmp_path)
    assert (first.reused, more.reused, more.runs) == (0, 3, 10)
    assert more.table.filter(pl.col("seed") < 3, learner="coach")["reward"].equals(first.table["reward"])
    assert run_experiment({**SMALL, "max_steps": 5}, tmp_path).reused == 0
    assert run_experiment(SMALL, tmp_path, resume=False).reused == 0


def test_after_a_kill_it_resumes_to_the_same_numbers_on_more_workers(reference, tmp_path, goodbot_command, monkeypatch):
    write_experiment(tmp_path)
    monkeypatch.setenv("FAULT", "hang")
    process = subprocess.Popen([sys.executable, "-m", "goodbot", "run", "plan.toml", "--workers", "1"], cwd=tmp_path)
    while not (tmp_path / "hanging").exists():
        assert process.poll() is None
        time.sleep(0.1)
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    while any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers):
        time.sleep(0.1)

    monkeypatch.delenv("FAULT")
    resumed = goodbot_command("run", "plan.toml", "--workers", "2")
    assert "of them done before" in resumed.stdout, resumed.stderr
    assert "simulated trainer" in resumed.stdout
    assert (tmp_path / "results/plan/results.csv").read_bytes() == (reference / "results.csv").read_bytes()


def test_an_edited_plug_in_is_run_again_and_its_error_is_one_line(tmp_path, goodbot_command, monkeypatch, reference):
    write_experiment(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/runs.sqlite").write_bytes((reference / "runs.sqlite").read_bytes())
    monkeypatch.setenv("FAULT", "raise")
    assert "36 of them done before" in goodbot_command("run", "plan.toml", "--out", "out").stdout
    (tmp_path / "chosen.py").write_text("WANTED = 1  # A module that the plug-in imports.")
    failed = goodbot_command("run", "plan.toml", "--out", "out", "--workers", "1")
    assert failed.returncode == 2
    assert failed.stderr == "goodbot: learners[2]: ZeroDivisionError: no luck (mine.py, line 12).\n"


def test_a_real_local_ray_gives_the_same_numbers(reference, tmp_path, goodbot_command):
    pytest.importorskip("ray")
    (tmp_path / "study").mkdir()
    write_experiment(tmp_path / "study")
    result = goodbot_command("run", "study/plan.toml", "--ray", "local", "--workers", "1", "--out", "out")
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out/results.csv").read_bytes() == (reference / "results.csv").read_bytes()


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(goodbot.GoodbotError, match=r"Cannot write to .*taken"):
        run_experiment(SMALL, tmp_path / "taken")


def test_runs_from_a_saved_policy_differ_by_seed(tmp_path):
    env = gym.make("goodbot/FourRooms-v0")
    goodbot.make_learner(env.observation_space, env.action_space, "coach").save(tmp_path / "start.safetensors")
    learners = [{"method": "coach", "settings": {"policy": str(tmp_path / "start.safetensors")}}]
    table = run_experiment({**SMALL, "environments": [{"id": env.spec.id}], "learners": learners}, tmp_path).table
    assert table.filter(episode=1)["steps"].n_unique() > 1


def test_a_target_edited_between_two_calls_is_the_one_that_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = {**SMALL, "max_steps": 20, "trainers": [{"settings": {"target": "wishes:wanted"}}]}
    (tmp_path / "wishes.py").write_text("def wanted(obs): return None")
    assert run_experiment(plan, "out").table["presses"].sum() == 0
    assert "wishes" not in sys.modules
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("wishes")  # As a notebook may.
    (tmp_path / "wishes.py").write_text("def wanted(obs): return 1")
    table = run_experiment(plan, "out").table
    del sys.modules["wishes"]
    assert table["presses"].equals(table["steps"])


SLIPS = """
import time
from goodbot import Press

class Trainer:
    def __init__(self, env, seed, answer):
        self.answer = answer

    def watch(self, number, step, learner):
        answers = {"nothing": None, "number": [1.0], "early": [Press(1, -0.3)], "clock": [Press(1, time.time())]}
        return answers[self.answer]

def word(obs):
    return "up"
"""


@pytest.mark.parametrize(
    ("trainer", "words"),
    [
        ({"judge": "slips:Trainer", "settings": {"answer": "nothing"}}, "gave None. Return a list of Press"),
        ({"judge": "slips:Trainer", "settings": {"answer": "number"}}, "Return a list of Press"),
        ({"judge": "slips:Trainer", "settings": {"answer": "early"}}, "Use step.shown_at_s plus"),
        ({"judge": "slips:Trainer", "settings": {"answer": "clock"}}, "Use step.shown_at_s plus"),
        ({"settings": {"target": "slips:word"}}, "gave 'up'. Return an action from 0 to 3"),
        ({"settings": {"target": "__main__:wanted"}}, "cannot import __main__"),
        ({"sweep": {"diminishing_returns": [True, "False"]}}, "sweep.diminishing_returns: 'False' is text"),
    ],
)
def test_a_slip_in_a_trainer_is_named_before_any_work(tmp_path, monkeypatch, trainer, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slips.py").write_text(SLIPS)
    with pytest.raises(goodbot.GoodbotError, match=words):
        run_experiment({**SMALL, "trainers": [trainer]}, "out")
    assert not (tmp_path / "out").exists()
