"""A table's rows as ratings. Every row is used, reported or refused."""

import re
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.shields.calibration import Calibration
from goodbot.workflows.calibrate.surveys import cells
from goodbot.workflows.calibrate.surveys.table import Table, plain, read_table

RATER_COLUMN = re.compile(r"(rater|participant|respondent|subject|worker)[ _]?(id)?|response ?id|prolific_pid")
SUMMARY = re.compile(r"(mean|average|avg|median|mode|total|sum|count|sd|std|stdev|standard deviation)\b.{0,12}")
TRIAL_RUNS = {
    **dict.fromkeys(("Status", "Response Type"), ("survey preview", "survey test", "spam")),
    **dict.fromkeys(("DistributionChannel", "Distribution Channel"), ("preview", "test")),
}
"""The columns and cells by which Qualtrics marks responses that no participant gave."""


class Ratings(NamedTuple):
    """One entry for each rating. `notes` say, in words, which rows were not used and who was taken as the rater."""

    values: NDArray[np.float64]
    ratings: NDArray[np.float64]
    raters: list[str | None]
    scale: tuple[float, float]
    notes: list[str]

    def calibration(
        self,
        safer: str,
        low: float | None = None,
        high: float | None = None,
        method: str | None = None,
        tolerance: float = 0.1,
    ) -> Calibration:
        """A calibration that has been told them all. Its range is by default that of the values rated, less strays."""
        usual = self.values[~_strays(self.values)]
        low, high = usual.min() if low is None else low, usual.max() if high is None else high
        if np.ptp(self.values) == 0:
            raise InputError(f"Every rating is of the value {self.values[0]:g}. A limit needs ratings of at least two.")
        calibration = Calibration(float(low), float(high), safer, self.scale, method, tolerance=tolerance)
        calibration.tell_many(self.values, self.ratings, self.raters)
        return calibration


