"""Options that several commands share."""

import ast
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

import typer

from goodbot.errors import InputError
from goodbot.store import DEFAULT_FOLDER

DEFAULT_DATA = Path(DEFAULT_FOLDER)
GETTING_READY = "Getting ready. The first run compiles, which takes a little longer"

Data = Annotated[Path, typer.Option("--data", metavar="DIR", help="The folder that holds the log.")]
Port = Annotated[int | None, typer.Option("--port", metavar="N", help="The port to serve on; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address without opening it.")]
Seed = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="The random seed.")]
New = Annotated[bool, typer.Option("--new", help="Start afresh, even if there is earlier work to resume.")]
EnvArg = Annotated[list[str] | None, typer.Option("--env-arg", metavar="K=V", help="An argument of the environment.")]
Setting = Annotated[list[str] | None, typer.Option("--setting", metavar="K=V", help="A setting of the method.")]
Policy = Annotated[
    list[Path] | None,
    typer.Option(
        "--policy",
        metavar="FILE",
        help="A goodbot or Stable-Baselines3 policy. For a corrected one, give the original and then the correction.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def working(what: str) -> AbstractContextManager[object]:
    """Show a spinner on a terminal for as long as the block runs."""
    from rich.console import Console

    return Console(stderr=True).status(what)


def require_writable(path: Path | None) -> None:
    """Refuse a file that could not be written, before a person spends any time on its contents."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise InputError(f"Cannot write to {path}. Name a file in a folder that exists.")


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
