"""The five behaviours of the COACH paper, each as a short lesson that a newcomer can follow."""

from typing import NamedTuple

from goodbot.errors import InputError


class Guide(NamedTuple):
    """What the page tells the person, and the items that the room starts with."""

    instruction: str
    steps: tuple[str, ...]
    items: tuple[str, ...] = ("ball",)


_HOW = "Press Bad while it does the wrong thing. When it gets it right, press Good about four times, then rarely."
_FOLLOW = "Put the ball ahead, then to the left, then to the right. Vary the distance. Praise facing it and driving."
_SET_LURE = (
    "Once it follows, press New episode. Put the cylinder just past the top of the outer ring, the ball at its foot."
)
_SET_REAL_LURE = (
    "Once it follows, stand the cylinder 1.5 m away with the ball at its foot. "
    "Before each new episode, carry the robot back and point it a little left or right, by turns."
)
_STOP = "Esc stops the robot at any time, and so does leaving this page."
_NEAR, _FAR = "nearer than 0.7 m", "further than 1.3 m"

FREE = Guide("Teach the robot anything about the ball and the cylinder.", (_HOW,), ("ball", "cylinder"))

GUIDES = {
    "follow": Guide(
        "Teach the robot to drive to the ball.",
        (_HOW, _FOLLOW, "Move the ball every few seconds, and whenever the camera loses it."),
    ),
    "push-pull": Guide(
        "Teach it to approach a far ball and back away from a near one.",
        (
            _HOW,
            f"Put the ball in view, {_FAR}. Praise facing it and driving.",
            f"Put it {_NEAR}. Praise backing away.",
            "Swap far and near every few seconds, on both sides. In between, accept either.",
        ),
    ),
    "hide": Guide(
        "Teach it to back away from a near ball and turn from a far one.",
        (
            _HOW,
            f"Put the ball in view, {_NEAR}. Praise backing away.",
            f"Put it {_FAR}. Praise turning left, wherever the ball is.",
            "Swap near and far every few seconds, on both sides.",
        ),
    ),
    "alternate": Guide(
        "Teach it each item alone, and it will shuttle between them.",
        (
            _HOW,
            f"Put the ball alone in view, {_FAR}. Praise facing it and driving.",
            f"When it is {_NEAR}, or out of view, praise turning left.",
            "Remove the ball, add the cylinder, and teach the same. Swap them a few times.",
            "Put both down, over 3 m apart with the robot between them, and watch.",
        ),
    ),
    "navigate": Guide(
        "Lure it to the cylinder, and it will go there without the ball.",
        (
            _HOW,
            _FOLLOW,
            _SET_LURE,
            "Press New episode, then nothing until it is within 0.7 m, then Great. Do this twice or more.",
            "Remove the ball, press New episode, and watch.",
        ),
    ),
}


def guide_to(behaviour: str | None) -> Guide:
    """The lesson for a behaviour, or for free teaching."""
    if behaviour is None:
        return FREE
    if behaviour not in GUIDES:
        raise InputError(f"There is no lesson called {behaviour!r}. Choose from: {', '.join(GUIDES)}.")
    return GUIDES[behaviour]


def steps_on_hardware(behaviour: str | None) -> list[str]:
    """The lesson's steps in a real room, where a new episode moves nothing."""
    return [_STOP, *(_SET_REAL_LURE if step == _SET_LURE else step for step in guide_to(behaviour).steps)]
