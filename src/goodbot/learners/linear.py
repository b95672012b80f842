"""The base of the tabular and linear methods, which differ only in their two kernels."""

import math
from collections.abc import Callable
from functools import cache
from itertools import compress
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numba
import numpy as np
from gymnasium import Space
from numba.core.types import UniTuple, boolean, float64, int64, void
from pydantic import Field, model_validator

from goodbot.learners.base import BaseLearner, Settings
from goodbot.learners.boundary import Allowed, Vector
from goodbot.learners.choosing import decide, policy, score
from goodbot.learners.credit import NO_STEP
from goodbot.learners.features import FeatureKind, OneHot, make_features
from goodbot.learners.files import Arrays
from goodbot.learners.tables import BIAS, NEXT, NOW, RULE, make_tables
from goodbot.learners.views import copy_into
from goodbot.records import Credit, Press, Step

TABLES: Any = numba.typeof(make_tables(OneHot(1, 0), 1, 1, 2))
_ALLOWED = boolean[::1]
OBSERVE = void(TABLES, int64, int64, float64, boolean, boolean, float64, _ALLOWED, _ALLOWED)
"""`(tables, number, action, reward, terminated, ends, shown_at_s, allowed, next_allowed)`"""
HEAR = UniTuple(int64, 2)(TABLES, int64, float64, float64, int64, float64)
"""`(tables, steps seen, value, at_s, step or NO_STEP, trace or NO_TRACE)`, giving the range of credited steps."""

NO_TRACE = -1.0
_REMEMBERED = ("shown_at_s", "tally", "heard", "silence", "action", "ends", "closed")
_MOST_REMEMBERED_FEATURES = 2**19


class _Kernels(NamedTuple):
    decide: Callable[..., int]
    score: Callable[..., float]
    policy: Callable[..., None]
    observe: Callable[..., None]
    hear: Callable[..., tuple[int, int]]


@cache
def _compile(observe: Any, hear: Any) -> _Kernels:
    choosing = (TABLES, int64, _ALLOWED)
    kernels: list[Any] = [decide, score, policy, observe, hear]
    signatures = [(*choosing, float64), choosing, choosing, OBSERVE.args, HEAR.args]
    return _Kernels(*(kernel.compile(arguments) for kernel, arguments in zip(kernels, signatures, strict=True)))


class LinearSettings(Settings):
    """`delay_s` is the window of the person's reaction time. `delay_steps` replaces it with the papers' fixed `d`."""

    features: FeatureKind = "auto"
    delay_s: tuple[float, float] = (0.2, 0.8)
    credit: Literal["onset", "interval"] = "onset"
    delay_steps: int | None = Field(None, ge=0, le=1000)
    memory: int | None = Field(None, ge=2, le=2**20)

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        if not 0 <= self.delay_s[0] <= self.delay_s[1]:
            raise ValueError("delay_s must be the shortest and the longest reaction time, such as [0.2, 0.8]")
        return self


