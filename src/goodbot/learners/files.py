"""The one file format of every learner: safetensors, with a JSON header in its metadata."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from safetensors import SafetensorError

from goodbot.errors import InputError

FORMAT_VERSION = 1
Arrays = dict[str, NDArray[Any]]


class Header(BaseModel):
    """What is needed to build the learner that a file's arrays belong to. A method may add fields of its own."""

    model_config = ConfigDict(extra="allow")

    format_version: int = FORMAT_VERSION
    method: str
    settings: dict[str, Any]
    seed: int
    observation_space: dict[str, Any]
    action_space: dict[str, Any]
    steps_seen: int


def pack(header: Header, arrays: Arrays) -> bytes:
    """A file's contents. The same header and arrays always give the same bytes."""
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    return safetensors.numpy.save(contiguous, metadata={"goodbot": header.model_dump_json()})


def unpack(contents: bytes, name: str = "The snapshot") -> tuple[Header, Arrays]:
    """The header and writable arrays of a file's contents. `name` says in a message what they came from."""
    try:
        arrays = safetensors.numpy.load(contents)
        # safetensors reads metadata only from a path. The format is a length of 8 bytes, then that much JSON.
        end = 8 + int.from_bytes(contents[:8], "little")
        fields = json.loads(json.loads(contents[8:end])["__metadata__"]["goodbot"])
        header = Header(**fields) if fields["format_version"] <= FORMAT_VERSION else None
    except (SafetensorError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{name} is not a goodbot learner, or is damaged. Use a file from learner.save or the page's download."
        ) from None
    if header is None:
        raise InputError(f"{name} has format {fields['format_version']}, from a newer goodbot. Upgrade to open it.")
    return header, {key: np.array(array) for key, array in arrays.items()}


def read_file(path: str | PathLike[str]) -> bytes:
    """A learner file's contents."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
