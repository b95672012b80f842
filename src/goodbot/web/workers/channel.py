"""The pipe between the server and one of its own worker processes."""

import asyncio
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast


class Channel(asyncio.Protocol):
    """`send(name, *arguments)` calls that method of the handler at the other end, in order. Any thread may send."""

    def __init__(self, handler: object, on_close: Callable[[], None]) -> None:
        self._handler, self._on_close = handler, on_close
        self._loop, self._loop_thread = asyncio.get_running_loop(), threading.get_ident()
        self._transport: asyncio.Transport | None = None
        self._unsent: list[tuple[str, tuple[Any, ...]]] = []
        self._unread = bytearray()

    def send(self, name: str, *arguments: Any, at_once: bool = False) -> None:
        """Calls travel together at the end of the event loop's turn, unless one is wanted `at_once`."""
        if threading.get_ident() != self._loop_thread:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self.send, name, *arguments)
            return
        self._unsent.append((name, arguments))
        if at_once:
            self._flush()
        elif len(self._unsent) == 1:
            self._loop.call_soon(self._flush)

    def abort(self) -> None:
        """Send and handle nothing more."""
        if self._transport is not None:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._flush()

    def data_received(self, data: bytes) -> None:
        self._unread += data
        while len(self._unread) >= (end := 4 + int.from_bytes(self._unread[:4])):
            calls = pickle.loads(self._unread[4:end])
            del self._unread[:end]
            for name, arguments in calls:
                getattr(self._handler, name)(*arguments)

    def connection_lost(self, _: Exception | None) -> None:
        self._on_close()

    def _flush(self) -> None:
        if self._unsent and self._transport is not None:
            data, self._unsent = pickle.dumps(self._unsent), []
            if not self._transport.is_closing():
                self._transport.write(len(data).to_bytes(4) + data)
