"""Running a policy in the real environment, to see whether and how it fails."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import gymnasium as gym
import numpy as np

from goodbot.errors import InputError
from goodbot.records import Step
from goodbot.shields.rules.checker import Move
from goodbot.spaces import first_action
from goodbot.tasks.task import Task

Act: TypeAlias = Callable[[Any], Any]
"""From an observation to an action, or to `None` when the policy has no idea."""
Ending: TypeAlias = Literal["ended", "trouble", "loop", "no idea", "stopped", "out of time"]


@dataclass
class Run:
    """One episode. `observations` are those on which each move was chosen; `fired` says whether any rule acted."""

    seed: int
    moves: list[Move] = field(default_factory=list)
    observations: list[Any] = field(default_factory=list)
    ending: Ending = "out of time"
    loop_start: int = 0
    total_reward: float = 0.0
    info: dict[str, Any] = field(default_factory=dict)
    fired: bool = False


def play(env: gym.Env[Any, Any], task: Task, act: Act, seed: int, *, repeats_loop: bool = False) -> Run:
    """Run to the end or to the first trouble. Where nothing is left to chance, a repeated observation is a loop."""
    run, seen = Run(seed), dict[bytes, int]()
    first, count = first_action(env.action_space), len(task.vocabulary.actions)
    obs, _ = env.reset(seed=seed)
    for number in range(task.horizon):
        if repeats_loop and (start := seen.setdefault(np.asarray(obs).tobytes(), number)) < number:
            run.ending, run.loop_start = "loop", start
            break
        if (chosen := act(obs)) is None:
            run.ending = "no idea"
            break
        if np.size(chosen) != 1 or (action := np.asarray(chosen).item()) not in range(first, first + count):
            raise InputError(f"The policy chose {chosen}, which is not an action of {env.action_space}.")
        run.observations.append(deepcopy(obs))
        obs, reward, terminated, truncated, run.info = env.step(action := int(action))
        run.total_reward += float(reward)
        run.fired |= run.info.get("shield_rule") is not None
        if "shield_stop" in run.info:
            run.moves.append(Move(action - first, None))
            run.ending = "stopped"
            break
        executed = run.info.get("executed_action", action)
        step = Step(run.observations[-1], executed, float(reward), obs, terminated, truncated, None)
        run.moves.append(Move(action - first, executed - first, trouble := task.trouble(step, run.info)))
        if trouble or terminated or truncated:
            run.ending = "trouble" if trouble else "ended" if terminated else "out of time"
            break
    return run


def replay(env: gym.Env[Any, Any], run: Run) -> Iterator[int]:
    """Put the unshielded environment through a run again, pausing to yield how many steps have been taken."""
    env.reset(seed=run.seed)
    yield 0
    for number, move in enumerate(run.moves, 1):
        if move.executed is not None:
            env.step(move.executed + first_action(env.action_space))
            yield number
