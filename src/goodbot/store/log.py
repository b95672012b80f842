"""A data folder, owned by one process at a time."""

import json
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self

from filelock import FileLock, Timeout
from gymnasium import Space

from goodbot.errors import GoodbotError, InputError
from goodbot.store import DEFAULT_FOLDER
from goodbot.store.database import open_for_reading, open_for_writing
from goodbot.store.lesson import LessonFacts, StoredLesson, read_lessons
from goodbot.store.writer import Writer


class Lessons(Protocol):
    """Where a lesson is begun or found again: a `Log`, or one participant's place in a study's."""

    def start(
        self,
        verb: str,
        world: str,
        settings: dict[str, Any],
        *,
        spaces: Sequence[Space[Any]] = (),
        simulated: bool = False,
    ) -> StoredLesson:
        """Begin a lesson."""

    def latest(
        self, verb: str, world: str, settings: dict[str, Any], *, simulated: bool = False
    ) -> StoredLesson | None:
        """The lesson to resume, if there is one."""


class Log:
    """The lessons, calibrations and repairs in a folder. Use it in a `with` block, or call `close`."""

    def __init__(self, folder: str | PathLike[str] = DEFAULT_FOLDER) -> None:
        self.folder = Path(folder)
        with ExitStack() as stack:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.folder / "lock", blocking=False, thread_local=False))
                self.token = _token(self.folder / "token")
            except Timeout:
                raise GoodbotError(
                    f"Another goodbot is using {self.folder}. Stop that one, or choose another folder with --data."
                ) from None
            except OSError as error:
                raise GoodbotError(
                    f"Cannot write to {self.folder}: {error.strerror}. Choose another folder with --data."
                ) from error
            self.writer = stack.enter_context(closing(Writer(open_for_writing(self.folder))))
            self.reader = stack.enter_context(closing(open_for_reading(self.folder)))
            self._facts = {facts.id: facts for facts in read_lessons(self.reader)}
            self._open: dict[int, StoredLesson] = {}
            self._resources = stack.pop_all()

    def start(
        self,
        verb: str,
        world: str,
        settings: dict[str, Any],
        *,
        spaces: Sequence[Space[Any]] = (),
        simulated: bool = False,
    ) -> StoredLesson:
        """Begin a lesson. One that will hold steps gives its observation space and action space."""
        # Results are saved under their lesson's number, and must not replace a file that was copied in.
        number = next(n for n in count(max(self._facts, default=0) + 1) if not any(self.folder.glob(f"*-{n}.*")))
        facts = LessonFacts.new(number, verb, world, settings, spaces, simulated)
        self._facts[facts.id], self._open[facts.id] = facts, StoredLesson.start(facts, self.writer, self.reader)
        return self._open[facts.id]

    def open(self, lesson_id: int) -> StoredLesson:
        """Continue a lesson."""
        if lesson_id not in self._facts:
            raise InputError(f"There is no lesson {lesson_id} in {self.folder}.")
        if lesson_id not in self._open:
            self._open[lesson_id] = StoredLesson(self._facts[lesson_id], self.writer, self.reader)
        return self._open[lesson_id]

    def latest(
        self, verb: str, world: str, settings: dict[str, Any], *, simulated: bool = False
    ) -> StoredLesson | None:
        """The last lesson whose settings include these, which the same command should offer to resume."""
        wanted = json.loads(json.dumps(settings))
        for facts in reversed(self._facts.values()):
            same_kind = (facts.verb, facts.world, facts.simulated) == (verb, world, simulated)
            same_settings = all(facts.settings.get(key) == value for key, value in wanted.items())
            if same_kind and same_settings and facts.participant is None:
                return self.open(facts.id)
        return None

    def close(self) -> None:
        """Commit what is left and give up the folder."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _token(path: Path) -> str:
    """The secret in this folder's URLs. It lasts, so that an open page reconnects after a restart."""
    path.touch(mode=0o600)
    token = path.read_text(encoding="ascii")
    if not token:
        token = secrets.token_urlsafe(16)
        path.write_text(token, encoding="ascii")
    return token
