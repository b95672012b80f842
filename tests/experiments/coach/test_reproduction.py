import json

import numpy as np
import polars as pl
import pytest

from goodbot.experiments.coach import environment_reward, lure
from goodbot.experiments.coach.contest import Contender, Contest
from goodbot.experiments.coach.five_episodes import positive_cycles, relapse_rate
from goodbot.experiments.compiled_loop import MOMENT
from goodbot.people.trainer import Habits


def test_one_command_writes_plots_tables_and_verdicts_that_agree(goodbot_command, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")  # Like Windows when output goes to a file, it has no λ.
    result = goodbot_command("reproduce", "coach", "--quick", "--out", "out")
    assert result.returncode == 0, result.stderr
    out = tmp_path / "out"
    verdicts = {one["claim"]: one for one in json.loads((out / "verdicts.json").read_text(encoding="utf-8"))}
    assert {claim.split(":")[0] for claim in verdicts} == {
        *("Figure 2a", "Figure 2b", "Figure 2c", "Lure training", "8x5 grid", "Unlearning test", "Strategies")
    }
    assert result.stdout.count("(simulated)") == len(verdicts)
    assert result.stdout.count("DOES NOT HOLD") == sum(not one["holds"] for one in verdicts.values()) > 0
    assert result.stdout.count("A quick run may be too small") == result.stdout.count("DOES NOT HOLD")

    tables = {plot.stem: pl.read_csv(plot.with_suffix(".csv"), infer_schema_length=None) for plot in out.glob("*.png")}
    assert len(tables) == 6
    assert all(table["simulated"].all() for table in tables.values())
    first_search_seed = pl.read_csv(out / "coach-searches.csv")["first_seed"].min()
    assert max(table["seed"].max() for table in tables.values()) < first_search_seed

    verdict = verdicts["Figure 2c: with a table, SARSA(0.99) does worse than COACH and TAMER"]
    rows = tables["coach-2-five-episodes"].filter(features="a table", trainer="sparing", learner="SARSA(0.99)")
    assert verdict["figures"]["steps"]["SARSA(0.99)"][0] == pytest.approx(rows["steps"].mean())
    for claim in (
        "Lure training: COACH finishes without the lure after a single reward",
        "Lure training: without that reward, COACH does not",
        "Lure training: TAMER does not finish without the lure",
        "Unlearning test: a small reward for staying can make TAMER drive forward",
        "8x5 grid: given the task's reward, Q-learning does best, with the paper's settings",
    ):
        assert verdicts[claim]["holds"], verdicts[claim]


def test_an_unknown_name_is_one_line(goodbot_command):
    result = goodbot_command("reproduce", "couch")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "coach, calibrate, repair, robot, all" in result.stderr


def test_a_search_picks_the_best_and_must_be_as_large_for_each_side():
    def run(contender, seed):
        return {"score": -abs(contender.settings["x"] - 2)}

    wide, narrow = Contender("wide", "coach", {}, {"x": (1, 2, 4)}), Contender("narrow", "coach", {}, {"x": (1,)})
    assert Contest().tune("", [wide], run, lambda one: one["score"], 2)[0].settings == {"x": 2}
    with pytest.raises(ValueError, match="as many candidates"):
        Contest().tune("", [wide, narrow], run, lambda one: one["score"], 2)


def test_a_coach_that_barely_learns_fails_its_claims(tmp_path, monkeypatch):
    feeble = environment_reward.COACH._replace(search={"step_size": [1e-9] * 18})
    monkeypatch.setattr(environment_reward, "COACH", feeble)
    assert not any(verdict.holds for verdict in environment_reward.reproduce(Contest(quick=True), tmp_path))


def test_it_is_the_long_trace_that_makes_the_lure_work():
    outcomes = [lure.teach_by_lure(lure.Protocol(), lure.COACH.given(long_trace=trace), 0) for trace in (0.9999, 0.0)]
    assert outcomes == [{"led": True, "alone": True}, {"led": True, "alone": False}]


def test_cycles_and_relapses_by_hand():
    # To and fro twice, then into a wall: each lap earns +1 and -1, and the wall -1.
    path = np.array([(0, 0, 0, 1), (0, 1, 0, -1), (0, 0, 0, 1), (0, 1, 0, -1), (0, 0, 0, -1), (0, 0, 0, 1)], MOMENT)
    assert positive_cycles(path, Habits()) == 0
    assert positive_cycles(path, Habits(blame_rate=0.5)) == 2
    two_episodes = np.array(
        [(0, 0, 0, 1), (0, 1, 0, 1), (0, 2, 0, -1), (1, 0, 0, 1), (1, 1, 0, -1), (1, 2, 0, -1)], MOMENT
    )
    assert relapse_rate(two_episodes) == 0.5
