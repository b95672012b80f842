"""The log as tidy tables."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from goodbot.errors import GoodbotError
from goodbot.spaces import column_names
from goodbot.store.database import open_for_reading
from goodbot.store.lesson import LessonFacts, read_lessons
from goodbot.store.packing import Packer

MAX_VALUE_COLUMNS = 256
"""A wider observation, such as an image, stays in the log and is left out of the table."""

Schema = dict[str, Any]
_TEXT, _WHOLE, _NUMBER, _FLAG = pl.String, pl.Int64, pl.Float64, pl.Boolean

_STEPS: Schema = {"step": _WHOLE, "episode": _WHOLE, "shown_at_s": _NUMBER, "reward": _NUMBER}
_STEPS |= {"terminated": _FLAG, "truncated": _FLAG, "chosen_by": _TEXT}
_PACKED = ("action", "proposed_action", "obs", "next_obs")
_EVENTS: dict[str, tuple[str, Schema]] = {
    "presses": ("press", {"value": _NUMBER, "at_s": _NUMBER, "on_screen": _WHOLE, "step": _WHOLE, "trace": _NUMBER}),
    "undos": ("undo", {"press": _TEXT}),
    "episodes": ("episode", {"reward": _NUMBER, "steps": _WHOLE, "interrupted": _FLAG}),
    "placements": ("placement", {"item": _TEXT, "at_s": _NUMBER, "x": _NUMBER, "y": _NUMBER}),
    "ratings": ("rating", {"shield": _TEXT, "value": _NUMBER, "rating": _WHOLE, "rater": _TEXT, "trial": _TEXT}),
    "corrections": (
        "correction",
        dict.fromkeys(["act", "text", "status", "reason", "rule_words", "rules", "rules_in_force"], _TEXT)
        | {"success_rate": _NUMBER},
    ),
}
_STUDY: dict[str, Schema] = {
    "stages": {"stage": _WHOLE, "kind": _TEXT, "task": _TEXT, "outcome": _TEXT, "finished_at": _TEXT},
    "answers": {"question": _TEXT, "answer": _TEXT, "score": _NUMBER, "passed": _FLAG, "answered_at": _TEXT},
    "connections": {"task": _TEXT, "connection": _WHOLE}
    | dict.fromkeys(["seconds", "round_trip_ms", "slowest_round_trip_ms"], _NUMBER),
}
_WHO: Schema = {"participant": _TEXT, "condition": _TEXT}


@contextmanager
def one_moment(folder: str | PathLike[str]) -> Iterator[sqlite3.Connection]:
    """A reader that sees the log as it is now, however long it is used and whatever is written meanwhile."""
    with closing(open_for_reading(Path(folder))) as reader:
        try:
            reader.execute("BEGIN")
            yield reader
        except sqlite3.Error as error:
            raise GoodbotError(f"Cannot read the log in {folder}: {error}. Use another copy.") from error


def read_tables(folder: str | PathLike[str], steps: bool = True) -> dict[str, pl.DataFrame]:
    """Every table, as of one moment, even while a lesson or a study is running."""
    with one_moment(folder) as reader:
        return tables_in(reader, steps)


def tables_in(reader: sqlite3.Connection, steps: bool = True) -> dict[str, pl.DataFrame]:
    """Every table. Those of a study, and the columns that say whose a row is, are there only if it had one."""
    tables = {"lessons": _lessons(reader)}
    if steps:
        parts = [_steps(reader, facts) for facts in read_lessons(reader) if facts.spaces]
        tables["steps"] = pl.concat([pl.DataFrame(schema={"lesson": _WHOLE, **_STEPS}), *parts], how="diagonal_relaxed")
    tables |= {name: _events(reader, *layout) for name, layout in _EVENTS.items()}
    undone = tables.pop("undos").select("lesson", id="press")
    presses = tables["presses"].rename({"on_screen": "step", "step": "exact_step"})
    tables["presses"] = presses.join(undone, on=["lesson", "id"], how="anti", maintain_order="left")
    tables["undone_presses"] = presses.join(undone, on=["lesson", "id"], how="semi", maintain_order="left")
    numbers = pl.int_range(pl.len()).over("lesson").alias("episode")
    tables["episodes"] = tables["episodes"].drop("id").insert_column(2, numbers)
    tables["placements"] = tables["placements"].drop("id")
    if reader.execute("SELECT count(*) FROM plans").fetchone() == (0,):
        return tables
    query = "SELECT id, participant, condition, task FROM lessons JOIN participants USING (participant)"
    owners = _select(reader, query, {"lesson": _WHOLE, **_WHO, "task": _TEXT})
    return _study(reader) | {
        name: table.join(owners, on="lesson", how="left", maintain_order="left").select(
            *owners.columns, *table.columns[1:]
        )
        for name, table in tables.items()
    }


def read_key(reader: sqlite3.Connection) -> pl.DataFrame:
    """Each pseudonym beside the ids that came in that person's link."""
    rows = reader.execute("SELECT participant, identity FROM participants ORDER BY consented_at")
    people = [{"participant": name, **json.loads(identity)} for name, identity in rows]
    return pl.DataFrame(people, infer_schema_length=None) if people else pl.DataFrame(schema={"participant": _TEXT})


