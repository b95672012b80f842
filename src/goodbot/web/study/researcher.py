"""The researcher's pages: the study as it stands, and any lesson played back."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from goodbot.errors import InputError
from goodbot.store.measures import read_progress
from goodbot.store.roster import Participant
from goodbot.web.activity import Message
from goodbot.web.connection import Connection
from goodbot.web.study.attendance import Attendance
from goodbot.web.study.hall import Hall
from goodbot.web.study.sitting import order_for
from goodbot.workflows.study.path import stages_for

REFRESH_EVERY_TICKS = 2


class Erase(Message):
    type: Literal["erase"]
    participant: str


class Overview:
    """It reads the log on another thread, and only while someone is looking."""

    page = "researcher"

    def __init__(self, hall: Hall, folder: Path, present: Mapping[str, Attendance], invitation: str) -> None:
        self._hall, self._folder, self._present, self._invitation = hall, folder, present, invitation
        self._viewers: set[Connection] = set()
        self._refreshing: asyncio.Task[None] | None = None
        self._ticks = 0

    def join(self, viewer: Connection) -> None:
        self._viewers.add(viewer)
        viewer.send({"type": "hello", "scope": "researcher", "title": self._hall.title, "invitation": self._invitation})
        self._ticks = 0
        self.tick()

    def receive(self, viewer: Connection, text: str) -> None:
        name = Erase.model_validate_json(text).participant
        if (participant := self._hall.roster.participants.get(name)) is None:
            raise InputError("There is no such participant. They may have withdrawn.")
        attendance = self._present.get(name) or Attendance(self._hall, participant, ticket="")
        attendance.erase(then=lambda: self._hall.tell_researcher(f"{name}'s data has been erased."))

    def leave(self, viewer: Connection) -> None:
        self._viewers.discard(viewer)

    def close(self) -> None:
        """There is nothing to close."""

    def tick(self) -> None:
        """Call once a second."""
        if (
            self._viewers
            and self._ticks % REFRESH_EVERY_TICKS == 0
            and (not self._refreshing or self._refreshing.done())
        ):
            self._refreshing = asyncio.create_task(self._refresh())
        self._ticks += 1

    async def _refresh(self) -> None:
        progress = await asyncio.to_thread(read_progress, self._folder)
        hall = self._hall
        message = {
            "type": "overview",
            "conditions": list(hall.plan.tasks),
            "people": [self._person(each) for each in hall.roster.participants.values()],
            "withdrawals": hall.roster.withdrawals,
            "problem": hall.pool.writer.trouble,
            "notices": list(hall.notices),
            **progress,
        }
        for viewer in self._viewers:
            viewer.show(message)

    def _person(self, participant: Participant) -> dict[str, Any]:
        attendance = self._present.get(participant.pseudonym)
        stages = stages_for(self._hall.plan, participant.condition, participant.task_order)[participant.stage :]
        online = attendance is not None and attendance.viewer is not None
        return {
            "participant": participant.pseudonym,
            "condition": participant.condition,
            "stage": next(stage.label for stage in stages if not stage.empty),
            "presence": "away" if not online else "waiting" if attendance and attendance.waiting else "here",
            "reconnections": sum(len(connections) - 1 for connections in participant.seconds.values()),
        }


class Relay:
    """One page's playback of one lesson. It runs in a worker, since it runs the lesson's environment."""

    page = "playback"

    def __init__(self, hall: Hall, lesson: str) -> None:
        self._hall = hall
        for participant in hall.roster.participants.values():
            for name, lesson_id in participant.lessons.items():
                task = hall.plan.tasks[participant.condition][name]
                if str(lesson_id) == lesson and task.verb == "teach":
                    self._order = order_for(hall, participant, task)._replace(playback=True)
                    return
        raise InputError("There is no such lesson. Its participant may have withdrawn.")

    def join(self, viewer: Connection) -> None:
        def lost(fault: str | None) -> None:
            viewer.dismiss(f"This lesson cannot be played back. {fault or 'Reload to try again.'}")

        self._remote = self._hall.pool.open(self, self._order, "suspect", lost)
        self._remote.join(viewer)

    def receive(self, viewer: Connection, text: str) -> None:
        self._remote.receive(viewer, text)

    def leave(self, viewer: Connection) -> None:
        self._remote.close()

    def close(self) -> None:
        """The page's leaving closes it."""
