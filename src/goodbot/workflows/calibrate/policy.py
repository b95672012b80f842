"""A trained policy that knows its limits, as plain arrays: it runs and is saved without PyTorch."""

import json
from collections.abc import Sequence
from os import PathLike, fspath
from typing import Any, Self

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from goodbot.documents import write_file
from goodbot.errors import InputError
from goodbot.shields.conditioning import Ranges, conditioned
from goodbot.spaces import describe, rebuild

FORMAT = "goodbot limit policy 1"
OBSERVATION_CLIP = 10.0


def is_limit_policy(policy: Any) -> bool:
    """Whether this is the path of a file that `LimitPolicy.save` wrote."""
    try:
        with safe_open(fspath(policy), "numpy") as file:  # type: ignore[no-untyped-call, unused-ignore]
            return bool((file.metadata() or {}).get("format") == FORMAT)
    except (TypeError, OSError, SafetensorError):
        return False


class LimitPolicy:
    """`policy(obs, limits)` is the likeliest action. Run it inside the shields: it may propose what they forbid.

    `arrays` holds the observations' `mean` and `sd`, and `weight0`, `bias0`, ... of layers with tanh between them.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]], spaces: Sequence[gym.Space[Any]], ranges: Ranges) -> None:
        self._arrays, self.ranges = arrays, [(low, high) for low, high in ranges]
        self.observation_space, self.action_space = spaces
        self._layers = [(arrays[f"weight{index}"], arrays[f"bias{index}"]) for index in range(len(arrays) // 2 - 1)]

    def __call__(self, obs: Any, limits: Sequence[float]) -> Any:
        seen = conditioned(self.observation_space, obs, limits, self.ranges)
        units = ((seen - self._arrays["mean"]) / self._arrays["sd"]).clip(-OBSERVATION_CLIP, OBSERVATION_CLIP)
        for weight, bias in self._layers[:-1]:
            units = np.tanh(weight @ units + bias)
        output, space = self._layers[-1][0] @ units + self._layers[-1][1], self.action_space
        if isinstance(space, gym.spaces.Box):
            return output.reshape(space.shape).clip(space.low, space.high).astype(space.dtype)
        return int(output.argmax())

    def save(self, path: str | PathLike[str]) -> None:
        """Write a safetensors file, whole or not at all."""
        header = {"spaces": [describe(self.observation_space), describe(self.action_space)], "ranges": self.ranges}
        write_file(path, save(self._arrays, {"format": FORMAT, "header": json.dumps(header)}))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote."""
        try:
            with safe_open(str(path), "numpy") as file:  # type: ignore[no-untyped-call, unused-ignore]
                metadata, names = file.metadata() or {}, file.keys()
                arrays = {name: file.get_tensor(name) for name in names}
        except (OSError, SafetensorError) as error:
            raise InputError(f"Cannot read the policy {path}: {error}. Train it again.") from error
        if metadata.get("format") != FORMAT:
            raise InputError(f"{path} is not a policy that this goodbot's calibrate trained. Train it again.")
        header = json.loads(metadata["header"])
        return cls(arrays, [rebuild(space) for space in header["spaces"]], header["ranges"])
