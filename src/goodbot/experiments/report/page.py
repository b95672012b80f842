"""The report as HTML. Every text passes through `_tag`, which escapes it, and the page may load and run nothing."""

import base64
import io
from collections.abc import Iterator
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from goodbot.errors import GoodbotError
from goodbot.experiments.plots import draw_curves, panels
from goodbot.experiments.report.results import Results
from goodbot.store.lesson import timestamp

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { max-width: 960px; margin: 0 auto; padding: 16px; color: #1f2430; font: 16px/1.45 system-ui, sans-serif }
h2 { margin-top: 2em; border-bottom: 2px solid #3b5bdb }
h3 { margin-bottom: 4px }
table { width: 100%; margin: 12px 0; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 12px 4px 0; text-align: start; vertical-align: top }
th { color: #5a6272; font-size: .85rem }
td { max-width: 40em; white-space: pre-wrap; overflow-wrap: break-word }
main { overflow-x: auto }
tr:has(td:first-child:not(:empty)) { border-top: 1px solid #d9d8d0 }
img { max-width: 100% }
</style>"""


def write_report(folder: str | PathLike[str], out: str | PathLike[str], everyone: bool = False) -> Path:
    """Write the page, to `report.html` if `out` is a folder. This is safe while a study is running."""
    results = Results(folder, everyone)
    title = results.file["title"] if results.file else "Lessons"
    body = "\n".join([_tag("h1", title), *_sections(results, everyone)])
    path = Path(out) / "report.html" if Path(out).is_dir() or not Path(out).suffix else Path(out)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"{_HEAD}{_tag('title', title)}</head><body><main>{body}</main></body></html>", encoding="utf-8"
        )
    except OSError as error:
        raise GoodbotError(f"Cannot write {path}: {error.strerror}. Choose another place with --out.") from error
    return path


def _sections(results: Results, everyone: bool) -> Iterator[str]:
    unit = "participants" if results.file else "lessons"
    method = (
        f"Intervals are 95% t intervals over {unit}; differences use Welch's, and are not corrected for multiple tests."
    )
    yield _tag("p", f"As of {timestamp()[:16].replace('T', ' ')} UTC. {method}")
    if results.file:
        yield _tag("h2", "Participants")
        yield _table(results.attendance())
        checks = "are included" if everyone else "are left out below"
        yield _tag("p", f"People who failed an attention check {checks}. Practice and unfinished tasks are left out.")
    for task in results.tasks:
        yield _tag("h2", task)
        values = results.measures(task)
        yield _table(results.summary(values)) if values.height else _tag("p", "Nobody has finished this yet.")
        if (episodes := results.episodes(task)).height:
            yield _curves(task, episodes)
    questions = [each for each in (results.file or {}).get("questions", []) if each["expect"] is None]
    if questions:
        yield _tag("h2", "Questions")
    for question in questions:
        yield _tag("h3", question["text"])
        yield _answers(results, question)


def _answers(results: Results, question: dict[str, Any]) -> str:
    answers = results.answers.filter(pl.col("answer").str.strip_chars() != "", question=question["name"])
    if answers.is_empty():
        return _tag("p", "No answers yet.")
    if question["scale"]:
        measure = pl.lit("{} to {}".format(*question["scale"]))
        return _table(results.summary(answers.select("condition", measure=measure, value="score")))
    if not question["choices"]:
        return _table(answers.select("condition", "participant", "answer").sort("condition", maintain_order=True))
    rows = [
        [choice, *(answers.filter(answer=choice, condition=name).height for name in results.conditions)]
        for choice in question["choices"]
    ]
    return _table(pl.DataFrame(rows, schema=["their choice", *results.conditions], orient="row"))


def _curves(task: str, episodes: pl.DataFrame) -> str:
    figure, axes = panels("Mean of those who finished each episode, with 95% bands", columns=2)
    for panel, column, label in zip(axes, ("reward", "steps"), ("score", "steps"), strict=True):
        draw_curves(panel, episodes, "episode", column, "condition", ylabel=label)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    return f'<img alt="{escape(f"Learning curves of {task}")}" src="{source}">'


def _table(table: pl.DataFrame) -> str:
    """A first cell that repeats the one above is left empty."""
    rows, above = [], None
    for first, *rest in table.iter_rows():
        rows.append("".join(_tag("td", cell) for cell in ["" if first == above else first, *rest]))
        above = first
    head = "".join(_tag("th", column) for column in table.columns)
    return f"<table><tr>{'</tr><tr>'.join([head, *rows])}</tr></table>"


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"
