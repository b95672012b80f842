"""Messages as they travel, the same whether their activity runs in the server or in a worker process."""

import json
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, TypeAlias

from pydantic import ValidationError
from pydantic_core import to_json

from goodbot.errors import GoodbotError
from goodbot.web.activity import Activity, Viewer

Packet: TypeAlias = str | bytes


class Encoder(ABC):
    """The part of a `Viewer` that turns messages into packets."""

    @abstractmethod
    def put(self, packet: Packet, is_frame: bool) -> None:
        """Queue a packet. A frame takes the place of one that is still waiting."""

    def send(self, message: dict[str, Any], attachment: bytes | None = None) -> None:
        """Queue a message."""
        self.put(_encode(message, attachment), is_frame=False)

    def show(self, message: dict[str, Any], attachment: bytes | None = None) -> None:
        """Queue a frame, dropping a stale one."""
        self.put(_encode(message, attachment), is_frame=True)

    def send_fault(self, message: dict[str, Any], reason: str) -> None:
        """Queue a message that holds the reason."""
        self.send(message)

    def download(self, name: str, contents: bytes) -> None:
        """Have the browser save a file."""
        self.send({"type": "download", "name": name}, contents)


def pass_on(activity: Activity, viewer: Viewer, text: str) -> None:
    """Hand a page's message to its activity, and tell the page if it is refused."""
    try:
        activity.receive(viewer, text)
    except GoodbotError as error:
        refuse(viewer, text, str(error))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "message"
        refuse(viewer, text, f"A malformed message was ignored ({place}: {first['msg'][:100]}). Reload the page.")


def refuse(viewer: Viewer, text: str, reason: str) -> None:
    """Say why a message is refused. With its id, the page stops resending it."""
    viewer.send({"type": "refused", "id": _id_in(text), "reason": reason})


def _encode(message: dict[str, Any], attachment: bytes | None) -> Packet:
    """JSON text or, with an attachment, the JSON's length in four bytes, the JSON, and the attachment."""
    data = to_json(message, inf_nan_mode="null", fallback=lambda value: value.tolist())
    return data.decode() if attachment is None else b"".join([len(data).to_bytes(4), data, attachment])


def _id_in(text: str) -> object:
    with suppress(ValueError, RecursionError, AttributeError):
        found = json.loads(text).get("id")
        return found if isinstance(found, str) and found.isascii() else None
    return None
