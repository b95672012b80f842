"""The SQLite log and its export."""

import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

from goodbot import Step
from goodbot.errors import GoodbotError
from goodbot.records import Event
from goodbot.spaces import describe, rebuild, vectorizer
from goodbot.store.export import export
from goodbot.store.log import Log
from goodbot.store.tables import read_tables

SPACES = [
    spaces.Discrete(4, start=-2),
    spaces.Box(-np.inf, np.inf, (3,), np.float64),
    spaces.Box(np.float32([0, -np.inf]), np.float32([1, 5])),
    spaces.Box(0, 1, ()),
    spaces.Box(0, 255, (64, 64, 3), np.uint8),
    spaces.MultiBinary([2, 3]),
    spaces.MultiBinary(5),
    spaces.Dict(
        [("z", spaces.MultiDiscrete([3, 4])), ("a", spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, (2,))]))]
    ),
]


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_spaces_and_steps_come_back_exactly(tmp_path, space):
    assert rebuild(describe(space)) == space
    space.seed(0)
    mask = np.array([True, False])
    steps = [
        Step(
            space.sample(), np.int64(1), np.float32(0.5), space.sample(), np.True_, False, at_s, mask, None, 0, "shield"
        )
        for at_s in [None, *np.arange(600.0)]
    ]
    with Log(tmp_path) as log:
        lesson = log.start("teach", "test", {}, spaces=(space, spaces.Discrete(2)))
        for number, step in enumerate(steps):
            lesson.add_step(step, number, 0)
        assert len(list(lesson.entries(100))) == 501
    vector = vectorizer(space)
    with Log(tmp_path) as log:
        for stored, step in zip(log.open(1).entries(), steps, strict=True):
            assert data_equivalence(
                [vector(stored.obs), vector(stored.next_obs)], [vector(step.obs), vector(step.next_obs)], True
            )
            assert stored[1:3] + stored[4:7] + stored[8:] == step[1:3] + step[4:7] + step[8:]
            assert np.array_equal(stored.mask, mask)
    table = read_tables(tmp_path)["steps"]
    assert table["shown_at_s"].to_list() == [step.shown_at_s for step in steps]
    if len(vector(steps[0].obs)) < 100:
        assert np.array_equal(table.select("^obs.*$").to_numpy(), [vector(step.obs) for step in steps])


def test_an_event_is_on_disk_when_its_future_completes_and_counts_once(tmp_path):
    for _ in range(2):
        with Log(tmp_path) as log:
            lesson = log.latest("calibrate", "test", {"a": 1}) or log.start("calibrate", "test", {"a": 1, "b": 2})
            for _ in range(2):
                lesson.add_event(Event("rating", {"value": np.float32(0.5), "rating": np.int64(3)}, "x")).result()
                assert read_tables(tmp_path)["ratings"].select("value", "rating").rows() == [(0.5, 3)]
            assert log.writer._connection.execute("SELECT * FROM pragma_synchronous").fetchone() == (2,)
            assert log.latest("calibrate", "test", {"a": 2}) is None
            assert log.latest("calibrate", "test", {"a": 1}, simulated=True) is None


def test_one_process_owns_a_folder(tmp_path):
    with Log(tmp_path), pytest.raises(GoodbotError, match="Another goodbot"):
        Log(tmp_path)
    Log(tmp_path).close()


@pytest.mark.parametrize(
    ("change", "cause"),
    [("PRAGMA user_version = 2", "Upgrade goodbot"), ("PRAGMA application_id = 7", "not a goodbot log")],
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, change, cause):
    Log(tmp_path).close()
    path = tmp_path / "goodbot.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute(change)
    before = path.read_bytes()
    for opener in (Log, read_tables):
        with pytest.raises(GoodbotError, match=cause):
            opener(tmp_path)
    assert path.read_bytes() == before


def test_typed_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "@home", "-2", 'say "no",\nplease', "naïve"]
    with Log(tmp_path) as log:
        lesson = log.start("repair", "test", {})
        for text in texts:
            lesson.add_event(Event("correction", {"text": text, "success_rate": -1.0}))
    export(tmp_path, tmp_path / "out")
    table = pl.read_csv(tmp_path / "out" / "corrections.csv")
    assert table["text"].to_list() == ["'=1+1", "'@home", *texts[2:]]
    assert set(table["success_rate"]) == {-1}
