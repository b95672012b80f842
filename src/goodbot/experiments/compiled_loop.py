"""A whole simulated lesson on a finite world as one kernel.

It is handed the very kernels that the live learner calls, and keeps the clock and the order of events of
`workflows.simulate`, so both give the same result from the same seed.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.types import FunctionType
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.choosing import decide, policy
from goodbot.learners.coach import coach_hear, coach_observe, remember_gradient
from goodbot.learners.credit import NO_STEP
from goodbot.learners.linear import HEAR, NO_TRACE, OBSERVE
from goodbot.learners.q_learning import q_observe
from goodbot.learners.tables import NEXT, NOW, Tables, row_of, rule_kernel
from goodbot.people.planning import Evaluation, advantage, evaluate_policy
from goodbot.people.trainer import REPEAT_GAP_S, Habits, react

BY_REWARD, BY_TABLE, BY_ADVANTAGE = range(3)
EPISODE = np.dtype([("reward", "f8"), ("steps", "i8"), ("presses", "i8")])
MOMENT = np.dtype([("episode", "i4"), ("state", "i4"), ("action", "i4"), ("opinion", "f4")])
PENDING = np.dtype([("at_s", "f8"), ("value", "f8")])


class World(NamedTuple):
    """A finite world, with the learner's features for each state."""

    outcomes: NDArray[Any]
    starts: NDArray[np.intp]
    start_chances: NDArray[np.float64]
    masks: NDArray[np.bool_]  # one row for each state, then one that allows everything
    indices: NDArray[np.uint32]
    values: NDArray[np.float32]
    time_limit: int
    frames_per_s: float


class Person(NamedTuple):
    """A tabulated trainer."""

    judges_by: int
    opinions: NDArray[np.float64]
    evaluation: Evaluation
    seen_weights: NDArray[np.float64]  # state, action: as last read, if the learner is a plain table; else empty
    discount: float
    habits: Habits
    pending: NDArray[Any]  # late presses, the next one last


@rule_kernel
def _show(t: Tables, world: World, state: int, row: int) -> None:
    t.indices[row, 0], t.values[row, 0] = world.indices[state, 0], world.values[state, 0]
    for column in range(1, t.indices.shape[1]):
        t.indices[row, column] = world.indices[state, column]
        t.values[row, column] = world.values[state, column]


@rule_kernel
def _start(world: World, draw: float) -> int:
    for place in range(len(world.starts) - 1):
        draw -= world.start_chances[place]
        if draw < 0:
            return int(world.starts[place])
    return int(world.starts[-1])


@rule_kernel
def _outcome(world: World, state: int, action: int, draw: float) -> Any:
    chosen = 0
    for place in range(world.outcomes.shape[2]):
        chance = world.outcomes[state, action, place].chance
        if chance > 0:
            chosen = place
            draw -= chance
            if draw < 0:
                break
    return world.outcomes[state, action, chosen]


@rule_kernel
def _read_policy(t: Tables, world: World, person: Person, state: int) -> bool:
    """Note the learner's policy in a state. Returns whether it has changed."""
    _show(t, world, state, NOW)
    policy(t, NOW, world.masks[-1])
    changed = False
    for action in range(len(t.scores)):
        changed |= person.evaluation.policy[state, action] != t.scores[action]
        person.evaluation.policy[state, action] = t.scores[action]
    return changed


