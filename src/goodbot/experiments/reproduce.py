"""The reproductions by name."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from goodbot.errors import GoodbotError, InputError
from goodbot.experiments.verdicts import Verdict, write_verdicts

NAMES = ("coach", "calibrate", "repair", "robot")


def reproduce(name: str, out: Path, quick: bool = False) -> Iterator[Verdict]:
    """Run one reproduction, or `all`, into a folder. `verdicts.json` is brought up to date after each."""
    if name not in (*NAMES, "all"):
        raise InputError(f"There is no reproduction {name!r}. Choose one of: {', '.join(NAMES)}, all.")
    verdicts: list[Verdict] = []
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_verdicts(verdicts, out / "verdicts.json")
        for part in NAMES if name == "all" else [name]:
            found = import_module(f"goodbot.experiments.{part}").reproduce(out, quick)
            verdicts += found
            write_verdicts(verdicts, out / "verdicts.json")
            yield from found
    except OSError as error:
        raise GoodbotError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from error
