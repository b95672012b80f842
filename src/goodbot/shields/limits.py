"""A limit on an action's numbers, always or while an observation is past a threshold."""

import math
from collections.abc import Callable
from typing import Any, Literal, Self

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pydantic import model_validator

from goodbot.documents import Fields
from goodbot.errors import InputError
from goodbot.records import Mask
from goodbot.shields.declared import DeclaredShield, Index, Number, ShieldFields
from goodbot.shields.shield import Objection
from goodbot.spaces import column_names, vectorizer


class When(Fields):
    """A condition on one number of the flattened observation, given by position or by its exported column name."""

    index: Index | str
    below: Number | None = None
    above: Number | None = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if (self.below is None) == (self.above is None):
            raise ValueError("it needs either 'below' or 'above'")
        return self


class ActionLimitFields(ShieldFields):
    index: Index | None = None
    low: Number | None = None
    high: Number | None = None
    when: When | None = None
    tunes: Literal["low", "high", "both", "when"] | None = None

    @model_validator(mode="after")
    def _leaves_some_action(self) -> Self:
        if self.low is None and self.high is None:
            raise ValueError("An action limit needs 'low', 'high' or both.")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError(f"The limit's low ({self.low}) is above its high ({self.high}), so it allows nothing.")
        if self.tunes and getattr(self, self.tunes.replace("both", "high")) is None:
            raise ValueError(f"The limit tunes {self.tunes!r}, so give that a starting value.")
        return self


class ActionLimit(DeclaredShield):
    """Keeps `action[index]` (every number, without an index) from `low` to `high`, by clipping it.

    With `when`, it does so only while that condition holds or its observation is NaN. `tunes` says which number is
    the shield's `limit`: by default the threshold of `when`, else both ends of a symmetric limit, else `high` or `low`.
    """

    kind = "action_limit"
    fields: ActionLimitFields

    def __init__(self, **fields: Any) -> None:
        self._space: Any = None
        self._observation_space: Any = None
        self._adopt(ActionLimitFields.checked(fields))
        low, high, when = self.fields.low, self.fields.high, self.fields.when
        symmetric = bool(high) and low == -(high or 0)
        self._tunes = self.fields.tunes or (
            "when" if when else "both" if symmetric else "low" if high is None else "high"
        )

    def bind(self, env: gym.Env[Any, Any]) -> None:
        if not isinstance(env.action_space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete):
            raise InputError(f"An action limit needs Box, Discrete or MultiDiscrete actions, not {env.action_space}.")
        self._space, self._observation_space = env.action_space, env.observation_space
        size, index = math.prod(self._space.shape), self.fields.index
        if index is not None and index >= size:
            raise InputError(f"The shield limits action {index}, but the indices here run from 0 to {size - 1}.")
        self.indices = tuple(range(size)) if index is None else (index,)
        if when := self.fields.when:
            names = column_names(env.observation_space, "obs")
            if when.index not in names and when.index not in range(len(names)):
                raise InputError(f"The shield reads observation {when.index!r}; use one of {names[0]} to {names[-1]}.")
            self._watched = names.index(when.index) if isinstance(when.index, str) else when.index
        self._adopt(self.fields)

    def set_limit(self, value: float) -> None:
        data = self.fields.model_dump(exclude_none=True)
        if self._tunes == "when":
            data["when"]["below" if "below" in data["when"] else "above"] = value
        else:
            data |= {"low": -value, "high": value} if self._tunes == "both" else {self._tunes: value}
        self._adopt(ActionLimitFields.checked(data))

    def _tuned(self) -> float | None:
        when = self.fields.when
        threshold = None if when is None else when.above if when.below is None else when.below
        return {"when": threshold, "low": self.fields.low}.get(self._tunes, self.fields.high)

    def check(self, obs: Any, action: Any) -> Objection | None:
        if self.fields.when and not self._applies(obs, self.fields.when):
            return None
        return self._clip(action)

    def allowed(self, obs: Any) -> Mask | None:
        if not isinstance(self._space, spaces.MultiDiscrete):
            return None
        applies = self.fields.when is None or self._applies(obs, self.fields.when)
        masks = []
        for index, (start, count) in enumerate(zip(self._space.start.flat, self._space.nvec.flat, strict=True)):
            choices = np.arange(start, start + count)
            masks.append((choices >= self._low) & (choices <= self._high) | (not (applies and index in self.indices)))
        return np.concatenate(masks)

    def tolerates(self, fallback: Any) -> bool:
        return self.fields.when is not None or self._clip(fallback) is None

    def _clip(self, action: Any) -> Objection | None:
        low, high = self._low, self._high
        if type(action) is int:
            return None if low <= action <= high else Objection(self.name, int(min(max(action, low), high)))
        clipped = None
        for index in self.indices:
            if not low <= (number := action.item(index)) <= high:
                clipped = action.copy() if clipped is None else clipped
                clipped.flat[index] = low if number < low else high
        return None if clipped is None else Objection(self.name, clipped, True)

    def _applies(self, obs: Any, when: When) -> bool:
        flatten: Callable[[Any], NDArray[Any]] = (
            np.asarray if isinstance(obs, np.ndarray) else vectorizer(self._observation_space)
        )
        number = flatten(obs).item(self._watched)
        return not (number >= when.below if when.below is not None else number <= (when.above or 0))

    def _adopt(self, fields: ActionLimitFields) -> None:
        """Take on new fields, or change nothing if they leave no action of the bound space."""
        if (space := self._space) is not None:
            low = -math.inf if fields.low is None else _inward(fields.low, space.dtype, 1)
            high = math.inf if fields.high is None else _inward(fields.high, space.dtype, -1)
            for least, most in self._spans:
                if max(low, least) > min(high, most):
                    raise InputError(
                        f"The limit {self.name!r} allows no action, since actions here run from {least:g} to {most:g}. "
                        "Give it in the action's own units."
                    )
            self._low, self._high = low, high
        self._declare(fields)

    @property
    def _spans(self) -> list[tuple[float, float]]:
        space = self._space
        if isinstance(space, spaces.Box):
            least, most = space.low, space.high
        else:
            least, most = space.start, space.start + (space.nvec if space.shape else space.n) - 1
        return [(least.item(index), most.item(index)) for index in self.indices]


def _inward(bound: float, dtype: np.dtype[Any], direction: int) -> float:
    """The nearest number of the action's type on the allowed side: float32(0.3) is above 0.3."""
    if dtype.kind != "f":
        return math.ceil(bound) if direction > 0 else math.floor(bound)
    largest = float(np.finfo(dtype).max)
    nearest = dtype.type(min(max(bound, -largest), largest))
    inside = (float(nearest) - bound) * direction >= 0
    return float(nearest if inside else np.nextafter(nearest, dtype.type(direction * math.inf)))
