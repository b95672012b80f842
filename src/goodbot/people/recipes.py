"""Simulated trainers from plain data, as an experiment file describes them."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from goodbot.errors import InputError, one_line, suggestion
from goodbot.people.changes import ChangeOfMind, DiminishingReturns, Improvement, RisingStandard
from goodbot.people.judges import Advantage, Graded, Judge, RightOrWrong, TaskReward
from goodbot.people.lure import LureTrainer
from goodbot.people.presets import PRESETS
from goodbot.people.targets import Target, as_target, is_import_path, world_target
from goodbot.people.trainer import Habits, SimulatedTrainer
from goodbot.protocols import Trainer
from goodbot.worlds.lure import LureRooms


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Changing(_Settings):
    diminishing_returns: bool = False
    rising_standard_steps: int | None = Field(None, ge=1)
    later_target: str | None = None
    change_after_steps: int | None = Field(None, ge=0)


class _RightOrWrong(_Changing):
    target: str | None = None
    right: float = 1.0
    wrong: float = -1.0
    tolerance: float = Field(0.25, ge=0)


class _Planning(_Changing):
    discount: float = Field(0.99, ge=0, lt=1)


class _Luring(_Settings):
    practice_steps: int = Field(40, ge=0, le=10**6)
    detour_rate: float = Field(0.0, ge=0, le=1)
    reward: float = 4.0


JUDGES: dict[str, type[_Settings]] = {
    "right-or-wrong": _RightOrWrong,
    "task-reward": _Changing,
    "graded": _Planning,
    "improvement": _Planning,
    "advantage": _Planning,
    "lure": _Luring,
    "silent": _Settings,
}


def make_trainer(
    env: gym.Env[Any, Any], judge: str = "right-or-wrong", seed: int = 0, folder: Path = Path(), /, **settings: Any
) -> Trainer:
    """A trainer by the name of what it judges, or a user's own, called as `Class(env, seed=seed, **settings)`.

    The settings are a `preset`, any of `Habits` to replace in it, and the judge's own. Files are found in `folder`.
    """
    if is_import_path(judge):
        trainer: Trainer = _imported(judge)(env, seed=seed, **settings)
        return trainer
    if judge not in JUDGES:
        raise InputError(f"There is no judge {judge!r}. {suggestion(judge, JUDGES)}")
    habits, options = _read(judge, settings)
    if isinstance(options, _Luring):
        if not isinstance(env.unwrapped, LureRooms):
            raise InputError("This trainer needs a lure. Use the environment goodbot/LureRooms-v0.")
        return LureTrainer(env.unwrapped, habits, seed, **options.model_dump())
    if not isinstance(options, _Changing):
        return SimulatedTrainer(TaskReward(), Habits(praise_rate=0, blame_rate=0), seed)
    return SimulatedTrainer(_changing(env, _judge(env, judge, options, folder), options, folder), habits, seed)


def _read(judge: str, settings: Mapping[str, Any]) -> tuple[Habits, _Settings]:
    own = JUDGES[judge].model_fields
    known = ["preset", *Habits._fields, *own]
    for name in settings.keys() - known:
        raise InputError(f"The judge {judge!r} has no setting {name!r}. {suggestion(name, known)}")
    preset = str(settings.get("preset", "perfect"))
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. {suggestion(preset, PRESETS)}")
    habits = PRESETS[preset]._replace(**{name: settings[name] for name in Habits._fields if name in settings})
    try:
        return habits, JUDGES[judge](**{name: settings[name] for name in own if name in settings})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"A trainer cannot use {fault['loc'][0]} = {fault['input']!r}: {fault['msg']}.") from None


def _judge(env: gym.Env[Any, Any], judge: str, options: _Changing, folder: Path) -> Judge:
    if isinstance(options, _RightOrWrong):
        target = world_target(env) if options.target is None else _target(env, options.target, folder)
        return RightOrWrong(target, options.right, options.wrong, options.tolerance)
    if isinstance(options, _Planning):
        if judge == "advantage":
            return Advantage(env, options.discount)
        return Graded(env, options.discount) if judge == "graded" else Improvement(Graded(env, options.discount))
    return TaskReward()


def _changing(env: gym.Env[Any, Any], judge: Judge, options: _Changing, folder: Path) -> Judge:
    if options.later_target is not None and options.change_after_steps is not None:
        later = RightOrWrong(_target(env, options.later_target, folder))
        judge = ChangeOfMind(judge, later, options.change_after_steps)
    elif options.later_target is not None or options.change_after_steps is not None:
        raise InputError("A change of mind needs both later_target and change_after_steps.")
    if options.rising_standard_steps is not None:
        judge = RisingStandard(judge, options.rising_standard_steps)
    return DiminishingReturns(judge) if options.diminishing_returns else judge


def _target(env: gym.Env[Any, Any], name: str, folder: Path) -> Target:
    target, space = as_target(_imported(name) if is_import_path(name) else folder / name), env.action_space
    if not isinstance(space, gym.spaces.Discrete):
        return target
    actions = range(space.start, space.start + space.n)

    def checked(obs: Any) -> Any:
        """An answer that is no action would have the trainer blame every step."""
        wanted = target(obs)
        choices = wanted if isinstance(wanted, set | frozenset) else np.ravel(wanted).tolist()
        if wanted is not None and not all(choice in actions for choice in choices):
            raise InputError(
                f"The target {name} gave {wanted!r:.40}. "
                f"Return an action from {actions[0]} to {actions[-1]}, a set of them, or None."
            )
        return wanted

    return checked


def _imported(path: str) -> Any:
    try:
        return resolve_name(path)
    except Exception as error:
        raise InputError(f"Cannot import {path!r} ({one_line(error)}). Check the path.") from error
