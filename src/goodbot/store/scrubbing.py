"""Clearing deleted rows out of the file's free space and its write-ahead log."""

import sqlite3
import threading
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from queue import SimpleQueue

from goodbot.store.database import FILE_NAME

RETRY_S = 0.5
REST_RATIO = 10
"""Commits wait while the file is rewritten, so each rewrite is followed by a rest this many times as long."""


class Scrubber:
    """Rewrites the file on a thread of its own. Requests that come together share one rewrite."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._requests: SimpleQueue[Future[None] | None] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="goodbot scrubber", daemon=True)
        self._thread.start()

    def scrub(self) -> Future[None]:
        """The future completes when no row whose deletion is already committed is left in any file."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()
        self._requests.put(done)
        return done

    def close(self) -> None:
        """Finish what has been asked for, with one more try."""
        self._closing.set()
        self._requests.put(None)
        self._thread.join()

    def _run(self) -> None:
        requests: list[Future[None] | None] = []
        while None not in requests:
            requests = [self._requests.get()]
            requests += [self._requests.get() for _ in range(self._requests.qsize())]
            if not any(requests):
                return
            with closing(sqlite3.connect(self._path, timeout=0.1, isolation_level=None)) as database:
                rewrite_s = self._keep_trying(database, "VACUUM")
                if rewrite_s is None or self._keep_trying(database, "PRAGMA wal_checkpoint(TRUNCATE)") is None:
                    return
            for done in filter(None, requests):
                done.set_result(None)
            self._closing.wait(REST_RATIO * rewrite_s)

    def _keep_trying(self, database: sqlite3.Connection, statement: str) -> float | None:
        """The seconds that it took, once no reader or full disk was in the way; `None` if told to close first."""
        while True:
            started_s = time.monotonic()
            with suppress(sqlite3.OperationalError):
                blocked, *_ = database.execute(statement).fetchone() or (False,)
                if not blocked:
                    return time.monotonic() - started_s
            if self._closing.wait(RETRY_S):
                return None
