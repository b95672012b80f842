"""Turning a study's tasks into activities, in a worker process."""

import gc
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from gymnasium import Space

from goodbot.api.course import Course
from goodbot.errors import GoodbotError, InputError
from goodbot.records import Press
from goodbot.store.lesson import LessonFacts, StoredLesson, read_lessons
from goodbot.store.writer import Writes
from goodbot.web.study.hall import Order
from goodbot.web.study.playback import PlayingBack
from goodbot.web.teach.activity import Sitting, Teaching
from goodbot.web.teach.view import View
from goodbot.web.workers.worker import Opened
from goodbot.workflows.live import Allowance
from goodbot.workflows.study.plan import Plan
from goodbot.workflows.study.tasks import CalibrateTask, RepairTask, Task, TeachTask

MAX_EVENTS = 50_000
"""Presses, ratings and the like in one task. An hour at three presses a second is 10,800."""


class _OneLesson:
    """A `store.log.Lessons` that holds only the lesson of one order."""

    def __init__(self, order: Order, writer: Writes, reader: Connection) -> None:
        self._order, self._writer, self._reader = order, writer, reader
        self.stored = next((StoredLesson(facts, writer, reader) for facts in read_lessons(reader, order.lesson)), None)

    def start(
        self,
        verb: str,
        world: str,
        settings: dict[str, Any],
        *,
        spaces: Sequence[Space[Any]] = (),
        simulated: bool = False,
    ) -> StoredLesson:
        if self.stored is not None:
            raise GoodbotError(f"{world} has changed since this lesson began. Put it back as it was.")
        facts = LessonFacts.new(self._order.lesson, verb, world, settings, spaces, simulated)
        facts = facts._replace(participant=self._order.participant, task=self._order.task.name)
        self.stored = StoredLesson.start(facts, self._writer, self._reader)
        return self.stored

    def latest(self, *_: Any, **__: Any) -> StoredLesson | None:
        return self.stored


@dataclass
class StudyHost:
    """A `web.workers.worker.Host` for a plan. Everything that it imports or opens is named in the study's file."""

    plan: Plan

    @property
    def folder(self) -> Path:
        return self.plan.folder

    def check(self, task: Task) -> None:
        """Try a task without a participant, which also compiles what it needs."""
        if isinstance(task, TeachTask):
            with closing(self._course(task, 0)) as course:
                if getattr(course.env.unwrapped, "real_time", False):
                    raise InputError("Participants cannot share a real robot. Use `goodbot robot teach` with each.")
                course.require_whole_learner()
                lesson = course.begin(None)
                for number in range(2 * lesson.repeat):
                    lesson.advance(number)
                lesson.learner.hear(Press(1, 2 * lesson.repeat))
                View(lesson, course.briefing).frame()
        else:
            self._open(Order(0, "", task, 0), None).release()

    def warm_up(self, lane: str) -> None:
        tasks = (task for tasks in self.plan.tasks.values() for task in tasks.values() if not task.skip)
        for task in {task.model_dump_json(): task for task in tasks}.values():
            if lane == ("paced" if isinstance(task, TeachTask) else "threaded"):
                self.check(task)
        gc.freeze()  # A full collection would otherwise visit every imported module, and hold up every lesson.

    def open(self, order: Order, writer: Writes, reader: Connection) -> Opened:
        log = _OneLesson(order, writer, reader)
        opened = self._open(order, log)
        assert log.stored is not None
        counts = log.stored.counts
        return opened._replace(full=lambda: counts.total() >= MAX_EVENTS)

    def _open(self, order: Order, log: _OneLesson | None) -> Opened:
        task = order.task
        if isinstance(task, CalibrateTask):
            return self._calibrate(task, order.seed, log)
        if isinstance(task, RepairTask):
            return self._repair(task, log)
        assert isinstance(task, TeachTask)
        assert log is not None
        course = self._course(task, order.seed)
        if order.playback:
            if log.stored is None:
                raise InputError("It has not begun.")
            return Opened(PlayingBack(course.env, course.briefing, log.stored), lambda: 0.0, course.close)
        live = course.begin_live(log, None, resume=True)
        live.allowance = Allowance(60 * (task.minutes or float("inf")), task.episodes or float("inf"))
        assert course.stored is not None
        return Opened(Teaching(Sitting(live, course.stored, course.briefing)), lambda: live.used, course.close)

    def _course(self, task: TeachTask, seed: int) -> Course:
        policy, shield = self._policy(task), self._path(task.shield)
        return Course(
            task.world, task.method, policy, shield, task.env_args, task.settings, task.frames_per_s, task.repeat, seed
        )

    def _calibrate(self, task: CalibrateTask, seed: int, log: _OneLesson | None) -> Opened:
        from goodbot.api.calibrating import begin
        from goodbot.api.casting import Cast
        from goodbot.web.calibrate.activity import Rating
        from goodbot.workflows.calibrate.presets import PRESETS, limits_for

        given = task.model_dump(include={"low", "high", "safer", "question"})
        limits = limits_for(task.world, self._path(task.shield), **given)
        if task.policy is None and not (task.world in PRESETS and PRESETS[task.world].controller):
            raise InputError(
                "Its clips need a policy. Train one with `goodbot calibrate`, and name its file as policy."
            )
        cast = Cast(task.world, limits, self._policy(task), task.env_args, seed=seed)
        study, studio = begin(cast, log, task.scale, task.method, resume=True, max_ratings=task.ratings, exact=True)
        rating = Rating(study, studio, rater="participant")
        return Opened(rating, lambda: len(study.answers) / (task.ratings * len(limits)), cast.close)

    def _repair(self, task: RepairTask, log: _OneLesson | None) -> Opened:
        from goodbot.api.repairing import Job
        from goodbot.web.repair.activity import Repairing

        world = self._path(task.world) if (self.plan.folder / task.world).is_file() else None
        job = Job(world or task.world, self._policy(task), self._path(task.shield), task.env_args, task.min_return)
        session = job.begin(log, resume=True)
        if log is None and session.now.failure is None:
            raise InputError("Its policy does not fail, so there is nothing to repair. Choose another world or policy.")
        return Opened(Repairing(session), lambda: float(session.now.failure is None), job.close)

    def _policy(self, task: Task) -> Path | list[Path] | None:
        names = task.policy
        return [self.plan.folder / name for name in names] if isinstance(names, list) else self._path(names)

    def _path(self, name: str | None) -> Path | None:
        return None if name is None else self.plan.folder / name
