"""What each action does in a kitchen. The environment and the model both run this one rule.

A state is one integer. Its low bits say which items are on the tray; above them, as digits, come the robot's square,
the deliveries of each dish and the size of each pile.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.tasks.search import LOST, UNKNOWN, WON

MOVE, FETCH, CHOP, BAKE, DELIVER = range(5)
FINE, GOING = -1, 0
Integers = NDArray[np.int64]


class Tables(NamedTuple):
    """A layout as arrays. With n items, troubles are numbered: missing (n), not on the tray (n), not in the
    delivered dish (n), too far away (1), and then one for each floor covering."""

    verb: Integers  # [action]
    target: Integers  # [action]: the direction, the item gained, or the dish's digit
    needs: Integers  # [action, ingredient]: a bit for each item that will do, or 0
    usual: Integers  # [action, ingredient]: the item to name when there is none
    near: NDArray[np.bool_]  # [square, action]: whether the action's station is within reach
    beside: NDArray[np.bool_]  # [square, digit]: whether that pile is within reach
    pile_item: Integers  # [digit]: the pile's item, or -1
    neighbour: Integers  # [square, direction]
    covering: Integers  # [square]: its trouble, or FINE
    stride: Integers  # [digit]
    radix: Integers  # [digit]
    items: int
    dishes: int


@kernel(inline="always")
def _digit(tables: Tables, state: int, digit: int) -> int:
    return int(state // tables.stride[digit] % tables.radix[digit])


@kernel(inline="always")
def _stocked(tables: Tables, state: int, item: int, square: int) -> int:
    """The digit of a pile of the item that is within reach; else -1 if there is one elsewhere, and -2 if none."""
    found = -2
    for digit in range(tables.items + 1 + tables.dishes, len(tables.stride)):
        if tables.pile_item[digit] == item and _digit(tables, state, digit) > 0:
            if tables.beside[square, digit]:
                return digit
            found = -1
    return found


@kernel(inline="always")
def _advance(tables: Tables, state: int, square: int, action: int) -> tuple[int, int, int, int]:
    items, verb, target = tables.items, tables.verb[action], tables.target[action]
    too_far = 3 * items
    if tables.covering[square] != FINE:
        return state, tables.covering[square], -1, LOST
    if verb == MOVE:
        to = tables.neighbour[square, target]
        stuck = tables.covering[to]
        moved = state + (to - square) * tables.stride[items]
        return moved, stuck, to if to != square else -1, GOING if stuck == FINE else LOST
    if _digit(tables, state, target) == tables.radix[target] - 1 if verb == DELIVER else state >> target & 1:
        return state, FINE, -1, GOING  # Done already.
    if verb == FETCH:
        pile = _stocked(tables, state, target, square)
        if pile < 0:
            return state, too_far if pile == -1 else target, -1, GOING
        return state - tables.stride[pile] + (1 << target), FINE, -1, GOING

    after, lacking = state, -1
    for place in range(tables.needs.shape[1]):
        held = after & tables.needs[action, place]
        after -= held & -held
        if tables.needs[action, place] and not held and lacking < 0:
            lacking = tables.usual[action, place]
    if verb == CHOP and lacking >= 0 and _stocked(tables, state, lacking, square) == -2:
        return state, lacking, -1, GOING
    if not tables.near[square, action]:
        return state, too_far, -1, GOING
    if lacking >= 0:
        return (state, 2 * items + lacking, -1, LOST) if verb == DELIVER else (state, items + lacking, -1, GOING)
    after += tables.stride[target]
    for digit in range(items + 1, items + 1 + tables.dishes):
        if _digit(tables, after, digit) < tables.radix[digit] - 1:
            return after, FINE, -1, GOING
    return after, FINE, -1, WON


@kernel
def advance(tables: Tables, state: int, action: int) -> tuple[int, int, int, int]:
    """The next state, the trouble met, the square entered (or -1), and `GOING`, `WON` or `LOST`."""
    return _advance(tables, state, _digit(tables, state, tables.items), action)


@kernel
def slot_of(slots: NDArray[np.int32], states: Integers, state: int) -> int:
    """Where a state is, or belongs, in an open hash table of positions in `states`."""
    slot = ((state ^ (state >> 31)) * 0x5851F42D4C957F2D >> 32) & (len(slots) - 1)
    while slots[slot] >= 0 and states[slots[slot]] != state:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel(_nrt=False, error_model="numpy")  # Counting references to the tables would take most of the time.
def explore(
    tables: Tables,
    tried: NDArray[np.bool_],
    stack: NDArray[np.int32],
    slots: NDArray[np.int32],
    states: Integers,
    table: NDArray[np.int32],
    trouble: NDArray[np.int16],
    entered: NDArray[np.int16],
) -> tuple[int, bool]:
    """Fill the arrays with the states reachable from `states[0]`. Returns their number, and whether that is all.

    The search goes depth first, and by the earliest job first, so that it meets the goal even when it is cut short.
    An action that is not `tried` is taken to change nothing.
    """
    slots[slot_of(slots, states, states[0])] = 0
    stack[0], count, depth, whole = 0, 1, 1, True
    while depth:
        depth -= 1
        here = stack[depth]
        state = states[here]
        square = _digit(tables, state, tables.items)
        for action in range(len(tables.verb) - 1, -1, -1):
            after, trouble[here, action, 0], entered[here, action, 0], end = _advance(tables, state, square, action)
            if end != GOING or after == state or not tried[action]:
                table[here, action, 0] = here if end == GOING else end
                continue
            slot = slot_of(slots, states, after)
            if slots[slot] < 0 and count < len(states):
                slots[slot], states[count], stack[depth] = count, after, count
                count, depth = count + 1, depth + 1
            whole &= slots[slot] >= 0
            table[here, action, 0] = slots[slot] if slots[slot] >= 0 else UNKNOWN
    return count, whole
