"""Shield files: one JSON object with a `kind`, or a list of them."""

import json
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from os import PathLike
from typing import Any, TypeAlias

from goodbot.documents import read_document, write_file
from goodbot.errors import InputError
from goodbot.shields.shield import Shield

VERSION = 1
MAX_BYTES = 10_000_000

Shields: TypeAlias = "Shield | Mapping[str, Any] | str | PathLike[str] | Sequence[Shields]"
"""One shield or several, each as an object, as a file's contents or as a file's path."""

_KINDS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "action_limit": lambda data: import_module("goodbot.shields.limits").ActionLimit(**data),
    "min_distance": lambda data: import_module("goodbot.shields.distance").MinDistance(**data),
    "rules": lambda data: import_module("goodbot.shields.rules").RuleShield.from_data(data),
}


def load_shield(path: str | PathLike[str]) -> Shield | list[Shield]:
    """The shield in a file, or a list if the file holds a list. `Shielded` takes either."""
    return read_document(path, _parse, MAX_BYTES)


def _parse(text: str) -> Shield | list[Shield]:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON ({error}). Correct it there.") from None
    if data == []:
        raise InputError("The list holds no shield. Add one, or run without the file.")
    return [shield_from_data(entry) for entry in data] if isinstance(data, list) else shield_from_data(data)


def shield_from_data(data: Any) -> Shield:
    """The shield that `Shield.to_data` described."""
    kind = data.get("kind") if isinstance(data, Mapping) else None
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InputError(f"A shield is an object whose 'kind' is one of {', '.join(_KINDS)}; this one has {kind!r}.")
    if data.get("version", VERSION) != VERSION:
        raise InputError(f"This shield has format version {data['version']!r}, not {VERSION}. Upgrade goodbot.")
    shield: Shield = _KINDS[kind]({key: value for key, value in data.items() if key not in ("kind", "version")})
    return shield


def as_shields(shields: Shields) -> list[Shield]:
    """A flat list of shield objects."""
    if isinstance(shields, Shield):
        return [shields]
    if isinstance(shields, str | PathLike):
        return as_shields(load_shield(shields))
    if isinstance(shields, Sequence):
        return [shield for entry in shields for shield in as_shields(entry)]
    return [shield_from_data(shields)]


def shield_text(shields: Shields) -> str:
    """The text of a file that `load_shield` opens."""
    entries = []
    for shield in as_shields(shields):
        if (data := shield.to_data()) is None:
            raise InputError(f"The shield {shield.name!r} exists only as code. Keep its `limit` in place of a file.")
        entries.append({"kind": data["kind"], "version": VERSION, **data})
    return json.dumps(entries[0] if len(entries) == 1 else entries, indent=2, ensure_ascii=False) + "\n"


def save_shield(shields: Shields, path: str | PathLike[str]) -> None:
    """Write one shield or several. A crash leaves the old file or the new one, never a part."""
    write_file(path, shield_text(shields).encode())


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise InputError(f"{key!r} is given twice. Keep one.")
        data[key] = value
    return data
