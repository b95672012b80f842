"""The behaviour that a simulated trainer wants."""

import re
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from goodbot.errors import InputError
from goodbot.learners.registry import load_policy
from goodbot.people.controllers import controller_for
from goodbot.people.planning import FiniteWorld
from goodbot.protocols import as_function
from goodbot.worlds.making import name_of

Target = Callable[[Any], Any]
"""Gives the right action for an observation, a `set` of equally right ones, or `None` for no opinion."""


def is_import_path(text: Any) -> bool:
    """Whether a value is a `module:name`, which no file's path looks like."""
    return isinstance(text, str) and re.fullmatch(r"[\w.]+:[\w.]+", text) is not None


def as_target(target: Any) -> Target:
    """A target from a function, anything with Stable-Baselines3's `predict`, or the path of a saved policy."""
    return as_function(load_policy(target))


def world_target(env: gym.Env[Any, Any]) -> Target:
    """The world's own `target_action`, a rule for a classic world, or else the optimal actions of its model `P`."""
    if env.has_wrapper_attr("target_action"):
        return as_target(env.get_wrapper_attr("target_action"))
    if controller := controller_for(env):
        return controller
    if not hasattr(env.unwrapped, "P"):
        raise InputError(
            f"A simulated trainer does not know what is right in {name_of(env)}, which has no model P and no "
            "target_action(obs). Teach it yourself, or give the trainer a target."
        )
    world = FiniteWorld.of(env)
    best = [set(np.flatnonzero(row).tolist()) for row in world.optimal_actions()]
    return lambda obs: best[world.state_of(obs)]
