"""Fixtures for using goodbot as people do: through its command and through Chromium."""

import os
import shutil
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Each window would load two address bar pages, which costs a second. This list replaces Playwright's, so it repeats it.
UNUSED_FEATURES = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,"
    "LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning"
)
NO_CHROMIUM = "NO CHROMIUM ON PATH: the browser tests did not run. Install Chromium."
AXE = Path(__file__).parents[1] / "node_modules/axe-core/axe.min.js"
GOODBOT = [sys.executable, "-m", "goodbot"]


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        if os.environ.get("CI"):
            pytest.fail(NO_CHROMIUM)
        warnings.warn(NO_CHROMIUM, stacklevel=1)
        pytest.skip(NO_CHROMIUM)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET_CHROMIUM, UNUSED_FEATURES])


@pytest.fixture
def open_page(browser):
    """`open_page(url, **context_options)` is a page in a fresh profile. An error in its scripts fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    contexts, errors = [], []

    def open_(url=None, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1200, "height": 800}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        if url:
            page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def goodbot_command(tmp_path):
    """`goodbot_command(*arguments)` runs the command to its end, in the test's own folder."""

    def run(*arguments):
        return subprocess.run([*GOODBOT, *map(str, arguments)], cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


class Served:
    """A running `goodbot` command and the address that it printed."""

    def __init__(self, program, arguments, folder):
        port = [] if "--port" in arguments else ["--port", "0"]
        command = [*program, *map(str, arguments), "--no-browser", *port]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=folder, encoding="utf-8", **pipes)
        line = next((line for line in self.process.stdout if "://" in line), None)
        assert line, self.process.stderr.read()
        self.url = next(word for word in line.split() if "://" in word)
        self.port = int(self.url.split("/")[2].split(":")[1])

    def next_url(self):
        """The address on the next line that it printed."""
        return self.process.stdout.readline().split()[-1]

    def stop(self):
        """Stop it politely, and return what it printed to standard output and standard error."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.communicate(timeout=60)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve(tmp_path):
    """`serve(*arguments)` starts a serving command in the test's own folder, whose log is in `goodbot-data`."""
    started = []

    def start(*arguments, program=GOODBOT):
        started.append(Served(program, arguments, tmp_path))
        return started[-1]

    yield start
    for served in started:
        if served.process.poll() is None:
            served.kill()


@pytest.fixture(scope="session")
def accessible():
    """`accessible(page)` fails on anything that axe finds. axe comes with the page checks' `npm ci`."""
    if not AXE.exists() and not os.environ.get("CI"):
        warnings.warn("NO AXE: accessibility was not checked. Run `make check` once to install it.", stacklevel=1)
        return lambda page: None
    source = AXE.read_text(encoding="utf-8")

    def check(page):
        page.evaluate("document.getAnimations().forEach((fading) => fading.cancel())")
        page.evaluate(f"() => {{ {source} }}")
        violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        assert not [(each["id"], node["html"], node["failureSummary"]) for each in violations for node in each["nodes"]]

    return check