@rule_kernel
def _advantage(t: Tables, world: World, person: Person, state: int, action: int) -> float:
    changed = False
    if person.seen_weights.size:
        # In a plain table, the policy can have changed only in a state whose weights have.
        weights, seen = t.weights.flat, person.seen_weights.flat
        for place in range(person.seen_weights.size):
            if weights[place] != seen[place]:
                seen[place] = weights[place]
                changed |= _read_policy(t, world, person, place // len(t.scores))
    else:
        for own in range(world.outcomes.shape[0]):
            changed |= _read_policy(t, world, person, own)
    if changed:
        evaluate_policy(world.outcomes, person.evaluation, person.discount)
    return advantage(world.outcomes, person.evaluation, state, action, person.discount)


@rule_kernel
def _schedule(pending: NDArray[Any], waiting: int, at_s: float, value: float) -> None:
    if waiting == len(pending):
        raise OverflowError("Too many late presses are waiting. Shorten the trainer's delay.")
    while waiting and pending[waiting - 1].at_s <= at_s:
        pending[waiting].at_s, pending[waiting].value = pending[waiting - 1].at_s, pending[waiting - 1].value
        waiting -= 1
    pending[waiting].at_s, pending[waiting].value = at_s, value


def _run(
    observe: Any,
    hear: Any,
    is_q_learning: bool,
    is_coach: bool,
    t: Tables,
    world: World,
    person: Person,
    world_rng: np.random.Generator,
    learner_rng: np.random.Generator,
    person_rng: np.random.Generator,
    episodes: NDArray[Any],
    moments: NDArray[Any],
) -> int:
    habits, pending = person.habits, person.pending
    count, frames, waiting, answered_at_s = 0, 0, 0, -math.inf
    for episode in range(len(episodes)):
        result, state, ends = episodes[episode], _start(world, world_rng.random()), False
        frames += episode > 0  # a reset takes one frame
        while True:
            now_s = frames / world.frames_per_s
            while waiting and pending[waiting - 1].at_s < now_s:
                waiting -= 1
                hear(t, count, pending[waiting].value, pending[waiting].at_s, NO_STEP, NO_TRACE)
                result.presses += 1
            if ends:
                break

            row = row_of(t, count)
            _show(t, world, state, row)
            action = decide(t, row, world.masks[state], learner_rng.random())
            outcome = _outcome(world, state, action, world_rng.random())
            result.reward += outcome.reward
            result.steps += 1
            ends = outcome.terminated or result.steps >= world.time_limit
            _show(t, world, outcome.state, NEXT)
            allowed, next_allowed = world.masks[state], world.masks[outcome.state]
            seen = (t, count, action, outcome.reward, outcome.terminated, ends, now_s, allowed, next_allowed)
            # A call through a pointer costs twice as much as Q-learning's whole update, so two are called by name.
            if is_q_learning:
                q_observe(*seen)
            elif is_coach and not t.rule[0].greedy:  # Sampling the action has left its softmax in the scores.
                remember_gradient(t, count, action, ends, now_s, allowed)
            elif is_coach:
                coach_observe(*seen)
            else:
                observe(*seen)

            if person.judges_by == BY_ADVANTAGE:
                opinion = _advantage(t, world, person, state, action)
            else:
                opinion = outcome.reward if person.judges_by == BY_REWARD else person.opinions[state, action]
            if opinion != 0 and now_s - answered_at_s >= habits.rest_s:
                value, delay_s, presses = react(habits, opinion, episode, person_rng)
                for repeat in range(presses):
                    answered_at_s = now_s
                    if habits.delay_s:
                        _schedule(pending, waiting, now_s + delay_s + repeat * REPEAT_GAP_S, value)
                        waiting += 1
                        continue
                    if is_coach:
                        coach_hear(t, count + 1, value, now_s, count, NO_TRACE)
                    else:
                        hear(t, count + 1, value, now_s, count, NO_TRACE)
                    result.presses += 1
            if count < len(moments):
                moment = moments[count]
                moment.episode, moment.state, moment.action, moment.opinion = episode, state, action, opinion
            state, count, frames = outcome.state, count + 1, frames + 1
    return count


_loop: Any = None


def run_loop(observe: Any, hear: Any, *arguments: Any) -> int:
    """Run `_run`, filling in `episodes` and as many `moments` as there is room for. Returns the number of steps."""
    global _loop
    arguments = (observe is q_observe, observe is coach_observe and hear is coach_hear, *arguments)
    if _loop is None:
        # Declaring the two kernels by signature lets Numba cache one loop for every method.
        signature = (FunctionType(OBSERVE), FunctionType(HEAR), *map(numba.typeof, arguments))
        _loop = kernel(signature_or_function=signature, error_model="numpy", _nrt=False)(_run)
    return int(_loop(observe, hear, *arguments))