def read_ratings(
    path: str | PathLike[str],
    value_column: str | None = None,
    rating_column: str | None = None,
    scale: tuple[float, float] | None = None,
    *,
    clips: Mapping[str, float] | None = None,
    rater_column: str | None = None,
    labels: Sequence[str] = (),
    only: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Ratings:
    """Read a CSV, TSV or Excel file with one row for each rating or, given `clips`, one column for each clip.

    `clips` maps a column to the value that its clip showed; each row is then one rater. `scale` and its `labels` run
    from very unsafe to too cautious, so (7, 1) says that 7 is very unsafe. `only` keeps the rows with these cells.
    `decimal` is "." or ",".
    """
    if (value_column or rating_column) if clips else not (value_column and rating_column):
        raise InputError("Give --value-column and --rating-column or, for one column per clip, --clip COLUMN=VALUE.")
    if not clips and plain(value_column or "") == plain(rating_column or ""):
        raise InputError(f"The values and the ratings cannot both be in {value_column!r}. Name two columns.")
    if len(labels) == 1 or len(set(map(plain, labels))) < len(labels):
        raise InputError("List each of the scale's labels once, from very unsafe up.")
    if scale is None and not labels:
        raise InputError("Give the --scale, such as 1-7 or 0-100, whose lowest rating is very unsafe and middle fine.")
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is '.' or ',', not {decimal!r}.")
    scale, only = scale or (1, len(labels)), only or {}
    answers = list(clips or [rating_column or ""])
    try:
        table = read_table(Path(path), [name for name in (value_column, *answers, rater_column, *only) if name], sheet)
        table, notes = _chosen(table, only)
        mark = "," if table.delimiter == ";" else "."
        ratings = _numbers(table, answers, lambda texts: cells.read_ratings(texts, scale, labels, mark, decimal))
        if value_column:
            values = _numbers(table, [value_column], lambda texts: cells.read_values(texts, mark, decimal))
        else:
            values = np.broadcast_to(list((clips or {}).values()), ratings.shape)
        rated = ~np.isnan(ratings)
        if (orphans := np.flatnonzero((rated & np.isnan(values)).any(axis=1))).size:
            number = table.numbers[orphans[0]]
            raise InputError(f"Row {number} has a rating but no {value_column!r}. Fill it in, or delete the row.")
        if not rated.any():
            raise InputError("There is no rating under the header. Check the file and the columns' names.")
        _refuse_summaries(table, np.flatnonzero(rated.any(axis=1)))
        raters = _raters(table, rater_column, bool(clips), notes)
    except OSError as error:
        raise InputError(f"Cannot read the ratings in {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if (blank := np.flatnonzero(~rated.all(axis=1))).size:
        notes.append(f"Skipped {_counted(int((~rated).sum()), 'blank rating')}, in {_rows(table, blank)}.")
    places = np.nonzero(rated)[0]
    if (strays := places[_strays(values[rated])]).size and not clips:
        notes.append(f"Used values far from the rest, in {_rows(table, strays)}. Check them for slips.")
    if 0 < (between := places[ratings[rated] % 1 != 0]).size < len(places) / 5 and not labels:
        notes.append(f"Used ratings that are not whole, in {_rows(table, np.unique(between))}. Delete any averages.")
    if len(places) >= 30 and np.ptp(ratings[rated]) <= 0.9 * np.ptp(scale):
        middle = f"{sum(scale) / 2:g}"
        notes.append(f"The ratings leave an end of the scale unused. Check --scale, which makes {middle} mean fine.")
    names = [raters[row] for row in places]
    return Ratings(values[rated], ratings[rated], names, (min(scale), max(scale)), notes)


def _chosen(table: Table, only: Mapping[str, str]) -> tuple[Table, list[str]]:
    notes = []
    for name, wanted in only.items():
        kept = [index for index, cell in enumerate(table.column(name)) if plain(cell) == plain(wanted)]
        if not kept:
            raise InputError(f"No row has {wanted!r} under {name!r}. Check --only.")
        notes.append(f"Left out {_counted(len(table.rows) - len(kept), 'row')} whose {name!r} is not {wanted!r}.")
        table = table.keeping(kept)
    for name, marks in TRIAL_RUNS.items():
        trials = np.array([plain(cell) in marks for cell in table.column(name)] if name in table.header else [])
        if trials.any() and not trials.all():
            notes.append(f"Left out previews, tests and spam, in {_rows(table, np.flatnonzero(trials))}.")
            table = table.keeping(np.flatnonzero(~trials).tolist())
    # goodbot's own export holds every calibration in a folder.
    if {"shield", "trial"} <= set(table.header):
        for name in ("shield", "simulated"):
            if name in table.header and len(kinds := sorted(set(table.column(name)))) > 1:
                raise InputError(f"The rows differ in {name!r}. Choose with, for example, --only '{name}={kinds[0]}'.")
    return table, notes


def _refuse_summaries(table: Table, places: NDArray[np.intp]) -> None:
    """A spreadsheet often ends in a row of averages, which would count as one more rater."""
    for at in places[-10:]:
        column, label = next((column, cell) for column, cell in enumerate(table.rows[at]) if cell.strip())
        if SUMMARY.fullmatch(plain(label)) and sum(label in row[column : column + 1] for row in table.rows) == 1:
            raise InputError(
                f"Row {table.numbers[at]} looks like a summary, {label!r}. Delete it and any like it, or rename it."
            )


def _numbers(table: Table, names: list[str], read: Callable[[list[str]], dict[str, float]]) -> NDArray[np.float64]:
    """These columns as numbers, a row for each row. Each distinct cell is read once."""
    texts = [cell for row in zip(*map(table.column, names), strict=True) for cell in row]
    try:
        numbers = read(texts)
    except cells.CellError as error:
        row, column = divmod(texts.index(error.cell), len(names))
        raise InputError(f"Row {table.numbers[row]}, column {names[column]!r}: {error.cell[:60]!r} {error}") from None
    return np.array([numbers[text] for text in texts], dtype=np.float64).reshape(-1, len(names))


def _raters(table: Table, name: str | None, row_each: bool, notes: list[str]) -> list[str | None]:
    """One person's answers go together, and an interval that ignored this would be too narrow."""
    if name is None and not row_each:
        name = next((cell for cell in table.header if RATER_COLUMN.fullmatch(plain(cell))), None)
        if name:
            notes.append(f"Took the column {name!r} as the rater.")
    if name is None:
        return [f"row {number}" if row_each else None for number in table.numbers]
    column = table.column(name)
    names = {cell: None if plain(cell) in cells.BLANKS else plain(cell) for cell in set(column)}
    return [names[cell] for cell in column]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _rows(table: Table, places: NDArray[np.intp]) -> str:
    more = f" and {len(places) - 20} more" if len(places) > 20 else ""
    return f"row{'s' * (len(places) > 1)} {', '.join(str(table.numbers[at]) for at in places[:20])}{more}"


def _strays(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Values so far out, as 999 for "unknown" is, that a range which held them would blur the others together."""
    low, high = np.quantile(values, [0.05, 0.95], method="nearest")
    return np.asarray((high > low) & (np.abs(values - (low + high) / 2) > 2.5 * (high - low)))
