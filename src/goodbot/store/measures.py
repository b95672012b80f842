"""A running study's figures, read straight from the log."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from goodbot.store.database import open_for_reading

_LESSONS = """
    SELECT id AS lesson, participant, task, verb,
        (SELECT count(*) FROM events WHERE kind = 'press' AND lesson = lessons.id)
        - (SELECT count(json_extract(data, '$.press')) FROM events
            WHERE kind = 'undo' AND lesson = lessons.id) AS presses,
        (SELECT count(*) FROM events WHERE kind = 'rating' AND lesson = lessons.id) AS ratings,
        (SELECT count(*) FROM events WHERE kind = 'correction' AND lesson = lessons.id
            AND json_extract(data, '$.act') = 'answered') AS corrections
    FROM lessons WHERE participant NOT NULL
"""
_CURVES = """
    SELECT task, condition, episode, count(*) AS people, avg(reward) AS reward, avg(steps) AS steps FROM (
        SELECT task, condition, json_extract(data, '$.reward') AS reward, json_extract(data, '$.steps') AS steps,
            row_number() OVER (PARTITION BY lesson ORDER BY position) AS episode
        FROM events JOIN lessons ON lessons.id = lesson JOIN participants USING (participant)
        WHERE kind = 'episode' AND NOT json_extract(data, '$.interrupted')
    ) GROUP BY task, condition, episode
"""
_CONNECTIONS = """
    SELECT participant, avg(round_trip_ms) AS round_trip_ms, max(slowest_round_trip_ms) AS slowest_round_trip_ms
    FROM connections GROUP BY participant
"""
_CHECKS = "SELECT participant, count(*) AS failed FROM answers WHERE NOT passed GROUP BY participant"


def read_progress(folder: Path) -> dict[str, list[dict[str, Any]]]:
    """Counts for each lesson, mean learning curves, round trips and failed attention checks."""
    queries = {"lessons": _LESSONS, "curves": _CURVES, "connections": _CONNECTIONS, "checks": _CHECKS}
    with closing(open_for_reading(folder)) as reader:
        reader.row_factory = sqlite3.Row
        reader.execute("BEGIN")
        return {name: list(map(dict, reader.execute(query))) for name, query in queries.items()}
