import polars as pl

from goodbot.experiments.repair import study
from goodbot.experiments.repair.curves import NO_SHIELD, OURS, SHIELD, recover


def test_only_the_shield_stops_the_failure_and_only_a_new_plan_never_loses():
    table = pl.DataFrame(recover("coffee", 0, 10))
    assert table.filter(condition=OURS)["success"].all()
    assert not table.filter(condition=SHIELD)["failed"].any()
    first = table.filter(condition=NO_SHIELD, episode=1)
    assert (first["failed"].item(), first["success"].item()) == (True, False)


def test_the_reproduction_writes_its_curves_and_judges_them(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "EPISODES", 5)
    verdicts = study.reproduce(tmp_path, quick=True)
    assert [verdict.holds for verdict in verdicts if "first episode" in verdict.claim] == [True] * 3
    assert (tmp_path / "repair-curves.png").exists()
    assert len(pl.read_csv(tmp_path / "repair-curves.csv")) == 2 * 5 * (4 + 4 + 5)