class LinearLearner(BaseLearner):
    """Keeps the `Tables` and hands each checked step and press to the method's kernels."""

    observe_kernel: ClassVar[Any]
    hear_kernel: ClassVar[Any]
    layers: ClassVar[int] = 1
    looks_ahead: ClassVar[bool] = False
    """Whether `observe_kernel` reads the features of the next observation."""
    evolving: ClassVar[tuple[str, ...]] = ()
    """The fields of `Tables.rule` that learning changes."""

    def __init__(self, observation_space: Space[Any], action_space: Space[Any], seed: int = 0, **settings: Any) -> None:
        super().__init__(observation_space, action_space, seed, **settings)
        self.features = make_features(observation_space, self.options.features)
        affordable = max(64, _MOST_REMEMBERED_FEATURES // len(self.features.values))
        memory = self.options.memory or min(2048, affordable)
        self.tables = make_tables(self.features, self.actions.size, self.layers, memory)
        if initial_value := getattr(self.options, "initial_value", 0.0):
            self.tables.weights[0, :BIAS] = initial_value / max(1.0, float(self.features.values.sum()))
        self._encode(self.observations.lowest())
        self._last_row = len(self.tables.steps) - 1
        for name, value in self._rule().items():
            self.tables.rule[name] = value
        # Compiling now spares the person a wait, and calling the result directly skips Numba's check of every type.
        self._kernels = _compile(type(self).observe_kernel, type(self).hear_kernel)

    def _rule(self) -> dict[str, Any]:
        """The numbers for `Tables.rule`. A setting with the name of one of its fields goes in as it is."""
        options = self.options
        earliest_s, latest_s = options.delay_s
        return {
            "temperature": 1.0,
            "greedy": True,
            **{name: value for name, value in options if name in (RULE.names or ())},
            "delay_steps": -1 if options.delay_steps is None else options.delay_steps,
            "credit_by_interval": options.credit == "interval",
            "earliest_s": earliest_s,
            "latest_s": max(latest_s, earliest_s + 1e-4),
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernels"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _kernels=_compile(type(self).observe_kernel, type(self).hear_kernel))

    def _encode(self, x: Vector, row: int = NOW) -> int:
        self.features.encode(x, self.tables.indices, self.tables.values, row)
        return row

    def _act(self, x: Vector, allowed: Allowed) -> int:
        return self._kernels.decide(self.tables, self._encode(x), allowed, self.rng.random())

    def _best(self, x: Vector, allowed: Allowed) -> int:
        self._kernels.score(self.tables, self._encode(x), allowed)
        return int(self.tables.scores.argmax())

    def _probabilities(self, x: Vector, allowed: Allowed) -> Vector:
        self._kernels.policy(self.tables, self._encode(x), allowed)
        return self.tables.scores.copy()

    def _observe(
        self, step: Step, x: Vector, action: int, next_x: Vector, allowed: Allowed, next_allowed: Allowed
    ) -> None:
        self._encode(x, self.steps_seen & self._last_row)
        if self.looks_ahead:
            self._encode(next_x, NEXT)
        terminated = bool(step.terminated)
        self._kernels.observe(
            self.tables,
            self.steps_seen,
            action,
            float(step.reward),
            terminated,
            terminated or bool(step.truncated),
            math.nan if step.shown_at_s is None else float(step.shown_at_s),
            allowed,
            next_allowed,
        )

    def _hear(self, press: Press) -> Credit:
        first, end = self._kernels.hear(
            self.tables,
            self.steps_seen,
            float(press.value),
            float(press.at_s),
            NO_STEP if press.step is None else int(press.step),
            NO_TRACE if press.trace is None else float(press.trace),
        )
        ring, start = self.tables.steps["weight"], first & self._last_row
        if end - first == 1:  # The usual case in an experiment, whose speed this line is worth.
            return Credit((first,), (weight,)) if (weight := ring.item(start)) else Credit()
        weights = ring[start : start + end - first].tolist()
        weights += ring[: end - first - len(weights)].tolist()
        return Credit(tuple(compress(range(first, end), weights)), tuple(filter(None, weights)))

    def interrupt(self) -> None:
        """The episode ended after the last observed step, although that step did not say so."""
        if self.steps_seen:
            self.tables.steps["ends"][(self.steps_seen - 1) & self._last_row] = True

    def new_lesson(self) -> None:
        """Keep what was learned, and number steps from 0 again on a new clock."""
        self.interrupt()
        self.steps_seen = 0

    def _stored(self, steps_seen: int) -> Arrays:
        """Views of every array that belongs in a snapshot."""
        t, rows = self.tables, min(steps_seen, len(self.tables.steps))
        stored: Arrays = {"weights": t.weights, "indices": t.indices[:rows], "directions": t.directions[:rows]}
        if self.options.features == "raw":
            stored["values"] = t.values[:rows]
        stored |= {name: t.rule[name] for name in self.evolving}
        return stored | {name: t.steps[name][:rows] for name in _REMEMBERED}

    def _state(self) -> Arrays:
        return self._stored(self.steps_seen)

    def _restore(self, arrays: Arrays, steps_seen: int) -> None:
        for name, size in (("indices", self.features.size), ("action", self.actions.size)):
            if ((arrays[name] < 0) | (arrays[name] >= size)).any():
                raise ValueError(f"{name} is out of range")
        if steps_seen < 0 or not np.isfinite(arrays["weights"]).all():
            raise ValueError("its numbers are not valid")
        copy_into(self._stored(steps_seen), arrays)
