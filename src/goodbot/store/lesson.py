"""One lesson's part of the log."""

import heapq
import json
import sqlite3
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from datetime import UTC, datetime
from itertools import takewhile
from operator import itemgetter
from typing import Any, NamedTuple

from goodbot.records import Event, Step
from goodbot.spaces import rebuild
from goodbot.store.packing import StepRows
from goodbot.store.writer import Writer

SNAPSHOTS_KEPT = 4
ROWS_AT_A_TIME = 512
CHECK_PENDING_EVERY = 256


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

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "LessonFacts":
        """Decode the row's JSON."""
        return cls._make([*row[:3], bool(row[3]), *map(json.loads, row[4:7]), row[7]])

    @property
    def scope(self) -> str:
        """A name that no lesson in another folder shares, under which a page keeps what is not yet saved."""
        return f"{self.id}@{self.started_at}"

    def step_rows(self) -> StepRows:
        """The packing of this lesson's steps."""
        return StepRows(*map(rebuild, self.spaces))


def read_lessons(reader: sqlite3.Connection) -> list[LessonFacts]:
    """Every lesson, oldest first."""
    rows = reader.execute(f"SELECT {', '.join(LessonFacts._fields)} FROM lessons ORDER BY id")
    return [LessonFacts.from_row(row) for row in rows]


def timestamp() -> str:
    """The wall clock, for the record only: nothing learned depends on it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class StoredLesson:
    """A `protocols.LessonLog` in SQLite. What is not yet committed is read from memory. Use it from one thread."""

    def __init__(self, facts: LessonFacts, writer: Writer, reader: sqlite3.Connection) -> None:
        self.facts = facts
        self._writer = writer
        self._reader = reader
        self._rows = facts.step_rows() if facts.spaces else None
        self._events = [
            (position, Event(kind, json.loads(data), id_))
            for position, kind, data, id_ in self._select("position, kind, data, id FROM events", "ORDER BY position")
        ]
        self._ids = {event.id for _, event in self._events if event.id is not None}
        self._position: int = max(self._committed_steps_end(), self._events[-1][0] + 1 if self._events else 0)
        self._recent_steps: deque[tuple[int, Step]] = deque()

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
        row = (self.facts.id, self._position, number, episode, *self._rows.row(step))
        self._writer.add(lambda database: database.execute(_ADD_STEP, row))
        self._recent_steps.append((self._position, step))
        self._position += 1
        if len(self._recent_steps) % CHECK_PENDING_EVERY == 0:
            self._forget_committed_steps()

    def add_event(self, event: Event) -> Future[None]:
        """Append an event, unless its id is there already. The future completes once it is durable."""
        if event.id not in self._ids:
            data = json.dumps(event.data, allow_nan=False, default=_plain)
            row = (self.facts.id, self._position, event.kind, data, event.id, timestamp())
            self._writer.add(lambda database: database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row))
            self._events.append((self._position, event._replace(data=json.loads(data))))
            self._position += 1
            if event.id is not None:
                self._ids.add(event.id)
        return self._writer.commit()

    def has(self, event_id: str) -> bool:
        """Whether an event with this id has been added."""
        return event_id in self._ids

    def events(self) -> list[tuple[int, Event]]:
        """Every event with its position."""
        return self._events[:]

    def entries(self, start: int = 0) -> Iterator[Step | Event]:
        """The steps and events from a position on."""
        events = reversed(list(takewhile(lambda entry: entry[0] >= start, reversed(self._events))))
        entries: Iterator[tuple[int, Step | Event]] = heapq.merge(self._steps(start), events, key=itemgetter(0))
        return (entry for _, entry in entries)

    def last_shown_s(self) -> float:
        """When the latest step that was shown began to be, or 0."""
        row = self._select("shown_at_s FROM steps", "AND shown_at_s NOT NULL ORDER BY position DESC LIMIT 1").fetchone()
        return max([float(row[0]) if row else 0.0, *(step.shown_at_s or 0.0 for _, step in self._recent_steps)])

    def add_snapshot(self, snapshot: bytes) -> None:
        """Keep the learner's state as of now, in place of the oldest snapshot."""
        row = (self.facts.id, self._position, snapshot)

        def write(database: sqlite3.Connection) -> None:
            database.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)", row)
            database.execute(_DROP_OLD_SNAPSHOTS, {"lesson": self.facts.id})

        self._writer.add(write)

    def snapshot_before(self, position: int) -> tuple[int, bytes] | None:
        """The latest committed snapshot taken at or before a position."""
        clause = "AND position <= ? ORDER BY position DESC LIMIT 1"
        found: tuple[int, bytes] | None = self._select("position, learner FROM snapshots", clause, position).fetchone()
        return found

    def _steps(self, start: int) -> Iterator[tuple[int, Step]]:
        if self._rows is None:
            return
        recent = [entry for entry in self._recent_steps if entry[0] >= start]
        end = self._recent_steps[0][0] if self._recent_steps else self._position
        clause = "AND position >= ? AND position < ? ORDER BY position"
        cursor = self._select(f"position, {StepRows.COLUMNS} FROM steps", clause, start, end)
        while rows := cursor.fetchmany(ROWS_AT_A_TIME):
            yield from zip([row[0] for row in rows], self._rows.steps([row[1:] for row in rows]), strict=True)
        yield from recent

    def _committed_steps_end(self) -> int:
        end: int = self._select("coalesce(max(position) + 1, 0) FROM steps", "").fetchone()[0]
        return end

    def _forget_committed_steps(self) -> None:
        end = self._committed_steps_end()
        while self._recent_steps and self._recent_steps[0][0] < end:
            self._recent_steps.popleft()

    def _select(self, what: str, clause: str, *values: int) -> sqlite3.Cursor:
        return self._reader.execute(f"SELECT {what} WHERE lesson = ? {clause}", (self.facts.id, *values))


def _plain(value: Any) -> Any:
    """A NumPy scalar or array as JSON data."""
    return value.tolist()


_ADD_STEP = f"INSERT INTO steps (lesson, position, step, episode, {StepRows.COLUMNS}) VALUES ({', '.join('?' * 16)})"
_DROP_OLD_SNAPSHOTS = f"""
    DELETE FROM snapshots WHERE lesson = :lesson AND position NOT IN
    (SELECT position FROM snapshots WHERE lesson = :lesson ORDER BY position DESC LIMIT {SNAPSHOTS_KEPT})
"""
