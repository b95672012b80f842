import numpy as np
import polars as pl
import pytest

from goodbot.experiments.robot import reproduce
from goodbot.experiments.robot.lessons import LESSON_S, teach_and_test
from goodbot.experiments.robot.study import COACH, DEFAULT_IN_HALF
from goodbot.experiments.robot.trials import run_trials
from goodbot.people.robot.trainer import CAREFUL
from goodbot.worlds.robot.driving import Action


@pytest.mark.parametrize("behaviour", LESSON_S)
def test_no_single_action_passes_a_test(behaviour):
    outcomes = [each for action in Action for each in run_trials(behaviour, lambda _, a=action: a, range(4))]
    assert not any(outcome.passed for outcome in outcomes)


@pytest.mark.parametrize("behaviour", LESSON_S)
@pytest.mark.parametrize("careful", [COACH, DEFAULT_IN_HALF], ids=lambda condition: condition.name)
def test_it_learns_from_the_trainer_and_not_from_random_presses(careful, behaviour):
    guessing = careful._replace(manner=CAREFUL._replace(slip_rate=0.5))
    taught, control = (
        np.mean([teach_and_test(condition, behaviour, seed, 2).success for seed in range(4)])
        for condition in (careful, guessing)
    )
    assert taught >= 0.6
    assert control <= 0.3


def test_a_quick_study_reports_what_its_table_holds(tmp_path, monkeypatch):
    for behaviour in LESSON_S:
        monkeypatch.setitem(LESSON_S, behaviour, 10)
    verdicts = reproduce(tmp_path, quick=True)
    table = pl.read_csv(tmp_path / "robot_success.csv")
    coach = table.filter(condition="COACH").group_by("behaviour").agg(pl.mean("success"))
    assert {name: row["success"] for name, row in verdicts[0].figures.items()} == dict(coach.iter_rows())
    assert verdicts[0].holds == (coach["success"].min() >= 0.8)
    assert table["condition"].n_unique() == 9
    assert (tmp_path / "robot_paths.png").stat().st_size > 10_000
