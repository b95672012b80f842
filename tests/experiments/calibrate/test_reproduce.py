import polars as pl
import pytest

from goodbot.experiments.calibrate import runs, study


def in_turn(function, jobs, title):
    return [function(*job) for job in jobs]


def test_convergence_is_judged_from_the_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "METHODS", ("lecture",))
    enough, too_few = (study.convergence(in_turn, tmp_path, seeds=1, rounds=rounds)[0] for rounds in (30, 1))
    assert "85% power" in enough.claim
    assert (enough.holds, too_few.holds) == (True, False)
    assert pl.read_csv(tmp_path / "calibrate_convergence.csv")["estimate"][0] == pytest.approx(0.95)


def test_the_shield_prevents_the_collisions_that_a_reckless_robot_causes():
    assert runs.cross_crowds("reckless", None, 40)["collisions_by_robot"] > 0
    assert runs.cross_crowds("reckless", 1.1, 40)["collisions_by_robot"] == 0


def test_the_crowds_verdicts_and_plots(tmp_path):
    assert [verdict.holds for verdict in study.crowd(in_turn, tmp_path, seeds=1, episodes=10)] == [True, True]
    study.plot_rounds(tmp_path / "rounds.png")
    assert {path.name for path in tmp_path.glob("*.png")} == {"rounds.png", "calibrate_interval.png"}


def test_the_lectures_loop_tightens_the_cap(monkeypatch):
    pytest.importorskip("stable_baselines3")
    pytest.importorskip("Box2D")
    monkeypatch.setattr(runs, "ROUND_STEPS", 1)
    monkeypatch.setattr(runs, "TEST_EPISODES", 1)
    first, second = runs.learn_to_land(shield=True, seed=0, rounds=2)
    assert first[1] == pytest.approx(0.95)
    assert second[1] < 0.9
