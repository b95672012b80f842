"""A lesson's page as a person uses it, and a network that can be slow or cut."""

import asyncio
import json
import threading

import pytest

from goodbot.store.tables import read_tables


class Network:
    """A loopback proxy in front of a test's own server."""

    def __init__(self, url, delay_s=0.0):
        self.delay_s = delay_s
        self.dropping = set()
        """Directions, "up" or "down", in which data now vanishes."""
        self._server_port = int(url.split("/")[2].split(":")[1])
        self._writers = []
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._listener = self._run(asyncio.start_server(self._connect, "127.0.0.1", 0))
        self.url = url.replace(f":{self._server_port}/", f":{self._listener.sockets[0].getsockname()[1]}/")

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def cut(self):
        """Break every connection. New ones work."""

        async def abort():
            while self._writers:
                self._writers.pop().transport.abort()
            self.dropping = set()

        self._run(abort())

    def close(self):
        self._loop.call_soon_threadsafe(self._listener.close)
        self.cut()

    async def _connect(self, client_reader, client_writer):
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self._server_port)
        self._writers += [client_writer, server_writer]
        pumps = self._pump("up", client_reader, server_writer), self._pump("down", server_reader, client_writer)
        await asyncio.gather(*pumps, return_exceptions=True)

    async def _pump(self, direction, reader, writer):
        while data := await reader.read(65536):
            if direction not in self.dropping:
                self._loop.call_later(self.delay_s, lambda data=data: writer.is_closing() or writer.write(data))
        self._loop.call_later(self.delay_s, writer.close)


@pytest.fixture
def network():
    made = []
    yield lambda *arguments: made.append(Network(*arguments)) or made[-1]
    for proxy in made:
        proxy.close()


class Classroom:
    """A teaching page, with the messages that it has received."""

    def __init__(self, page, url):
        self.page = page
        self.messages = []
        page.on("websocket", lambda socket: socket.on("framereceived", self._note))
        page.goto(url)
        self.until_saved()
        self.until(lambda: page.text_content("#action"))

    def _note(self, data):
        self.messages.append(json.loads(data if isinstance(data, str) else data[4 : 4 + int.from_bytes(data[:4])]))

    def received(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    @property
    def frame(self):
        return next(message for message in reversed(self.messages) if message["type"] == "frame")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def until(self, condition):
        for _ in range(6000):
            if condition():
                return
            self.page.wait_for_timeout(10)
        pytest.fail(f"The page never got there. It says: {self.page.text_content('#problem')!r}")

    def until_saved(self):
        self.until(lambda: self.page.text_content("#link") == "✓ Saved")

    def until_step(self, number):
        """Wait until a step is on screen."""
        self.until(lambda: self.frame["step"] is not None and self.frame["step"] >= number)
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def pause(self):
        self.press("Escape")
        self.until(lambda: not self.received("state")[-1]["running"])


@pytest.fixture
def classroom(open_page):
    """`classroom(url)` opens a teaching page and waits until it is ready."""
    return lambda url, **options: Classroom(open_page(**options), url)


@pytest.fixture
def table(tmp_path):
    """`table(name)` is a table of the log that the test's commands wrote."""
    return lambda name: read_tables(tmp_path / "goodbot-data")[name]
