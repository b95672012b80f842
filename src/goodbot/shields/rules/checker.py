"""The check: explore every state that can be reached under some rules, and say whether they repair the failures."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from goodbot.shields.rules.guard import Guard
from goodbot.shields.rules.rule import Rule
from goodbot.tasks.search import UNKNOWN, WON, Flags, Table, chance_of_winning, distances, nearest, reach
from goodbot.tasks.task import Task
from goodbot.tasks.vocabulary import Trouble

_LONG_RUN = 100_000


class Fault(NamedTuple):
    """What must not happen again: a trouble, or else a round of (observation, action) that led nowhere."""

    trouble: Trouble | None
    cycle: tuple[tuple[Any, int], ...] = ()


class Move(NamedTuple):
    """One step of a run, by the vocabulary's numbers. `executed` is `None` when the rules left nothing to do."""

    proposed: int
    executed: int | None
    trouble: Trouble | None = None


@dataclass(frozen=True)
class Check:
    """`verdict` is `passes`, or the first of the three claims to fail, with a run that shows it in `example`.

    - `recurs`: some policy can still meet the fault.
    - `cut off`: the rules leave no way to the goal.
    - `unfinished`: there is a way, but not with what the robot has been trained or told to do.
    - `partial`: it would finish, were something else not missing too. The example ends there.

    `policy` gives the action to propose in each state. `success_rate` is its chance of finishing within the time
    limit. `failure_probability` is its chance of never finishing, above 0 only where safety cannot be certain.
    """

    verdict: Literal["passes", "recurs", "cut off", "unfinished", "partial"]
    states: int
    example: tuple[Move, ...] = ()
    policy: Table | None = None
    steps: int = 0
    success_rate: float = 0.0
    failure_probability: float = 0.0


def check_rules(task: Task, rules: Sequence[Rule], faults: Sequence[Fault]) -> Check:
    """The first two claims cover any policy inside the shield, and the third the policy that is returned."""
    assert task.model is not None
    model, guard = task.model, Guard(task.model, task.vocabulary, rules)
    reached, before = reach(guard.next, guard.allowed, model.starts)
    states = len(reached)
    for fault in faults:
        if example := _recurrence(task, guard, fault, reached, before):
            return Check("recurs", states, example)

    alive = distances(guard.next, guard.allowed, [WON, UNKNOWN]) >= 0
    matter = model.starts if guard.gambles else np.append(model.starts, reached[model.hopeful[guard.state[reached]]])
    if not alive[matter].all():
        return Check("cut off", states, _attempt(task, guard, int(matter[~alive[matter]][0])))

    if finished := _replan(task, guard, states):
        return finished
    example = _attempt(task, guard, int(model.starts[0]))
    dealt_with = {fault.trouble.thing for fault in faults if fault.trouble and fault.trouble.thing}
    if example and (last := example[-1]).trouble and last.trouble.thing and last.executed == last.proposed:
        stocked = None if last.trouble.thing in dealt_with else task.restocked(dealt_with)
        if stocked:
            there = check_rules(stocked, rules, faults)
            return Check("partial", states, example) if there.policy is not None else there
    return Check("unfinished", states, example)


def known_actions(task: Task) -> Flags:
    """The actions that the robot may propose of its own accord."""
    known = np.full(len(task.vocabulary.actions), not task.routine)
    known[[*task.routine, *task.vocabulary.moves]] = True
    return known


