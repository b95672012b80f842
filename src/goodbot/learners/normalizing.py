"""The observation statistics of a `VecNormalize`, and where they lie beside a saved model."""

import pickle
import re
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces

from goodbot.errors import InputError, one_line

_ARRAY_PARTS = {"_reconstruct", "_frombuffer", "scalar", "ndarray", "dtype"}
_STATISTICS_WORDS = re.compile(r"[-_. ]*(vec[-_]?)?(normali[sz]e|norm|stats)", re.IGNORECASE)


class Statistics(NamedTuple):
    """A mean and a standard deviation for each normalised key of a Dict, or for `None` if the whole is one Box."""

    scales: dict[str | None, tuple[Any, Any]]
    clip: float = 0.0

    def normalize(self, obs: Any) -> Any:
        """What `VecNormalize.normalize_obs` returns."""
        normal = {
            key: np.clip(((obs if key is None else obs[key]) - mean) / deviation, -self.clip, self.clip).astype(
                np.float32
            )
            for key, (mean, deviation) in self.scales.items()
        }
        if not normal or None in normal:
            return normal.get(None, obs)
        return {**obs, **normal}

    def as_bytes(self) -> bytes:
        """The numbers, for a hash."""
        return b"".join(np.append(pair, self.clip).tobytes() for pair in self.scales.values())


def read_statistics(source: Any, space: Space[Any]) -> Statistics:
    """A copy of the statistics in a `VecNormalize` or its file. With `None`, observations stay as they are."""
    if source is None:
        return Statistics({})
    saved = _unpickle(Path(source)) if isinstance(source, str | PathLike) else source
    if not hasattr(saved, "norm_obs"):
        raise InputError(f"{source} holds no VecNormalize statistics. Use the file from its save method.")
    if not saved.norm_obs:
        return Statistics({})
    parts = saved.obs_rms if isinstance(saved.obs_rms, dict) else {None: saved.obs_rms}
    wanted: dict[Any, Space[Any]] = dict(space.items()) if isinstance(space, spaces.Dict) else {None: space}
    shapes = {key: part.shape for key, part in wanted.items()}
    if any(part.mean.shape != shapes.get(key) for key, part in parts.items()):
        raise InputError(f"The statistics in {source} are for other observations than the policy's. Use its own.")
    scales = {key: (part.mean.copy(), np.sqrt(part.var + saved.epsilon)) for key, part in parts.items()}
    return Statistics(scales, float(saved.clip_obs))


def find_statistics(model: Path, timesteps: int, needed: bool) -> Path | None:
    """The statistics file named after a model. If it needs one, any beside it that has counted its steps will do."""
    nearby = sorted([*model.parent.glob("*.pkl"), *model.with_suffix("").glob("*.pkl")])
    saved = {path: found for path in nearby if hasattr(found := _unpickle_or_none(path), "norm_obs")}
    own = [path for path in saved if model.stem in (path.parent.name, _STATISTICS_WORDS.sub("", path.stem).strip("_-"))]
    if len(own) == 1 or not needed:
        return own[0] if len(own) == 1 else None
    if len(saved) == 1 and len(list(model.parent.glob("*.zip"))) == 1:
        return next(iter(saved))
    counted = [path for path in own or saved if abs(_steps_counted(saved[path]) - timesteps) <= 0.02 * timesteps]
    if len(counted) == 1 or not saved:
        return counted[0] if counted else None
    raise InputError(
        f"Cannot tell which VecNormalize statistics belong to {model}: {', '.join(path.name for path in saved)}. "
        f"Name the right file {model.stem}_vecnormalize.pkl."
    )


def _steps_counted(saved: Any) -> float:
    running = saved.obs_rms if saved.norm_obs else saved.ret_rms
    return float((next(iter(running.values())) if isinstance(running, dict) else running).count)


class _Inert:
    """Stands in for any class or function in a pickle, keeping its attributes and running none of its code."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):
            vars(self).update(state)


class _ArraysOnly(pickle.Unpickler):
    """Nobody typed the path of a file that was only found, so it is read as data."""

    def find_class(self, module: str, name: str) -> Any:
        is_array_part = module.partition(".")[0] == "numpy" and name in _ARRAY_PARTS
        return super().find_class(module, name) if is_array_part else _Inert


def _unpickle(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return _ArraysOnly(file).load()
    except Exception as error:
        raise InputError(f"Cannot read statistics from {path} ({one_line(error)}). Use VecNormalize's file.") from error


def _unpickle_or_none(path: Path) -> Any:
    # Replay buffers are also saved as .pkl, and can be gigabytes.
    try:
        return _unpickle(path) if path.stat().st_size < 2**25 else None
    except (InputError, OSError):
        return None
