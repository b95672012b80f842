import json

import pytest

from goodbot.store.tables import read_tables

LEVEL = "--t--\r\n/   p\r\n*   -\r\n-----\r\n\r\nSimpleTomato\r\n\r\n1 1\r\n"


@pytest.fixture
def report(run):
    def report_(*arguments):
        finished = run("repair", *arguments, "--json")
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    return report_


@pytest.mark.parametrize(
    ("sentence", "status", "rules"),
    [("don't drive on the carpet", "accepted", 1), ("never move right", "rejected", 0), ("be good", "unclear", 0)],
)
def test_an_answer_without_a_page(report, tmp_path, sentence, status, rules):
    result = report("coffee", "--say", sentence)
    assert (result["status"], len(result["rules"]), result["success_rate"]) == (status, rules, rules)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("level", "status", "reason"),
    [
        (LEVEL, "no_failure", "nothing to repair"),
        (LEVEL.replace("   ", " - ").replace("--t-", "---t"), "rejected", "One cook cannot"),
    ],
    ids=["open", "divided"],
)
def test_a_level_that_needs_or_allows_no_repair_says_so(report, tmp_path, level, status, reason):
    (tmp_path / "level.txt").write_bytes(level.encode())
    result = report("level.txt", "--say", "chop a tomato")
    assert result["status"] == status
    assert reason in result["reason"]
    assert ("not made a rule" in str(result["notes"])) == (status == "no_failure")


def test_rules_are_logged_saved_listed_and_removed(run, report, tmp_path):
    run("repair", "cake", "--say", "use almond flour and no salt", "--out", "cake.json", "--data", "log")
    assert read_tables(tmp_path / "log")["corrections"]["text"][0] == "use almond flour and no salt"
    assert "Rule 2: Never use salt." in run("repair", "cake", "--shield", "cake.json", "--list").stdout
    result = report("cake", "--shield", "cake.json", "--remove", "1")
    assert (result["rules"], result["success_rate"]) == (["Never use salt."], 0)


def test_bad_input_gets_one_line(goodbot_command):
    finished = goodbot_command("repair", "lost.toml", "--json")
    assert (finished.returncode, finished.stdout, finished.stderr.count("\n")) == (2, "", 1)
    assert "lost.toml" in finished.stderr


def test_a_folder_named_after_the_environment_is_not_taken_for_a_kitchen(report, tmp_path):
    (tmp_path / "CliffWalking-v1").mkdir()
    assert report("CliffWalking-v1", "--say", "stay off the cliff")["success_rate"] == 1


def test_a_file_that_cannot_be_written_is_refused_before_the_page_opens(run):
    assert "folder that exists" in run("repair", "salad", "--out", "nowhere/rules.json", "--no-browser").stderr
