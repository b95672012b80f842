"""The SQLite file: its layout, its format version, and opening it."""

import sqlite3
from pathlib import Path

from goodbot.errors import GoodbotError, InputError

FILE_NAME = "goodbot.sqlite"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"gbot")
WAIT_S = 60
"""How long a commit may wait while the file is being rewritten after a withdrawal."""

SCHEMA = f"""
BEGIN;
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY, verb TEXT NOT NULL, world TEXT NOT NULL, simulated INTEGER NOT NULL,
    settings TEXT NOT NULL, spaces TEXT NOT NULL, versions TEXT NOT NULL, started_at TEXT NOT NULL,
    participant TEXT REFERENCES participants ON DELETE CASCADE, task TEXT
);
CREATE TABLE steps (
    lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE, position INTEGER NOT NULL,
    step INTEGER NOT NULL, episode INTEGER NOT NULL,
    obs BLOB NOT NULL, action BLOB NOT NULL, reward REAL NOT NULL, next_obs BLOB NOT NULL,
    terminated INTEGER NOT NULL, truncated INTEGER NOT NULL, shown_at_s REAL,
    mask BLOB, next_mask BLOB, proposed_action BLOB, chosen_by TEXT NOT NULL, probability REAL,
    PRIMARY KEY (lesson, position)
);
CREATE TABLE events (
    lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE, position INTEGER NOT NULL,
    kind TEXT NOT NULL, data TEXT NOT NULL, id TEXT, logged_at TEXT NOT NULL,
    PRIMARY KEY (lesson, position), UNIQUE (lesson, id)
);
CREATE INDEX events_by_kind ON events (kind, lesson);
CREATE TABLE snapshots (
    lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE, position INTEGER NOT NULL, learner BLOB NOT NULL,
    PRIMARY KEY (lesson, position)
);
CREATE TABLE plans (plan TEXT NOT NULL, served_at TEXT NOT NULL);
CREATE TABLE participants (
    participant TEXT PRIMARY KEY, ticket_sha256 TEXT NOT NULL UNIQUE, slot INTEGER NOT NULL UNIQUE,
    condition TEXT NOT NULL, task_order TEXT NOT NULL, identity TEXT NOT NULL, consented_at TEXT NOT NULL
);
CREATE TABLE stages (
    participant TEXT NOT NULL REFERENCES participants ON DELETE CASCADE, stage INTEGER NOT NULL,
    kind TEXT NOT NULL, task TEXT, outcome TEXT NOT NULL, finished_at TEXT NOT NULL,
    PRIMARY KEY (participant, stage)
);
CREATE TABLE answers (
    participant TEXT NOT NULL REFERENCES participants ON DELETE CASCADE, question TEXT NOT NULL,
    answer TEXT NOT NULL, score REAL, passed INTEGER, answered_at TEXT NOT NULL,
    PRIMARY KEY (participant, question)
);
CREATE TABLE connections (
    participant TEXT NOT NULL REFERENCES participants ON DELETE CASCADE, task TEXT NOT NULL,
    connection INTEGER NOT NULL, seconds REAL NOT NULL, round_trip_ms REAL, slowest_round_trip_ms REAL,
    PRIMARY KEY (participant, task, connection)
);
CREATE TABLE withdrawals (condition TEXT NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def open_for_writing(folder: Path) -> sqlite3.Connection:
    """The owner's connection, creating the file if need be. A file that is not ours to write is left untouched."""
    path = folder / FILE_NAME
    try:
        if not path.exists():
            path.touch(mode=0o600)  # It may come to hold participants' ids.
        connection = sqlite3.connect(path, timeout=WAIT_S, isolation_level=None, check_same_thread=False)
        is_new = connection.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
        if not is_new:
            _check_format(connection, path)
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")
        if is_new:
            connection.executescript(SCHEMA)
    except (sqlite3.Error, OSError) as error:
        raise GoodbotError(f"Cannot open {path}: {error}. Choose another folder with --data.") from error
    return connection


def open_for_reading(folder: Path) -> sqlite3.Connection:
    """A connection that is safe beside a running lesson."""
    path = folder / FILE_NAME
    if not path.is_file():
        raise InputError(f"There is no {FILE_NAME} in {folder}. Name the lessons' folder with --data.")
    try:
        uri = f"{path.resolve().as_uri()}?mode=ro"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        _check_format(connection, path)
    except sqlite3.Error as error:
        raise GoodbotError(f"Cannot read {path}: {error}. Check that it is a goodbot log.") from error
    return connection


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    application, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application == APPLICATION_ID and version <= FORMAT:
        return
    connection.close()
    if application != APPLICATION_ID:
        raise InputError(f"{path} is not a goodbot log. Choose another folder with --data.")
    raise InputError(f"{path} has format {version}, and this goodbot reads up to {FORMAT}. Upgrade goodbot.")
