"""A task: one layout of a world, with its vocabulary and, where there is one, its model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodbot.records import Step
from goodbot.tasks.search import UNKNOWN, WON, distances
from goodbot.tasks.vocabulary import Trouble, Vocabulary


@dataclass(frozen=True, eq=False)
class Model:
    """A finite world as arrays indexed by [state, action, outcome].

    `next` holds a state, or `WON`, `LOST` or `UNKNOWN`. `trouble` indexes the vocabulary's troubles and `entered` the
    grid's squares, each with -1 for none. `chance` is `None` when every action has one outcome; otherwise an action
    with few outcomes repeats its first with chance 0. `index` gives an observation's state, or -1, and `feature`
    gives a named number for every state. Only an `exact` model, which is whole and true, supports a proof.
    """

    next: NDArray[np.int32]
    trouble: NDArray[np.int16]
    entered: NDArray[np.signedinteger[Any]]
    chance: NDArray[np.float64] | None
    starts: NDArray[np.int32]
    start_chances: NDArray[np.float64]
    index: Callable[[Any], int]
    feature: Callable[[str], NDArray[Any]]
    exact: bool = True

    @cached_property
    def hopeful(self) -> NDArray[np.bool_]:
        """The states from which the task may be finished when no rule applies."""
        return distances(self.next, np.ones(self.next.shape[:2], dtype=bool), (WON, UNKNOWN))[: len(self.next)] >= 0


class Task:
    """What repair needs to know of a world. An environment offers its own as the attribute `task`."""

    name: str
    vocabulary: Vocabulary
    horizon: int = 1000
    """The most steps that an episode may take."""
    model: Model | None = None
    routine: tuple[int, ...] = ()
    """The jobs that the robot learned in training, in order. If there are any, it does no others unless told to."""
    habit: Callable[[Any], int | None] | None = None
    """A policy that was trained before the world changed. It gives `None` in a state that it never met."""

    def features(self, obs: Any) -> dict[str, float]:
        """The vocabulary's named numbers in one observation."""
        raise NotImplementedError

    def trouble(self, step: Step, info: dict[str, Any]) -> Trouble | None:
        """What went wrong in a step that really ran, if anything did."""
        return None

    def around(self, obs: Any) -> Model:
        """A small model that starts from an observation which `model` does not hold, if it can leave any out."""
        raise NotImplementedError

    def shuffled(self, rng: np.random.Generator) -> "Task | None":
        """The same task with everything in other places, if the world has other layouts."""
        return None

    def restocked(self, but: set[str]) -> "Task | None":
        """The same task with what has gone missing put back, apart from these things; `None` if there is no more."""
        return None

    def contents(self) -> list[str]:
        """What a person would see there at the start."""
        return []

    def obstacle(self) -> str:
        """Why the task cannot be finished, given that it cannot."""
        return f"Nothing can finish {self.name}: no sequence of actions reaches the goal."
