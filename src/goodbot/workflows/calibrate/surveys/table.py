"""Finding the table in a CSV, TSV or Excel file, by the names of the columns that are wanted."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from goodbot.errors import InputError, one_line

MAX_MB = 200
HEADER_WITHIN = 50
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = Sequence[str]


class Table(NamedTuple):
    """The rows under the header that are not empty, and their numbers as a spreadsheet shows them."""

    header: Row
    rows: list[Row]
    numbers: list[int]
    delimiter: str | None

    def column(self, name: str) -> list[str]:
        """The cells under a name, which matches whatever its case and spacing."""
        found = [index for index, cell in enumerate(self.header) if plain(cell) == plain(name)]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {name!r}. Rename all but one.")
        return [row[found[0]] if found[0] < len(row) else "" for row in self.rows]

    def keeping(self, places: Sequence[int]) -> "Table":
        """The table with only the rows at these positions."""
        return self._replace(rows=[self.rows[at] for at in places], numbers=[self.numbers[at] for at in places])


def plain(text: str) -> str:
    """Text without differences of case, spacing or typography."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("−", "-").split())


def read_table(path: Path, names: Sequence[str], sheet: str | None = None) -> Table:
    """The table whose header has all of these names. Whatever is above that header is taken as its title."""
    with path.open("rb") as file:
        data = file.read(MAX_MB * 10**6 + 1)
    if len(data) > MAX_MB * 10**6:
        raise InputError(f"A file of ratings is at most {MAX_MB} MB. Keep only the columns that are needed.")
    wanted = {plain(name) for name in names}
    if data.startswith(_WORKBOOKS):
        sheets = _sheets(data, sheet)
        tops = {name: rows[:HEADER_WITHIN] for name, rows in sheets.items()}
        if len(found := _with_header(tops, wanted, names)) > 1:
            raise InputError(f"The sheets {_listed(found)} all have those columns. Choose one with --sheet.")
        return _table(sheets[found[0]], wanted, None)
    decoded = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if not decoded:
        raise InputError("This is not text or an Excel workbook. Save it as CSV in UTF-8.")
    text = str(decoded)
    tops = {mark: list(islice(_records(text, mark, strict=False), HEADER_WITHIN)) for mark in ",;\t|"}
    delimiter = _with_header(tops, wanted, names)[0]
    return _table(list(_records(text, delimiter, strict=True)), wanted, delimiter)


def _sheets(data: bytes, only: str | None) -> dict[str, list[Row]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        if only is not None and only not in book.sheet_names:
            raise InputError(f"There is no sheet {only!r}. Choose from {_listed(book.sheet_names)}.")
        names = book.sheet_names if only is None else [only]
        sheets = {name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names}
        return {name: list(each.to_polars().fill_null("").rows()) for name, each in sheets.items()}
    except fastexcel.FastExcelError as error:
        raise InputError(f"This workbook cannot be read ({one_line(error)}). Save it again as xlsx or CSV.") from None


def _records(text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    count = 0
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict):
            count += 1
            yield row
    except csv.Error as error:
        if strict:
            raise InputError(f"Row {count + 1} has a quotation mark out of place ({error}). Correct it.") from None


def _with_header(tops: dict[str, list[Row]], wanted: set[str], names: Sequence[str]) -> list[str]:
    """Which of these readings of a file's first rows have the header."""
    if found := [key for key, rows in tops.items() if any(wanted <= set(map(plain, row)) for row in rows)]:
        return found
    rows = [[cell for cell in row if cell.strip()] for rows in tops.values() for row in rows]
    likeliest = max(rows, key=lambda row: (len(wanted & set(map(plain, row))), len(row)), default=[])
    if not likeliest:
        raise InputError("The file is empty. Check that it is the right one.")
    missing = next(name for name in names if plain(name) not in map(plain, likeliest))
    raise InputError(f"There is no column {missing!r} in the first {HEADER_WITHIN} rows. Found: {_listed(likeliest)}.")


def _table(records: list[Row], wanted: set[str], delimiter: str | None) -> Table:
    top = next(index for index, row in enumerate(records) if wanted <= set(map(plain, row)))
    header, start = records[top], top + 1
    # Qualtrics heads a table with ids, then questions and, except in a workbook, a row of JSON.
    below = records[start : start + 2]
    if {"StartDate", "ResponseId"} <= set(header) and below:
        cells = dict(zip(header, below[0], strict=False))
        start += cells.get("StartDate", "")[:1].isalpha() and not any(map(str.isdigit, cells["StartDate"]))
    for index, row in enumerate(below):
        if any(cell.startswith('{"ImportId"') for cell in row):
            start = top + index + 2
    # Joined files repeat their header. One of numbers alone could just as well be someone's answers.
    repeat = header if any(map(str.isalpha, "".join(header))) else None
    table = Table(header, [], [], delimiter)
    for number, row in enumerate(records[start:], start + 1):
        if len(row) > len(header) and "".join(row[len(header) :]).strip():
            raise InputError(
                f"Row {number} has {len(row)} cells, but the header has {len(header)}. "
                f"Put quotes around any cell that holds {delimiter!r}."
            )
        if row != repeat and "".join(row).strip():
            table.rows.append(row)
            table.numbers.append(number)
    return table


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:60]) for name in islice(names, 41)]
    return ", ".join(shown[:40]) + (", …" if len(shown) > 40 else "")
