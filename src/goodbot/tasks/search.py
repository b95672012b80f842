"""Searches over a table `next[state, action, outcome]`, through the actions marked in `usable[state, action]`.

Results have three entries beyond the states, so that the negative codes below index them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel

WON, LOST, UNKNOWN = -1, -2, -3
ENDS = 3
Table = NDArray[np.int32]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]


def distances(table: Table, usable: Flags, targets: Any) -> Table:
    """The fewest steps from each state to one of the targets, given the best of luck; -1 if there is no way."""
    return _distances(table, usable, np.asarray(targets, dtype=np.int32))


@kernel
def _distances(table: Table, usable: Flags, targets: Table) -> Table:
    states, actions, outcomes = table.shape
    size = states + ENDS
    ends = np.zeros(size, np.int64)
    for state in range(states):
        for action in range(actions):
            for outcome in range(outcomes):
                if usable[state, action] and table[state, action, outcome] != state:
                    ends[table[state, action, outcome]] += 1
    total = 0
    for state in range(size):
        total, ends[state] = total + ends[state], total
    sources = np.empty(total, np.int32)
    for state in range(states):
        for action in range(actions):
            for outcome in range(outcomes):
                after = table[state, action, outcome]
                if usable[state, action] and after != state:
                    sources[ends[after]] = state
                    ends[after] += 1

    steps = np.full(size, -1, np.int32)
    queue = np.empty(size, np.int32)
    head, tail = 0, len(targets)
    for place in range(tail):
        queue[place] = targets[place] % size
        steps[targets[place]] = 0
    while head < tail:
        state = queue[head]
        head += 1
        for edge in range(ends[state - 1] if state else 0, ends[state]):
            if steps[sources[edge]] < 0:
                steps[sources[edge]] = steps[state] + 1
                queue[tail] = sources[edge]
                tail += 1
    return steps


@kernel
def reach(table: Table, usable: Flags, starts: Table) -> tuple[Table, Table]:
    """The states that can be reached, nearest first, and for each state the one before it (itself for a start)."""
    before = np.full(len(table), -1, np.int32)
    queue = np.empty(len(table), np.int32)
    head, tail = 0, len(starts)
    for place in range(tail):
        queue[place] = before[starts[place]] = starts[place]
    while head < tail:
        state = queue[head]
        head += 1
        for action in range(table.shape[1]):
            for outcome in range(table.shape[2]):
                after = table[state, action, outcome]
                if usable[state, action] and after >= 0 and before[after] < 0:
                    before[after] = state
                    queue[tail] = after
                    tail += 1
    return queue[:tail], before


@kernel
def nearest(table: Table, usable: Flags, steps: Table) -> Table:
    """In each state, the first usable action that may lead closest to the target of `steps`; -1 if none leads there."""
    choice = np.full(len(table), -1, np.int32)
    for state in range(len(table)):
        best = len(steps)
        for action in range(table.shape[1]):
            for outcome in range(table.shape[2]):
                left = steps[table[state, action, outcome]]
                if usable[state, action] and 0 <= left < best:
                    best, choice[state] = left, action
    return choice


@kernel
def prospects(table: Table, chance: Numbers, usable: Flags, discount: float) -> Numbers:
    """Q[state, action] = discount · Σ chance · V[next], with V = max Q and V[WON] = 1, by value iteration.

    With discount 1 this is the best chance of winning, approached from below.
    """
    values = np.zeros(len(table) + ENDS)
    values[WON] = 1.0
    worth = np.zeros(usable.shape)
    for _ in range(max(1000, 1_000_000_000 // table.size)):
        change = 0.0
        for state in range(len(table) - 1, -1, -1):
            best = 0.0
            for action in range(table.shape[1]):
                if usable[state, action]:
                    total = 0.0
                    for outcome in range(table.shape[2]):
                        total += chance[state, action, outcome] * values[table[state, action, outcome]]
                    worth[state, action] = discount * total
                    best = max(best, discount * total)
            change = max(change, (best - values[state]) / (best + 1e-300))
            values[state] = best
        if change < 1e-13:
            break
    return worth


@kernel
def chance_of_winning(table: Table, chance: Numbers, policy: Table, mass: Numbers, horizon: int) -> float:
    """The chance that a policy, started from the distribution `mass`, wins within `horizon` steps."""
    won = 0.0
    for _ in range(horizon):
        moved = np.zeros(len(table) + ENDS)
        live = 0.0
        for state in range(len(table)):
            if mass[state] > 0 and policy[state] >= 0:
                live += mass[state]
                for outcome in range(table.shape[2]):
                    moved[table[state, policy[state], outcome]] += mass[state] * chance[state, policy[state], outcome]
        won += moved[WON]
        mass = moved
        if live < 1e-12:
            break
    return won
