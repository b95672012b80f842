"""A page's WebSocket, as the `Viewer` that activities talk to."""

import asyncio
import json
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from goodbot.errors import GoodbotError
from goodbot.web.activity import Activity

DISMISSED = 4000
"""The close code after which a page does not reconnect."""
MAX_BACKLOG = 10_000
"""Messages that may wait for a page that has stopped reading. Past that it is cut off, and reconnects if it can."""


class Connection:
    """Sends from a queue, so that a slow page holds nobody up."""

    def __init__(self, socket: WebSocket, link_to: Callable[[str], str], finish: Callable[[], str | None]) -> None:
        self.link_to = link_to
        self._socket = socket
        self._finish = finish
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()
        self._queue: deque[str | bytes | None] = deque()
        self._unsent_frame: str | bytes | None = None
        self._ready = asyncio.Event()
        self._sending = asyncio.create_task(self._send_all())

    def send(self, message: dict[str, Any], attachment: bytes | None = None) -> None:
        """Queue a message."""
        self._soon(self._enqueue, _encode(message, attachment))

    def show(self, message: dict[str, Any], attachment: bytes | None = None) -> None:
        """Queue a frame, dropping a stale one."""
        self._soon(self._enqueue_frame, _encode(message, attachment))

    def acknowledge(self, message_id: str, saved: Future[None]) -> None:
        """Say `saved` once it is true."""
        saved.add_done_callback(lambda _: self.send({"type": "saved", "id": message_id}))

    def download(self, name: str, contents: bytes) -> None:
        """Have the browser save a file."""
        self.send({"type": "download", "name": name}, contents)

    def dismiss(self, reason: str) -> None:
        """Close for good."""
        self.send({"type": "dismissed", "reason": reason})
        self._soon(self._enqueue, None)

    def finish(self) -> None:
        """Go home, or stop the server."""
        self.send({"type": "finished", "home": self._finish()})

    async def converse(self, make_activity: Callable[[], Activity]) -> None:
        """Pass the page's messages to an activity until either side closes."""
        try:
            activity = make_activity()
        except GoodbotError as error:
            self.dismiss(str(error))
            await self._sending
            return
        try:
            activity.join(self)
            while (packet := await self._socket.receive())["type"] == "websocket.receive" and not self._sending.done():
                self._pass_on(activity, packet.get("text") or "")
        finally:
            self._sending.cancel()
            activity.leave(self)

    def _pass_on(self, activity: Activity, text: str) -> None:
        try:
            activity.receive(self, text)
        except GoodbotError as error:
            self.send({"type": "refused", "id": _id_in(text), "reason": str(error)})
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "message"
            reason = f"A malformed message was ignored ({place}: {first['msg'][:100]}). Reload the page."
            self.send({"type": "refused", "id": _id_in(text), "reason": reason})

    def _soon(self, call: Callable[[Any], None], item: str | bytes | None) -> None:
        if threading.get_ident() == self._loop_thread:
            call(item)
            return
        with suppress(RuntimeError):  # The loop has closed, and the page with it.
            self._loop.call_soon_threadsafe(call, item)

    def _enqueue(self, item: str | bytes | None) -> None:
        if len(self._queue) > MAX_BACKLOG:
            self._sending.cancel()
            return
        self._queue.append(item)
        self._ready.set()

    def _enqueue_frame(self, frame: str | bytes) -> None:
        if self._unsent_frame is not None and self._unsent_frame in self._queue:
            self._queue.remove(self._unsent_frame)
        self._unsent_frame = frame
        self._enqueue(frame)

    async def _send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while await self._ready.wait():
                self._ready.clear()
                while self._queue:
                    item = self._queue.popleft()
                    if item is None:
                        await self._socket.close(DISMISSED)
                        return
                    await (self._socket.send_text(item) if isinstance(item, str) else self._socket.send_bytes(item))


def _encode(message: dict[str, Any], attachment: bytes | None) -> str | bytes:
    """JSON text or, with an attachment, the JSON's length in four bytes, the JSON, and the attachment."""
    data = to_json(message, inf_nan_mode="null", fallback=lambda value: value.tolist())
    return data.decode() if attachment is None else b"".join([len(data).to_bytes(4), data, attachment])


def _id_in(text: str) -> object:
    """A refused message's id, if it has one, so that the page stops resending it."""
    with suppress(ValueError, RecursionError, AttributeError):
        found = json.loads(text).get("id")
        return found if isinstance(found, str) and found.isascii() else None
    return None
