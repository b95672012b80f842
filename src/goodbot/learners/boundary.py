"""Checks on everything that enters a learner. Kernels have no bounds checks, so nothing may reach one unchecked."""

import reprlib
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.errors import InputError
from goodbot.records import Mask
from goodbot.spaces import Leaf, leaf_size, leaves, part_at

Vector = NDArray[np.float64]
Allowed = NDArray[np.bool_]


def leaf_bounds(leaf: Leaf) -> tuple[Vector, Vector]:
    """The lowest and highest value of each number in a leaf."""
    low: Any
    high: Any
    if isinstance(leaf, spaces.Discrete):
        low, high = leaf.start, int(leaf.start) + int(leaf.n) - 1
    elif isinstance(leaf, spaces.MultiDiscrete):
        low, high = leaf.start, leaf.start + leaf.nvec - 1
    elif isinstance(leaf, spaces.MultiBinary):
        low, high = np.zeros(leaf.shape), np.ones(leaf.shape)
    else:
        low, high = leaf.low, leaf.high
    return np.ravel(low).astype(np.float64), np.ravel(high).astype(np.float64)


@kernel
def _first_fault(vector: Vector, limits: Vector) -> int:
    for index, number in enumerate(vector):
        low, high = limits[index, 0], limits[index, 1]
        if not (np.isfinite(number) and low <= number <= high) or (np.isfinite(low) and number != np.floor(number)):
            return index
    return -1


class Observations:
    """Reads observations into flat vectors, in the order of `spaces.vectorizer`.

    A Box may stray outside its bounds, as many environments do. A discrete value may not.
    """

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self._leaves = list(leaves(space))
        if not sum(leaf_size(leaf) for _, leaf in self._leaves):
            raise InputError(f"The observation space {space} is empty, so there is nothing to learn from.")
        self._flat = not self._leaves[0][0]
        self._range = range(int(space.start), int(space.start + space.n)) if isinstance(space, spaces.Discrete) else ()
        self._limits = np.concatenate([self._leaf_limits(leaf) for _, leaf in self._leaves])
        self.size = len(self._limits)

    @staticmethod
    def _leaf_limits(leaf: Leaf) -> Vector:
        if isinstance(leaf, spaces.Box):
            return np.tile([-np.inf, np.inf], (leaf_size(leaf), 1))
        return np.column_stack(leaf_bounds(leaf))

    def read(self, obs: Any) -> Vector:
        """A checked copy of an observation."""
        if type(obs) is int and obs in self._range:
            return np.array((float(obs),))
        try:
            if self._flat:
                vector = np.array(obs, dtype=np.float64).ravel()
            else:
                vector = np.concatenate([np.ravel(part_at(obs, path)) for path, _ in self._leaves], dtype=np.float64)
        except (TypeError, ValueError, LookupError, OverflowError):
            raise self._misfit(obs) from None
        if len(vector) != self.size:
            raise self._misfit(obs)
        return self.read_vector(vector)

    def lowest(self) -> Vector:
        """Some valid vector, found without drawing on the space's random stream."""
        return self.read_vector(np.nan_to_num(self._limits[:, 0], neginf=0.0))

    def read_vector(self, vector: Vector) -> Vector:
        """Check an observation that is already flat."""
        if (fault := _first_fault(vector, self._limits)) >= 0:
            raise self._misfit(vector.tolist(), f": its number {fault} is {vector[fault]:g}")
        return vector

    def read_batch(self, obs: Any) -> list[Vector] | None:
        """The observations of a batch, as a vectorised environment stacks them, or `None` for a single one."""
        try:
            parts = [np.asarray(part_at(obs, path)) for path, _ in self._leaves]
            if parts[0].ndim <= len(self._leaves[0][1].shape or ()):
                return None
            sizes = [leaf_size(leaf) for _, leaf in self._leaves]
            columns = [part.reshape(len(parts[0]), size) for part, size in zip(parts, sizes, strict=True)]
            vectors = list(np.ascontiguousarray(np.concatenate(columns, axis=1, dtype=np.float64)))
        except (TypeError, ValueError, LookupError):
            raise self._misfit(obs) from None
        return [self.read_vector(vector) for vector in vectors]

    def _misfit(self, obs: Any, detail: str = "") -> InputError:
        message = f"The observation {reprlib.repr(obs)} does not fit {str(self.space)[:200]}{detail}."
        return InputError(" ".join(f"{message} Check what the environment returns.".split()))


class DiscreteActions:
    """Turns the actions of a Discrete space into indices from 0, and back."""

    def __init__(self, space: spaces.Discrete[Any]) -> None:
        self.size, self.start = int(space.n), int(space.start)
        self._everything = np.ones(self.size, dtype=np.bool_)

    def read(self, action: Any) -> int:
        """The index of an action."""
        try:
            number = action if type(action) is int else np.asarray(action).item()
            if number == int(number) and 0 <= number - self.start < self.size:
                return int(number) - self.start
        except (TypeError, ValueError, OverflowError):
            pass
        last = self.start + self.size - 1
        raise InputError(f"An action must be a whole number from {self.start} to {last}, not {reprlib.repr(action)}.")

    def write(self, index: int) -> int:
        """The action with an index."""
        return index + self.start

    def read_mask(self, mask: Mask | None, *, may_be_empty: bool = False) -> Allowed:
        """Which actions are allowed. The result may be shared, so it must not be changed."""
        if mask is None:
            return self._everything
        given = np.asarray(mask)
        if given.shape != (self.size,) or given.dtype.kind not in "biuf":
            raise InputError(f"A mask needs one 0 or 1 for each of the {self.size} actions, not {reprlib.repr(mask)}.")
        allowed = given.astype(np.bool_)
        if not (may_be_empty or allowed.any()):
            raise InputError("The mask allows no action. Allow at least one, or end the episode.")
        return allowed


class BoxActions:
    """Turns the actions of a Box into flat vectors, and back."""

    def __init__(self, space: spaces.Box) -> None:
        self.space = space
        self.size = leaf_size(space)
        self.low, self.high = leaf_bounds(space)

    def read(self, action: Any) -> Vector:
        """A checked, flat copy of an action."""
        try:
            vector = np.array(action, dtype=np.float64).reshape(self.size)
            if np.isfinite(vector).all():
                return vector
        except (TypeError, ValueError):
            pass
        raise InputError(f"An action must be {self.size} finite numbers, not {np.ravel(action).tolist()[:8]}.")

    def write(self, vector: Vector) -> NDArray[Any]:
        """The nearest action within the space's bounds."""
        return np.clip(vector, self.low, self.high).astype(self.space.dtype).reshape(self.space.shape)

    def read_mask(self, mask: Mask | None, *, may_be_empty: bool = False) -> None:
        """Continuous actions have no mask."""
        if mask is not None:
            raise InputError("A mask applies only to Discrete actions. Leave it out for a Box.")


def actions_of(space: Any) -> Any:
    """The reader and writer of a Discrete space's actions, or else of a Box's."""
    return DiscreteActions(space) if isinstance(space, spaces.Discrete) else BoxActions(space)
