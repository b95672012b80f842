"""The programs of three newcomers, each in a clean folder."""

import re
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from goodbot.store.tables import read_tables

EXAMPLES = Path(__file__).parents[1] / "examples"


def output_of(name, folder):
    result = subprocess.run([sys.executable, EXAMPLES / name], cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_student_sees_three_demos_work(tmp_path):
    output = output_of("student.py", tmp_path)
    assert int(re.search(r"four rooms in (\d+) steps", output)[1]) <= 24
    assert 0.8 < float(re.search(r"keep ([\d.]+) m", output)[1]) < 1.5
    assert "delivers the salad" in output


def test_the_engineer_deploys_a_correction_a_limit_and_a_rule(tmp_path):
    output = output_of("engineer.py", tmp_path)
    assert "Arrived in 20 of 20 runs" in output
    assert int(re.search(r"walked for (\d+)%", output)[1]) >= 80
    assert re.search(r"Stepped in on .*: top speed", output)
    assert re.search(r"Stepped in on .*: Never", output)


def test_the_researcher_compares_their_learner_and_pilots_it(tmp_path, serve, open_page):
    assert "tally minus coach" in output_of("researcher.py", tmp_path)
    served = serve("study", EXAMPLES / "pilot.toml", "--workers", 1)
    for _ in range(2):
        page = open_page(served.url)
        page.click("#onward")
        expect(page.locator("#action")).to_have_text("Ready")
        page.keyboard.press("Space")
        expect(page.locator("#strip li").nth(1)).to_be_attached()
        page.keyboard.press("ArrowUp")
        expect(page.locator("#credit")).to_contain_text("Good went to")
        page.keyboard.press("Backspace")
        expect(page.locator("#totals")).to_have_text("0 presses so far")
    assert set(read_tables(tmp_path / "goodbot-data")["lessons"]["method"]) == {"researcher:Tally", "coach"}
