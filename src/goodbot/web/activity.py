"""What the server serves: an activity is a page and the messages that it exchanges with its viewers."""

from concurrent.futures import Future
from typing import Annotated, Any, Protocol

from pydantic import BaseModel, ConfigDict, StringConstraints

MessageId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]


class Message(BaseModel):
    """The base of every message from a page."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, frozen=True)


class Viewer(Protocol):
    """One connected page. Its methods return at once, and any thread may call them."""

    def send(self, message: dict[str, Any], attachment: bytes | None = None) -> None:
        """Queue a message, which has a `type`. The page's handler gets the attachment as a second argument."""

    def show(self, message: dict[str, Any], attachment: bytes | None = None) -> None:
        """Like `send`, but in place of an earlier `show` that a slow page has not yet taken."""

    def send_fault(self, message: dict[str, Any], reason: str) -> None:
        """Like `send`, for news that the environment has failed. A study tells its researcher instead, and retries."""

    def acknowledge(self, message_id: str, saved: Future[None]) -> None:
        """Tell the page to stop resending a message, once it is durable."""

    def download(self, name: str, contents: bytes) -> None:
        """Have the browser save a file."""

    def dismiss(self, reason: str) -> None:
        """Close the page's connection for good, and show why."""

    def link_to(self, name: str) -> str:
        """A relative URL that opens one activity of this site, and no other."""

    def finish(self) -> None:
        """The person is done: go back to the home page if there is one, or else stop serving."""


class Activity(Protocol):
    """Everything here is called on the server's event loop, so none of it may block for long."""

    page: str
    """The page's folder in `static/`."""

    def join(self, viewer: Viewer) -> None:
        """A page connected. Send it `{"type": "hello", "scope": ...}` first; it then resends what is unsaved."""

    def receive(self, viewer: Viewer, text: str) -> None:
        """Act on a JSON message. A `GoodbotError` or pydantic `ValidationError` is shown on that page."""

    def leave(self, viewer: Viewer) -> None:
        """A page's connection ended."""

    def close(self) -> None:
        """The server is stopping."""
