"""The errors that a user can put right."""

import difflib
import importlib
from collections.abc import Collection
from types import ModuleType


class GoodbotError(Exception):
    """A problem outside goodbot. The message is one line that names the cause and the remedy."""


class InputError(GoodbotError, ValueError):
    """An argument, file or message that goodbot cannot use. Nothing was changed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise GoodbotError(
            f'This needs {error.name}, which is not installed. In goodbot\'s folder, run: pip install ".[{extra}]"'
        ) from error


def suggestion(word: str, choices: Collection[str]) -> str:
    """The remedy for a word that is not among the choices."""
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(choices)}."


def one_line(error: BaseException) -> str:
    """Someone else's exception, short enough to quote in one of our messages."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".rstrip(": ")


def reason_for(error: BaseException) -> str:
    """Our own message as it is, or anyone else's exception in one line."""
    return str(error) if isinstance(error, GoodbotError) else one_line(error)
