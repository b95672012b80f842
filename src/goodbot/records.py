"""The plain records that every part of goodbot shares."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from numpy.typing import NDArray

from goodbot.errors import InputError

Mask: TypeAlias = NDArray[Any]
"""One entry per action of a Discrete space, non-zero where the action is allowed."""

Chooser: TypeAlias = Literal["agent", "person", "shield"]


class Step(NamedTuple):
    """One decision and what came of it.

    `action` is the action that was executed. `shown_at_s` is when the person began to see it, on the same clock as
    `Press.at_s`; a step that was never shown has `None` and gets no credit. `probability` is the chance with which
    the agent chose the action, when that is known. Steps are numbered from 0 in the order they are observed.
    """

    obs: Any
    action: Any
    reward: float
    next_obs: Any
    terminated: bool
    truncated: bool
    shown_at_s: float | None
    mask: Mask | None = None
    next_mask: Mask | None = None
    proposed_action: Any = None
    chosen_by: Chooser = "agent"
    probability: float | None = None


@dataclass(frozen=True, slots=True)
class Press:
    """One piece of feedback: positive for good, negative for bad.

    `trace` is the λ of the eligibility trace to use; by default the value selects it, so four +1s are not a +4.
    `step` names the exact step meant, in place of the reaction delay.
    """

    value: float
    at_s: float
    trace: float | None = None
    step: int | None = None

    def __post_init__(self) -> None:
        if not (math.isfinite(self.value) and math.isfinite(self.at_s)):
            raise InputError(f"A press needs a finite value and time, not {self.value} at {self.at_s}.")
        if self.trace is not None and not 0 <= self.trace <= 1:
            raise InputError(f"A press's trace is a λ from 0 to 1, not {self.trace}.")
        if self.step is not None and self.step < 0:
            raise InputError(f"Steps are numbered from 0, so a press cannot be about step {self.step}.")


class Credit(NamedTuple):
    """The steps that a press was credited to, by number and oldest first, with the weight that each received."""

    steps: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()


class TakeOver(NamedTuple):
    """The person picks the agent's next action."""

    action: Any
    at_s: float


class Placement(NamedTuple):
    """The person moves something in the scene, such as a lure. A position of `None` removes it."""

    item: str
    position: tuple[float, float] | None
    at_s: float


class NewEpisode(NamedTuple):
    """The person cuts the episode short and starts another."""

    at_s: float


Gesture: TypeAlias = Press | TakeOver | Placement | NewEpisode
"""Anything that a trainer does during a lesson."""


class Pace(NamedTuple):
    """How fast a lesson runs: environment steps a second, and how many of them one decision lasts."""

    frames_per_s: float
    repeat: int = 1


class TrainerEstimate(NamedTuple):
    """What a learner has worked out about the person who teaches it."""

    delay_s: float
    error_rate: float


class Event(NamedTuple):
    """An entry in a lesson's log other than a step. `id` is unique in the lesson, so that a resend counts once."""

    kind: str
    data: dict[str, Any]
    id: str | None = None


def undone_presses(events: list[tuple[int, Event]]) -> dict[Any, int]:
    """The position of its undo for each press that was taken back."""
    return {event.data["press"]: at for at, event in events if event.kind == "undo" and event.data["press"]}
