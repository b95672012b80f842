"""Preferring actions that lead somewhere. People seldom want an agent to go round in circles.

A route costs what it departs from the fitted policy, in log-odds, and a little for each step. It stops at an untried
action, at an end of the episode, which is the cheaper the more the person approved of it, or by giving up. So the
route bends the policy by at most `GIVING_UP`, and never against an action that the person clearly praised.
"""

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats
from goodbot.learners.heed.maps import ENDING

GIVING_UP, UNKNOWN, ENDED, STEP = 5.0, 3.5, 2.7, 0.04
APPROVAL = 2.5
"""How much cheaper an ending is for each unit of evidence that it was right."""
PRAISED, MARGIN = 1.5, 0.5


def penalties(
    preferences: Floats, said: Vector, after: NDArray[np.int32], barred: NDArray[np.bool_], hopeful: bool
) -> Vector:
    """What to take off each preference, given the evidence for each action in each state and where it leads.

    Unless `hopeful`, an ending about which nothing was said is no better than giving up.
    """
    states, open_ = np.arange(len(after)), np.where(barred, -np.inf, preferences)
    favourite, praised = open_.argmax(axis=1), said > PRAISED
    costs = open_[states, favourite, None] - open_.astype(np.float64)
    costs[praised[states, favourite, None] & (costs > 0)] = np.inf
    beyond = np.where(after == ENDING, (ENDED if hopeful else GIVING_UP) - APPROVAL * said, UNKNOWN).clip(0, GIVING_UP)
    _plan(costs + STEP, after, beyond, GIVING_UP)
    chosen = (costs + beyond).argmin(axis=1)
    worse = beyond - beyond[states, chosen, None]
    # The margin keeps a step back from being nearly as likely as a step forward.
    return np.where((worse > STEP / 2) & ~(barred & praised), worse + MARGIN, 0.0)


@kernel
def _plan(costs: Vector, after: NDArray[np.int32], beyond: Vector, most: float) -> None:
    """Value iteration. For each move to a known state, `beyond` becomes the cost of the best route from there."""
    values, settled = np.full(len(costs), most), False
    while not settled:
        settled = True
        for state in range(len(costs)):
            for action in range(costs.shape[1]):
                if after[state, action] >= 0:
                    beyond[state, action] = values[after[state, action]]
                if costs[state, action] + beyond[state, action] < values[state] - 1e-9:
                    values[state], settled = costs[state, action] + beyond[state, action], False
