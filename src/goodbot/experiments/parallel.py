"""A reproduction's runs, on every core and under a progress bar."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed

from goodbot.experiments.progress import progress_bar

Result = TypeVar("Result")


def run_all(function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], title: str, quick: bool) -> list[Result]:
    """`function(*job)` for each job, in their order. A quick run is over before workers would have started."""
    workers = Parallel(1 if quick else min(cpu_count(), len(jobs)), return_as="generator_unordered")
    results: dict[int, Result] = {}
    with progress_bar(title) as advance:
        advance(0, len(jobs))
        for place, result in workers(delayed(_numbered)(place, function, job) for place, job in enumerate(jobs)):
            results[place] = result
            advance(len(results), len(jobs))
    return [results[place] for place in range(len(jobs))]


def _numbered(place: int, function: Callable[..., Result], job: tuple[Any, ...]) -> tuple[int, Result]:
    return place, function(*job)
