"""Recorded lessons as Minari datasets."""

import os
import re
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from gymnasium import Space

from goodbot.errors import GoodbotError, import_extra
from goodbot.records import Step, undone_presses
from goodbot.spaces import assemble, leaves, part_at, rebuild
from goodbot.store.lesson import StoredLesson
from goodbot.store.recordings import recordings
from goodbot.store.tables import one_moment

NAMESPACE = "goodbot"
_ROOT = "MINARI_DATASETS_PATH"
"""Minari takes its folder from the environment only."""


def export_minari(folder: str | PathLike[str], root: str | PathLike[str]) -> list[str]:
    """Write one dataset for each world, in place of earlier ones, and return their ids.

    `root` is what Minari calls `MINARI_DATASETS_PATH`. Each episode's `infos` hold `lesson`, and for each step the sum
    of the `presses` made while it was on screen and its `shown_at_s`. As in Minari, index 0 belongs to the reset.
    """
    minari = import_extra("minari", "minari")
    import_extra("h5py", "minari")
    try:
        Path(root).mkdir(parents=True, exist_ok=True)
        # A failure would otherwise leave a half-written dataset in the way of the next try.
        with TemporaryDirectory(dir=Path(root).resolve()) as scratch, patch.dict(os.environ, {_ROOT: scratch}):
            with one_moment(folder) as reader, warnings.catch_warnings(action="ignore"):
                ids = [_create(minari, name, lessons) for name, lessons in _by_world(recordings(reader)).items()]
            shutil.rmtree(Path(root) / NAMESPACE, ignore_errors=True)
            shutil.move(Path(scratch) / NAMESPACE, root)
    except OSError as error:
        raise GoodbotError(f"Cannot write to {root}: {error.strerror or error}. Choose another place.") from error
    return ids


def _by_world(lessons: Sequence[StoredLesson]) -> dict[str, list[StoredLesson]]:
    """A world that was taught with different spaces gets a version for each."""
    versions: defaultdict[str, list[Any]] = defaultdict(list)
    datasets = defaultdict(list)
    for lesson in lessons:
        name = re.sub(r"[^a-z0-9]+", "_", lesson.facts.world.lower().removeprefix("goodbot/"))
        if lesson.facts.spaces not in versions[name]:
            versions[name].append(lesson.facts.spaces)
        datasets[f"{NAMESPACE}/{name}-v{versions[name].index(lesson.facts.spaces)}"].append(lesson)
    return datasets


def _create(minari: Any, dataset_id: str, lessons: list[StoredLesson]) -> str:
    spaces = [rebuild(space) for space in lessons[0].facts.spaces]
    buffer = import_extra("minari.data_collector", "minari").EpisodeBuffer
    minari.create_dataset_from_buffers(
        dataset_id,
        [buffer(**episode) for lesson in lessons for episode in _episodes(lesson, *spaces)],
        observation_space=spaces[0],
        action_space=spaces[1],
        description=f"Lessons in {lessons[0].facts.world}, recorded by goodbot.",
        jpeg_encoding=False,
    )
    return dataset_id


def _episodes(lesson: StoredLesson, observations: Space[Any], actions: Space[Any]) -> Iterator[dict[str, Any]]:
    events = lesson.events()
    undone = undone_presses(events)
    pressed: defaultdict[int, float] = defaultdict(float)
    for _, event in events:
        if event.kind == "press" and event.id not in undone:
            pressed[event.data["on_screen"]] += event.data["value"]
    episodes: list[list[Step]] = [[]]
    for entry in lesson.entries():
        if isinstance(entry, Step):
            episodes[-1].append(entry)
        elif entry.kind == "episode":
            episodes.append([])
    first = 0
    for steps in filter(None, episodes):
        yield {
            "observations": _stacked(observations, [*(step.obs for step in steps), steps[-1].next_obs]),
            "actions": _stacked(actions, [step.action for step in steps]),
            "rewards": np.array([step.reward for step in steps]),
            "terminations": np.array([step.terminated for step in steps]),
            "truncations": np.array([False] * (len(steps) - 1) + [steps[-1].truncated or not steps[-1].terminated]),
            "infos": {
                "lesson": np.full(len(steps) + 1, lesson.facts.id),
                "presses": np.array([0.0, *(pressed[first + index] for index in range(len(steps)))]),
                "shown_at_s": np.array([None, *(step.shown_at_s for step in steps)], dtype=float),
            },
        }
        first += len(steps)


def _stacked(space: Space[Any], values: list[Any]) -> Any:
    columns = (np.array([part_at(value, path) for value in values]) for path, _ in leaves(space))
    return assemble(space, lambda _: next(columns))
