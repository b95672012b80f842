"""The home page's side of the conversation."""

from typing import Any

from goodbot.errors import InputError
from goodbot.web.activity import Viewer


class Home:
    """The page is links to the demos, with a scene from each."""

    page = "home"

    def __init__(self, scenes: dict[str, dict[str, Any]]) -> None:
        self._scenes = scenes

    def join(self, viewer: Viewer) -> None:
        viewer.send({"type": "hello", "scope": "home", "scenes": self._scenes})

    def receive(self, viewer: Viewer, text: str) -> None:
        raise InputError("The home page takes no messages.")

    def leave(self, viewer: Viewer) -> None:
        """There is nothing to stop."""

    def close(self) -> None:
        """There is nothing to write."""
