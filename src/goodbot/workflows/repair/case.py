"""What the two ways of judging rules, by proof and by trial, have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import gymnasium as gym

from goodbot.shields.rules import Rule
from goodbot.tasks.task import Task
from goodbot.workflows.repair.runs import Run
from goodbot.workflows.repair.story import Failure, Line


@dataclass(frozen=True)
class Assessment:
    """How things stand under a list of rules.

    `failure` is the one that remains, and `repaired` counts what has been put right before it. `sound` is false when
    the rules themselves are at fault or the task cannot be done; `example` then shows a run that goes wrong.
    `policy` has `predict`, and is for use inside the shield. One that was `retrained` also has `save`.
    """

    rules: tuple[Rule, ...]
    reason: str
    sound: bool = False
    failure: Failure | None = None
    repaired: int = 0
    example: tuple[Line, ...] = ()
    policy: Any = None
    success_rate: float = 0.0
    failure_probability: float | None = None
    proved: bool = False
    retrained: bool = False


class Case(Protocol):
    """One policy in one environment."""

    env: gym.Env[Any, Any]
    task: Task

    def assess(self, rules: tuple[Rule, ...]) -> Assessment:
        """Check the rules, and recover the best policy inside them."""

    def improves(self, new: Assessment, old: Assessment) -> bool:
        """Whether a change of rules should be accepted."""

    def advice(self, new: Assessment, old: Assessment) -> list[str]:
        """Remarks on a change that is accepted."""

    def repairs(self, now: Assessment) -> Sequence[Rule]:
        """Rules that would each be accepted."""

    def demonstrate(self, now: Assessment) -> Run:
        """A run of the recovered policy inside the shield."""
