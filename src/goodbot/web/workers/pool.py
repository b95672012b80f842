"""The server's side of its worker processes."""

import asyncio
import multiprocessing
import socket
import sys
from collections import Counter
from collections.abc import Callable
from ctypes import c_longlong
from itertools import count
from pathlib import Path
from typing import Any, Literal

from goodbot.store.writer import Write, Writer
from goodbot.web.connection import Connection
from goodbot.web.wire import Packet
from goodbot.web.workers.channel import Channel
from goodbot.web.workers.worker import Host, work

Lane = Literal["paced", "threaded", "suspect"]
"""Workers are kept apart for activities that keep a beat, for those that compute at length in a thread, and for those
that have failed before."""

SUSPECT_WORKERS = 4
STOP_WAIT_S = 5
COLD_START_S = 90
"""The silence that is also allowed while a worker imports and compiles."""
_SPAWN = multiprocessing.get_context("spawn")


class Remote:
    """An activity in a worker. `on_lost` is called with the reason if it was at fault, or else with `None`."""

    def __init__(self, worker: "_Worker", key: int, subject: object, on_lost: Callable[[str | None], None]) -> None:
        self.worker, self.key, self.subject, self.on_lost = worker, key, subject, on_lost
        self.on_used: Callable[[float], None] = lambda _: None
        self.viewers: dict[Connection, int] = {}
        self.may_write = True
        self.closing = False

    def join(self, viewer: Connection) -> None:
        self.viewers[viewer] = number = next(self.worker.pool.numbers)
        self.worker.viewers[number] = viewer
        self.worker.channel.send("join", self.key, number)

    def receive(self, viewer: Connection, text: str) -> None:
        if viewer in self.viewers:
            self.worker.channel.send("receive", self.key, self.viewers[viewer], text, at_once=True)

    def leave(self, viewer: Connection) -> None:
        if number := self.viewers.pop(viewer, None):
            del self.worker.viewers[number]
            self.worker.channel.send("leave", self.key, number)

    def close(self) -> None:
        """Have it write its last entries and go."""
        if not self.closing:
            self.closing = True
            for viewer in list(self.viewers):
                self.leave(viewer)
            self.worker.channel.send("close", self.key)


class Pool:
    """Spreads activities over workers, and replaces a worker that dies or stops answering."""

    def __init__(self, host: Host, folder: Path, writer: Writer, size: int, hang_s: int) -> None:
        self.host, self.folder, self.writer = host, folder, writer
        self.numbers = count(1)
        self._hang_s = hang_s
        self._sizes: dict[Lane, int] = {"paced": size, "threaded": size, "suspect": SUSPECT_WORKERS}
        self._workers: dict[tuple[Lane, int], _Worker] = {}
        self._trouble: str | None = None

    def prepare(self, lane: Lane) -> None:
        """Start a lane's workers and warm them up. A replacement skips that, which could run the code that failed."""
        for place in range(self._sizes[lane]):
            self._workers[lane, place] = _Worker(self, lane, warm_up=True)

    @property
    def ready(self) -> bool:
        """Whether every worker has warmed up."""
        return all(worker.warm or worker.dead for worker in self._workers.values())

    def open(self, subject: object, order: Any, lane: Lane, on_lost: Callable[[str | None], None]) -> Remote:
        """Start an activity. Those with one `subject` write to one lesson, so each queues behind the one before."""
        loads: Counter[object] = Counter(remote.worker for remote in self._remotes())
        place = min(range(self._sizes[lane]), key=lambda place: loads[self._workers.get((lane, place))])
        earlier = [remote.worker for remote in self._remotes() if remote.subject == subject]
        worker = earlier[0] if earlier else self._worker(lane, place)
        remote = Remote(worker, next(self.numbers), subject, on_lost)
        worker.remotes[remote.key] = remote
        worker.channel.send("open", remote.key, order)
        return remote

    def silence(self, subjects: set[int]) -> None:
        """Close these subjects' activities, and drop whatever they still write."""
        for remote in self._remotes():
            if remote.subject in subjects:
                remote.may_write = False
                remote.close()

    def tick(self) -> None:
        """Call once a second. Silence is counted in ticks, so a server that was itself asleep blames nobody."""
        for worker in list(self._workers.values()):
            worker.silent_ticks += 1
            if worker.silent_ticks > (limit_s := self._hang_s + (0 if worker.warm else COLD_START_S)):
                worker.lose(f"It did not answer for {limit_s} s.")
        if self.writer.trouble != self._trouble:
            self._trouble = self.writer.trouble
            for worker in self._workers.values():
                worker.channel.send("troubled", self._trouble)

    async def stop(self) -> None:
        """Let every activity write its last entries, then end the workers."""
        for remote in self._remotes():
            remote.close()
        for _ in range(STOP_WAIT_S * 50):
            if not self._remotes():
                break
            await asyncio.sleep(0.02)
        for worker in self._workers.values():
            worker.kill()

    def _worker(self, lane: Lane, place: int) -> "_Worker":
        if (lane, place) not in self._workers or self._workers[lane, place].dead:
            self._workers[lane, place] = _Worker(self, lane, warm_up=False)
            self._workers[lane, place].channel.send("troubled", self._trouble)
        return self._workers[lane, place]

    def _remotes(self) -> list[Remote]:
        return [remote for worker in self._workers.values() for remote in worker.remotes.values()]


