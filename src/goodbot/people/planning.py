"""What a simulated trainer knows about a finite world: its model as arrays, and the values that follow from it."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.errors import InputError

Floats = NDArray[np.float64]
OUTCOME = np.dtype([("chance", "f8"), ("reward", "f8"), ("state", "u4"), ("terminated", "?")], align=True)


class FiniteWorld:
    """A world's `P` as an array of `outcomes[state, action]`, padded with outcomes that have no chance."""

    _known: ClassVar["WeakKeyDictionary[Any, FiniteWorld]"] = WeakKeyDictionary()

    def __init__(self, world: Any) -> None:
        model = world.P
        states, actions = len(model), len(model[0])
        most = max(len(model[state][action]) for state in range(states) for action in range(actions))
        self.outcomes = np.zeros((states, actions, most), dtype=OUTCOME)
        self.outcomes["terminated"] = True
        for state, action in np.ndindex(states, actions):
            for place, (chance, end, reward, terminated) in enumerate(model[state][action]):
                self.outcomes[state, action, place] = chance, reward, end, terminated
        self.observations: Sequence[Any] = [getattr(world, "observation_of", int)(state) for state in range(states)]
        self._states = {_key(obs): state for state, obs in enumerate(self.observations)}
        self._optimal: dict[float, Floats] = {}

    @classmethod
    def of(cls, env: gym.Env[Any, Any]) -> "FiniteWorld":
        """The model of an environment that exposes one as `P`. It is read once for each environment."""
        world = env.unwrapped
        if not hasattr(world, "P"):
            raise InputError(f"This trainer needs a model, and {type(world).__name__} has no P. Give it a target.")
        if world not in cls._known:
            cls._known[world] = cls(world)
        return cls._known[world]

    def state_of(self, obs: Any) -> int:
        """The state of `P` in which an observation is made."""
        try:
            return self._states[_key(obs)]
        except KeyError:
            raise InputError("An observation is not a state of the world's P. Give the trainer a target.") from None

    def optimal_values(self, discount: float) -> Floats:
        """`Q*[state, action]`, by value iteration."""
        if discount not in self._optimal:
            self._optimal[discount] = _value_iteration(self.outcomes, discount)
        return self._optimal[discount]

    def optimal_actions(self, discount: float = 0.999) -> NDArray[np.bool_]:
        """Whether each action is among the best in each state."""
        values = self.optimal_values(discount)
        return np.asarray(np.isclose(values, values.max(axis=1, keepdims=True), rtol=1e-8, atol=0))


def _key(obs: Any) -> Any:
    return obs if isinstance(obs, int | np.integer) else tuple(np.ravel(obs).tolist())


@kernel(_nrt=False)
def _backup(outcomes: NDArray[Any], values: Floats, state: int, action: int, discount: float) -> float:
    total = 0.0
    for place in range(outcomes.shape[2]):
        outcome = outcomes[state, action, place]
        total += outcome.chance * (outcome.reward + (0.0 if outcome.terminated else discount * values[outcome.state]))
    return total


@kernel
def _value_iteration(outcomes: NDArray[Any], discount: float) -> Floats:
    states, actions, _ = outcomes.shape
    values, action_values = np.zeros(states), np.zeros((states, actions))
    for _ in range(100_000):
        change = 0.0
        for state in range(states):
            best = -np.inf
            for action in range(actions):
                action_values[state, action] = _backup(outcomes, values, state, action, discount)
                best = max(best, action_values[state, action])
            change = max(change, abs(best - values[state]))
            values[state] = best
        if change < 1e-13:
            break
    return action_values


class Evaluation(NamedTuple):
    """A policy and its values, with room to work them out."""

    policy: Floats
    values: Floats
    rows: NDArray[np.uint32]  # each state's equation
    band: Floats
    totals: Floats


def make_evaluation(outcomes: NDArray[Any]) -> Evaluation:
    """Room to evaluate policies in a world. A move leads only to nearby states, so the equations form a band."""
    from scipy.sparse import csgraph, csr_array

    states, actions, _ = outcomes.shape
    going_on = ~outcomes["terminated"]
    starts, ends = np.nonzero(going_on)[0], outcomes["state"][going_on]
    narrowest = csgraph.reverse_cuthill_mckee(csr_array((np.ones(len(ends)), (starts, ends)), shape=(states, states)))
    rows = np.argsort(narrowest)
    band = np.zeros((states, 2 * np.abs(rows[starts] - rows[ends]).max(initial=0) + 1))
    return Evaluation(np.zeros((states, actions)), np.zeros(states), rows.astype(np.uint32), band, np.zeros(states))


@kernel(_nrt=False, error_model="numpy")
def advantage(outcomes: NDArray[Any], evaluation: Evaluation, state: int, action: int, discount: float) -> float:
    """`Q^π(s, a) - V^π(s)` for the policy last evaluated. Rounding error counts as 0."""
    gain = _backup(outcomes, evaluation.values, state, action, discount) - evaluation.values[state]
    return gain if abs(gain) > 1e-10 else 0.0


@kernel(_nrt=False, error_model="numpy")
def evaluate_policy(outcomes: NDArray[Any], evaluation: Evaluation, discount: float) -> None:
    """Solve `(I - γ·P^π)·V = r^π` by elimination. The matrix is diagonally dominant, so it needs no pivots."""
    band, totals, rows = evaluation.band, evaluation.totals, evaluation.rows
    reach = band.shape[1] // 2
    for state, row in enumerate(rows):
        totals[row] = 0.0
        for column in range(band.shape[1]):
            band[row, column] = column == reach
        for action in range(outcomes.shape[1]):
            for place in range(outcomes.shape[2]):
                outcome = outcomes[state, action, place]
                chance = evaluation.policy[state, action] * outcome.chance
                totals[row] += chance * outcome.reward
                if not outcome.terminated:
                    band[row, reach + rows[outcome.state] - row] -= discount * chance
    for pivot in range(len(rows)):
        span, scale, source = min(reach, len(rows) - 1 - pivot), 1 / band[pivot, reach], band[pivot, reach + 1 :]
        totals[pivot] *= scale
        for right in range(span):
            source[right] *= scale
        for below in range(1, span + 1):
            factor, target = band[pivot + below, reach - below], band[pivot + below, reach - below + 1 :]
            if factor != 0:
                totals[pivot + below] -= factor * totals[pivot]
                for right in range(span):
                    target[right] -= factor * source[right]
    for row in range(len(rows) - 1, -1, -1):
        total, known = totals[row], totals[row + 1 :]
        for right in range(min(reach, len(known)) - 1, -1, -1):
            total -= band[row, reach + 1 + right] * known[right]
        totals[row] = total
    for state, row in enumerate(rows):
        evaluation.values[state] = totals[row]
