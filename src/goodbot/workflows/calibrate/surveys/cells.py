"""Cells as numbers: either decimal mark, and ratings in words."""

import math
import re
from collections.abc import Iterable, Sequence

from goodbot.errors import InputError
from goodbot.workflows.calibrate.scales import steps_from_fine, strength
from goodbot.workflows.calibrate.surveys.table import plain

BLANKS = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—"))
_NUMBERS = {
    mark: re.compile(rf"[+-]?(([1-9]\d{{0,2}}([{groups} '’]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?")
    for mark, groups in (".,", ",.")
}
_TO_PYTHON = {mark: str.maketrans(mark, ".", f"{groups} '’") for mark, groups in (".,", ",.")}
_NUMBERED_LABEL = re.compile(r"([+-]?\d+) ?[-–:=.)( ] ?[-–(]? ?[^\W\d]\D*|[^\W\d]\D* [(\[]([+-]?\d+)[)\]]")
_WITH_UNIT = re.compile(r"([+-]?[\d.,]*\d) ?((?:[^\W\d_]|[%°/])+[23]?)")


class CellError(InputError):
    """What is wrong with every cell that has this text."""

    def __init__(self, cell: str, cause: str) -> None:
        super().__init__(cause)
        self.cell = cell


def read_values(cells: Iterable[str], usual_mark: str, decimal: str | None) -> dict[str, float]:
    """The number in each distinct cell, or NaN for a blank. A unit, as in "0.5 m", must be the same in all."""
    texts = {cell: plain(cell) for cell in dict.fromkeys(cells)}
    filled = [cell for cell, text in texts.items() if text not in BLANKS]
    if filled and (first := _WITH_UNIT.fullmatch(texts[filled[0]])):
        for cell in filled:
            if not (parts := _WITH_UNIT.fullmatch(texts[cell])) or parts[2] != first[2]:
                raise CellError(cell, f"is not a number of {first[2]!r}, as the first value is. Use one unit for all.")
            texts[cell] = parts[1]
    return _as_numbers(texts, usual_mark, decimal)


def _as_numbers(texts: dict[str, str], usual_mark: str, decimal: str | None) -> dict[str, float]:
    """A cell like 1,250 follows the cells that can be read only one way or, if there are none, the `usual_mark`."""
    readings = {cell: _readings(text, decimal) for cell, text in texts.items()}
    marks = {mark for found in readings.values() if len(found) == 1 for mark in found}
    values = {}
    for cell, found in readings.items():
        if not found:
            raise CellError(cell, "is not a number. Correct it, or delete the row.")
        if len(found) == 2 and abs(found["."] - found[","]) > 0:
            likely = marks or {usual_mark} & set(cell)
            if len(likely) != 1:
                raise CellError(
                    cell, f"could be {found['.']:g} or {found[',']:g}. Give --decimal '.' or --decimal ','."
                )
            found = {mark: found[mark] for mark in likely}
        values[cell] = next(iter(found.values()))
    return values


def read_ratings(
    cells: Iterable[str], scale: tuple[float, float], labels: Sequence[str], usual_mark: str, decimal: str | None
) -> dict[str, float]:
    """The rating in each distinct cell, or NaN for a blank. `labels` name the scale's points from very unsafe on.

    The numbers of a scale that falls, such as (7, 1), are mirrored, so that the lowest rating is always very unsafe.
    """
    lowest, highest = sorted(scale)
    texts = {cell: plain(cell) for cell in dict.fromkeys(cells)}
    points = {plain(label): lowest + (highest - lowest) * at / (len(labels) - 1) for at, label in enumerate(labels)}
    half = (highest - lowest) / 2
    if not labels and half % 1 == 0:
        points = {label: lowest + half + steps for label, steps in steps_from_fine(texts.values(), int(half)).items()}
    ratings, worded = {}, {}
    for cell, text in texts.items():
        if text in points:
            worded[cell] = points[text]
        elif numbered := _NUMBERED_LABEL.fullmatch(text):
            ratings[cell] = float(numbered[1] or numbered[2])
        elif not _readings(text, decimal):
            what = "is not one of the --labels" if labels else "is not a number or a label that goodbot knows"
            if not labels and strength(text) is not None:
                what = f"could be more than one point of the scale {lowest:g}-{highest:g}"
            raise CellError(cell, f"{what}. Correct it, or list every label, from very unsafe up, with --labels.")
    bare = {cell: text for cell, text in texts.items() if cell not in ratings and cell not in worded}
    ratings |= _as_numbers(bare, usual_mark, decimal)
    for cell, rating in ratings.items():
        if rating < lowest or rating > highest:
            raise CellError(cell, f"is off the scale {lowest:g}-{highest:g}. Correct it, or --scale.")
    if scale[0] > scale[1]:
        ratings = {cell: max(highest - (rating - lowest), lowest) for cell, rating in ratings.items()}
    return ratings | worded


def _readings(text: str, decimal: str | None) -> dict[str, float]:
    """What the text means under each decimal mark that it fits."""
    if text in BLANKS:
        return dict.fromkeys(".,", math.nan)
    found = {
        mark: float(text.translate(_TO_PYTHON[mark])) for mark in decimal or ".," if _NUMBERS[mark].fullmatch(text)
    }
    return {mark: number for mark, number in found.items() if math.isfinite(number)}