class _Worker:
    """One process. It calls `alive`, `put`, `acknowledge`, `dismiss`, `write`, `commit`, `closed` and `failed`."""

    def __init__(self, pool: Pool, lane: Lane, warm_up: bool) -> None:
        self.pool, self.lane, self._warms_up = pool, lane, warm_up
        self.remotes: dict[int, Remote] = {}
        self.viewers: dict[int, Connection] = {}
        self.warm = self.dead = False
        self.silent_ticks = 0
        self._running = _SPAWN.RawValue(c_longlong)
        ours, theirs = socket.socketpair()
        with theirs:
            arguments = (theirs, pool.host, lane if warm_up else None, pool.folder, self._running)
            self._process = _SPAWN.Process(target=work, args=arguments, name="goodbot worker")
            self._process.start()
        self.channel = Channel(self, on_close=lambda: self.lose("Its process crashed."))
        loop = asyncio.get_running_loop()
        self._connecting = loop.create_task(loop.connect_accepted_socket(lambda: self.channel, ours))

    def alive(self, used: dict[int, float]) -> None:
        self.warm, self.silent_ticks = self.warm or self._warms_up or bool(used), 0
        for key, share in used.items():
            if not self.remotes[key].closing:
                self.remotes[key].on_used(share)

    def put(self, number: int, packet: Packet, is_frame: bool) -> None:
        self.silent_ticks = 0
        if viewer := self.viewers.get(number):
            viewer.put(packet, is_frame)

    def acknowledge(self, number: int, message_id: str) -> None:
        if viewer := self.viewers.get(number):
            viewer.acknowledge(message_id, self.pool.writer.commit())

    def dismiss(self, number: int, reason: str) -> None:
        if viewer := self.viewers.get(number):
            viewer.dismiss(reason)

    def write(self, key: int, writes: tuple[Write, ...]) -> None:
        if key in self.remotes and self.remotes[key].may_write:
            self.pool.writer.add(*writes)

    def commit(self) -> None:
        self.pool.writer.commit().add_done_callback(lambda _: self.channel.send("committed"))

    def closed(self, key: int) -> None:
        del self.remotes[key]

    def failed(self, key: int, reason: str | None) -> None:
        remote = self.remotes.pop(key)
        if not remote.closing:
            remote.close()
            remote.on_lost(reason)

    def lose(self, reason: str) -> None:
        """The process is gone or must go. The activity whose code was running is blamed.

        A thread leaves no such mark, so then they all are, and each gets a worker of its own in which to try again.
        """
        if not self.dead:
            self.kill()
            print(f"goodbot: a worker is being replaced. {reason}", file=sys.stderr, flush=True)
            all_blamed = not self._running.value and self.lane != "paced"
            for key in list(self.remotes):
                self.failed(key, reason if all_blamed or key == self._running.value else None)

    def kill(self) -> None:
        self.dead = True
        self.channel.abort()
        self._process.kill()
        self._process.join()
