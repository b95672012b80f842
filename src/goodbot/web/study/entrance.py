"""The page behind the study's link: consent, or the way back in for someone who has given it."""

import asyncio
import re
from collections.abc import Mapping

from goodbot.web import guard
from goodbot.web.connection import Connection
from goodbot.web.study.hall import Hall
from goodbot.web.study.messages import Arrival, Budget
from goodbot.workflows.study.assignment import assign

PROLIFIC_IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
ID = re.compile(r"[^{}\[\]%$\x00-\x1f]{1,100}")
"""Those marks are in the placeholders that recruiting sites leave unfilled."""


class Entrance:
    """One visitor's. It holds nothing about them, and stores nothing before they consent."""

    page = "study"

    def __init__(self, hall: Hall, query: Mapping[str, str]) -> None:
        self._hall = hall
        self._own_id = hall.plan.file.link_id
        self._ids = {name: query[name] for name in (*PROLIFIC_IDS, self._own_id) if name in query}
        self._ignored = [
            name for name in query if name not in (*self._ids, "token") and re.fullmatch(r"\w{1,40}", name)
        ]
        self._budget = Budget()
        self._admitting = False

    def join(self, viewer: Connection) -> None:
        hall = self._hall
        self._timer = asyncio.get_running_loop().call_later(hall.idle_s, viewer.dismiss, hall.IDLE)
        hall.send_words(viewer)
        well_formed = all(ID.fullmatch(value) for value in self._ids.values())
        if not well_formed or (hall.plan.file.prolific and "PROLIFIC_PID" not in self._ids):
            viewer.dismiss("Your participant id is missing from this link. Open the study from where you were invited.")
        else:
            viewer.send({"type": "hello", "scope": "entrance", "entrance": " ".join(self._ids.values())})
            self._admitting = True

    def receive(self, viewer: Connection, text: str) -> None:
        if not self._admitting or not self._budget.spend("connect"):
            viewer.drop()
            return
        message, hall = Arrival.model_validate_json(text), self._hall
        roster, ticket = hall.roster, self._ticket(message.ticket)
        known = roster.find(ticket) is not None
        if known and message.type == "arrive" and not self._ids:  # This may be someone else at the same computer.
            viewer.send({"type": "stage", "kind": "returning", "title": hall.title})
            return
        if not known:
            if reason := self._obstacle():
                viewer.dismiss(reason)
                return
            if message.type == "arrive":
                viewer.send({"type": "stage", "kind": "consent", "title": hall.title, "text": hall.plan.file.consent})
                return
            for name in self._ignored[:3]:
                hall.tell_researcher(f'A link had {name}, which is not kept. To keep it, write link_id = "{name}".')
            slot = roster.free_slot()
            roster.enrol(ticket, slot, *assign(hall.plan, slot), self._ids)
        roster.commit().add_done_callback(lambda _: viewer.move(f"../stage/?token={ticket}"))

    def leave(self, viewer: Connection) -> None:
        self._timer.cancel()

    def close(self) -> None:
        """There is nothing to close."""

    def _ticket(self, browsers: str) -> str:
        """Only they and the researcher know Prolific's id for a submission, so it can let them in on any device."""
        if "PROLIFIC_PID" in self._ids and "SESSION_ID" in self._ids:
            return guard.token_for(self._hall.token, f"{self._ids['PROLIFIC_PID']} {self._ids['SESSION_ID']}")
        return browsers

    def _obstacle(self) -> str | None:
        others = self._hall.roster.participants.values()
        for name in {"PROLIFIC_PID", self._own_id} & self._ids.keys():
            if any(other.identity.get(name) == self._ids[name] for other in others):
                return "This participant id has already begun the study. Go on in the browser where you began."
        if len(others) >= self._hall.plan.file.limits.participants:
            return "This study has all the participants that it needs. Thank you for your interest."
        return None
