"""The COACH paper's five TurtleBot behaviours, taught by simulated trainers."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from goodbot.experiments.verdicts import Verdict


def reproduce(out: Path, quick: bool = False) -> "list[Verdict]":
    """Run the study into a folder. Its plotting libraries load only now, since a lesson imports `trials` too."""
    from goodbot.experiments.robot import study

    return study.reproduce(out, quick)
