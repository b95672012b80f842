"""Serving a study."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from os import PathLike
from pathlib import Path

from goodbot.api.hosting import StudyHost
from goodbot.errors import GoodbotError, InputError
from goodbot.store.log import Log
from goodbot.web.server import LOOPBACK
from goodbot.web.study.site import StudySite
from goodbot.workflows.study.plan import Plan

MAX_USUAL_WORKERS = 8


def checked_plan(path: str | PathLike[str]) -> Plan:
    """Read a study's file and try each of its tasks, so that no participant is the first to meet a mistake."""
    plan = Plan.read(path)
    sys.path.append(str(plan.folder))  # Workers inherit this.
    host, tried = StudyHost(plan), []
    for condition, tasks in plan.tasks.items():
        for task in (task for task in tasks.values() if not task.skip and task not in tried):
            try:
                with chdir(plan.folder):
                    host.check(task)
            except GoodbotError as error:
                where = f" in the condition {condition}" if task.name in plan.file.conditions.get(condition, ()) else ""
                raise InputError(f"{path}: the task {task.name}{where} cannot run. {error}") from error
            tried.append(task)
    return plan


@contextmanager
def study_site(
    plan: Plan,
    data: str | PathLike[str],
    *,
    port: int | None = None,
    public_url: str | None = None,
    listen: str = LOOPBACK,
    workers: int | None = None,
) -> Iterator[StudySite]:
    """A study's server, not yet started. Use it in a `with` block of its own, or call its `serve`."""
    if listen != LOOPBACK and public_url is None:
        raise InputError("With --listen, also give --public-url: the address that participants will open.")
    workers = workers or min(os.cpu_count() or 1, MAX_USUAL_WORKERS)
    with Log(Path(data).resolve()) as log:
        yield StudySite(plan, StudyHost(plan), log, workers, port, public_url, listen)
