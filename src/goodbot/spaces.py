"""Gymnasium spaces as plain data: their description in JSON, and their values as flat vectors."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from goodbot.errors import InputError

Leaf = spaces.Discrete[Any] | spaces.MultiDiscrete | spaces.MultiBinary | spaces.Box
Path = tuple[str | int, ...]


def leaves(space: Space[Any], path: Path = ()) -> Iterator[tuple[Path, Leaf]]:
    """The array-like parts of a space in a fixed order, each with the keys that lead to it."""
    if isinstance(space, spaces.Dict):
        for key, part in space.spaces.items():
            yield from leaves(part, (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space.spaces):
            yield from leaves(part, (*path, index))
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary | spaces.Box):
        yield path, space
    else:
        raise InputError(
            f"{type(space).__name__} spaces are not supported. Wrap the environment so that it uses "
            "Discrete, MultiDiscrete, MultiBinary or Box, alone or in a Tuple or Dict."
        )


def part_at(value: Any, path: Path) -> Any:
    """The part of a value that belongs to one leaf."""
    for key in path:
        value = value[key]
    return value


def assemble(space: Space[Any], next_part: Callable[[Any], Any]) -> Any:
    """Build a value of a space by calling `next_part(leaf)` for each leaf in order."""
    if isinstance(space, spaces.Dict):
        return {key: assemble(part, next_part) for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(assemble(part, next_part) for part in space.spaces)
    return next_part(space)


def leaf_size(leaf: Leaf) -> int:
    """How many numbers a leaf holds. A Discrete holds one."""
    return math.prod(leaf.shape or ())


def first_action(space: Space[Any] | None) -> int:
    """The action whose index is 0, in a Discrete space."""
    return int(getattr(space, "start", 0))


def vectorizer(space: Space[Any]) -> Callable[[Any], NDArray[np.float64]]:
    """A function that copies a value of the space into one flat vector. A Discrete stays one number."""
    paths = [path for path, _ in leaves(space)]
    if paths == [()]:
        return lambda value: np.array(value, dtype=np.float64).ravel()
    return lambda value: np.concatenate([np.ravel(part_at(value, path)) for path in paths], dtype=np.float64)


def column_names(space: Space[Any], prefix: str) -> list[str]:
    """A name for each number of `vectorizer`'s vector, such as `obs`, `obs_0` or `obs_goal_1`."""
    names = []
    for path, leaf in leaves(space):
        stem = "_".join([prefix, *map(str, path)])
        names += [f"{stem}_{index}" for index in range(leaf_size(leaf))] if leaf.shape else [stem]
    return names


def describe(space: Space[Any]) -> dict[str, Any]:
    """A space as strict JSON data, which `rebuild` reverses."""
    if isinstance(space, spaces.Dict):
        return {"type": "Dict", "parts": [[key, describe(part)] for key, part in space.spaces.items()]}
    if isinstance(space, spaces.Tuple):
        return {"type": "Tuple", "parts": [describe(part) for part in space.spaces]}
    [(_, leaf)] = leaves(space)
    if isinstance(leaf, spaces.Discrete):
        return {"type": "Discrete", "n": int(leaf.n), "start": int(leaf.start)}
    if isinstance(leaf, spaces.MultiDiscrete):
        return {"type": "MultiDiscrete", "nvec": leaf.nvec.tolist(), "start": leaf.start.tolist()}
    if isinstance(leaf, spaces.MultiBinary):
        return {"type": "MultiBinary", "n": np.asarray(leaf.n).tolist()}
    bounds = {"low": _describe_bound(leaf.low), "high": _describe_bound(leaf.high)}
    return {"type": "Box", "shape": list(leaf.shape), "dtype": str(leaf.dtype), **bounds}


def _describe_bound(bound: NDArray[Any]) -> list[Any]:
    """One number if all are the same, as in an image. JSON has no infinity, so that is a string."""
    flat = bound.ravel()
    numbers = flat[:1] if (flat == flat[:1]).all() else flat
    return [number if math.isfinite(number) else str(number) for number in numbers.tolist()]


def rebuild(description: dict[str, Any]) -> Space[Any]:
    """The space that `describe` described."""
    match description["type"]:
        case "Dict":
            return spaces.Dict([(key, rebuild(part)) for key, part in description["parts"]])
        case "Tuple":
            return spaces.Tuple([rebuild(part) for part in description["parts"]])
        case "Discrete":
            return spaces.Discrete(description["n"], start=description["start"])
        case "MultiDiscrete":
            return spaces.MultiDiscrete(description["nvec"], start=description["start"])
        case "MultiBinary":
            return spaces.MultiBinary(description["n"])
        case "Box":
            shape, dtype = tuple(description["shape"]), np.dtype(description["dtype"])
            low, high = (np.resize(np.array(description[end], dtype=dtype), shape) for end in ("low", "high"))
            return spaces.Box(low, high, shape, dtype.type)
    raise InputError(f"Unknown kind of space: {description['type']!r}. The file may come from a newer goodbot.")
