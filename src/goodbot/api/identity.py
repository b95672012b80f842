"""What must be the same for logged work to count as this call's, and so be resumed."""

import hashlib
import json
import re
from os import PathLike
from typing import Any

import gymnasium as gym

from goodbot.learners.policy_files import policy_file
from goodbot.learners.trained import open_policy


def identity_of(env: gym.Env[Any, Any], **facts: Any) -> dict[str, Any]:
    """The environment's arguments and a verb's own facts, exactly as the log gives them back."""
    spec = env.unwrapped.spec
    arguments = {key: value for key, value in (spec.kwargs if spec else {}).items() if key != "render_mode"}
    if spec and spec.version is None and isinstance(spec.entry_point, str):
        facts["entry_point"] = spec.entry_point  # Two modules may each have a class of this name.
    plain: dict[str, Any] = json.loads(json.dumps({"env_args": arguments, **facts}, default=_steady_text))
    return plain


def fingerprint(source: Any) -> str | None:
    """The hash of a file, of the files in a list, or of a learner or model in memory; else its name."""
    if source is None:
        return None
    if isinstance(source, list | tuple):
        return " ".join(sorted(str(fingerprint(part)) for part in source))
    if isinstance(source, str | PathLike):
        path = policy_file(source)
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else str(source)
    if hasattr(source, "snapshot"):
        return hashlib.sha256(source.snapshot()).hexdigest()
    return str(getattr(open_policy(source), "weights_hash", getattr(source, "__name__", type(source).__name__)))


def _steady_text(value: Any) -> str:
    """An object's address changes with every run, and would keep any from resuming."""
    return re.sub(r" at 0x[0-9A-Fa-f]+", "", str(value))
