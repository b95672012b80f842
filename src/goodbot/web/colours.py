"""The page on which a person picks the ball's and the cylinder's colours from a real robot's camera."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from goodbot.web.activity import Message, Viewer
from goodbot.worlds.robot.features import colour_at, colour_text
from goodbot.worlds.robot.link import Link
from goodbot.worlds.robot.settings import change_setting
from goodbot.worlds.robot.turtlebot import jpeg_text


class Ask(Message):
    """The page wants the next picture, or is done."""

    type: Literal["look", "finish"]


class Pick(Message):
    """A click, as shares of the picture's width and height."""

    type: Literal["pick"]
    item: Literal["ball", "cylinder"]
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


_FROM_PAGE: TypeAdapter[Ask | Pick] = TypeAdapter(Annotated[Ask | Pick, Field(discriminator="type")])


class ColourPicking:
    """Each pick is written to the robot's file at once. The link only listens, so nothing moves."""

    page = "colours"

    def __init__(self, link: Link, path: Path) -> None:
        self._link, self._path = link, path
        self.settings = link.settings

    def join(self, viewer: Viewer) -> None:
        """Start the page asking for pictures."""
        viewer.send({"type": "hello", "scope": "colours", "file": self._path.name})

    def receive(self, viewer: Viewer, text: str) -> None:
        """Send a picture, save a pick, or finish."""
        message = _FROM_PAGE.validate_json(text)
        if isinstance(message, Pick):
            colour = colour_at(self._link.wait_for_view().picture, message.x, message.y)
            self.settings = change_setting(self._path, f"{message.item}_colour", colour_text(colour))
            viewer.send({"type": "picked", "item": message.item})
        elif message.type == "look":
            self._show(viewer)
        else:
            viewer.finish()

    def leave(self, viewer: Viewer) -> None:
        """Nothing is held for a page."""

    def close(self) -> None:
        """The link is its maker's to close."""

    def _show(self, viewer: Viewer) -> None:
        picture = self._link.wait_for_view().picture
        palette = np.array([(30, 30, 30), *(target.colour for target in self.settings.targets())], np.uint8)
        viewer.show({
            "type": "view",
            "picture": jpeg_text(picture),
            "matches": jpeg_text(palette[self.settings.vision().labels(picture)]),
            "ball": self.settings.ball_colour,
            "cylinder": self.settings.cylinder_colour,
            "fault": self._link.fault(),
        })  # fmt: skip
