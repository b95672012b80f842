"""Files that people write or keep: reading them, naming the key that is wrong, and saving them whole."""

import difflib
import io
import json
import os
import re
import tomllib
import uuid
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from goodbot.errors import GoodbotError, InputError

MAX_BYTES = 1_000_000

Parsed = TypeVar("Parsed")

_PLAINLY = {
    "missing": "this key is missing. Add it",
    "dict_type": "this should be a table. Begin it with one pair of brackets, and give it lines of key = value",
    "list_type": "this should be a list. Write [a, b], or begin each of its tables with [[{key}]]",
    "tuple_type": "this should be a list in brackets, such as [1, 7]",
}
_TOML_SLIPS = {
    r"[“”‘’]": 'Use straight quotes (")',
    r"= *(True|False)\b": "Write true and false in lower case",
    r"\\": "Write a path with / in place of \\",
    "\u00a0": "Replace its no-break space with a plain one",
    "```": "Remove that line",
}


class Fields(BaseModel):
    """A table of settings. An unknown key is refused, since a misspelt one would otherwise do nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, data: Any, within: str = "") -> Self:
        """The fields in `data`, or an `InputError` about the first that is wrong. Lists are counted from 1."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        path = [str(part + 1) if isinstance(part, int) else part for part in first["loc"] if part != "[key]"]
        what = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "extra_forbidden":
            schema = cls.model_json_schema()
            known = [
                key for table in (schema, *schema.get("$defs", {}).values()) for key in table.get("properties", ())
            ]
            close = difflib.get_close_matches(path[-1], known, n=1)
            if close == path[-1:]:
                what = "this key belongs in another table. A key is in the nearest [table] above it"
            elif close:
                what = f"there is no such key. Write {close[0]!r}"
            else:
                what = "there is no such key. " + ("Remove it" if path[1:] else f"Use {', '.join(cls.model_fields)}")
        elif first["type"] in _PLAINLY:
            what = _PLAINLY[first["type"]].format(key="".join(path[-1:]))
        where = ".".join(filter(None, [within, *path]))
        raise InputError(f"{where}: {what}." if where else f"{what}.")


def read_document(path: str | PathLike[str], parse: Callable[[str], Parsed], max_bytes: int = MAX_BYTES) -> Parsed:
    """Parse a file's text. Every failure, `parse`'s `InputError` included, is one line that names the file.

    It is UTF-8, or a wider Unicode such as UTF-16, which is what `>` writes in Windows PowerShell.
    """
    try:
        if Path(path).stat().st_size > max_bytes:
            raise InputError(f"The file is over {max_bytes // 1000:,} kB. Check that it is the right one.")
        data = Path(path).read_bytes()
        return parse(io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: str | PathLike[str], build: Callable[[dict[str, Any]], Parsed]) -> Parsed:
    """What `build`, such as a `Fields.checked`, makes of a TOML file."""
    return read_document(path, lambda text: build(parse_toml(text)))


def parse_toml(text: str) -> dict[str, Any]:
    """`tomllib.loads`, with a remedy for the usual slips."""
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else ""
        remedy = next((remedy for slip, remedy in _TOML_SLIPS.items() if re.search(slip, line)), "Correct it there")
        raise InputError(f"it is not valid TOML: {error}. {remedy}.") from None


def write_file(path: str | PathLike[str], contents: bytes) -> None:
    """Write a file whole or not at all, so that a crash or a full disk leaves an earlier one intact."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GoodbotError(f"Cannot write {path}: {error.strerror}. Choose another place, or free space.") from error
