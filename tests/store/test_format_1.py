"""A log of format 1, which every later version must open whole. Never regenerate it.

Two scripted participants took the example study, one with each of its methods.
"""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import goodbot
from goodbot.api.hosting import StudyHost
from goodbot.api.replaying import replay
from goodbot.experiments.report.page import write_report
from goodbot.store.export import export
from goodbot.store.log import Log
from goodbot.store.roster import Roster
from goodbot.store.tables import read_tables
from goodbot.web.study.hall import Order
from goodbot.workflows.study.plan import Plan

COUNTS = {"participants": 2, "stages": 26, "answers": 8, "connections": 10, "withdrawals": 0, "lessons": 8, "steps": 7}
COUNTS |= {"presses": 5, "undone_presses": 0, "episodes": 2, "placements": 0, "ratings": 4, "corrections": 4}
START = 94
AT_THE_START = {"heed": [0.0002, 0.0002, 0.0002, 0.9994], "coach": [0.3189, 0.3189, 0.0432, 0.3189]}


@pytest.fixture
def folder(tmp_path):
    packed = Path(__file__).with_name("format_1.sqlite.xz").read_bytes()
    (tmp_path / "goodbot.sqlite").write_bytes(lzma.decompress(packed))
    return tmp_path


def query(folder, statement):
    with closing(sqlite3.connect(folder / "goodbot.sqlite")) as database:
        return database.execute(statement).fetchall()


def test_it_exports_reports_and_replays(folder):
    assert export(folder, folder / "out") == COUNTS
    assert read_tables(folder)["presses"]["value"].to_list() == [1, -1, 4, -1, -1]
    assert "The robot understood my feedback." in write_report(folder, folder).read_text(encoding="utf-8")
    assert sorted(each.presses for each in replay(folder, "tamer") if each.presses) == [2, 3]


def test_its_learners_have_the_policies_that_they_had(folder):
    latest = "SELECT learner, max(position) FROM snapshots JOIN lessons ON id = lesson WHERE task = 'rooms' GROUP BY id"
    policies = {}
    for contents, _ in query(folder, latest):
        (folder / "learner").write_bytes(contents)
        learner = goodbot.load_learner(folder / "learner")
        policies[learner.method] = pytest.approx(learner.probabilities(START).tolist(), abs=1e-3)
    assert policies == AT_THE_START


def test_its_study_can_go_on_and_every_task_resumes(folder):
    ((recorded,),) = query(folder, "SELECT plan FROM plans")
    plan = Plan(json.loads(recorded)["file"], folder)
    seeds = dict(query(folder, "SELECT id, coalesce(json_extract(settings, '$.seed'), 0) FROM lessons"))
    with Log(folder) as log:
        for person in Roster(log, {"design": plan.design()}).participants.values():
            for name, lesson in person.lessons.items():
                order = Order(lesson, person.pseudonym, plan.tasks[person.condition][name], seeds[lesson])
                opened = StudyHost(plan).open(order, log.writer, log.reader)
                assert (opened.used() >= 1) == (name != "practice")
                opened.release()
