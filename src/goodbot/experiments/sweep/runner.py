"""Running an experiment: check it, make the runs that are missing, and report."""

import math
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from joblib import cpu_count

from goodbot.errors import GoodbotError, InputError
from goodbot.experiments.sweep.ledger import Ledger
from goodbot.experiments.sweep.plan import Plan, make_plan, read_plan
from goodbot.experiments.sweep.report import summarise, tidy, write_report
from goodbot.experiments.sweep.runs import Bench, importing_from
from goodbot.experiments.sweep.workers import Batch, run_locally, run_on_ray

# Starting workers takes about this long, and a small sweep of compiled runs is over sooner.
_HEAD_START_S = 2.0
_COMPILED_BATCH_EPISODES = 10_000
_PYTHON_BATCHES_PER_WORKER = 200


class Results(NamedTuple):
    """`table` has a row for each episode and `summary` one for each condition. `reused` counts runs found done."""

    table: pl.DataFrame
    summary: pl.DataFrame
    runs: int
    reused: int


def run_experiment(
    experiment: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str],
    *,
    workers: int | None = None,
    ray: str | None = None,
    resume: bool = True,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Results:
    """Run an experiment file, or its contents, and write `results.csv` and plots into `out`.

    Runs that `out` already holds are not made again, unless `resume` is false. `ray` is a cluster's address, or `local`.
    """
    plan, bench, compiled = _checked(experiment)
    out, runs = Path(out), len(plan.conditions) * len(plan.seeds)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with importing_from(plan.folder), closing(Ledger(out / "runs.sqlite", plan)) as ledger:
            if not resume:
                ledger.clear()
            missing = [ledger.missing(index) for index in range(len(plan.conditions))]
            done = reused = runs - sum(map(len, missing))
            on_progress(done, runs)
            with closing(_run(plan, bench, compiled, missing, workers, ray)) as finished:
                for batch, results in finished:
                    ledger.add(*batch, results)
                    done += len(results)
                    on_progress(done, runs)
            table = tidy(plan, [ledger.episodes(index) for index in range(len(plan.conditions))])
        write_report(plan, table, out)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GoodbotError(f"Cannot write to {out}: {cause}. Choose another folder, or free space.") from error
    return Results(table, summarise(plan, table), runs, reused)


def _checked(experiment: str | PathLike[str] | Mapping[str, Any]) -> tuple[Plan, Bench, list[bool]]:
    """The plan, once every condition has been built, and which of them can be compiled."""
    plan = make_plan(experiment, Path.cwd()) if isinstance(experiment, Mapping) else read_plan(Path(experiment))
    try:
        with importing_from(plan.folder):
            bench = Bench(plan.folder)
            return plan, bench, [bench.check(condition) for condition in plan.conditions]
    except InputError as error:
        raise InputError(str(error) if isinstance(experiment, Mapping) else f"{experiment}: {error}") from error


def _run(
    plan: Plan, bench: Bench, compiled: list[bool], missing: list[list[int]], workers: int | None, ray: str | None
) -> Generator[tuple[Batch, list[Any]], None, None]:
    cores = workers or cpu_count()
    batches = deque(_batches(plan, compiled, missing, cores))
    if ray is None and workers is None and all(compiled):
        deadline = time.monotonic() + _HEAD_START_S
        while batches and time.monotonic() < deadline:
            batch = batches.popleft()
            yield batch, [bench.run(plan.conditions[batch.condition], seed) for seed in batch.seeds]
    if batches:
        yield from run_locally(plan, batches, cores) if ray is None else run_on_ray(plan, batches, cores, ray)


def _batches(plan: Plan, compiled: list[bool], missing: list[list[int]], workers: int) -> Iterator[Batch]:
    """Batches large enough to be worth sending, and small enough that an interruption loses little."""
    runs = sum(map(len, missing))
    for index, seeds in enumerate(missing):
        size = runs // (_PYTHON_BATCHES_PER_WORKER * workers)
        if compiled[index]:
            size = min(_COMPILED_BATCH_EPISODES // plan.conditions[index].episodes, math.ceil(runs / workers))
        size = min(max(size, 1), 100)
        yield from (Batch(index, seeds[start : start + size]) for start in range(0, len(seeds), size))
