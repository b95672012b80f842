"""What the teaching page sends. Times are on the lesson's timeline, stamped by the browser."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from goodbot.web.activity import Message, MessageId

Seconds = Annotated[float, Field(ge=0, le=1e9)]
StepNumber = Annotated[int, Field(ge=0, le=2**53)]
Reports = Annotated[list[tuple[StepNumber, Seconds]], Field(max_length=256)]
"""Steps, each with the time at which its first frame reached the screen."""


class Shown(Message):
    """Sent for each new step on screen."""

    type: Literal["shown"]
    reports: Reports


class Pressed(Message):
    """`exact` means the step on screen itself. The latest reports come again, in case a dropped link lost them."""

    type: Literal["press"]
    id: MessageId
    value: Annotated[float, Field(ge=-100, le=100)]
    at_s: Seconds
    on_screen: StepNumber | None
    exact: bool
    reports: Reports


class Undo(Message):
    """Take back the last press."""

    type: Literal["undo"]
    id: MessageId


class Command(Message):
    """A control. `alive` comes at least once a second while the page is drawing, and the lesson pauses without it."""

    type: Literal["alive", "start", "pause", "next", "new_episode", "show", "download", "finish"]


class NewLesson(Message):
    """Begin again, with another of the offered methods if one is named."""

    type: Literal["new_lesson"]
    method: Annotated[str, Field(max_length=200)] | None = None


class SetPace(Message):
    """A multiple of the usual speed, and whether each step waits for the person."""

    type: Literal["pace"]
    speed: Annotated[float, Field(ge=0.1, le=10)]
    wait: bool


class Drive(Message):
    """The digit that the person holds down, counted from 0, or `None` on release."""

    type: Literal["drive"]
    choice: Annotated[int, Field(ge=0, le=9)] | None


class Place(Message):
    """Move an item in the scene, or remove it."""

    type: Literal["place"]
    item: Annotated[str, Field(max_length=64)]
    position: tuple[float, float] | None


FromPage = Shown | Pressed | Undo | Command | NewLesson | SetPace | Drive | Place
FROM_PAGE: TypeAdapter[FromPage] = TypeAdapter(Annotated[FromPage, Field(discriminator="type")])
