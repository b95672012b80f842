"""Observations, actions and steps as the bytes and rows that the log holds."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from goodbot.records import Mask, Step
from goodbot.spaces import assemble, leaves, part_at

COMPRESS_ABOVE_BYTES = 4096


class Packer:
    """A value of a space as its leaves' little-endian bytes, in order. Large ones, such as images, are deflated."""

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        parts = list(leaves(space))
        self._paths = [path for path, _ in parts]
        self._dtypes = [np.dtype(_dtype(leaf)).newbyteorder("<") for _, leaf in parts]
        self._record = np.dtype([("", dtype, leaf.shape) for dtype, (_, leaf) in zip(self._dtypes, parts, strict=True)])
        self._deflated = self._record.itemsize > COMPRESS_ABOVE_BYTES

    def pack(self, value: Any) -> bytes:
        """One value's bytes."""
        parts = zip(self._paths, self._dtypes, strict=True)
        packed = b"".join([np.asarray(part_at(value, path), dtype).tobytes() for path, dtype in parts])
        return zlib.compress(packed, 1) if self._deflated else packed

    def columns(self, packed: Sequence[bytes]) -> list[NDArray[Any]]:
        """Many values at once: for each leaf, an array with one row per value."""
        records = np.frombuffer(b"".join(map(zlib.decompress, packed) if self._deflated else packed), self._record)
        return [np.array(records[name]) for name in self._record.names or ()]

    def unpack(self, packed: Sequence[bytes]) -> list[Any]:
        """The values that `pack` was given."""
        discrete = [isinstance(leaf, spaces.Discrete) for _, leaf in leaves(self.space)]
        columns = [c.tolist() if plain else list(c) for c, plain in zip(self.columns(packed), discrete, strict=True)]
        if self._paths == [()]:
            return columns[0]
        parts = (part for row in zip(*columns, strict=True) for part in row)
        return [assemble(self.space, lambda _: next(parts)) for _ in packed]


def _dtype(leaf: Space[Any]) -> Any:
    return np.int64 if isinstance(leaf, spaces.Discrete) else leaf.dtype


class StepRows:
    """Steps as rows of the `steps` table, in the order of `Step`'s fields."""

    COLUMNS = ", ".join(Step._fields)

    def __init__(self, observation_space: Space[Any], action_space: Space[Any]) -> None:
        self.obs = Packer(observation_space)
        self.action = Packer(action_space)

    def row(self, step: Step) -> tuple[Any, ...]:
        """Plain Python values only, because SQLite silently stores a NumPy scalar as a blob."""
        return (
            self.obs.pack(step.obs),
            self.action.pack(step.action),
            float(step.reward),
            self.obs.pack(step.next_obs),
            bool(step.terminated),
            bool(step.truncated),
            None if step.shown_at_s is None else float(step.shown_at_s),
            _pack_mask(step.mask),
            _pack_mask(step.next_mask),
            self.action.pack(step.action if step.proposed_action is None else step.proposed_action),
            step.chosen_by,
            None if step.probability is None else float(step.probability),
        )

    def steps(self, rows: Sequence[Sequence[Any]]) -> list[Step]:
        """The steps that `row` was given."""
        column = dict(zip(Step._fields, zip(*rows, strict=True), strict=True))
        decoded: dict[str, Any] = {
            **column,
            **{name: self.obs.unpack(column[name]) for name in ("obs", "next_obs")},
            **{name: self.action.unpack(column[name]) for name in ("action", "proposed_action")},
            **{name: map(bool, column[name]) for name in ("terminated", "truncated")},
            **{name: map(_unpack_mask, column[name]) for name in ("mask", "next_mask")},
        }
        return list(map(Step._make, zip(*decoded.values(), strict=True)))


def _pack_mask(mask: Mask | None) -> bytes | None:
    return None if mask is None else np.asarray(mask, np.bool_).tobytes()


def _unpack_mask(packed: bytes | None) -> Mask | None:
    return None if packed is None else np.frombuffer(packed, np.bool_).copy()
