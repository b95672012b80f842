"""A page's WebSocket, as the `Viewer` that activities talk to."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from goodbot.web.activity import Activity
from goodbot.web.wire import Encoder, Packet, pass_on

DISMISSED = 4000
"""The close code after which a page does not reconnect."""
TRY_AGAIN = 1013
MAX_BACKLOG = 10_000
"""Messages that may wait for a page that has stopped reading. Past that it is cut off, and reconnects if it can."""


class Connection(Encoder):
    """Sends from a queue, so that a slow page holds nobody up."""

    def __init__(self, socket: WebSocket, link_to: Callable[[str], str], finish: Callable[[], str | None]) -> None:
        self.link_to = link_to
        self._socket = socket
        self._finish = finish
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()
        self._queue: deque[Packet | int] = deque()
        self._unsent_frame: Packet | int | None = None
        self._ready = asyncio.Event()
        self._sending = asyncio.create_task(self._send_all())

    def put(self, packet: Packet | int, is_frame: bool = False) -> None:
        """Queue a packet, or the code with which to close."""
        if threading.get_ident() == self._loop_thread:
            self._enqueue(packet, is_frame)
            return
        with suppress(RuntimeError):  # The loop has closed, and the page with it.
            self._loop.call_soon_threadsafe(self._enqueue, packet, is_frame)

    def acknowledge(self, message_id: str, saved: Future[None]) -> None:
        """Say `saved` once it is true."""
        saved.add_done_callback(lambda _: self.send({"type": "saved", "id": message_id}))

    def dismiss(self, reason: str | None) -> None:
        """Close for good. With no reason, the page stays as it is."""
        if reason is not None:
            self.send({"type": "dismissed", "reason": reason})
        self.put(DISMISSED)

    def move(self, url: str) -> None:
        """Send the browser to another page."""
        self.send({"type": "moved", "to": url})
        self.put(DISMISSED)

    def drop(self) -> None:
        """Close, so that the page connects afresh and resends what is unsaved."""
        self.put(TRY_AGAIN)

    def finish(self) -> None:
        """Go home, or stop the server."""
        self.send({"type": "finished", "home": self._finish()})

    async def closed(self) -> None:
        """Wait until a close has been sent."""
        await self._sending

    async def converse(self, activity: Activity) -> None:
        """Pass the page's messages to an activity until either side closes."""
        try:
            activity.join(self)
            while (packet := await self._socket.receive())["type"] == "websocket.receive" and not self._sending.done():
                pass_on(activity, self, packet.get("text") or "")
        finally:
            self._sending.cancel()
            activity.leave(self)

    def _enqueue(self, packet: Packet | int, is_frame: bool) -> None:
        if len(self._queue) > MAX_BACKLOG:
            self._sending.cancel()
            return
        if is_frame:
            if self._unsent_frame is not None and self._unsent_frame in self._queue:
                self._queue.remove(self._unsent_frame)
            self._unsent_frame = packet
        self._queue.append(packet)
        self._ready.set()

    async def _send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while await self._ready.wait():
                self._ready.clear()
                while self._queue:
                    item = self._queue.popleft()
                    if isinstance(item, int):
                        await self._socket.close(item)
                        return
                    await (self._socket.send_text(item) if isinstance(item, str) else self._socket.send_bytes(item))
