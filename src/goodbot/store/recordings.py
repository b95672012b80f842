"""Recorded lessons, for reading only."""

import sqlite3
from collections.abc import Sequence
from concurrent.futures import Future

from goodbot.errors import InputError
from goodbot.store.lesson import StoredLesson, read_lessons
from goodbot.store.writer import Write


class _NoWriter:
    trouble: str | None = None

    def add(self, *writes: Write) -> None:
        raise TypeError("A recording cannot be changed.")

    def commit(self) -> Future[None]:
        raise TypeError("A recording cannot be changed.")


def recordings(reader: sqlite3.Connection, only: Sequence[int] = ()) -> list[StoredLesson]:
    """Every teaching lesson that has anything in it, or only these."""
    lessons = [StoredLesson(facts, _NoWriter(), reader) for facts in read_lessons(reader) if facts.verb == "teach"]
    usable = {lesson.facts.id: lesson for lesson in lessons if lesson.position}
    if missing := [number for number in only if number not in usable]:
        raise InputError(f"There is no lesson {missing[0]} with steps in it. `goodbot export` lists the lessons.")
    if not usable:
        raise InputError("No lesson has been taught in this log. Name another folder with --data.")
    return [usable[number] for number in only or usable]