def _select(reader: sqlite3.Connection, query: str, schema: Schema, *values: Any) -> pl.DataFrame:
    rows = reader.execute(query, values).fetchall()
    stored = {name: pl.Int8 if kind == _FLAG else kind for name, kind in schema.items()}
    columns = [pl.Series(name, [row[index] for row in rows], kind) for index, (name, kind) in enumerate(stored.items())]
    return pl.DataFrame(columns).cast(pl.Schema(schema))


def _lessons(reader: sqlite3.Connection) -> pl.DataFrame:
    query = """
        SELECT id, verb, world, json_extract(settings, '$.method'), json_extract(settings, '$.seed'),
            simulated, started_at,
            (SELECT shown_at_s FROM steps WHERE lesson = id AND shown_at_s NOT NULL ORDER BY position DESC LIMIT 1),
            settings, versions
        FROM lessons ORDER BY id
    """
    schema: Schema = {"lesson": _WHOLE, "verb": _TEXT, "world": _TEXT, "method": _TEXT, "seed": _WHOLE}
    schema |= {"simulated": _FLAG, "started_at": _TEXT, "duration_s": _NUMBER, "settings": _TEXT, "versions": _TEXT}
    return _select(reader, query, schema)


def _steps(reader: sqlite3.Connection, facts: LessonFacts) -> pl.DataFrame:
    packing = facts.step_rows()
    packers = zip(_PACKED, (packing.action, packing.action, packing.obs, packing.obs), strict=True)
    narrow = {name: packer for name, packer in packers if len(column_names(packer.space, name)) <= MAX_VALUE_COLUMNS}
    query = f"SELECT lesson, {', '.join([*_STEPS, *narrow])} FROM steps WHERE lesson = ? ORDER BY position"
    rows = _select(reader, query, {"lesson": _WHOLE, **_STEPS, **dict.fromkeys(narrow, pl.Binary)}, facts.id)
    values = [column for name, packer in narrow.items() for column in _unpacked(rows[name], packer)]
    return rows.drop(narrow).with_columns(values)


def _unpacked(packed: pl.Series, packer: Packer) -> Iterator[pl.Series]:
    if len(packed):
        columns = (column for leaf in packer.columns(packed.to_list()) for column in leaf.reshape(len(packed), -1).T)
        yield from map(pl.Series, column_names(packer.space, packed.name), columns)


def _events(reader: sqlite3.Connection, kind: str, fields: Schema) -> pl.DataFrame:
    query = """
        SELECT lesson, simulated, events.id, data, logged_at FROM events JOIN lessons ON lessons.id = lesson
        WHERE kind = ? ORDER BY lesson, position
    """
    schema = {"lesson": _WHOLE, "simulated": _FLAG, "id": _TEXT, "data": _TEXT, "logged_at": _TEXT}
    rows = _select(reader, query, schema, kind)
    return rows.with_columns(pl.col("data").str.json_decode(pl.Struct(fields))).unnest("data")


def _study(reader: sqlite3.Connection) -> dict[str, pl.DataFrame]:
    people = """
        SELECT participant, condition, slot, task_order, consented_at,
            (SELECT finished_at FROM stages WHERE participant = person.participant AND kind = 'done'),
            (SELECT count(*) FROM answers WHERE participant = person.participant AND NOT passed)
        FROM participants AS person ORDER BY consented_at
    """
    schema = {**_WHO, "slot": _WHOLE, "task_order": _TEXT, "consented_at": _TEXT, "completed_at": _TEXT}
    tables = {"participants": _select(reader, people, schema | {"checks_failed": _WHOLE})}
    for name, columns in _STUDY.items():
        joined = f"{name} JOIN participants USING (participant) ORDER BY consented_at, participant, {name}.rowid"
        tables[name] = _select(reader, f"SELECT {', '.join([*_WHO, *columns])} FROM {joined}", _WHO | columns)
    withdrawals = "SELECT condition, count(*) FROM withdrawals GROUP BY condition"
    return tables | {"withdrawals": _select(reader, withdrawals, {"condition": _TEXT, "people": _WHOLE})}
