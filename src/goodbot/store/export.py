"""The log as tidy tables."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from goodbot.errors import GoodbotError
from goodbot.spaces import column_names
from goodbot.store.database import open_for_reading
from goodbot.store.lesson import LessonFacts, read_lessons
from goodbot.store.packing import Packer

MAX_VALUE_COLUMNS = 256
"""A wider observation, such as an image, stays in the log and is left out of the table."""

_STEP_COLUMNS = {
    "step": pl.Int64,
    "episode": pl.Int64,
    "shown_at_s": pl.Float64,
    "reward": pl.Float64,
    "terminated": pl.Int8,
    "truncated": pl.Int8,
    "chosen_by": pl.String,
}
_PACKED_COLUMNS = ("action", "proposed_action", "obs", "next_obs")
_EVENT_TABLES = {
    "presses": ("press", ["value", "at_s", "on_screen", "step", "trace"]),
    "episodes": ("episode", ["reward", "steps", "interrupted"]),
    "placements": ("placement", ["item", "at_s", "x", "y"]),
    "ratings": ("rating", ["value", "rating"]),
    "corrections": ("correction", []),
}
"""Each table's kind of event, and the columns that it has even when it is empty."""


def read_tables(folder: str | PathLike[str]) -> dict[str, pl.DataFrame]:
    """Every table, as of one moment, even while a lesson is running."""
    with closing(open_for_reading(Path(folder))) as reader:
        try:
            reader.execute("BEGIN")
            lessons = read_lessons(reader)
            steps = [_steps(reader, facts) for facts in lessons if facts.spaces]
            tables = {
                "lessons": _lessons(lessons),
                "steps": pl.concat([pl.DataFrame(schema={"lesson": pl.Int64}), *steps], how="diagonal_relaxed"),
                **{name: _events(reader, *layout) for name, layout in _EVENT_TABLES.items()},
            }
            undos = reader.execute("SELECT lesson, data ->> 'press' FROM events WHERE kind = 'undo'").fetchall()
        except sqlite3.Error as error:
            raise GoodbotError(f"Cannot read the log in {folder}: {error}. Use another copy.") from error
    undone = pl.DataFrame(undos, schema={"lesson": pl.Int64, "id": pl.String}, orient="row")
    presses = tables["presses"].rename({"on_screen": "step", "step": "exact_step"})
    tables["presses"] = presses.join(undone, on=["lesson", "id"], how="anti", maintain_order="left")
    tables["undone_presses"] = presses.join(undone, on=["lesson", "id"], how="semi", maintain_order="left")
    tables["episodes"] = (
        tables["episodes"].drop("id").insert_column(2, pl.int_range(pl.len()).over("lesson").alias("episode"))
    )
    tables["placements"] = tables["placements"].drop("id")
    return tables


def export(folder: str | PathLike[str], out: str | PathLike[str]) -> dict[str, int]:
    """Write each table as CSV, and return the rows in each file."""
    tables = read_tables(folder)
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            # A spreadsheet would run text that begins like a formula.
            as_text = table.with_columns(cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))
            as_text.write_csv(Path(out) / f"{name}.csv")
    except OSError as error:
        raise GoodbotError(f"Cannot write to {out}: {error.strerror or error}. Choose another folder.") from error
    return {f"{name}.csv": table.height for name, table in tables.items()}


def _lessons(lessons: list[LessonFacts]) -> pl.DataFrame:
    rows = [
        (
            *(facts.id, facts.verb, facts.world, facts.settings.get("method"), facts.simulated, facts.started_at),
            *(json.dumps(facts.settings), json.dumps(facts.versions)),
        )
        for facts in lessons
    ]
    columns = ["lesson", "verb", "world", "method", "simulated", "started_at", "settings", "versions"]
    return pl.DataFrame(rows, schema=columns, orient="row", infer_schema_length=None)


def _steps(reader: sqlite3.Connection, facts: LessonFacts) -> pl.DataFrame:
    query = f"SELECT {', '.join([*_STEP_COLUMNS, *_PACKED_COLUMNS])} FROM steps WHERE lesson = ? ORDER BY position"
    schema = {**_STEP_COLUMNS, **dict.fromkeys(_PACKED_COLUMNS, pl.Binary)}
    packing = facts.step_rows()
    packers = dict(zip(_PACKED_COLUMNS, (packing.action, packing.action, packing.obs, packing.obs), strict=True))
    rows = pl.DataFrame(reader.execute(query, (facts.id,)).fetchall(), schema=schema, orient="row")
    return rows.select(
        pl.lit(facts.id, pl.Int64).alias("lesson"),
        *[pl.col(name).cast(pl.Boolean) if kind == pl.Int8 else name for name, kind in _STEP_COLUMNS.items()],
        *[column for name, packer in packers.items() for column in _unpacked(rows[name], packer)],
    ).head(rows.height)


def _unpacked(packed: pl.Series, packer: Packer) -> Iterator[pl.Series]:
    names = column_names(packer.space, packed.name)
    if len(names) <= MAX_VALUE_COLUMNS and len(packed):
        columns = (column for leaf in packer.columns(packed.to_list()) for column in leaf.reshape(len(packed), -1).T)
        yield from map(pl.Series, names, columns)


def _events(reader: sqlite3.Connection, kind: str, columns: list[str]) -> pl.DataFrame:
    query = """
        SELECT lesson, simulated, events.id, logged_at, data FROM events JOIN lessons ON lessons.id = lesson
        WHERE kind = ? ORDER BY lesson, position
    """
    rows = [
        {"lesson": lesson, "simulated": bool(simulated), "id": id_, **_flat(json.loads(data)), "logged_at": logged_at}
        for lesson, simulated, id_, logged_at, data in reader.execute(query, (kind,))
    ]
    types = {"lesson": pl.Int64, "simulated": pl.Boolean, "id": pl.String}
    if not rows:
        return pl.DataFrame(schema={**types, **dict.fromkeys([*columns, "logged_at"], pl.String)})
    return pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None)


def _flat(data: dict[str, Any]) -> dict[str, Any]:
    return {key: json.dumps(value) if isinstance(value, list | dict) else value for key, value in data.items()}
