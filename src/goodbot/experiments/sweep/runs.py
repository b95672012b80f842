"""From a condition and a seed to a result. Each run starts afresh, so it does not matter which process makes it."""

import random
import re
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from goodbot.errors import GoodbotError, InputError, one_line
from goodbot.experiments.sweep.ledger import plug_ins
from goodbot.experiments.sweep.plan import KIND_KEYS, Condition, Part
from goodbot.experiments.trials import can_compile, is_tabulated, run_trial
from goodbot.learners.base import BaseLearner
from goodbot.learners.registry import make_learner
from goodbot.people.recipes import make_trainer
from goodbot.people.targets import is_import_path
from goodbot.protocols import Learner, Trainer
from goodbot.records import Gesture, Pace, Press, Step
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson
from goodbot.worlds.briefing import briefing_for
from goodbot.worlds.making import make_env

_LONGEST_DELAY_S = 3600


class Bench:
    """Builds and runs conditions. A world that keeps nothing from one run to the next is built only once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._worlds: dict[str, gym.Env[Any, Any]] = {}

    def run(self, condition: Condition, seed: int) -> NDArray[Any]:
        """The reward, steps and presses of each episode."""
        labels = ", ".join(part.label for part in condition.parts.values())
        with _blaming(f"The run of {labels} with seed {seed}"), self._built(condition, seed) as (env, *pair, pace):
            return run_trial(env, pair[0], pair[1], condition.episodes, seed, pace).episodes

    def check(self, condition: Condition) -> bool:
        """Build a condition, and try a step if any of it runs in Python. Returns whether it can be compiled."""
        for part in condition.parts.values():
            if any(str(value).startswith("__main__:") for value in (part.kind, *part.settings.values())):
                raise InputError(f"{part.key}: workers cannot import __main__. Put it in a file, and name that.")
        with self._built(condition, 0) as (env, learner, trainer, pace):
            compiled = can_compile(env, learner, trainer, pace)
            if compiled and not plug_ins([condition]):
                return True
            with _blaming(" with ".join(part.key for part in condition.parts.values())):
                Simulation(Lesson(env, learner, repeat=pace.repeat), trainer, pace.frames_per_s).run(steps=1)
            return compiled

    @contextmanager
    def _built(self, condition: Condition, seed: int) -> Iterator[tuple[Any, Any, Any, Pace]]:
        # A user's own class may draw on these.
        random.seed(seed)
        np.random.seed(seed)
        with _blaming(condition.environment):
            env = self._world(condition)
            env.action_space.seed(seed)
            usual = briefing_for(env).pace
        with closing(env):
            pace = Pace(condition.frames_per_s or usual.frames_per_s, condition.repeat or usual.repeat)
            yield env, self._learner(condition.learner, env, seed), self._trainer(condition.trainer, env, seed), pace

    def _world(self, condition: Condition) -> gym.Env[Any, Any]:
        part = condition.environment
        if part.label in self._worlds:
            return self._worlds[part.label]
        with warnings.catch_warnings(action="ignore"):
            env = gym.wrappers.TimeLimit(make_env(part.kind, part.settings), condition.max_steps)
        if is_tabulated(env):
            self._worlds[part.label] = env
        return env

    def _learner(self, part: Part, env: gym.Env[Any, Any], seed: int) -> Learner:
        with _blaming(part):
            settings = {**getattr(env.unwrapped, "learner_settings", {}).get(part.kind, {}), **part.settings}
            policy = self._folder / settings.pop("policy") if "policy" in settings else None
            learner: Learner = make_learner(
                env.observation_space, env.action_space, part.kind, policy, seed, **settings
            )
            _needs(learner, "act", "observe", "hear")
            if policy is not None and isinstance(learner, BaseLearner):
                learner.reseed(seed)  # A file brings its own random stream, which would make every run the same one.
            return learner

    def _trainer(self, part: Part, env: gym.Env[Any, Any], seed: int) -> Trainer:
        with _blaming(part):
            trainer = make_trainer(env, part.kind, seed, self._folder, **part.settings)
            _needs(trainer, "watch")
            return _CheckedTrainer(trainer) if is_import_path(part.kind) else trainer


class _CheckedTrainer:
    """A user's own trainer, whose slips would otherwise pass for a learner that fails."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer

    def watch(self, number: int, step: Step, learner: Learner) -> Sequence[Gesture]:
        answer: Any = self._trainer.watch(number, step, learner)
        gestures = list(answer) if isinstance(answer, Iterable) else None
        if gestures is None or not all(isinstance(gesture, Gesture) for gesture in gestures):
            raise InputError(f"A trainer's watch gave {answer!r:.60}. Return a list of Press, or [] for none.")
        shown_at_s = step.shown_at_s or 0.0
        for gesture in gestures:
            is_early = isinstance(gesture, Press) and gesture.step is None and gesture.at_s < shown_at_s
            if is_early or gesture.at_s > shown_at_s + _LONGEST_DELAY_S:
                raise InputError(
                    f"A trainer answered the step shown at {shown_at_s:g} s with at_s = {gesture.at_s:g}. "
                    "Use step.shown_at_s plus the reaction time."
                )
        return gestures


def run_batch(folder: Path, condition: Condition, seeds: Sequence[int]) -> list[NDArray[Any]]:
    """What a worker does."""
    with importing_from(folder):
        bench = Bench(folder)
        return [bench.run(condition, seed) for seed in seeds]


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Let `module:Name` mean a file beside the experiment."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def _needs(part: Any, *methods: str) -> None:
    if missing := [method for method in methods if not hasattr(part, method)]:
        raise InputError(f"{type(part).__name__} has no method {' or '.join(missing)}. See docs/experiments.md.")


class _BlamedError(InputError):
    """An error that already says where in the experiment it is."""


@contextmanager
def _blaming(culprit: Part | str) -> Iterator[None]:
    try:
        yield
    except _BlamedError:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, GoodbotError) else f"{one_line(error)} ({_origin(error)})."
        raise _BlamedError(f"{culprit if isinstance(culprit, str) else _key(culprit, cause)}: {cause}") from error


def _origin(error: Exception) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{Path(last.filename).name}, line {last.lineno}"


def _key(part: Part, cause: str) -> str:
    """The part's key, down to the setting that a message names or quotes, or else the id, method or judge."""
    named = [word for word in re.findall(r"\w+", cause) if word in part.settings]
    named += [name for name, value in part.settings.items() if isinstance(value, str) and value and value in cause]
    if named:
        return f"{part.key}.{'sweep' if named[0] in part.swept else 'settings'}.{named[0]}"
    return f"{part.key}.{KIND_KEYS[part.key.partition('[')[0]]}" if part.kind in cause else part.key
