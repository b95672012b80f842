"""What the parts of goodbot expect of one another, and of a user's own learner, trainer or world."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from os import PathLike
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from gymnasium import Space
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.records import Credit, Event, Gesture, Mask, Press, Step, TrainerEstimate
from goodbot.spaces import leaves, part_at

Model: TypeAlias = Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]]
"""A finite world's `P[state][action]`: a list of (probability, next state, reward, terminated)."""


class Learner(Protocol):
    """What it has learned depends only on its settings, its seed and the order of `observe`, `hear` and `interrupt`."""

    def act(self, obs: Any, mask: Mask | None = None) -> Any:
        """Choose an action. This may explore, and changes nothing learned."""

    def observe(self, step: Step) -> None:
        """Take in the next step, whoever chose its action."""

    def hear(self, press: Press) -> Credit:
        """Learn from a press, which comes after every step that was shown before it."""

    def interrupt(self) -> None:
        """The episode ended after the last observed step, although that step did not say so."""

    def probabilities(self, obs: Any, mask: Mask | None = None) -> NDArray[np.float64]:
        """The policy's probability for each action of a Discrete space."""

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, Any]:
        """Stable-Baselines3's `predict`, for one observation or a batch."""

    def trainer_estimate(self) -> TrainerEstimate | None:
        """The person's delay and error rate, from a method that learns them."""

    def snapshot(self) -> bytes:
        """Everything that later learning depends on, as the contents of a safetensors file."""

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot of a learner with the same spaces and settings."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that `goodbot.load_learner` opens."""


def as_function(policy: Any) -> Callable[[Any], Any]:
    """A function of an observation as it is, or the deterministic choice of anything with `predict`."""
    if isinstance(policy, FunctionPolicy):
        return policy.function
    if hasattr(policy, "predict"):
        return lambda obs: policy.predict(obs, deterministic=True)[0]
    if not callable(policy):
        raise InputError(f"A policy is a file, a function or has `predict`, which a {type(policy).__name__} does not.")
    function: Callable[[Any], Any] = policy
    return function


class FunctionPolicy:
    """A function of one observation, with Stable-Baselines3's `predict`."""

    def __init__(self, function: Callable[[Any], Any], observation_space: Space[Any]) -> None:
        self.function, self._space = function, observation_space

    @classmethod
    def of(cls, policy: Any, observation_space: Space[Any]) -> Any:
        """Anything with `predict` as it is, or else a function wrapped."""
        return policy if hasattr(policy, "predict") else cls(as_function(policy), observation_space)

    def predict(self, observation: Any, state: Any = None, *_: Any, **__: Any) -> tuple[Any, None]:
        """The action for one observation, or an array of those for a batch."""
        path, leaf = next(leaves(self._space))
        if np.ndim(part_at(observation, path)) <= len(leaf.shape or ()):
            return self.function(observation), None
        return np.array([self.function(each) for each in iterate(batch_space(self._space), observation)]), None


class Trainer(Protocol):
    """A simulated person."""

    def watch(self, number: int, step: Step, learner: Learner) -> Sequence[Gesture]:
        """React to a step. Each gesture takes effect at its own `at_s`, which may be several steps later."""


@runtime_checkable
class Drawable(Protocol):
    """A world that the page draws itself, in place of streamed pixels."""

    def scene(self) -> dict[str, Any]:
        """Plain data with `kind` (the page's `scenes/<kind>.js` draws it), `width` and `height`.

        Coordinates run from the top left. `movable`, if present, maps each item that the person may place to its
        `[x, y]`, or to `None` while it is absent. A click to the right of `movable_width`, if present, moves nothing.
        """


@runtime_checkable
class Editable(Protocol):
    """A world in which the person can move things during a lesson."""

    def place(self, item: str, position: tuple[float, float] | None) -> Any:
        """Move, add or remove an item, in the scene's coordinates, and return the observation as it now is."""


@runtime_checkable
class Haltable(Protocol):
    """A world that moves in real time, such as a robot, and so must be told when the lesson stops and starts."""

    def halt(self) -> None:
        """Stop moving now, and stay stopped until `release`."""

    def release(self) -> None:
        """The person has resumed. Raises `GoodbotError` if it is not safe to move."""


class LessonLog(Protocol):
    """One lesson's durable record, in order. No method waits for the disk."""

    def add_step(self, step: Step, number: int, episode: int) -> None:
        """Append a step. It is committed shortly, and no later than the next event."""

    def add_event(self, event: Event) -> Future[None]:
        """Append an event, unless its id is there already. The future completes, on any thread, once it is durable."""

    def has(self, event_id: str) -> bool:
        """Whether an event with this id has been added."""

    @property
    def position(self) -> int:
        """How many steps and events have been added."""

    @property
    def trouble(self) -> str | None:
        """Why nothing can be committed just now, if so. What was added is kept and tried again."""

    def last_shown_s(self) -> float:
        """When the latest step that was shown began to be, or 0."""

    def entries(self, start: int = 0) -> Iterator[Step | Event]:
        """The steps and events from a position on."""

    def events(self, start: int = 0) -> list[tuple[int, Event]]:
        """Every event from a position on, with its own position."""

    def add_snapshot(self, snapshot: bytes) -> None:
        """Keep the learner's state as of the current position."""

    def snapshot_before(self, position: int) -> tuple[int, bytes] | None:
        """The latest usable snapshot taken at or before a position, with its own position."""


NOTHING_TO_SAVE: Future[None] = Future()
"""What `add_event` would give, where there is no log."""
NOTHING_TO_SAVE.set_result(None)
