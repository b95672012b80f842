"""A script that stands in for the teaching page: it reports frames, presses, and resends what is not yet saved."""

import asyncio
import json
import random
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin

import psutil
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

GOODBOT = Path(sys.executable).with_name("goodbot")
WANTED = ("push right", "right", "down")
SLIPS = 0.1


class Server:
    """A serving `goodbot` command, with its workers."""

    def __init__(self, *arguments, port=0):
        command = [GOODBOT, *map(str, arguments), "--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]
        self.port = int(self.url.split("/")[2].split(":")[1])

    def cpu_s(self):
        return sum(sum(process.cpu_times()[:2]) for process in self._family())

    def megabytes(self):
        return sum(process.memory_info().rss for process in self._family()) / 1e6

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            self.process.communicate()

    def _family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]


def open_socket(url):
    address = url.replace("http", "ws", 1).replace("/?", "/ws?")
    return connect(address, compression=None, proxy=None, ping_interval=None, max_queue=None, open_timeout=60)


def read(data):
    return json.loads(data if isinstance(data, str) else data[4 : 4 + int.from_bytes(data[:4])])


async def consent(invitation):
    """The address of a new participant's first stage."""
    url = invitation
    async with open_socket(url) as link:
        await link.send(json.dumps({"type": "consent", "ticket": secrets.token_hex(12)}))
        while (message := read(await link.recv()))["type"] != "moved":
            pass
    return urljoin(url, message["to"])


async def first_frame(url):
    """Wait for a lesson's first frame, and return the address at which it came."""
    while True:
        async with open_socket(url) as link:
            while (message := read(await link.recv()))["type"] not in ("frame", "moved"):
                pass
        if message["type"] == "frame":
            return url
        url = urljoin(url, message["to"])


class Page:
    """Presses at random moments, `presses_per_s` on average, for as long as `teach` runs."""

    def __init__(self, url, seed, presses_per_s=2):
        self.url, self.presses_per_s = url, presses_per_s
        self.frames, self.waits_s, self.saved, self.unsaved, self.scopes = 0, [], [], {}, set()
        self._rng = random.Random(seed)
        self._reports, self._action, self._origin_s = [], None, time.perf_counter()

    async def teach(self):
        while True:
            with suppress(OSError, WebSocketException):
                async with open_socket(self.url) as link:
                    await self._converse(link)
            await asyncio.sleep(self._rng.uniform(0.3, 1))

    async def _converse(self, link):
        timers = []
        try:
            async for data in link:
                if data[:16] == '{"type":"arrows"':  # Large, and of no use to a script.
                    continue
                message = read(data)
                match message["type"]:
                    case "frame":
                        await self._see(link, message)
                    case "saved" if sent := self.unsaved.pop(message["id"], None):
                        self.waits_s.append(time.perf_counter() - sent[0])
                        self.saved.append(message["id"])
                    case "hello":
                        self.scopes.add(message["scope"])
                        self._reports = []
                        for _, text in list(self.unsaved.values()):
                            await link.send(text)
                        timers = [asyncio.create_task(job(link)) for job in (self._stay_alive, self._press)]
                    case "moved":
                        self.url = urljoin(self.url, message["to"])
                    case "ping":
                        await link.send('{"type":"pong"}')
                    case "refused" | "dismissed":
                        raise RuntimeError(message["reason"])
        finally:
            for timer in timers:
                timer.cancel()

    async def _see(self, link, frame):
        self.frames += 1
        if frame["step"] is not None and (not self._reports or frame["step"] != self._reports[-1][0]):
            self._reports = [*self._reports[-63:], (frame["step"], time.perf_counter() - self._origin_s)]
            self._action = frame.get("action")
            await link.send(json.dumps({"type": "shown", "reports": self._reports[-1:]}))

    async def _stay_alive(self, link):
        await asyncio.sleep(self._rng.random())
        with suppress(WebSocketException):
            await link.send('{"type":"start"}')
            while True:
                await link.send('{"type":"alive"}')
                await asyncio.sleep(1)

    async def _press(self, link):
        while True:
            await asyncio.sleep(self._rng.uniform(0.4, 1.6) / self.presses_per_s)
            if self._reports:
                press_id, good = secrets.token_hex(12), (self._action in WANTED) != (self._rng.random() < SLIPS)
                press = {"type": "press", "id": press_id, "value": 1 if good else -1, "exact": False}
                press |= {"at_s": time.perf_counter() - self._origin_s, "on_screen": self._reports[-1][0]}
                text = json.dumps(press | {"reports": self._reports})
                self.unsaved[press_id] = time.perf_counter(), text
                with suppress(WebSocketException):
                    await link.send(text)


class Watch:
    """Frame rates, waits and CPU shares, in percent of a core, from its making to the end of `over`."""

    def __init__(self, server, pages):
        self._server, self._pages = server, pages
        self._before = time.perf_counter(), server.cpu_s(), time.process_time()
        for page in pages:
            page.frames, page.waits_s = 0, []

    async def over(self, seconds):
        await asyncio.sleep(seconds)
        now = time.perf_counter(), self._server.cpu_s(), time.process_time()
        elapsed_s, server_s, clients_s = (after - before for after, before in zip(now, self._before, strict=True))
        self.server_cpu, self.clients_cpu = 100 * server_s / elapsed_s, 100 * clients_s / elapsed_s
        self.frames_per_s = [page.frames / elapsed_s for page in self._pages]
        self.waits_ms = [1000 * wait_s for page in self._pages for wait_s in page.waits_s]
        return self