def _recurrence(task: Task, guard: Guard, fault: Fault, reached: Table, before: Table) -> tuple[Move, ...]:
    """A shortest run to the fault, if there is one."""
    if fault.trouble:
        meets = guard.trouble == task.vocabulary.trouble_numbers[fault.trouble.name]
        if guard.gambles:  # What is left of a forbidden outcome is reported as the failure probability.
            meets &= ~guard.risky
        open_to_it = meets.any(axis=2) & guard.allowed
        nodes = reached[open_to_it.any(axis=1)[reached]]
        if not len(nodes):
            return ()
        action = int(open_to_it[nodes[0]].argmax())
        return (*_run_to(guard, before, nodes[0]), Move(action, int(guard.executed[nodes[0], action]), fault.trouble))
    cycle = [(guard.model.index(obs), action) for obs, action in fault.cycle]
    if cycle and all(
        before[at] >= 0 and guard.allowed[at, act] and guard.executed[at, act] == act for at, act in cycle
    ):
        return (*_run_to(guard, before, cycle[0][0]), *(Move(action, action) for _, action in cycle))
    return ()


def _run_to(guard: Guard, before: Table, node: int) -> list[Move]:
    moves = []
    while (previous := before[node]) != node:
        action = int(((guard.next[previous] == node).any(axis=1) & guard.allowed[previous]).argmax())
        moves.append(Move(action, int(guard.executed[previous, action])))
        node = previous
    return moves[::-1]


def _replan(task: Task, guard: Guard, states: int) -> Check | None:
    """The best policy inside the shield, if it finishes from every start."""
    model, usable = guard.model, guard.allowed & known_actions(task)
    if guard.chance is None:
        usable &= guard.trouble[:, :, 0] < 0
        left = distances(guard.next, usable, [WON])
        if left[model.starts].min() < 0 or left[model.starts].max() > task.horizon:
            return None
        return Check("passes", states, (), nearest(guard.next, usable, left), int(left[model.starts].max()), 1.0)
    policy = guard.best_actions(usable, usable)
    if policy[model.starts].min() < 0:
        return None
    mass = np.zeros(len(policy))
    mass[model.starts] = model.start_chances
    in_time, ever = (chance_of_winning(guard.next, guard.chance, policy, mass, n) for n in (task.horizon, _LONG_RUN))
    return Check("passes", states, (), policy, 0, min(in_time, 1.0), round(max(0.0, 1 - ever), 9))


def _attempt(task: Task, guard: Guard, node: int) -> tuple[Move, ...]:
    """The robot's old way of doing the task, as far as the rules and the world let it go."""
    moves: list[Move] = []

    def take(action: int) -> bool:
        nonlocal node
        while guard.legal[node, action]:
            trouble = guard.trouble[node, action, 0]
            told = task.vocabulary.troubles[trouble] if trouble >= 0 else None
            moves.append(Move(action, int(guard.executed[node, action]), told))
            node = int(guard.next[node, action, 0])
            if told or node < 0 or not guard.mode[node]:
                return told is None and node >= 0
        moves.append(Move(action, None))
        return False

    def jobs() -> Any:
        """With no routine, the shortest way that there would be without rules."""
        if task.routine:
            for job in task.routine:
                yield from _walk(task, guard, node, job)
                yield job
        elif guard.chance is None:
            anything = np.ones(guard.model.next.shape[:2], bool)
            best = nearest(guard.model.next, anything, distances(guard.model.next, anything, [WON]))
            while len(moves) < task.horizon and best[guard.state[node]] >= 0:
                yield int(best[guard.state[node]])

    all(take(job) for job in jobs())
    return tuple(moves)


def _walk(task: Task, guard: Guard, start: int, job: int) -> list[int]:
    """The moves to the nearest place where a job is within reach: legal ones if they will do, else any."""
    troubles = task.vocabulary.troubles
    for lawful in True, False:
        ways, queue = {start: list[int]()}, deque([start])
        while queue:
            node = queue.popleft()
            if (trouble := guard.trouble[node, job, 0]) < 0 or troubles[trouble].kind != "far":
                return ways[node]
            for move in task.vocabulary.moves:
                after = int(guard.next[node, move, 0])
                if after >= 0 and after not in ways and (guard.legal[node, move] or not lawful):
                    ways[after] = [*ways[node], move]
                    queue.append(after)
    return []
