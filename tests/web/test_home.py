"""The home page's three demos: from the checkout, and from each kind of install with the core dependencies alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
COMPILING_MS = 240_000
# Permissions do not bind root unless it gives up this capability.
BOUND = ["setpriv", "--bounding-set=-dac_override"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []


def try_the_demos(page, look=lambda page: None):
    def enter(verb):
        page.click(f"a:has(#{verb})", timeout=COMPILING_MS)

    look(page)
    enter("teach")
    expect(page.locator("#action")).to_have_text("Ready")
    page.keyboard.press("Space")
    expect(page.locator("#strip li").nth(1)).to_be_attached()
    page.keyboard.press("ArrowUp")
    expect(page.locator("#credit")).to_contain_text("Good went to")
    page.keyboard.press("Escape")
    look(page)
    page.click("#finish")

    enter("calibrate")
    expect(page.locator("#scale button[aria-disabled=false]").first).to_be_visible(timeout=COMPILING_MS)
    page.keyboard.press("4")
    expect(page.locator("#count")).to_have_text("2")
    page.click("#switch")
    look(page)
    page.click("#finish")

    enter("repair")
    page.fill("#text", "chop a whole tomato first")
    page.keyboard.press("Enter")
    page.click("#confirm", timeout=COMPILING_MS)
    expect(page.locator("#lead")).to_contain_text("Repaired")
    look(page)


def test_the_three_demos(serve, open_page, accessible, table):
    try_the_demos(open_page(serve().url, color_scheme="dark"), accessible)
    assert table("lessons")["verb"].to_list() == ["teach", "calibrate", "repair"]
    assert (table("presses").height, table("ratings").height) == (1, 1)


def test_a_click_before_the_script_has_loaded_does_not_lead_to_a_refusal(serve, open_page):
    page = open_page(serve().url, java_script_enabled=False)
    box = page.locator("#teach").bounding_box()
    page.mouse.click(box["x"] + 10, box["y"] + 10)
    page.wait_for_timeout(300)
    assert "/home/" in page.url


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


def pip(venv, *arguments):
    command = [venv / "bin/python", "-m", "pip", "--quiet", *arguments]
    subprocess.run(command, check=True, env={**os.environ, "PIP_CONSTRAINT": str(ROOT / "constraints.txt")})


@pytest.mark.install
@pytest.mark.timeout(900)
def test_from_a_wheel(venv, serve, open_page, tmp_path):
    pip(venv, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    pip(venv, "install", *tmp_path.glob("goodbot-*.whl"))
    assert subprocess.run([venv / "bin/python", "-c", "import torch"], capture_output=True).returncode == 1
    try_the_demos(open_page(serve(program=[venv / "bin/goodbot"]).url))


@pytest.mark.install
@pytest.mark.timeout(900)
def test_from_git_with_neither_the_install_nor_the_home_folder_writable(venv, serve, open_page, monkeypatch):
    pip(venv, "uninstall", "--yes", "goodbot")
    pip(venv, "install", f"git+{ROOT.as_uri()}")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(venv))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    subprocess.run(["chmod", "-R", "a-w", venv], check=True)
    try:
        assert subprocess.run([*BOUND, "touch", venv / "file"], capture_output=True).returncode == 1
        try_the_demos(open_page(serve(program=[*BOUND, venv / "bin/goodbot"]).url))
    finally:
        subprocess.run(["chmod", "-R", "u+w", venv], check=True)
