"""The repair page's side of the conversation."""

from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from goodbot.errors import reason_for
from goodbot.records import Event
from goodbot.shields.files import shield_text
from goodbot.shields.rules import Rule
from goodbot.web.activity import Message, MessageId, Viewer
from goodbot.web.repair.view import answer_message, state_message
from goodbot.workflows.repair.session import Answer, Repair


class Say(Message):
    type: Literal["say"]
    id: MessageId
    text: Annotated[str, Field(max_length=2000)]


class Decide(Message):
    """Rules travel whole, so that a confirmation means the same after the server has restarted."""

    type: Literal["propose", "confirm", "remove"]
    id: MessageId
    rules: Annotated[list[Rule], Field(min_length=1, max_length=20)]


class Request(Message):
    type: Literal["suggest", "download", "finish"]


_INCOMING: TypeAdapter[Say | Decide | Request] = TypeAdapter(
    Annotated[Say | Decide | Request, Field(discriminator="type")]
)


class Repairing:
    """A check may take seconds, so all work on the repair is done in order by one thread of its own."""

    page = "repair"

    def __init__(self, session: Repair) -> None:
        self._session = session
        self._viewers: list[Viewer] = []
        self._worker = ThreadPoolExecutor(1, "goodbot repair")
        self._state: tuple[dict[str, Any], bytes] | None = None

    def join(self, viewer: Viewer) -> None:
        self._viewers.append(viewer)
        facts = getattr(self._session.log, "facts", None)
        viewer.send({"type": "hello", "scope": facts.scope if facts else "repair"})
        self._worker.submit(self._guarded, viewer, None)

    def receive(self, viewer: Viewer, text: str) -> None:
        message = _INCOMING.validate_json(text)
        if message.type == "finish":
            viewer.finish()
        else:
            self._worker.submit(self._guarded, viewer, message)

    def leave(self, viewer: Viewer) -> None:
        self._viewers.remove(viewer)

    def close(self) -> None:
        """Whatever has been said is still checked and logged."""
        self._worker.shutdown()

    def _guarded(self, viewer: Viewer, message: Say | Decide | Request | None) -> None:
        try:
            if message is None:
                self._show([viewer])
            elif isinstance(message, Request):
                self._serve(viewer, message)
            else:
                self._hear(viewer, message)
        except Exception as error:  # Nobody waits on the worker, and a user's own environment may raise anything.
            viewer.send({"type": "refused", "id": getattr(message, "id", None), "reason": reason_for(error)})

    def _serve(self, viewer: Viewer, request: Request) -> None:
        session = self._session
        if request.type == "download":
            viewer.download("rules.json", shield_text(session.shield).encode())
        else:
            found = "Here is what would work." if session.candidates else "I found no repair by myself."
            viewer.send(
                answer_message(session, Answer("unclear", found, candidates=session.candidates)) | {"status": "hint"}
            )

    def _hear(self, viewer: Viewer, message: Say | Decide) -> None:
        session = self._session
        if isinstance(message, Say) or message.type == "propose":
            # One that is sent again is answered again, since its reply may have been lost. The log keeps it once.
            said = message.text if isinstance(message, Say) else message.rules
            viewer.send(answer_message(session, session.consider(said, message.id)))
        elif session.log and session.log.has(message.id):
            session.saved = session.log.add_event(Event("correction", {}, message.id))
        else:
            if message.type == "confirm":
                session.confirm(message.rules, message.id)
            else:
                session.remove(message.rules[0], message.id)
            self._state = None
            self._show(list(self._viewers))
        viewer.acknowledge(message.id, session.saved)

    def _show(self, viewers: list[Viewer]) -> None:
        self._state = self._state or state_message(self._session)
        for viewer in viewers:
            viewer.send(*self._state)
