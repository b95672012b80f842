"""What a participant's pages send, and how much of it they may."""

import time
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, TypeAdapter

from goodbot.web.activity import Message, MessageId
from goodbot.workflows.study.tasks import Task, TeachTask

Ticket = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{24}$")]


class Arrival(Message):
    """From the study's link. The browser makes the ticket, so a consent that is sent twice enrols one person."""

    type: Literal["arrive", "consent"]
    ticket: Ticket


class Answered(Message):
    type: Literal["answer"]
    id: MessageId
    question: str
    text: str


class Request(Message):
    type: Literal["go_on", "withdraw", "pong"]


class Envelope(BaseModel):
    """All that the server reads of a message that is meant for a task."""

    type: Annotated[str, Field(max_length=32)]


FOR_THE_STUDY = frozenset({"answer", "go_on", "withdraw", "pong"})
STUDY_MESSAGE: TypeAdapter[Answered | Request] = TypeAdapter(Annotated[Answered | Request, Field(discriminator="type")])
AUTOMATIC = frozenset({"alive", "shown", "pong"})
"""Messages that a page sends by itself, which do not show that anyone is there."""

_ALWAYS = {
    "teach": {"alive", "shown", "press", "start", "pause", "place"},
    "calibrate": {"next", "rating"},
    "repair": {"say", "propose", "confirm", "remove", "suggest"},
}
_CONTROLS = {"pace": {"pace", "next"}, "take_over": {"drive"}}


def allowed_in(task: Task) -> frozenset[str]:
    """The types of message that a participant may send to a task."""
    controls = task.controls if isinstance(task, TeachTask) else ()
    return frozenset(_ALWAYS[task.verb].union(*(_CONTROLS.get(control, {control}) for control in controls)))


class Budget:
    """One participant's rate limit. A message costs one unit, or more if it makes the server work."""

    PER_S = 200
    BURST = 2000
    COSTS = (
        dict.fromkeys(["connect", "say", "propose", "confirm", "remove", "suggest"], 100)
        | dict.fromkeys(["undo", "next", "rating", "show", "new_episode"], 25)
        | {"press": 10, "answer": 10, "place": 4}
    )

    def __init__(self) -> None:
        self._left, self._counted_s = float(self.BURST), time.monotonic()

    def spend(self, kind: str) -> bool:
        """Whether there is room for a message of this type."""
        now_s, cost = time.monotonic(), self.COSTS.get(kind, 1)
        self._left = min(self.BURST, self._left + self.PER_S * (now_s - self._counted_s))
        self._counted_s = now_s
        if self._left < cost:
            return False
        self._left -= cost
        return True
