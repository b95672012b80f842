"""The five behaviours of the COACH paper, each as a short lesson that a newcomer can follow."""

from typing import NamedTuple

from goodbot.errors import InputError


class Guide(NamedTuple):
    """What the page tells the person, and the items that the room starts with."""

    instruction: str
    steps: tuple[str, ...]
    items: tuple[str, ...] = ("ball",)


_HOW = "Press bad while it does the wrong thing. When it gets it right, press good about four times, then rarely."
_FOLLOW = "Put the ball a metre or two ahead, then to the left, then to the right. Right is facing it and driving."

FREE = Guide("Teach the robot anything about the ball and the cylinder.", (_HOW,), ("ball", "cylinder"))

GUIDES = {
    "follow": Guide(
        "Teach the robot to drive to the ball.",
        (_HOW, _FOLLOW, "Move the ball every few seconds, and whenever the camera loses it."),
    ),
    "push-pull": Guide(
        "Teach the robot to approach a far ball and to back away from a near one.",
        (
            _HOW,
            "Put the ball in view, beyond the outer ring (1.3 m). Right is facing it and driving.",
            "Put it in view, inside the inner ring (0.7 m). Right is backing away.",
            "Swap between far and near every few seconds, on both sides. Between the rings, accept either.",
        ),
    ),
    "hide": Guide(
        "Teach the robot to back away from a near ball and to turn away from a far one.",
        (
            _HOW,
            "Put the ball in view, inside the inner ring (0.7 m). Right is backing away.",
            "Put it in view, beyond the outer ring (1.3 m). Right is turning left, wherever the ball is.",
            "Swap between near and far every few seconds, on both sides.",
        ),
    ),
    "alternate": Guide(
        "Teach the ball and the cylinder separately, and the robot shuttles between them.",
        (
            _HOW,
            "With the ball alone: beyond the outer ring (1.3 m), right is facing it and driving.",
            "Inside the inner ring (0.7 m), or with nothing in view, right is turning left.",
            "Remove the ball, add the cylinder, and teach the same. Swap them a few times.",
            "Put both down, three metres apart with the robot between them, and watch.",
        ),
    ),
    "navigate": Guide(
        "Lure the robot to the cylinder, and it learns to go there without the ball.",
        (
            _HOW,
            _FOLLOW,
            "Once it follows, put the cylinder 1.5 m up from the middle of the room, with the ball at its foot.",
            "Start a new episode. Press nothing until the robot arrives, then press +4. Do this from both sides.",
            "Remove the ball, start a new episode, and watch.",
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
