"""The wrapper that puts shields between an agent and any Gymnasium environment."""

import math
from collections import Counter, defaultdict
from copy import deepcopy
from typing import Any, NamedTuple, SupportsFloat

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.shields.files import Shields, as_shields
from goodbot.shields.shield import Shield

INVALID = "invalid_action"
_PASSES = 8  # Replacements that have not settled by now are going round in circles.

Fired = tuple[str, ...]
"""The rules that objected in one step, in order."""


class Interventions(NamedTuple):
    """How many steps were asked for, at how many each rule stepped in, and how many of those stopped an episode."""

    steps: int
    by_rule: dict[str, int]
    stops: int


class Shielded(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Runs an action only when no shield objects to it.

    `step` adds `proposed_action`, `executed_action` and `shield_rule` (`None` if nothing fired) to `info`. When the
    action is not a number, or the shields leave nothing, the fallback runs: the one given here, else the first that
    a shield declares. Without one the environment is not stepped: the episode is truncated, `info["shield_stop"]`
    gives the reason, and there is no `executed_action`.
    """

    def __init__(self, env: gym.Env[Any, Any], shields: Shields, fallback: Any = None) -> None:
        if not isinstance(env, gym.Env):
            raise InputError(f"Shielded wraps one environment, not a {type(env).__name__}. Wrap each one separately.")
        given = as_shields(shields)
        recorded = [shield.to_data() or shield for shield in given]
        gym.utils.RecordConstructorArgs.__init__(self, shields=recorded, fallback=fallback)
        gym.Wrapper.__init__(self, env)
        self.shields = deepcopy(given)
        for shield in self.shields:
            shield.bind(env)
        space = env.action_space
        discrete = isinstance(space, spaces.Discrete)
        self._choices = range(space.start, space.start + space.n) if isinstance(space, spaces.Discrete) else None
        self._shape, self._dtype = (None if discrete else space.shape), space.dtype
        self._fallback = self._usable_fallback(fallback)
        self._inner = _shielded_within(env)
        self._inner_masks = env.get_wrapper_attr("action_masks") if env.has_wrapper_attr("action_masks") else None
        self._info_mask: Any = None
        self._obs: Any = None
        self._steps_by_rules: defaultdict[Fired, int] = defaultdict(int)
        self._stops = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        obs, info = self.env.reset(seed=seed, options=options)
        for shield in self.shields:
            shield.reset()
        self._obs = obs
        return obs, self._with_mask(dict(info))

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._obs is None:
            raise gym.error.ResetNeeded("Call reset() before step().")
        proposed = self._own_copy(action)
        executed, fired = self._decide(proposed)
        reported = executed
        if self._inner is not None and executed is not None:
            reported, fired = self._after_inner_shields(self._inner, executed, fired)
        self._steps_by_rules[fired] += 1
        rule = fired[0] if fired else None
        if reported is None:
            self._stops += 1
            return deepcopy(self._obs), 0.0, False, True, self._stop_report(action, rule)
        for shield in self.shields:
            shield.advance(self._obs, proposed, reported)
        # The environment gets its own array, because some change it in place.
        obs, reward, terminated, truncated, info = self.env.step(executed.copy() if self._shape else executed)
        self._obs = obs
        proposed = deepcopy(action) if proposed is None else proposed
        info = {**info, "proposed_action": proposed, "executed_action": reported, "shield_rule": rule}
        return obs, reward, terminated, truncated, self._with_mask(info) if "action_mask" in info else info

    def action_masks(self) -> NDArray[np.bool_]:
        """The actions that every shield and the environment's own mask allow now, as MaskablePPO reads them.

        Never all false, which samplers take as leave to pick anything: it then holds the fallback alone, if any.
        """
        if self._obs is None:
            raise gym.error.ResetNeeded("Call reset() before action_masks().")
        space = self.action_space
        if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            raise InputError(f"Masks need Discrete or MultiDiscrete actions, not {space}. Use `step` alone.")
        mask = self._allowed(len(self._choices) if self._choices else int(np.sum(getattr(space, "nvec", 0))))
        inner = self._inner_masks() if self._inner_masks else self._info_mask
        # The environment's mask is advice, and the shields' is binding.
        if inner is not None and (both := mask & np.asarray(inner, dtype=bool)).any():
            return np.asarray(both)
        if self._choices and not mask.any():
            mask[0 if self._fallback is None else self._choices.index(self._fallback)] = True
        return mask

    def interventions(self) -> Interventions:
        """The counts over all episodes so far. A step counts once for each rule that fired in it."""
        by_rule: Counter[str] = Counter()
        for fired, count in self._steps_by_rules.items():
            by_rule.update(dict.fromkeys(fired, count))
        return Interventions(sum(self._steps_by_rules.values()), dict(by_rule), self._stops)

    def set_limit(self, value: float, shield: int | str = 0) -> None:
        """Change a shield's limit from the next step on. In a vector environment use `call` or `env_method`."""
        if not math.isfinite(value):
            raise InputError(f"A limit must be a finite number, not {value}.")
        self._find(shield).set_limit(float(value))

    def get_limit(self, shield: int | str = 0) -> float | None:
        """The present limit of a shield, found by position or name."""
        return self._find(shield).limit

    def _find(self, key: int | str) -> Shield:
        found = [shield for index, shield in enumerate(self.shields) if key in (index, shield.name)]
        if len(found) != 1:
            raise InputError(f"{key!r} must pick one of the shields {[shield.name for shield in self.shields]}.")
        return found[0]

    def _own_copy(self, action: Any) -> Any:
        """The action in the space's own type, or `None` if it is not made of finite numbers or is no such choice."""
        if self._choices:
            number = action if type(action) is int else np.asarray(action).item()
            return int(number) if number in self._choices else None
        if self._shape is None:
            return action if self.action_space.contains(action) else None
        array = np.array(action)
        if array.shape != self._shape:
            if array.size != math.prod(self._shape):
                raise InputError(f"Actions here have shape {self._shape}, but this one has {array.shape}.")
            array = array.reshape(self._shape)
        if not math.isfinite(sum(array.ravel().tolist())):
            return None
        if array.dtype is self._dtype:
            return array
        with np.errstate(over="ignore"):
            array = array.astype(self._dtype)
        return array if np.isfinite(array).all() else None

    def _decide(self, action: Any) -> tuple[Any, Fired]:
        """The action to run, or `None` to stop, with the rules that fired. Changes nothing."""
        fired: Fired = (INVALID,) if action is None else ()
        content = None
        for _ in range(_PASSES + len(self.shields)):
            if action is None:
                break
            for shield in self.shields:
                if shield is not content and (objection := shield.check(self._obs, action)):
                    break
            else:
                return action, fired
            fired += (objection.rule,)
            action, content = objection.instead, shield if objection.settled else None
            if content is None and action is not None:
                action = self._own_copy(action)
        return self._last_resort(INVALID not in fired), fired

    def _last_resort(self, may_choose: bool) -> Any:
        """The fallback if it is allowed, else any allowed choice, else the fallback if no fixed limit forbids it."""
        fallback = deepcopy(self._fallback)
        if fallback is not None and self._passes(fallback):
            return fallback
        if self._choices and (may_choose or fallback is not None):
            for index in np.argsort(~self.action_masks(), kind="stable"):
                if self._passes(self._choices[index]):
                    return self._choices[index]
        tolerated = fallback is not None and all(shield.tolerates(fallback) for shield in self.shields)
        return fallback if tolerated else None

    def _passes(self, action: Any) -> bool:
        return not any(shield.check(self._obs, action) for shield in self.shields)

    def _allowed(self, size: int) -> NDArray[np.bool_]:
        mask = np.ones(size, dtype=bool)
        for shield in self.shields:
            if (allowed := shield.allowed(self._obs)) is not None:
                mask &= np.asarray(allowed, dtype=bool)
            elif self._choices:
                mask &= [not shield.check(self._obs, action) for action in self._choices]
        return mask

    def _after_inner_shields(self, inner: "Shielded", action: Any, fired: Fired) -> tuple[Any, Fired]:
        """What a `Shielded` further in will make of the action, so that it cannot undo a limit set here."""
        final, within = inner._decide(action)
        if inner._inner is not None and final is not None:
            final, within = inner._after_inner_shields(inner._inner, final, within)
        if not within:
            return action, fired
        return (final if final is not None and self._passes(final) else None), fired + within

    def _with_mask(self, info: dict[str, Any]) -> dict[str, Any]:
        """Narrow the mask of an environment that, like Taxi, gives one in `info`."""
        if self._choices and np.shape(info.get("action_mask", 0)) == (len(self._choices),):
            self._info_mask = info["action_mask"]
            info["action_mask"] = self.action_masks().astype(np.int8)
        return info

    def _stop_report(self, action: Any, rule: str | None) -> dict[str, Any]:
        names = ", ".join(shield.name for shield in self.shields)
        cause = f"{action} is not a valid action" if rule == INVALID else f"No action satisfies the shields ({names})"
        reason = f"{cause}, and no fallback may run."
        return {"proposed_action": deepcopy(action), "shield_rule": rule, "shield_stop": reason}

    def _usable_fallback(self, fallback: Any) -> Any:
        declared = [action for action in (fallback, *(each.fallback for each in self.shields)) if action is not None]
        if not declared:
            return None
        action = self._own_copy(declared[0]) if np.size(declared[0]) == 1 or not self._choices else None
        if action is None or not self.action_space.contains(action):
            raise InputError(
                f"The fallback {declared[0]} is not an action of {self.action_space}. Declare one that is."
            )
        return action


def _shielded_within(env: gym.Env[Any, Any]) -> Shielded | None:
    """The next `Shielded` inwards, if actions reach it unchanged."""
    while isinstance(env, gym.Wrapper) and not isinstance(env, gym.ActionWrapper):
        if isinstance(env, Shielded):
            return env
        env = env.env
    return None
