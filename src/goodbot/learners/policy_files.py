"""What kind of file a policy's path names."""

import zipfile
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from goodbot.errors import InputError
from goodbot.learners.files import read_file, unpack


def policy_file(path: str | PathLike[str]) -> Path:
    """The file that a path means. As in Stable-Baselines3, `model` stands for `model.zip`."""
    zipped = Path(f"{fspath(path)}.zip")
    return zipped if not Path(path).is_file() and zipped.is_file() else Path(path)


def is_zip(policy: Any) -> bool:
    """Whether a policy is the path of a zip, which is how Stable-Baselines3 saves."""
    if not isinstance(policy, str | PathLike):
        return False
    return zipfile.is_zipfile(path := policy_file(policy)) or path.suffix.lower() == ".zip"


def is_learner_file(policy: Any) -> bool:
    """Whether a policy is a path that only `load_learner` could open."""
    return isinstance(policy, str | PathLike) and not is_zip(policy)


def split_correction(policy: Any) -> tuple[Any, Any]:
    """A list of a trained policy and the file of a correction of it, as `(correction, trained policy)`.

    Anything else comes back beside `None`, with a list of one unwrapped.
    """
    if not isinstance(policy, list | tuple):
        return policy, None
    if len(policy) < 2:
        return (policy[0] if policy else None), None
    for place in reversed(range(len(policy))):
        if is_correction(policy[place]):
            rest = [*policy[:place], *policy[place + 1 :]]
            return policy[place], rest if rest[1:] else rest[0]
    if len(policy) > 2 or is_zip(policy[1]) or any(str(each).endswith(".safetensors") for each in policy):
        raise InputError(
            f"None of {', '.join(map(str, policy))[:300]} is a saved correction. Check the paths, or give one policy."
        )
    return tuple(policy), None


def is_correction(policy: Any) -> bool:
    """Whether a policy is the path of a learner that holds only its departures from a trained policy."""
    try:
        return is_learner_file(policy) and hasattr(unpack(read_file(policy))[0], "policy_hash")
    except InputError:
        return False
