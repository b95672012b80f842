"""The one thread that writes: it commits in groups, so that nobody else waits for the disk."""

import sqlite3
import threading
from concurrent.futures import Future
from typing import Any, Protocol

from goodbot.errors import GoodbotError

Write = tuple[str, tuple[Any, ...]]
"""A statement and its values."""

GROUP_S = 0.2
"""How long a write that nobody awaits may wait for company."""
RETRY_S = 1.0


class Writes(Protocol):
    """The writer itself or, in a worker process, the way to it."""

    trouble: str | None
    """Why nothing can be committed just now, if so."""

    def add(self, *writes: Write) -> None:
        """Queue writes, which are committed together."""

    def commit(self) -> Future[None]:
        """Commit now. The future completes when everything added so far is durable."""


class Writer:
    """Carries out writes in order. When a commit fails, as on a full disk, it keeps them all and tries again."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.trouble: str | None = None
        self._connection = connection
        self._writes: list[Write] = []
        self._awaited: list[Future[None]] = []
        self._closing = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="goodbot log", daemon=True)
        self._thread.start()

    def add(self, *writes: Write) -> None:
        """Queue writes. They run again if their commit fails."""
        with self._changed:
            self._writes += writes
            if len(self._writes) == len(writes):
                self._changed.notify()

    def commit(self) -> Future[None]:
        """Commit now. The future completes when everything added so far is durable."""
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()
        with self._changed:
            self._awaited.append(future)
            self._changed.notify()
        return future

    def close(self) -> None:
        """Commit what is left, or say that it could not be."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()
        self._connection.close()
        if self.trouble:
            raise GoodbotError(self.trouble)

    def _run(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(lambda: self._writes or self._awaited or self._closing)
                if self.trouble:
                    self._changed.wait_for(lambda: self._closing, RETRY_S)
                else:
                    self._changed.wait_for(lambda: self._awaited or self._closing, GROUP_S)
                writes, awaited, closing = self._writes[:], self._awaited[:], self._closing
            if self._try(writes):
                with self._changed:
                    del self._writes[: len(writes)], self._awaited[: len(awaited)]
                for future in awaited:
                    future.set_result(None)

    def _try(self, writes: list[Write]) -> bool:
        try:
            with self._connection:
                self._connection.execute("BEGIN")
                for statement, values in writes:
                    self._connection.execute(statement, values)
        except sqlite3.Error as error:
            self.trouble = f"The log cannot be written: {error}. Free some disk space; what was marked saved is safe."
            return False
        self.trouble = None
        return True
