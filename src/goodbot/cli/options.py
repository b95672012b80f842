"""Options that several commands share."""

import ast
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

import typer

from goodbot.errors import InputError
from goodbot.store import DEFAULT_FOLDER

DEFAULT_DATA = Path(DEFAULT_FOLDER)
GETTING_READY = "Getting ready. The first run compiles, which takes up to a minute"

Data = Annotated[Path, typer.Option("--data", metavar="DIR", help="The folder that holds the log.")]
Port = Annotated[int | None, typer.Option("--port", metavar="N", help="The port to serve on; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address without opening it.")]
Seed = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="The random seed.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def working(what: str) -> AbstractContextManager[object]:
    """Show a spinner on a terminal for as long as the block runs."""
    from rich.console import Console

    return Console(stderr=True).status(what)


def assignments(texts: list[str] | None, option: str) -> dict[str, Any]:
    """Repeated `K=V` options. A value is a Python literal, or true, false or none in any case, or else text."""
    values: dict[str, Any] = {}
    for text in texts or []:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals) or key in values:
            raise InputError(f"{option} takes KEY=VALUE, once for each key, not {text!r}.")
        try:
            values[key] = _WORDS[value.lower()] if value.lower() in _WORDS else ast.literal_eval(value)
        except (ValueError, SyntaxError):
            values[key] = value
    return values
