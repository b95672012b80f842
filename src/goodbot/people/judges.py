"""What a simulated trainer thinks of a step: positive for good, negative for bad, 0 for nothing to say."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from goodbot.errors import InputError
from goodbot.people.planning import FiniteWorld, advantage, evaluate_policy, make_evaluation
from goodbot.people.targets import as_target
from goodbot.protocols import Learner
from goodbot.records import Step

Judge = Callable[[Step, Learner], float]


class TaskReward:
    """Passes on the environment's reward."""

    def __call__(self, step: Step, learner: Learner) -> float:
        return float(step.reward)


class RightOrWrong:
    """Compares the action with a target's: any function or saved policy. A continuous one may be off by `tolerance`."""

    def __init__(self, target: Any, right: float = 1.0, wrong: float = -1.0, tolerance: float = 0.25) -> None:
        self._target = as_target(target)
        self._right, self._wrong, self._tolerance = float(right), float(wrong), tolerance

    def __call__(self, step: Step, learner: Learner) -> float:
        return self.opinion(step.obs, step.action)

    def opinion(self, obs: Any, action: Any) -> float:
        """The verdict, which depends on nothing else and so can be tabulated."""
        wanted = self._target(obs)
        if wanted is None:
            return 0.0
        if isinstance(wanted, set | frozenset):
            is_right = int(action) in wanted
        elif isinstance(action, int | np.integer):
            is_right = int(action) in np.ravel(wanted).tolist()
        else:
            is_right = np.abs(np.subtract(action, wanted)).max() <= self._tolerance
        return self._right if is_right else self._wrong


class Graded:
    """Graded magnitudes: from -1 for a state's worst action to +1 for its best, in proportion to `Q*`."""

    def __init__(self, env: gym.Env[Any, Any], discount: float = 0.99) -> None:
        self._world = FiniteWorld.of(env)
        values = self._world.optimal_values(discount)
        middle = (values.max(axis=1, keepdims=True) + values.min(axis=1, keepdims=True)) / 2
        self._grades = (values - middle) / np.maximum(np.ptp(values, axis=1, keepdims=True) / 2, 1e-12)

    def __call__(self, step: Step, learner: Learner) -> float:
        return self.opinion(step.obs, step.action)

    def opinion(self, obs: Any, action: Any) -> float:
        """The grade, which depends on nothing else and so can be tabulated."""
        return float(self._grades[self._world.state_of(obs), action])


class Advantage:
    """`A^π(s, a) = Q^π(s, a) - V^π(s)` under the learner's policy as it is now."""

    def __init__(self, env: gym.Env[Any, Any], discount: float = 0.99) -> None:
        if not 0 <= discount < 1:
            raise InputError(f"An advantage needs a discount below 1, or a looping policy has no value: {discount}.")
        self.discount = float(discount)
        self._world = FiniteWorld.of(env)
        self.evaluation = make_evaluation(self._world.outcomes)

    def __call__(self, step: Step, learner: Learner) -> float:
        world = self._world
        self.evaluation.policy[:] = [learner.probabilities(obs) for obs in world.observations]
        evaluate_policy(world.outcomes, self.evaluation, self.discount)
        return advantage(world.outcomes, self.evaluation, world.state_of(step.obs), int(step.action), self.discount)
