"""What all of a running study's pages share."""

import sys
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from goodbot.store.roster import Roster
from goodbot.store.scrubbing import Scrubber
from goodbot.web.connection import Connection
from goodbot.web.study.seats import Seats
from goodbot.web.workers.pool import Pool
from goodbot.workflows.study.plan import Plan
from goodbot.workflows.study.tasks import Task

MAX_NOTICES = 20


class Order(NamedTuple):
    """Asks a worker for a participant's task or, with `playback`, for the researcher's view of what they did."""

    lesson: int
    participant: str
    task: Task
    seed: int
    playback: bool = False


@dataclass
class Hall:
    plan: Plan
    token: str
    roster: Roster
    scrubber: Scrubber
    pool: Pool
    seats: Seats[object]
    notices: deque[str] = field(default_factory=lambda: deque(maxlen=MAX_NOTICES))

    IDLE = "This page was left alone for a while. Reload it to go on where you were."

    @property
    def title(self) -> str:
        return self.plan.file.title

    @property
    def idle_s(self) -> float:
        return 60 * self.plan.file.limits.idle_minutes

    def tell_researcher(self, notice: str) -> None:
        """Print a notice, once, and keep it for the researcher's page."""
        if notice not in self.notices:
            self.notices.append(notice)
            print(f"goodbot: {notice}", file=sys.stderr, flush=True)

    def send_words(self, viewer: Connection) -> None:
        """The first message to each of a participant's pages."""
        viewer.send({"type": "words", "language": self.plan.file.language, "words": self.plan.file.words})
