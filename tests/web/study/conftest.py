"""Small studies, and a scripted participant who speaks the pages' protocol."""

import json
import secrets
import time
from contextlib import ExitStack, suppress
from urllib.parse import urljoin

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from goodbot.web.connection import TRY_AGAIN

HEAD = 'title = "Test"\nconsent = "Agree?"\ncompletion_code = "DONE42"\n'
ROOMS = """
[[tasks]]
name = "rooms"
verb = "teach"
world = "goodbot/FourRooms-v0"
method = "coach"
frames_per_s = 20
stop_early = true
"""
PATIENCE_S = 90


class Guest:
    """Follows each move and reconnects after a drop, as a page does. Nothing is resent unless the test resends it."""

    def __init__(self, url, links):
        self.ticket = secrets.token_hex(12)
        self.reports, self.heard = [], []
        self._links = links
        self.open(url)

    def open(self, url):
        self.url, address = url, url.replace("http", "ws", 1).replace("/?", "/ws?")
        self.link = self._links.enter_context(connect(address, proxy=None, max_queue=None, close_timeout=1))

    def send(self, kind, **fields):
        self.link.send(json.dumps({"type": kind, **fields}))

    def until(self, kind, /, **fields):
        """The next message of a type that has these fields."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                data = self.link.recv(deadline - time.monotonic())
            except ConnectionClosed as closed:
                if closed.rcvd is None or closed.rcvd.code != TRY_AGAIN:
                    raise
                self.open(self.url)
                continue
            message = json.loads(data if isinstance(data, str) else data[4 : 4 + int.from_bytes(data[:4])])
            self.heard.append(message)
            self._react(message)
            if message["type"] == kind and fields.items() <= message.items():
                return message

    def _react(self, message):
        if message["type"] == "moved":
            self.link.close()
            self.open(urljoin(self.url, message["to"]))
        elif message["type"] == "frame" and message["step"] is not None and "at_s" in message:
            self.reports.append((message["step"], message["step"] / 20))
            with suppress(ConnectionClosed):
                self.send("shown", reports=self.reports[-1:])

    def consent(self):
        self.until("hello")
        self.send("consent", ticket=self.ticket)
        return self

    def press(self, press_id, value=1):
        """Press about the step on screen, without waiting for the answer."""
        step, at_s = self.reports[-1]
        self.send("press", id=press_id, value=value, at_s=at_s, on_screen=step, exact=True, reports=self.reports[-8:])

    def teach(self, *press_ids):
        """From a lesson's greeting: start it, and make each press about a new step."""
        self.send("start")
        for press_id in press_ids:
            seen = len(self.reports)
            while len(self.reports) == seen:
                self.until("frame")
            self.press(press_id)
            self.until("saved", id=press_id)
        self.send("pause")
        self.until("state", running=False)
        return self


@pytest.fixture
def guest():
    """`guest(url)` is a visitor to a study's link."""
    with ExitStack() as links:
        yield lambda url: Guest(url, links)


@pytest.fixture
def pupil(guest):
    """`pupil(url)` has consented to a study that begins with a lesson, and has been greeted by it."""

    def enter(url):
        visitor = guest(url).consent()
        visitor.until("state")
        return visitor

    return enter


@pytest.fixture
def study(serve, tmp_path):
    """`study(top, tasks)` serves a study with one worker."""

    def start(top="", tasks=ROOMS, port=0, options=()):
        (tmp_path / "study.toml").write_text(HEAD + top + tasks, encoding="utf-8")
        served = serve("study", "study.toml", "--workers", 1, "--port", port, *options)
        served.researcher_url = served.next_url()
        return served

    return start
