"""The errors that a user can put right."""

import importlib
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


def one_line(error: BaseException) -> str:
    """Someone else's exception, short enough to quote in one of our messages."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".rstrip(": ")
