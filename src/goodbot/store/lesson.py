"""One lesson's part of the log."""

import heapq
import json
import platform
import sqlite3
import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from operator import itemgetter
from typing import Any, NamedTuple

from gymnasium import Space

from goodbot.records import Event, Step
from goodbot.spaces import describe, rebuild
from goodbot.store.packing import StepRows
from goodbot.store.writer import Writes

SNAPSHOTS_KEPT = 4
ROWS_AT_A_TIME = 512
CHECK_PENDING_EVERY = 64


class LessonFacts(NamedTuple):
    """A row of the `lessons` table."""

    id: int
    verb: str
    world: str
    simulated: bool
    settings: dict[str, Any]
    spaces: list[dict[str, Any]]
    versions: dict[str, str]
    started_at: str
    participant: str | None = None
    task: str | None = None

    @classmethod
    def new(
        cls, id_: int, verb: str, world: str, settings: dict[str, Any], spaces: Sequence[Space[Any]], simulated: bool
    ) -> "LessonFacts":
        """A lesson that begins now, exactly as it will be read back."""
        described = [describe(space) for space in spaces]
        return cls.from_row(cls(id_, verb, world, simulated, settings, described, _versions(), timestamp()).row())

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "LessonFacts":
        """Decode the row's JSON."""
        return cls._make([*row[:3], bool(row[3]), *map(json.loads, row[4:7]), *row[7:]])

    def row(self) -> tuple[Any, ...]:
        """The reverse of `from_row`."""
        return (*self[:4], *map(json.dumps, self[4:7]), *self[7:])

    @property
    def scope(self) -> str:
        """A name that no lesson in another folder shares, under which a page keeps what is not yet saved."""
        return f"{self.id}@{self.started_at}"

    def step_rows(self) -> StepRows:
        """The packing of this lesson's steps."""
        return StepRows(*map(rebuild, self.spaces))


def read_lessons(reader: sqlite3.Connection, only: int | None = None) -> list[LessonFacts]:
    """Every lesson, oldest first, or only the one with an id."""
    where, values = ("", ()) if only is None else ("WHERE id = ?", (only,))
    rows = reader.execute(f"SELECT {', '.join(LessonFacts._fields)} FROM lessons {where} ORDER BY id", values)
    return [LessonFacts.from_row(row) for row in rows]


