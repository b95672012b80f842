"""A policy that was trained elsewhere, as a correction needs it: its advice, and a hash that identifies it."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from goodbot.errors import InputError, one_line
from goodbot.learners.base import BaseLearner
from goodbot.learners.boundary import Vector, actions_of, leaf_bounds
from goodbot.learners.policy_files import is_zip, policy_file
from goodbot.protocols import FunctionPolicy
from goodbot.spaces import Leaf, assemble, leaf_size, leaves

_PROBES = 256


def is_sb3_model(policy: Any) -> bool:
    """Whether a policy is a Stable-Baselines3 model in memory. Asking imports nothing."""
    base_class = sys.modules.get("stable_baselines3.common.base_class")
    return base_class is not None and isinstance(policy, base_class.BaseAlgorithm)


def open_policy(policy: Any) -> Any:
    """An object with `predict`, from a Stable-Baselines3 zip or model, alone or paired with its `VecNormalize`.

    Anything else is returned as it is. A model's statistics are applied by the result, which takes raw observations.
    """
    model, statistics = policy if isinstance(policy, tuple) and len(policy) == 2 else (policy, None)
    if is_zip(model) or is_sb3_model(model):
        from goodbot.learners.sb3 import Sb3Policy

        return Sb3Policy(policy_file(model) if is_zip(model) else model, statistics)
    return policy


class TrainedPolicy:
    """Checks that a policy fits an environment's spaces, and asks it for actions."""

    def __init__(self, policy: Any, observation_space: Space[Any], action_space: Space[Any]) -> None:
        self._policy = policy = FunctionPolicy.of(open_policy(policy), observation_space)
        check_spaces(policy, observation_space, action_space)
        self._space = observation_space
        self._actions = actions_of(action_space)
        self._keywords = _keywords(policy.predict)
        self._latest: tuple[bytes, Vector] = (b"", np.zeros(0))
        if isinstance(policy, BaseLearner):
            self.hash = hashlib.sha256(policy.snapshot()).hexdigest()
        else:
            self.hash = getattr(policy, "weights_hash", None) or self._hash_behaviour()

    def advice(self, x: Vector, allowed: Any) -> Vector:
        """The policy's Box action, or a score for each Discrete action. Acting and then observing asks only once."""
        key = x.tobytes() + (b"" if allowed is None else allowed.tobytes())
        if key != self._latest[0]:
            self._latest = key, self._ask(_observation(self._space, x), allowed)
        return self._latest[1]

    def _ask(self, obs: Any, allowed: Any) -> Vector:
        if allowed is not None and hasattr(self._policy, "action_scores"):
            return np.asarray(self._policy.action_scores(obs), dtype=np.float64)
        offered = {"deterministic": True, "action_masks": allowed}
        try:
            answer = self._policy.predict(obs, **{name: offered[name] for name in self._keywords})
            action, state = answer if isinstance(answer, tuple) else (answer, None)
            action = self._actions.read(action)
        except Exception as error:
            raise InputError(
                f"The policy's predict failed for observations {_short(self._space)} ({one_line(error).rstrip('.')}). "
                "Check that it was made for this environment."
            ) from error
        if state is not None:
            raise InputError("The policy is recurrent, and a correction sees one observation. Use one without memory.")
        return action if allowed is None else (np.arange(len(allowed)) == action).astype(np.float64)  # type: ignore[no-any-return]

    def _hash_behaviour(self) -> str:
        """An unknown object has no weights to read, so it is known by its answers to fixed observations."""
        low, high = (
            np.concatenate(ends) for ends in zip(*(leaf_bounds(leaf) for _, leaf in leaves(self._space)), strict=True)
        )
        middle = np.clip(0.0, low, high)
        low, high = (np.where(np.abs(end) < 1e6, end, middle + sign) for end, sign in ((low, -1), (high, 1)))
        probes = np.random.RandomState(0).uniform(low, high, (_PROBES if len(low) < 1000 else 16, len(low)))
        answers, failure = [], None
        for probe in probes:
            try:
                first, second = (
                    self._ask(_observation(self._space, probe), self._actions.read_mask(None)) for _ in "12"
                )
                answers.append([(first.round(3) + 0.0).tolist(), np.array_equal(first, second)])
            except InputError as error:
                failure = error  # A policy need not cover observations that its environment never gives.
        if failure and not answers:
            raise failure
        steady = all(repeated for _, repeated in answers)
        return hashlib.sha256(repr(answers if steady else type(self._policy).__name__).encode()).hexdigest()


def check_spaces(policy: Any, observation_space: Space[Any], action_space: Space[Any]) -> None:
    """Refuse a policy that says it was made for other spaces."""
    for kind, wanted in (("observation", observation_space), ("action", action_space)):
        own = getattr(policy, f"{kind}_space", None)
        if isinstance(own, Space) and not _same(own, wanted):
            raise InputError(
                f"The policy's {kind} space is {_short(own)}, but the environment's is {_short(wanted)}. "
                "Use the environment, with its wrappers, that the policy was trained on."
            )


def _same(own: Space[Any], wanted: Space[Any]) -> bool:
    ours, theirs = dict(leaves(own)), dict(leaves(wanted))
    return ours.keys() == theirs.keys() and all(_same_leaf(leaf, theirs[path]) for path, leaf in ours.items())


def _same_leaf(own: Leaf, wanted: Leaf) -> bool:
    shape = wanted.shape or ()
    # Stable-Baselines3 moves an image's channels to the front, and does the same in predict.
    shapes = (shape, (shape[2], *shape[:2])) if len(shape) == 3 and wanted.dtype == np.uint8 else (shape,)
    return type(own) is type(wanted) and own.shape in shapes and np.allclose(leaf_bounds(own), leaf_bounds(wanted))


def _short(space: Space[Any]) -> str:
    text = " ".join(str(space).split())
    return text if len(text) <= 400 else f"{text[:250]} ... {text[-100:]}"


def _keywords(predict: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(predict).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return [name for name in ("deterministic", "action_masks") if name in parameters] or ["deterministic"] * takes_any


def _observation(space: Space[Any], x: Vector) -> Any:
    """The observation that a flat vector was made from."""
    parts = iter(np.split(x, np.cumsum([leaf_size(leaf) for _, leaf in leaves(space)])))

    def next_part(leaf: Leaf) -> Any:
        part = next(parts)
        if isinstance(leaf, spaces.Discrete):
            return round(part.item())
        return (part if np.issubdtype(leaf.dtype, np.floating) else part.round()).astype(leaf.dtype).reshape(leaf.shape)

    return assemble(space, next_part)
