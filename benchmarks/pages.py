"""How long a person waits on each page, in Chromium, on a usual input and on one ten times its size."""

import asyncio
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from inputs import FIELD, NOISE, kitchen, recorded
from playwright.sync_api import sync_playwright
from scripted_page import Server, consent, first_frame
from targets import QUIET_CHROMIUM, Targets, arguments, find_chromium, in_new_folder

TARGETS = {"a press": 100, "an undo": 100, "busy": 50}
"""In ms, and for the page's own thread in percent of the time. Any other wait has `MOST_WAIT_MS`."""
MOST_WAIT_MS = 2000
STUDY = """
title = "Waits"
consent = "Agree?"
completion_code = "DONE"
[[tasks]]
name = "rooms"
verb = "teach"
world = "goodbot/FourRooms-v0"
minutes = 5
"""


class Visit:
    """A page of a running command, and the figures measured on it."""

    def __init__(self, browser, folder, turns):
        self.folder, self.turns, self.figures = folder, turns, {}
        self.page = browser.new_page(viewport={"width": 1200, "height": 800})
        self._devtools = self.page.context.new_cdp_session(self.page)
        self._devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def serve(self, *command):
        return Server(*command, "--data", self.folder)

    @contextmanager
    def waiting(self, name, until):
        """Time what is done inside, up to the repaint at which `until` holds in the page."""
        started = time.perf_counter()
        yield
        self.page.wait_for_function(f"() => {until}")
        self.figures.setdefault(name, []).append(1000 * (time.perf_counter() - started))

    @contextmanager
    def watching(self):
        """Note the share of the time for which the page's thread works."""
        started, before_s = time.perf_counter(), self._worked_s()
        yield
        self.figures["busy"] = [100 * (self._worked_s() - before_s) / (time.perf_counter() - started)]

    def _worked_s(self):
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def text(name):
    return f"document.getElementById('{name}').textContent"


def has(selector):
    return f"document.querySelector('{selector}')"


def teach(visit, *options):
    page = visit.page
    with visit.serve("teach", *options) as server:
        with visit.waiting("opening", text("action")):
            page.goto(server.url)
        presses = int(page.text_content("#totals").split()[0])
        page.keyboard.press("Space")
        page.wait_for_selector("#strip li")
        with visit.watching():
            for turn in range(1, 1 + visit.turns):
                page.wait_for_timeout(330)
                with visit.waiting("a press", f"parseInt({text('totals')}) === {presses + turn}"):
                    page.keyboard.press("ArrowUp" if turn % 2 else "ArrowDown")
        page.keyboard.press("Escape")
        for turn in reversed(range(visit.turns)):
            page.wait_for_timeout(150)
            with visit.waiting("an undo", f"parseInt({text('totals')}) === {presses + turn}"):
                page.keyboard.press("Backspace")


def teach_with(world, option):
    return lambda visit, size: teach(visit, world, "--env-arg", f"{option}={size}", "--frames-per-s", 10)


def teach_on(visit, minutes):
    recorded(visit.folder, minutes)
    teach(visit, NOISE)


def calibrate(visit, people):
    page = visit.page
    with visit.serve("calibrate", "crowd", "--env-arg", f"people={people}") as server:
        with visit.waiting("opening", f"{text('count')} === '1'"):
            page.goto(server.url)
        with visit.watching():
            for turn in range(visit.turns // 3):
                page.wait_for_selector("#scale button[aria-disabled=false]")
                with visit.waiting("the next clip", f"{text('count')} === '{turn + 2}'"):
                    page.keyboard.press("35"[turn % 2])
        with visit.waiting("the results", has("dt")):
            page.click("#switch")


def repair(visit, squares):
    page = visit.page
    with visit.serve("repair", kitchen(visit.folder, squares)) as server:
        with visit.waiting("opening", has("#steps .failed")):
            page.goto(server.url)
        with visit.watching():
            page.wait_for_timeout(300 * visit.turns)
        page.fill("#text", "chop a whole tomato first")
        with visit.waiting("a checked rule", has("#confirm")):
            page.keyboard.press("Enter")
        with visit.waiting("the repair", f"{text('lead')}.includes('Repaired')"):
            page.press("#confirm", "Enter")


def researcher(visit, participants):
    async def enrol(invitation):
        for _ in range(participants):
            await first_frame(await consent(invitation))

    (visit.folder / "study.toml").write_text(STUDY, encoding="utf-8")
    with visit.serve("study", visit.folder / "study.toml", "--workers", 1) as server:
        url = server.process.stdout.readline().split()[-1]
        # Playwright holds this thread's event loop.
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, enrol(server.url)).result()
        with visit.waiting("opening", f"document.querySelectorAll('#people tr').length > {participants}"):
            visit.page.goto(url)
        with visit.watching():
            visit.page.wait_for_timeout(300 * visit.turns)


JOBS = [
    ("teach", "observations", 30, teach_with(NOISE, "width")),
    ("teach", "actions", 10, teach_with(NOISE, "actions")),
    ("teach", "cells", 400, teach_with(FIELD, "cells")),
    ("teach", "minutes so far", 6, teach_on),
    ("calibrate", "people", 2, calibrate),
    ("repair", "squares", 49, repair),
    ("the researcher's page", "participants", 10, researcher),
]


def medians(folder, browser, turns, job, size):
    visit = Visit(browser, folder, turns)
    job(visit, size)
    visit.page.close()
    return {name: statistics.median(values) for name, values in visit.figures.items()}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", metavar="WORD", default="", help="the jobs that have this word")
    options, targets = parser.parse_args(), Targets()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(targets), args=QUIET_CHROMIUM)
        for page, unit, size, job in JOBS:
            if options.only not in f"{page} {unit}" or (options.quick and unit not in ("cells", "squares")):
                continue
            turns = 3 if options.quick else 9
            usual, large = (in_new_folder(medians, browser, turns, job, each) for each in (size, 10 * size))
            for name, figure in large.items():
                label = f"{page}, {name}: {usual[name]:.0f} with {size} {unit}, and with {10 * size}"
                targets.at_most(label, figure, TARGETS.get(name, MOST_WAIT_MS), "%" if name == "busy" else "ms")
    targets.finish()


if __name__ == "__main__":
    main()
