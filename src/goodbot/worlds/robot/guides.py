"""The five behaviours of the COACH paper, each as a short lesson that a newcomer can follow."""

from typing import NamedTuple

from goodbot.errors import InputError


class Guide(NamedTuple):
    """What the page tells the person, and the items that the room starts with."""

    instruction: str
    steps: tuple[str, ...]
    items: tuple[str, ...] = ("ball",)


_HOW = "Press Bad while it does the wrong thing. When it gets it right, press Good about four times, then rarely."
_FOLLOW = "Put the ball a metre or two ahead, then to the left, then to the right. Praise facing it and driving."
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
            "Once it follows, press New episode. Put the cylinder 1.5 m ahead, with the ball at its foot.",
            "Press New episode, then nothing until it arrives, then Great. Repeat, so that it comes from both sides.",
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
