"""A worker process: it runs activities, reads the log itself, and sends every write to the server."""

import asyncio
import multiprocessing
import os
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from ctypes import c_longlong
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple, Protocol

from goodbot.errors import GoodbotError, reason_for
from goodbot.store.database import open_for_reading
from goodbot.store.writer import Write, Writes
from goodbot.web.activity import Activity
from goodbot.web.wire import Encoder, Packet, pass_on, refuse
from goodbot.web.workers.channel import Channel

REPORT_EVERY_S = 0.25


class Opened(NamedTuple):
    """An activity, the share of its task that is done (1 or more: all), and how to free what it holds.

    Once it is `full`, its task is done and it takes no more messages.
    """

    activity: Activity
    used: Callable[[], float]
    release: Callable[[], None]
    full: Callable[[], bool] = lambda: False


class Host(Protocol):
    """Makes activities from orders. It is pickled, to reach each worker."""

    @property
    def folder(self) -> Path:
        """The workers' current folder."""

    def warm_up(self, lane: str) -> None:
        """Import and compile what a lane's activities need, before anyone is waiting."""

    def open(self, order: Any, writer: Writes, reader: Connection) -> Opened:
        """The activity that an order asks for."""


def work(link: socket.socket, host: Host, lane: str | None, folder: Path, running: c_longlong) -> None:
    """The process's whole life, after warming up for a `lane` if one is given.

    `running` is shared memory: the key of the activity whose code is running, or 0.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the server stops its workers.
    threading.Thread(target=_exit_with_server, daemon=True).start()
    os.chdir(host.folder)
    if lane is not None:
        host.warm_up(lane)

    async def serve() -> None:
        worker = Worker(host, open_for_reading(folder))
        await asyncio.get_running_loop().connect_accepted_socket(lambda: worker.channel, link)
        while True:
            worker.report()
            await asyncio.sleep(REPORT_EVERY_S)

    with asyncio.Runner(loop_factory=lambda: _MarkingLoop(running)) as runner:
        runner.run(serve())


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


_owner: ContextVar[int] = ContextVar("owner", default=0)


class _MarkingLoop(asyncio.SelectorEventLoop):
    """Shows whose code is running, in timers too, so that the server knows which activity hung or crashed."""

    def __init__(self, running: c_longlong) -> None:
        super().__init__()
        self._running = running

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:  # type: ignore[override]
        return super().call_at(when, self.run_for, _owner.get(), callback, *args, context=context)

    def run_for(self, key: int, callback: Callable[..., object], *args: Any) -> None:
        self._running.value = key
        _owner.set(key)
        try:
            callback(*args)
        finally:
            self._running.value = 0


class _RemoteViewer(Encoder):
    """A page whose socket is in the server."""

    def __init__(self, channel: Channel, number: int, on_fault: Callable[[str], object]) -> None:
        self._channel, self._number, self._on_fault = channel, number, on_fault

    def send_fault(self, message: dict[str, Any], reason: str) -> None:
        self._on_fault(reason)

    def put(self, packet: Packet, is_frame: bool) -> None:
        self._channel.send("put", self._number, packet, is_frame, at_once=is_frame)

    def acknowledge(self, message_id: str, saved: Future[None]) -> None:
        """The writes travel ahead of this, so the server can answer the page as soon as it has committed them."""
        self._channel.send("acknowledge", self._number, message_id, at_once=True)

    def dismiss(self, reason: str) -> None:
        self._channel.send("dismiss", self._number, reason)

    def link_to(self, name: str) -> str:
        raise GoodbotError("This page has no links.")

    def finish(self) -> None:
        raise GoodbotError("This page cannot stop the server.")


class _RemoteWriter:
    """One activity's way to the server's writer."""

    def __init__(self, worker: "Worker", key: int) -> None:
        self._worker, self._key = worker, key
        self.trouble: str | None = worker.trouble

    def add(self, *writes: Write) -> None:
        self._worker.channel.send("write", self._key, writes)

    def commit(self) -> Future[None]:
        future: Future[None] = Future()
        with self._worker.lock:
            self._worker.commits.append(future)
            self._worker.channel.send("commit")
        return future


@dataclass
class _Tenant:
    writer: _RemoteWriter
    opened: Opened | None = None
    early: list[tuple[Callable[..., None], tuple[Any, ...]]] = field(default_factory=list)
    viewers: dict[int, _RemoteViewer] = field(default_factory=dict)
    reported: float | None = None


class Worker:
    """The server calls `open`, `join`, `receive`, `leave`, `close`, `committed` and `troubled`."""

    def __init__(self, host: Host, reader: Connection) -> None:
        self.channel = Channel(self, on_close=lambda: os._exit(0))
        self.commits: deque[Future[None]] = deque()
        self.lock = threading.Lock()
        self.trouble: str | None = None
        self._host, self._reader = host, reader
        self._tenants: dict[int, _Tenant] = {}

    def open(self, key: int, order: Any) -> None:
        """Make an activity, once everything that it may have written before can be read back."""
        tenant = self._tenants[key] = _Tenant(_RemoteWriter(self, key))
        tenant.writer.commit().add_done_callback(lambda _: self._run(key, self._make, key, tenant, order))

    def join(self, key: int, number: int) -> None:
        self._when_open(key, self._join, key, number)

    def receive(self, key: int, number: int, text: str) -> None:
        self._when_open(key, self._receive, number, text)

    def leave(self, key: int, number: int) -> None:
        self._when_open(key, lambda tenant, opened: opened.activity.leave(tenant.viewers.pop(number)))

    def close(self, key: int) -> None:
        self._when_open(key, self._close, key)

    def committed(self) -> None:
        self.commits.popleft().set_result(None)

    def troubled(self, trouble: str | None) -> None:
        self.trouble = trouble
        for tenant in self._tenants.values():
            tenant.writer.trouble = trouble

    def report(self) -> None:
        """Show that this process is alive, and send each share that has changed."""
        changed = {}
        for key, tenant in self._tenants.items():
            if opened := tenant.opened:
                used = 1.0 if opened.full() else min(int(100 * opened.used()) / 100, 1.0)
                if used != tenant.reported:
                    changed[key] = tenant.reported = used
        self.channel.send("alive", changed)

    def _make(self, key: int, tenant: _Tenant, order: Any) -> None:
        tenant.opened = self._host.open(order, tenant.writer, self._reader)
        while tenant.early:
            call, arguments = tenant.early.pop(0)
            call(tenant, tenant.opened, *arguments)

    def _join(self, tenant: _Tenant, opened: Opened, key: int, number: int) -> None:
        later = asyncio.get_running_loop().call_soon_threadsafe
        tenant.viewers[number] = _RemoteViewer(
            self.channel, number, partial(later, self._when_open, key, self._give_up)
        )
        opened.activity.join(tenant.viewers[number])

    def _receive(self, tenant: _Tenant, opened: Opened, number: int, text: str) -> None:
        if opened.full():
            refuse(tenant.viewers[number], text, "This part is over.")
        else:
            pass_on(opened.activity, tenant.viewers[number], text)

    def _close(self, _: _Tenant, opened: Opened, key: int) -> None:
        opened.activity.close()
        opened.release()
        del self._tenants[key]
        self.channel.send("closed", key)

    def _give_up(self, _: _Tenant, opened: Opened, reason: str) -> None:
        opened.activity.close()
        opened.release()
        raise GoodbotError(reason)

    def _when_open(self, key: int, call: Callable[..., None], *arguments: Any) -> None:
        if (tenant := self._tenants.get(key)) is None:
            return
        if tenant.opened is None:
            tenant.early.append((call, arguments))
        else:
            self._run(key, call, tenant, tenant.opened, *arguments)

    def _run(self, key: int, call: Callable[..., None], *arguments: Any) -> None:
        loop = asyncio.get_running_loop()
        assert isinstance(loop, _MarkingLoop)
        try:
            copy_context().run(loop.run_for, key, call, *arguments)
        except Exception as error:  # One activity's fault must not reach the others.
            self._tenants.pop(key, None)
            self.channel.send("failed", key, reason_for(error))