def timestamp() -> str:
    """The wall clock, for the record only: nothing learned depends on it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class StoredLesson:
    """A `protocols.LessonLog` in SQLite. What is not yet committed is read from memory. Use it from one thread."""

    def __init__(self, facts: LessonFacts, writer: Writes, reader: sqlite3.Connection) -> None:
        self.facts = facts
        self._writer = writer
        self._reader = reader
        self._rows = facts.step_rows() if facts.spaces else None
        self._ids = {id_ for (id_,) in self._select("id FROM events", "AND id NOT NULL")}
        self._position = self._committed_end()
        self._recent: deque[tuple[int, Step | Event]] = deque()
        self.counts = Counter(dict(self._select("kind, count(*) FROM events", "GROUP BY kind")))
        """How many events of each kind have been added."""

    @classmethod
    def start(cls, facts: LessonFacts, writer: Writes, reader: sqlite3.Connection) -> "StoredLesson":
        """Add a new lesson to the log."""
        writer.add((f"INSERT INTO lessons VALUES ({', '.join('?' * len(facts))})", facts.row()))
        return cls(facts, writer, reader)

    @property
    def position(self) -> int:
        """How many steps and events have been added."""
        return self._position

    @property
    def trouble(self) -> str | None:
        """Why nothing can be committed just now, if so."""
        return self._writer.trouble

    def add_step(self, step: Step, number: int, episode: int) -> None:
        """Append a step."""
        assert self._rows is not None, "a lesson with steps is started with its spaces"
        self._append(step, _ADD_STEP, number, episode, *self._rows.row(step))

    def add_event(self, event: Event) -> Future[None]:
        """Append an event, unless its id is there already. The future completes once it is durable."""
        if event.id not in self._ids:
            data = json.dumps(event.data, allow_nan=False, default=_plain)
            self._append(event._replace(data=json.loads(data)), _ADD_EVENT, event.kind, data, event.id, timestamp())
            self.counts[event.kind] += 1
            if event.id is not None:
                self._ids.add(event.id)
        return self._writer.commit()

    def has(self, event_id: str) -> bool:
        """Whether an event with this id has been added."""
        return event_id in self._ids

    def events(self, start: int = 0) -> list[tuple[int, Event]]:
        """Every event from a position on, with its own position."""
        rows = self._select("position, kind, data, id FROM events", _BETWEEN, start, self._recent_start)
        stored = [(position, Event(kind, json.loads(data), id_)) for position, kind, data, id_ in rows]
        return stored + [(at, entry) for at, entry in self._recent if at >= start and isinstance(entry, Event)]

    def entries(self, start: int = 0) -> Iterator[Step | Event]:
        """The steps and events from a position on."""
        steps, events = self._steps(start), self.events(start)
        entries: Iterator[tuple[int, Step | Event]] = heapq.merge(steps, events, key=itemgetter(0))
        return (entry for _, entry in entries)

    def last_shown_s(self) -> float:
        """When the latest step that was shown began to be, or 0."""
        rows = self._select("shown_at_s FROM steps", "AND shown_at_s NOT NULL ORDER BY position DESC LIMIT 1")
        recent = [entry.shown_at_s or 0.0 for _, entry in self._recent if isinstance(entry, Step)]
        return max([float(rows[0][0]) if rows else 0.0, *recent])

    def add_snapshot(self, snapshot: bytes) -> None:
        """Keep the learner's state as of now, in place of the oldest snapshot."""
        row = (self.facts.id, self._position, snapshot)
        self._writer.add(("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)", row), (_DROP_SNAPSHOTS, row[:1] * 2))

    def snapshot_before(self, position: int) -> tuple[int, bytes] | None:
        """The latest committed snapshot taken at or before a position."""
        clause = "AND position <= ? ORDER BY position DESC LIMIT 1"
        return next(iter(self._select("position, learner FROM snapshots", clause, position)), None)

    @property
    def _recent_start(self) -> int:
        """Everything before this position is committed."""
        return self._recent[0][0] if self._recent else self._position

    def _append(self, entry: Step | Event, statement: str, *values: Any) -> None:
        self._writer.add((statement, (self.facts.id, self._position, *values)))
        self._recent.append((self._position, entry))
        self._position += 1
        if len(self._recent) % CHECK_PENDING_EVERY == 0:
            end = self._committed_end()
            while self._recent and self._recent[0][0] < end:
                self._recent.popleft()

    def _steps(self, start: int) -> Iterator[tuple[int, Step]]:
        if self._rows is None:
            return
        recent = [(at, entry) for at, entry in self._recent if at >= start and isinstance(entry, Step)]
        what, end = f"position, {StepRows.COLUMNS} FROM steps", self._recent_start
        while rows := self._select(what, f"{_BETWEEN} LIMIT {ROWS_AT_A_TIME}", start, end):
            yield from zip([row[0] for row in rows], self._rows.steps([row[1:] for row in rows]), strict=True)
            start = rows[-1][0] + 1
        yield from recent

    def _committed_end(self) -> int:
        ends = (self._select(f"coalesce(max(position) + 1, 0) FROM {table}", "") for table in ("steps", "events"))
        return max(int(rows[0][0]) for rows in ends)

    def _select(self, what: str, clause: str, *values: int) -> list[Any]:
        with _READING:
            query = f"SELECT {what} WHERE lesson = ? {clause}"
            return self._reader.execute(query, (self.facts.id, *values)).fetchall()


def _plain(value: Any) -> Any:
    """A NumPy scalar or array as JSON data."""
    return value.tolist()


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("goodbot", "gymnasium", "numba", "numpy")}
    return {"python": platform.python_version(), **packages}


_READING = threading.Lock()
"""Lessons on different threads share a connection."""
_BETWEEN = "AND position >= ? AND position < ? ORDER BY position"
_ADD_STEP = f"INSERT INTO steps (lesson, position, step, episode, {StepRows.COLUMNS}) VALUES ({', '.join('?' * 16)})"
_ADD_EVENT = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)"
_DROP_SNAPSHOTS = f"""
    DELETE FROM snapshots WHERE lesson = ? AND position NOT IN
    (SELECT position FROM snapshots WHERE lesson = ? ORDER BY position DESC LIMIT {SNAPSHOTS_KEPT})
"""
