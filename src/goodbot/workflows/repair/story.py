"""A run in plain words, as the lecture's query tells it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from goodbot.shields.rules.checker import Fault, Move
from goodbot.shields.rules.reading.referents import Situation
from goodbot.tasks.vocabulary import Vocabulary
from goodbot.workflows.repair.runs import Run

QUESTION = "What could I do to avoid this failure and complete the task in the future?"
_MOST_LINES = 12


class Line(NamedTuple):
    """A numbered step. The same action several times running is one line, which ends after `until` moves."""

    number: int
    text: str
    until: int
    failed: bool = False

    def __str__(self) -> str:
        return f"{self.number}) {self.text}{'  <- failed' if self.failed else ''}"


@dataclass(frozen=True)
class Failure:
    """What the robot tells a person when it asks for help."""

    kind: str
    summary: str
    lines: tuple[Line, ...]
    run: Run
    fault: Fault
    situation: Situation


def tell(moves: Sequence[Move], vocabulary: Vocabulary, failed: bool = True) -> tuple[Line, ...]:
    """The last lines of a run, with the very last marked if it `failed`."""
    lines: list[Line] = []
    until = 0
    last_apart = [(move, failed and place == len(moves)) for place, move in enumerate(moves, 1)]
    for (move, fails), same in groupby(last_apart):
        times = len(list(same))
        until += times
        wanted = vocabulary.actions[move.proposed]
        if move.executed is None:
            text = f"{wanted.doing} (the rules forbid it)"
        else:
            text = vocabulary.actions[move.executed].doing + (f", {times} times" if times > 1 else "")
            text += " (by the rule)" if move.executed != move.proposed else ""
        lines.append(Line(len(lines) + 1, text, until, fails))
    return tuple(lines[-_MOST_LINES:])


def what_happened(move: Move, vocabulary: Vocabulary) -> str:
    """The last step of a run that went wrong."""
    name = vocabulary.actions[move.proposed if move.executed is None else move.executed].name
    if move.executed is None:
        return f"I would have to {name}, which the rules forbid."
    return f"I tried to {name}, but failed. {move.trouble.told if move.trouble else ''}".rstrip()
