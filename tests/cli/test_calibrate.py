import json

import numpy as np
import pytest

import goodbot
from goodbot.people.raters import panel

FILE = ["--ratings", "ratings.csv", "--value-column", "metres", "--rating-column", "rating", "--scale", "1-7"]


@pytest.fixture(autouse=True)
def ratings(tmp_path):
    rater = panel(1.0, 0.6, 0)[0]
    rows = "".join(f"{value},{rater(value)}\n" for value in np.linspace(0.4, 2, 200))
    (tmp_path / "ratings.csv").write_text(f"metres,rating\n{rows}1.0,\n")


def test_a_file_becomes_a_shield(run, tmp_path):
    code, out, err = run("calibrate", "crowd", *FILE, "--json", "--out", "shield.json", "--plot", "plot.png")
    result = json.loads(out)
    assert (code, result["ratings"], err) == (0, 200, "Skipped 1 blank rating, in row 202.\n")
    assert result["interval"][0] < 1.0 < result["interval"][1] < result["safe_value"]
    assert goodbot.load_shield("shield.json").limit == result["safe_value"]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_wrong_direction_gives_no_shield(run, tmp_path):
    result = json.loads(run("calibrate", *FILE, "--safer", "lower", "--json")[1])
    assert (result["converged"], result["safe_value"]) == (False, None)
    code, _, err = run("calibrate", "crowd", *FILE, "--safer", "lower", "--out", "shield.json")
    assert code == 2
    assert "against the stated direction" in err
    assert not (tmp_path / "shield.json").exists()


def test_a_simulated_study_exports_ratings_that_give_the_same_result(run):
    result = json.loads(run("calibrate", "crowd", "--simulated", "--no-browser", "--json")[1])
    assert result["simulated"]
    assert goodbot.load_shield(result["shield"]).limit == result["safe_value"]
    run("export", "--out", ".")
    options = [*FILE[:3], "value", *FILE[4:], "--safer", "higher", "--low", "0.5", "--high", "2", "--json"]
    assert json.loads(run("calibrate", *options)[1])["interval"] == pytest.approx(result["interval"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give a WORLD"),
        (["crowds"], "lander or crowd"),
        (["crowd", "--low", "3"], "the lower first"),
        (["crowd", "--low", "-1"], "distance"),
        (["crowd", "--method", "best"], "ordinal or lecture"),
        (["crowd", "--out", "nowhere/shield.json"], "folder that exists"),
        (FILE, "--safer"),
        ([*FILE[:-1], "seven", "--safer", "higher"], "such as 1-7"),
        ([*FILE[:-2], "--safer", "higher"], "--scale"),
        (["crowd", *FILE, "--out", "ratings.csv"], "overwrite"),
        (["--ratings", "missing.csv", *FILE[2:]], "Cannot read"),
        ([*FILE[:2], "--clip", "Q1=near", "--scale", "1-7"], "COLUMN=NUMBER"),
    ],
)
def test_bad_input_is_one_line(run, arguments, cause):
    code, out, err = run("calibrate", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_values_in_other_units_than_the_worlds_give_no_shield(run, tmp_path):
    (tmp_path / "ratings.csv").write_text("metres,rating\n" + "60%,7\n80%,4\n100%,1\n" * 5)
    code, _, err = run("calibrate", "lander", *FILE, "--out", "shield.json")
    assert (code, (tmp_path / "shield.json").exists()) == (2, False)
    assert "around 80" in err
