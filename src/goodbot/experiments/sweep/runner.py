"""Running an experiment: check it, make the runs that are missing, and report."""

import math
import sqlite3
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from joblib import cpu_count

from goodbot.errors import GoodbotError, InputError
from goodbot.experiments.sweep.ledger import Ledger, plug_in_sources, plug_ins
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

    Runs that `out` already holds are kept, unless `resume` is false. `ray` is a cluster's address, or `local`.
    """
    plan = make_plan(experiment, Path.cwd()) if isinstance(experiment, Mapping) else read_plan(Path(experiment))
    out, runs, bench = Path(out), len(plan.conditions) * len(plan.seeds), Bench(plan.folder)
    with _borrowing_plug_ins(plan):
        try:
            compiled = [bench.check(condition) for condition in plan.conditions]
        except InputError as error:
            raise InputError(str(error) if isinstance(experiment, Mapping) else f"{experiment}: {error}") from error
        with _writing_to(out), closing(Ledger(out / "runs.sqlite", plan)) as ledger:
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
    return Results(table, summarise(plan, table), runs, reused)


@contextmanager
def _borrowing_plug_ins(plan: Plan) -> Iterator[None]:
    """Forget the user's modules afterwards, so that a later call sees an edit, or another folder's of that name."""
    before = set(sys.modules)
    try:
        with importing_from(plan.folder):
            yield
    finally:
        for path, name in plug_in_sources(plan).items():
            beside = plan.folder / name.partition(".")[0]
            if name not in before and (path.is_relative_to(beside) or path == beside.with_suffix(".py")):
                del sys.modules[name]


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GoodbotError(f"Cannot write to {out}: {cause}. Choose another folder, or free space.") from error


def _run(
    plan: Plan, bench: Bench, compiled: list[bool], missing: list[list[int]], workers: int | None, ray: str | None
) -> Generator[tuple[Batch, list[Any]], None, None]:
    cores = workers or cpu_count()
    batches = deque(_batches(plan, compiled, missing, cores))
    # A notebook may hold an older version of a plug-in than its file does. Workers read the file.
    if ray is None and workers is None and all(compiled) and not plug_ins(plan.conditions):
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
