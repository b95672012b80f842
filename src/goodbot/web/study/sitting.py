"""A participant at one task, which runs in a worker."""

import hashlib
import time
from collections.abc import Callable

from goodbot.errors import InputError
from goodbot.store.roster import Participant
from goodbot.web.connection import Connection
from goodbot.web.study.hall import Hall, Order
from goodbot.web.study.messages import allowed_in
from goodbot.web.workers.pool import Lane, Remote
from goodbot.workflows.study.tasks import Task

MAX_FAULTS = 3
PING_EVERY_TICKS = 5
NOTE_EVERY_TICKS = 15


def order_for(hall: Hall, participant: Participant, task: Task) -> Order:
    """The seed depends on the study's seed, the participant's slot and the task, and on nothing else."""
    digest = hashlib.sha256(f"{hall.plan.file.seed} {participant.slot} {task.name}".encode()).digest()
    lesson = hall.roster.lesson_for(participant, task.name)
    return Order(lesson, participant.pseudonym, task, seed=int.from_bytes(digest[:3]))


class Sitting:
    """Relays the task's messages, times the connection, and knows when the task is over."""

    def __init__(self, hall: Hall, participant: Participant, task: Task) -> None:
        self._hall, self._participant, self.task = hall, participant, task
        self._allowed = allowed_in(task)
        self._remote: Remote | None = None
        self._viewer: Connection | None = None
        self._used = 0.0
        self._faults = self._ticks = 0
        self._pinged_s: float | None = None
        self._round_trips_ms: list[float] = []
        self.on_change: Callable[[], None] = lambda: None

    @property
    def failed(self) -> bool:
        """Whether it has crashed or hung so often that the participant must be let past it."""
        return self._faults >= MAX_FAULTS

    @property
    def used(self) -> float:
        """The share of the task that is done. A lesson times itself; the others count time with the page open."""
        minutes = None if self.task.verb == "teach" else self.task.minutes
        timed = sum(self._participant.seconds.get(self.task.name, ())) / (60 * minutes) if minutes else 0.0
        return 1.0 if self.failed else min(max(self._used, timed), 1.0)

    def join(self, viewer: Connection) -> None:
        """Open the task if need be, and give it to this page."""
        if self._remote is None:
            order = order_for(self._hall, self._participant, self.task)
            lane: Lane = "suspect" if self._faults else "paced" if self.task.verb == "teach" else "threaded"
            self._remote = self._hall.pool.open(order.lesson, order, lane, self._lost)
            self._remote.on_used = self._progressed
        self._note()
        self._viewer, self._ticks, self._pinged_s, self._round_trips_ms = viewer, 0, None, []
        self._participant.seconds.setdefault(self.task.name, []).append(0.0)
        self._note()
        self._remote.join(viewer)

    def receive(self, viewer: Connection, kind: str, text: str) -> None:
        if kind not in self._allowed:
            raise InputError("That is not part of this study.")
        if self._remote is not None:
            self._remote.receive(viewer, text)

    def leave(self, viewer: Connection) -> None:
        if self._remote is not None:
            self._remote.leave(viewer)
        if viewer is self._viewer:
            self._note()
            self._viewer = None

    def pong(self) -> None:
        """The page has answered a ping."""
        if self._pinged_s is not None:
            self._round_trips_ms.append(1000 * (time.monotonic() - self._pinged_s))
            self._pinged_s = None

    def tick(self) -> None:
        """Call once a second."""
        if self._viewer is None:
            return
        self._participant.seconds[self.task.name][-1] += 1
        if self._ticks % PING_EVERY_TICKS == 0 and self._pinged_s is None:
            self._pinged_s = time.monotonic()
            self._viewer.send({"type": "ping"})
        self._ticks += 1
        if self._ticks % NOTE_EVERY_TICKS == 2:
            self._note()
        self.on_change()

    def close(self) -> None:
        """Free the worker's memory. The next `join` resumes from the log."""
        self._note()
        if self._remote is not None:
            self._remote.close()
        self._remote = self._viewer = None

    def _note(self) -> None:
        if self._viewer is not None:
            self._hall.roster.note_connection(self._participant, self.task.name, self._round_trips_ms)

    def _progressed(self, used: float) -> None:
        self._used = used
        self.on_change()

    def _lost(self, fault: str | None) -> None:
        viewer, self._remote = self._viewer, None
        if fault:
            self._faults += 1
            where = f"{self._participant.pseudonym}'s task {self.task.name}"
            self._hall.tell_researcher(f"{where} failed ({self._faults} of {MAX_FAULTS}). {fault}")
        if viewer is not None:
            viewer.drop()
