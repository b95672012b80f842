"""A study's participants in the log. Nothing is stored about someone until they have consented."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from goodbot.errors import InputError
from goodbot.store.lesson import read_lessons, timestamp
from goodbot.store.log import Log

_PSEUDONYM_LETTERS = "BCDFGHJKMNPQRSTVWXZ"


@dataclass(eq=False)
class Participant:
    """`identity` holds the ids that came in their link. `stage` is the first stage that they have not finished."""

    pseudonym: str
    ticket_sha256: str
    slot: int
    condition: str
    task_order: list[str]
    identity: dict[str, str]
    stage: int = 0
    lessons: dict[str, int] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, list[float]] = field(default_factory=dict)
    """For each task, how long each connection to its page lasted."""
    withdrawn: bool = False


class Roster:
    """Use it from one thread. A ticket is the secret in a participant's address; only its hash is kept."""

    def __init__(self, log: Log, plan: dict[str, Any]) -> None:
        """`plan` is recorded. Its "design" must be the one that any participants so far have had."""
        self._writer, read = log.writer, log.reader.execute
        self.participants = {
            row[0]: Participant(*row[:4], *map(json.loads, row[4:6]))
            for row in read("SELECT * FROM participants ORDER BY consented_at")
        }
        self._tickets = {each.ticket_sha256: each for each in self.participants.values()}
        for name, stage in read(
            "SELECT participant, max(stage) + 1 FROM stages WHERE kind != 'done' GROUP BY participant"
        ):
            self.participants[name].stage = stage
        for name, question, answer in read("SELECT participant, question, answer FROM answers"):
            self.participants[name].answers[question] = answer
        for name, task, seconds in read("SELECT participant, task, seconds FROM connections ORDER BY connection"):
            self.participants[name].seconds.setdefault(task, []).append(seconds)
        lessons = read_lessons(log.reader)
        for facts in lessons:
            if facts.participant and facts.task:
                self.participants[facts.participant].lessons[facts.task] = facts.id
        self._lesson_ids = count(lessons[-1].id + 1 if lessons else 1)
        self.withdrawals: int = read("SELECT count(*) FROM withdrawals").fetchone()[0]
        before = [json.loads(text) for (text,) in read("SELECT plan FROM plans ORDER BY rowid DESC LIMIT 1")]
        plan = json.loads(json.dumps(plan))
        changed = [
            key for key, part in plan["design"].items() if self.participants and before[0]["design"][key] != part
        ]
        if changed:
            raise InputError(
                f"People in {log.folder} have taken this study, so its {changed[0]} cannot change, except in wording. "
                "Undo the change, or choose a new folder with --data."
            )
        if before != [plan]:
            self._writer.add(("INSERT INTO plans VALUES (?, ?)", (json.dumps(plan), timestamp())))

    def find(self, ticket: str) -> Participant | None:
        """The holder of a ticket."""
        return self._tickets.get(_hashed(ticket))

    def free_slot(self) -> int:
        """The first place in the assignment that nobody holds. A withdrawal frees one, which keeps the balance."""
        taken = {each.slot for each in self.participants.values()}
        return next(slot for slot in count() if slot not in taken)

    def enrol(
        self, ticket: str, slot: int, condition: str, task_order: list[str], identity: dict[str, str]
    ) -> Participant:
        """Add someone who has consented."""
        names = ("".join(secrets.choice(_PSEUDONYM_LETTERS) for _ in range(6)) for _ in count())
        name = next(name for name in names if name not in self.participants)
        participant = Participant(name, _hashed(ticket), slot, condition, task_order, identity)
        self.participants[name] = self._tickets[participant.ticket_sha256] = participant
        row = (_hashed(ticket), slot, condition, json.dumps(task_order), json.dumps(identity), timestamp())
        self._put("participants", participant, *row)
        return participant

    def lesson_for(self, participant: Participant, task: str) -> int:
        """The id that a participant's lesson has, or will have."""
        if task not in participant.lessons:
            participant.lessons[task] = next(self._lesson_ids)
        return participant.lessons[task]

    def finish_stage(self, participant: Participant, stage: int, kind: str, task: str | None, outcome: str) -> None:
        """Record that a stage is over."""
        self._put("stages", participant, stage, kind, task, outcome, timestamp())

    def answer(self, participant: Participant, question: str, text: str, score: Any, passed: Any) -> None:
        """Record an answer, in place of an earlier one to the same question."""
        participant.answers[question] = text
        self._put("answers", participant, question, text, score, passed, timestamp())

    def note_connection(self, participant: Participant, task: str, round_trips_ms: Sequence[float]) -> None:
        """Record how long the latest connection to a task's page has lasted so far, and how quick it is."""
        seconds, trips = participant.seconds[task], sorted(round_trips_ms)
        quality = (trips[len(trips) // 2], trips[-1]) if trips else (None, None)
        self._put("connections", participant, task, len(seconds), seconds[-1], *quality)

    def withdraw(self, participant: Participant) -> None:
        """Delete every row about a participant, and count one withdrawal. `scrub` then clears the file's free space."""
        participant.withdrawn = True
        del self.participants[participant.pseudonym], self._tickets[participant.ticket_sha256]
        self.withdrawals += 1
        self._writer.add(
            ("DELETE FROM participants WHERE participant = ?", (participant.pseudonym,)),
            ("INSERT INTO withdrawals VALUES (?)", (participant.condition,)),
        )

    def commit(self) -> Future[None]:
        """Completes when everything so far is durable."""
        return self._writer.commit()

    def _put(self, table: str, participant: Participant, *values: Any) -> None:
        if not participant.withdrawn:
            statement = f"INSERT OR REPLACE INTO {table} VALUES (?{', ?' * len(values)})"
            self._writer.add((statement, (participant.pseudonym, *values)))


def _hashed(ticket: str) -> str:
    return hashlib.sha256(ticket.encode()).hexdigest()
