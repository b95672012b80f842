"""From weights to an action. Each kernel works in place on `Tables.scores`."""

import math

import numpy as np

from goodbot.learners.boundary import Allowed
from goodbot.learners.tables import BIAS, Tables, rule_kernel, value_of


@rule_kernel
def layer_score(t: Tables, layer: int, row: int, action: int) -> float:
    """`h(s, a) = w·x + bias·tanh(b)`."""
    bias, total = t.rule[0].bias, value_of(t, layer, row, action)
    return total + bias * math.tanh(t.weights[layer, BIAS, action]) if bias else total


@rule_kernel
def preference(t: Tables, row: int, action: int) -> float:
    """The first layer's score, plus `mix` times the second's."""
    mix, total = t.rule[0].mix, layer_score(t, 0, row, action)
    return total + mix * value_of(t, 1, row, action) if mix else total


@rule_kernel
def score(t: Tables, row: int, allowed: Allowed) -> float:
    """Each action's preference, or -∞ if it is forbidden. Returns the highest."""
    highest, plain = -np.inf, t.rule[0].bias == 0 and t.rule[0].mix == 0
    for action in range(len(t.scores)):
        own = value_of(t, 0, row, action) if plain else preference(t, row, action)
        own = own if allowed[action] else -np.inf
        t.scores[action] = own
        highest = own if own > highest else highest
    return highest


@rule_kernel
def softmax(t: Tables, row: int, allowed: Allowed) -> None:
    """`π(a) ∝ exp(h(s, a) / temperature)` over the allowed actions."""
    highest, total, sharpness = score(t, row, allowed), 0.0, 1 / t.rule[0].temperature
    for action in range(len(t.scores)):
        gap = t.scores[action] - highest
        share = math.exp(gap * sharpness) if gap else 1.0
        t.scores[action] = share
        total += share
    scale = 1 / total
    for action in range(len(t.scores)):
        t.scores[action] *= scale


@rule_kernel
def epsilon_greedy(t: Tables, row: int, allowed: Allowed) -> None:
    """`1 - ε` shared among the best actions, and `ε` among all that are allowed."""
    highest, best, choices = score(t, row, allowed), 0, 0
    for action in range(len(t.scores)):
        best += t.scores[action] == highest
        choices += allowed[action]
    epsilon = t.rule[0].epsilon
    exploit, explore = (1 - epsilon) / best, epsilon / choices
    for action in range(len(t.scores)):
        t.scores[action] = exploit * (t.scores[action] == highest) + explore * allowed[action]


@rule_kernel
def policy(t: Tables, row: int, allowed: Allowed) -> None:
    """The policy's probabilities. A greedy COACH still has a softmax policy, of which it takes the likeliest action."""
    if t.rule[0].greedy and not t.rule[0].softmax_policy:
        epsilon_greedy(t, row, allowed)
    else:
        softmax(t, row, allowed)


@rule_kernel
def decide(t: Tables, row: int, allowed: Allowed, draw: float) -> int:
    """The allowed action that a uniform draw picks."""
    if t.rule[0].greedy:
        epsilon_greedy(t, row, allowed)
    else:
        softmax(t, row, allowed)
    chosen = -1
    for action in range(len(t.scores)):
        if allowed[action] and t.scores[action] != 0:
            chosen = action
            draw -= t.scores[action]
            if draw < 0:
                break
    return chosen
