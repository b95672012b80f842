"""The reproductions by name."""

from collections.abc import Iterator
from dataclasses import replace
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
            found = [_with_caveat(verdict) if quick else verdict for verdict in found]
            verdicts += found
            write_verdicts(verdicts, out / "verdicts.json")
            yield from found
    except OSError as error:
        raise GoodbotError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from error


def _with_caveat(verdict: Verdict) -> Verdict:
    """A claim holds only if its interval shows it, and a quick run's intervals are wide."""
    caveat = "" if verdict.holds else ". A quick run may be too small to show it"
    return replace(verdict, evidence=verdict.evidence.removesuffix(".") + caveat)
