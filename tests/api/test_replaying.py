"""What can be made of recorded lessons: another method's policy, a Minari dataset and a report."""

import re

import gymnasium as gym
import minari
import numpy as np
import pytest
from scipy import stats

import goodbot
from goodbot.api.replaying import replay
from goodbot.experiments.report.results import Results
from goodbot.store.tables import read_tables
from goodbot.workflows.evaluate import evaluate

ROOMS = "goodbot/FourRooms-v0"
LESSONS = [("coach", 0), ("coach", 1), ("coach", 2), ("tamer", 0), ("tamer", 1)]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    return folder, [
        goodbot.teach(ROOMS, method, trainer="simulated", seed=seed, data=folder) for method, seed in LESSONS
    ]


def test_a_lessons_own_method_learns_exactly_the_same_again(recorded):
    folder, learners = recorded
    for replayed, learner in zip(replay(folder), learners, strict=True):
        assert replayed.learner.snapshot() == learner.snapshot()


def test_the_default_learner_learns_from_a_lesson_that_coach_drove(recorded, goodbot_command, tmp_path):
    result = goodbot_command("replay", "--method", "heed", "--lesson", 1, "--data", recorded[0])
    assert result.returncode == 0, result.stderr
    assert "simulated trainer" in result.stdout
    learner = goodbot.load_learner(tmp_path / re.search(r"Policy: (.*)", result.stdout)[1])
    assert learner.method == "heed"
    assert evaluate(gym.make(ROOMS), learner).terminated == 1


def test_minari_loads_every_step_and_press(recorded, goodbot_command, tmp_path, monkeypatch):
    for _ in range(2):
        name = goodbot_command("export", "--minari", "--data", recorded[0]).stdout.split()[-1]
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "goodbot-export/minari"))
    episodes, tables = list(minari.load_dataset(name).iterate_episodes()), read_tables(recorded[0])
    assert np.concatenate([each.actions for each in episodes]).tolist() == tables["steps"]["action"].to_list()
    assert np.concatenate([each.observations[:-1] for each in episodes]).tolist() == tables["steps"]["obs"].to_list()
    assert sum(each.infos["presses"].sum() for each in episodes) == tables["presses"]["value"].sum()


def test_a_reports_intervals_are_over_lessons(recorded):
    results = Results(recorded[0])
    rows = results.summary(results.measures(f"teach {ROOMS}")).filter(measure="presses").rows()
    counts = np.bincount(read_tables(recorded[0])["presses"]["lesson"])[1:]
    for row, sample, method in zip(rows, (counts[:3], counts[3:]), ("coach", "tamer"), strict=True):
        assert row[1:3] == (f"{method} (simulated)", str(len(sample)))
        expected = sample.mean(), *stats.t.interval(0.95, len(sample) - 1, sample.mean(), stats.sem(sample))
        shown = [float(text.replace(",", "")) for text in (row[3], *row[4].split(" to "))]
        assert shown == pytest.approx(expected, abs=0.51)
