"""The manual's code runs, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import goodbot

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
NOT_RUN = ("# Needs a person", "# Needs a robot", "# Takes minutes")


def code_in(name):
    return re.findall(r"^```python\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [name for name in PAGES if code_in(name)])
def test_the_code_runs(name, tmp_path):
    for block in code_in(name):
        compile(block, name, "exec")
    (tmp_path / "page.py").write_text(
        "\n".join(b for b in code_in(name) if not b.startswith(NOT_RUN)), encoding="utf-8"
    )
    result = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", PAGES)
def test_the_links_lead_somewhere(name):
    page = PAGES[name]
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], file


def test_every_public_name_is_documented():
    text = PAGES["api.md"].read_text(encoding="utf-8")
    assert [name for name in goodbot.__all__ if f"`{name}" not in text] == []
