"""The WebSocket to rosbridge, on a thread of its own so that it can stop the robot whatever the caller does."""

import asyncio
import atexit
import json
import socket
import struct
import sys
import threading
from collections import defaultdict, deque
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

import numpy as np
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from goodbot.errors import GoodbotError, one_line
from goodbot.worlds.robot import messages
from goodbot.worlds.robot.camera import Picture
from goodbot.worlds.robot.driving import FRAMES_PER_S, Velocity
from goodbot.worlds.robot.features import Features
from goodbot.worlds.robot.guard import Guard
from goodbot.worlds.robot.settings import RobotSettings

CONNECT_TIMEOUT_S = 5.0
_RETRY_S = 0.5
_LEAST_GAP_S = 0.01
_MAX_MESSAGE_BYTES = 2**24
_DISCARD_ON_CLOSE = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


class View(NamedTuple):
    """A picture and its features."""

    picture: Picture
    features: Features


class Link:
    """Holds the latest picture and the latest command. There is no queue, so a reconnect has nothing to replay.

    It reconnects by itself, and stays halted when it does. With `listen_only` it never publishes anything.
    """

    def __init__(self, settings: RobotSettings, listen_only: bool = False) -> None:
        self.settings = settings
        self.vision = settings.vision()
        self.view: View | None = None
        self.arrivals_s: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=1000))
        """When recent messages on each topic came."""
        self.lags_s: dict[str, float] = {}
        """For each topic, its latest message's arrival less its stamp. Only differences between these mean anything."""
        self.topic_types: dict[str, str] | None = None
        """Every topic on the robot, if listening only and rosapi has answered."""
        self._listen_only = listen_only
        self._guard = Guard(settings)
        self._lock = threading.Lock()
        self._clock = messages.CameraClock()
        self._news = asyncio.Event()
        self._closing = False
        # Compiling on the link's thread would hold up its commands.
        self.vision.features(np.zeros((8, 8, 3), np.uint8))
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._stay_connected())
        self._thread = threading.Thread(target=self._run, name="goodbot robot link", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    @property
    def halted(self) -> str | None:
        """Why the robot may not move, or `None` if it may."""
        return self._guard.halted

    @property
    def connected(self) -> bool:
        """Whether rosbridge is answering."""
        return self._guard.link_fault is None

    def fault(self) -> str | None:
        """What would make `release` fail just now."""
        with self._lock:
            return self._guard.fault(perf_counter())

    def want(self, velocity: Velocity) -> None:
        """Set the command. It lapses unless it is set again within `guard.COMMAND_LIFE_S`."""
        with self._lock:
            is_news = self._guard.want(velocity, perf_counter())
        if is_news:
            self._wake()

    def halt(self, reason: str = "The robot is paused.") -> None:
        """Send zero now, and nothing else until `release`."""
        with self._lock:
            self._guard.halt(reason, perf_counter())
        self._wake()

    def release(self) -> None:
        """Allow motion, or raise `GoodbotError` with the reason why not."""
        with self._lock:
            self._guard.release(perf_counter())

    def wait_for_view(self) -> View:
        """The latest view. Only the first call can wait, and it gives the other sensors time to be heard too."""
        if self.view is None:
            deadline_s = perf_counter() + CONNECT_TIMEOUT_S
            while self.fault() and perf_counter() < deadline_s:
                self._thread.join(0.01)
        if self.view is None:
            raise GoodbotError(self.fault())
        return self.view

    def close(self) -> None:
        """Stop the robot, then hang up."""
        atexit.unregister(self.close)
        self.halt()  # First, or the last command that the link's thread sends could be one that moves.
        self._closing = True
        if self.connected:
            self._thread.join(1)
        with suppress(RuntimeError):  # The loop has ended already.
            self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(2)

    def _wake(self) -> None:
        with suppress(RuntimeError):  # The loop has ended already.
            self._loop.call_soon_threadsafe(self._news.set)

    def _run(self) -> None:
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)
        self._loop.close()

    async def _stay_connected(self) -> None:
        address = self.settings.address
        while not self._closing:
            try:
                async with connect(
                    address, proxy=None, compression=None, max_size=_MAX_MESSAGE_BYTES,
                    open_timeout=CONNECT_TIMEOUT_S - 1, ping_interval=0.5, ping_timeout=1.5, close_timeout=0.5,
                ) as connection:  # fmt: skip
                    await self._converse(connection)
            except (OSError, WebSocketException) as error:
                self._lose(f"No link to {address} ({one_line(error)}). Check the address and that rosbridge runs.")
                await asyncio.sleep(_RETRY_S)
        self._lose("The link is closed.")

    def _lose(self, reason: str) -> None:
        with self._lock:
            self._guard.link_fault = reason
            self._guard.halt(reason, perf_counter())

    async def _converse(self, connection: ClientConnection) -> None:
        # Otherwise the system would deliver a dead connection's unsent commands when the network came back.
        connection.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _DISCARD_ON_CLOSE)
        opening = messages.LIST_TOPICS if self._listen_only else messages.advertisement(self.settings)
        for message in [opening, *messages.subscriptions(self.settings)]:
            await connection.send(json.dumps(message))
        self._clock = messages.CameraClock()
        with self._lock:
            self._guard.hear_link(perf_counter())
        listening = asyncio.create_task(self._listen(connection))
        try:
            while not listening.done():
                is_last = self._closing
                await self._send_command(connection)
                if is_last:
                    return
                await asyncio.sleep(_LEAST_GAP_S)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), 1 / FRAMES_PER_S - _LEAST_GAP_S)
            listening.result()
        finally:
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)

    async def _send_command(self, connection: ClientConnection) -> None:
        self._news.clear()
        with self._lock:
            velocity = self._guard.command(perf_counter())
        if velocity is not None and not self._listen_only:
            await connection.send(json.dumps(messages.command(self.settings, velocity)))

    async def _listen(self, connection: ClientConnection) -> None:
        while True:
            text = await connection.recv()
            # What cannot be read counts as not heard, and silence halts the robot.
            with suppress(Exception):
                self._hear(json.loads(text), perf_counter())
            await asyncio.sleep(0)  # A backlog of pictures must not hold up a stop.

    def _hear(self, message: messages.Message, now_s: float) -> None:
        if message["op"] == "service_response":
            self.topic_types = dict(zip(message["values"]["topics"], message["values"]["types"], strict=True))
            return
        topic, body = message["topic"], message["msg"]
        if topic == self.settings.camera_topic:
            self._see(body, now_s)
        with self._lock:
            if topic == self.settings.odometry_topic:
                self._guard.hear_odometry(messages.measured_velocity(body), now_s)
            elif topic == self.settings.hazard_topic:
                self._guard.hear_hazards(messages.hazards(body), now_s)
        self.arrivals_s[topic].append(now_s)
        self.lags_s[topic] = now_s - messages.stamp_s(body)

    def _see(self, image: messages.Message, now_s: float) -> None:
        guard, taken_s = self._guard, self._clock.taken_s(messages.stamp_s(image), now_s)
        if now_s - taken_s > self.settings.camera_timeout_s:
            guard.camera_fault = f"Pictures arrive {now_s - taken_s:.2f} s late. Use smaller ones or a better network."
            return
        try:
            picture = messages.picture(image)
        except ValueError:
            guard.camera_fault = f"The pictures on {self.settings.camera_topic} are not JPEG. Set their format to jpeg."
            return
        self.view = View(picture, self.vision.features(picture))
        guard.picture_taken_s, guard.camera_fault = taken_s, None
