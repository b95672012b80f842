"""Training another method on recorded lessons."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from os import PathLike
from typing import Any, NamedTuple

from goodbot.api.course import Course
from goodbot.errors import GoodbotError, InputError
from goodbot.learners.registry import make_learner
from goodbot.protocols import Learner
from goodbot.spaces import rebuild
from goodbot.store.lesson import LessonFacts
from goodbot.store.recordings import recordings
from goodbot.store.tables import one_moment
from goodbot.workflows.evaluate import Evaluation, evaluate
from goodbot.workflows.progress import Progress

_HARDWARE = "goodbot/RosTurtleBot-v0"


class Replayed(NamedTuple):
    """A lesson, and what a method learned from it."""

    facts: LessonFacts
    learner: Learner
    steps: int
    presses: int


def replay(
    data: str | PathLike[str],
    method: str | None = None,
    *,
    lessons: Sequence[int] = (),
    policy: Any = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[Replayed]:
    """Give a new learner each lesson's steps and presses, in their order. This is safe while a study is running.

    A lesson replayed with its own method, which is the default, keeps its settings and gives the very same learner.
    A lesson that corrected a trained policy needs that `policy` again. Any that cannot be replayed are reported last.
    """
    refused = []
    with one_moment(data) as reader:
        for lesson in recordings(reader, lessons):
            facts, own = lesson.facts, lesson.facts.settings
            same_method = method in (None, own["method"])
            if same_method and own["policy_sha256"] and policy is None:
                refused.append(f"Lesson {facts.id} was left out. It started from a policy: give that with --policy.")
                continue
            chosen = {**(own["learner_settings"] if same_method else {}), **(settings or {})}
            if method is None and ":" in own["method"]:
                refused.append(f"Lesson {facts.id} was left out. To import {own['method']}, name it with --method.")
                continue
            spaces = [rebuild(space) for space in facts.spaces]
            try:
                learner = make_learner(spaces[0], spaces[1], method or own["method"], policy, own["seed"], **chosen)
            except InputError as error:
                refused.append(f"Lesson {facts.id} was left out. {error}")
                continue
            progress = Progress(learner)
            progress.relearn(lesson)
            yield Replayed(facts, learner, progress.steps, len(progress.presses))
    if refused:
        raise InputError(refused[0] + (f" So were {len(refused) - 1} more." if refused[1:] else ""))


def try_alone(replayed: Replayed) -> Evaluation | None:
    """How it does on its own, where the log says enough to make the same simulated environment again."""
    facts, settings = replayed.facts, replayed.facts.settings
    if facts.world == _HARDWARE or ":" in facts.world or settings["wrappers"]:
        return None
    if not all(isinstance(shield, dict) for shield in settings["shields"]):
        return None
    with suppress(GoodbotError):
        course = Course(facts.world, shield=settings["shields"] or None, env_args=settings["env_args"])
        with closing(course):
            if list(course.spaces) == [rebuild(space) for space in facts.spaces]:
                return evaluate(course.env, replayed.learner, seed=settings["seed"] + 1)
    return None
