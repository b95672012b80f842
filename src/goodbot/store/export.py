"""The log's tables as files."""

import re
import tomllib
from os import PathLike
from pathlib import Path

import polars as pl
import polars.selectors as cs

from goodbot.errors import GoodbotError, InputError
from goodbot.store.tables import one_moment, read_key, tables_in

_MEANINGS = Path(__file__).with_name("dictionary.toml")
_VALUE_COLUMN = re.compile(r"(proposed_action|action|next_obs|obs)(_.*)?", re.DOTALL)


def export(
    folder: str | PathLike[str], out: str | PathLike[str], key: str | PathLike[str] | None = None
) -> dict[str, int]:
    """Write each table as CSV and Parquet, with a data dictionary, and return each table's number of rows.

    Participants appear only as pseudonyms. `key` names a file, outside `out`, that links those to their real ids.
    """
    if key is not None and Path(out).resolve() in Path(key).resolve().parents:
        raise InputError(f"The key must be kept apart from the data. Put it outside {out}.")
    with one_moment(folder) as reader:
        tables, identities = tables_in(reader), read_key(reader)
    if others := [
        name for name in _meanings()["tables"] if name not in tables and Path(out, f"{name}.parquet").exists()
    ]:
        raise InputError(f"{out} holds a study's {others[0]}, and this log has none. Choose another folder with --out.")
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            write_csv(table, Path(out) / f"{name}.csv")
            table.write_parquet(Path(out) / f"{name}.parquet")
        write_csv(_dictionary(tables), Path(out) / "dictionary.csv")
        if key is not None:
            Path(key).touch(mode=0o600)
            write_csv(identities, Path(key))
    except OSError as error:
        where = error.filename or out
        raise GoodbotError(f"Cannot write to {where}: {error.strerror or error}. Choose another place.") from error
    return {name: table.height for name, table in tables.items()}


def write_csv(table: pl.DataFrame, path: Path) -> None:
    """A spreadsheet would run text that begins like a formula, so that gets an apostrophe. A plain number does not."""
    guarded = [
        pl.when(text.str.contains(r"^[+-]?\d+([.,]\d+)?$"))
        .then(text)
        .otherwise(text.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))
        for text in map(pl.col, table.select(cs.string()).columns)
    ]
    table.with_columns(guarded).write_csv(path)


def _meanings() -> dict[str, dict[str, str]]:
    return tomllib.loads(_MEANINGS.read_text(encoding="utf-8"))


def _dictionary(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    meanings = _meanings()
    rows: list[tuple[str | None, ...]] = []
    for name, table in tables.items():
        known = meanings["everywhere"] | meanings[name.removeprefix("undone_")]
        rows.append((name, None, None, meanings["tables"][name]))
        for column, kind in table.schema.items():
            stem = _VALUE_COLUMN.fullmatch(column) if name == "steps" else None
            rows.append((name, column, str(kind), known[stem[1] if stem else column]))
    return pl.DataFrame(rows, schema=dict.fromkeys(["table", "column", "type", "meaning"], pl.String), orient="row")
