"""What a report says: one value of each measure for each person, and then means with intervals over people."""

import json
from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import ttest_ind

from goodbot.experiments.plots import bands
from goodbot.shields.calibration import Calibration
from goodbot.store.tables import one_moment, tables_in

_MEASURES = {"lesson": pl.Int64, "measure": pl.String, "value": pl.Float64}


class Results:
    """In a study, a task counts once its participant has gone on from it. Outside one, methods are the conditions."""

    def __init__(self, folder: str | PathLike[str], everyone: bool = False) -> None:
        with one_moment(folder) as reader:
            self.tables = tables = tables_in(reader, steps=False)
            plans = [json.loads(plan) for (plan,) in reader.execute("SELECT plan FROM plans ORDER BY rowid")]
        self.file: dict[str, Any] | None = plans[-1]["file"] if plans else None
        if self.file is None:
            label = pl.col("method").fill_null("repair") + pl.when("simulated").then(pl.lit(" (simulated)")).otherwise(
                pl.lit("")
            )
            self.lessons = tables["lessons"].with_columns(condition=label, task=pl.col("verb") + " " + pl.col("world"))
            self.conditions = self.lessons["condition"].unique(maintain_order=True).to_list()
            self.tasks = self.lessons["task"].unique(maintain_order=True).to_list()
            return
        kept = tables["participants"].filter(everyone | (pl.col("checks_failed") == 0))
        finished = tables["stages"].filter(pl.col("kind") == "task", pl.col("outcome") != "failed")
        counted = finished.join(kept, on="participant", how="semi")
        self.lessons = tables["lessons"].join(counted, on=["participant", "task"], how="semi")
        self.answers = tables["answers"].join(kept, on="participant", how="semi")
        self.conditions = list(self.file["conditions"]) or tables["participants"]["condition"].unique().to_list()
        self.tasks = [task["name"] for task in plans[-1]["design"]["tasks"][0][1:] if not task.get("practice")]

    def attendance(self) -> pl.DataFrame:
        """Who came, finished, failed a check and withdrew, by condition."""
        people = self.tables["participants"].group_by("condition")
        counts = people.agg(
            pl.len().alias("took part"),
            pl.col("completed_at").count().alias("finished"),
            (pl.col("checks_failed") > 0).sum().alias("failed an attention check"),
        )
        withdrawals = self.tables["withdrawals"].rename({"people": "withdrew"})
        table = pl.DataFrame({"condition": self.conditions}, schema={"condition": pl.String})
        for part in (counts, withdrawals):
            table = table.join(part, on="condition", how="left", maintain_order="left")
        return table.fill_null(0)

    def measures(self, task: str) -> pl.DataFrame:
        """One row for each lesson of a task and each measure of it, which is null where the lesson has none."""
        lessons = self.lessons.filter(task=task)
        rows = [
            (lesson["lesson"], name, value)
            for lesson in lessons.iter_rows(named=True)
            for name, value in self._measure(lesson)
        ]
        values = pl.DataFrame(rows, schema=_MEASURES, orient="row")
        return values.join(lessons.select("lesson", "condition"), on="lesson", maintain_order="left")

    def episodes(self, task: str) -> pl.DataFrame:
        """A task's whole episodes, numbered from 1 within each lesson, in the order of the conditions."""
        lessons = self.lessons.filter(task=task).select("lesson", "condition")
        whole = self.tables["episodes"].filter(~pl.col("interrupted")).select("lesson", "reward", "steps")
        numbered = whole.with_columns(episode=pl.int_range(1, pl.len() + 1).over("lesson")).join(lessons, on="lesson")
        return numbered.sort(pl.col("condition").cast(pl.Enum(self.conditions)), "episode")

    def summary(self, values: pl.DataFrame) -> pl.DataFrame:
        """Each measure's mean and 95% t interval by condition, and its Welch difference from the first condition."""
        rows = []
        for (measure,), group in values.group_by("measure", maintain_order=True):
            samples = [(name, group.filter(condition=name)) for name in self.conditions]
            first = next(((name, sample) for name, sample in samples if sample["value"].count()), samples[0])
            for name, sample in ((name, sample) for name, sample in samples if sample.height):
                if not sample["value"].count():
                    rows.append((measure, name, f"0 of {sample.height}", "", "", ""))
                    continue
                _, count, mean, low, high = bands(sample.drop_nulls("value"), "value", ["condition"]).row(0)
                people = str(count) if count == sample.height else f"only {count} of {sample.height}"
                interval = _interval(low, high) if count > 1 else ""
                difference = "" if name == first[0] else _difference(sample["value"], first[1]["value"], first[0])
                rows.append((measure, name, people, _number(mean), interval, difference))
        columns = ["measure", "condition", "n", "mean", "95% interval", "difference (95% interval)"]
        return pl.DataFrame(rows, schema=columns, orient="row")

    def _measure(self, lesson: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        def own(table: str) -> pl.DataFrame:
            return self.tables[table].filter(lesson=lesson["lesson"])

        if lesson["verb"] == "teach":
            presses, episodes = own("presses"), own("episodes").filter(~pl.col("interrupted"))
            yield "presses", presses.height
            yield "share of presses that praise", (presses["value"] > 0).mean()
            yield "minutes of teaching", (lesson["duration_s"] or 0) / 60
            yield "episodes finished", episodes.height
            yield "score in the last finished episode", episodes["reward"].last()
            yield "steps in the last finished episode", episodes["steps"].last()
        elif lesson["verb"] == "calibrate":
            yield "ratings", own("ratings").height
            yield from _limits(json.loads(lesson["settings"]), own("ratings"))
        else:
            corrections = own("corrections")
            yield "answers given", (corrections["act"] == "answered").sum()
            yield "answers not understood", (corrections["status"] == "unclear").sum()
            yield "success rate at the end (0 with no answer)", corrections["success_rate"].last() or 0.0


def _limits(settings: dict[str, Any], ratings: pl.DataFrame) -> Iterator[tuple[str, float]]:
    for shield, low, high, safer in settings["limits"]:
        name = shield if isinstance(shield, str) else shield.get("name") or shield["kind"]
        calibration = Calibration(low, high, safer, tuple(settings["scale"]), settings["method"])
        for value, rating, rater in ratings.filter(shield=name).select("value", "rating", "rater").iter_rows():
            calibration.tell(value, rating, rater)
        if calibration.ratings:
            yield f"{name} that is rated fine", calibration.estimate


def _difference(sample: pl.Series, first: pl.Series, first_name: str) -> str:
    sample, first = sample.drop_nulls(), first.drop_nulls()
    text = f"{_number(np.mean(sample.to_numpy()) - np.mean(first.to_numpy()))} from {first_name}"
    if min(len(sample), len(first)) < 2 or sample.n_unique() == first.n_unique() == 1:
        return text
    return f"{text} ({_interval(*ttest_ind(sample, first, equal_var=False).confidence_interval())})"


def _interval(low: float, high: float) -> str:
    return f"{_number(low)} to {_number(high)}"


def _number(value: Any) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
