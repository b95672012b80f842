"""Q-learning (Watkins, 1989), in which a press is more reward for the step that it is about.

    Q(s, a) ← Q(s, a) + α·(r + f + γ·max Q(s', ·) - Q(s, a))

The update is linear in the reward, so the share of `f` is added whenever the press arrives.
"""

import math

from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.credit import assign_credit
from goodbot.learners.linear import LinearLearner, LinearSettings
from goodbot.learners.tables import NEXT, Tables, nudge, remember, row_of, rule_kernel, squared_length, value_of


class ValueSettings(LinearSettings):
    """`reward_weight` scales the environment's reward: 0 learns from presses alone."""

    step_size: float = Field(0.2, gt=0, le=1)
    discount: float = Field(0.99, ge=0, le=1)
    reward_weight: float = 1.0


class QLearningSettings(ValueSettings):
    """`epsilon` is the chance of a random action. A high `initial_value` of `Q` makes the agent try everything."""

    epsilon: float = Field(0.1, ge=0, le=1)
    initial_value: float = 0.0


@rule_kernel
def best_next_value(t: Tables, next_allowed: Allowed) -> float:
    """`max Q(s', ·)` over the allowed actions, or 0 at a dead end."""
    best = -math.inf
    for action in range(len(t.scores)):
        if next_allowed[action]:
            best = max(best, value_of(t, 0, NEXT, action))
    return best if best > -math.inf else 0.0


@rule_kernel
def q_update(t: Tables, row: int, action: int, reward: float, terminated: bool, next_allowed: Allowed) -> None:
    """One update of the first layer. A time limit is not a termination, so it still bootstraps."""
    rule = t.rule[0]
    target = reward if terminated else reward + rule.discount * best_next_value(t, next_allowed)
    nudge(t, 0, row, action, rule.step_size / squared_length(t, row) * (target - value_of(t, 0, row, action)))


@rule_kernel
def q_observe(
    t: Tables,
    number: int,
    action: int,
    reward: float,
    terminated: bool,
    ends: bool,
    shown_at_s: float,
    allowed: Allowed,
    next_allowed: Allowed,
) -> None:
    """Learn from the environment's reward."""
    row = remember(t, number, action, ends, shown_at_s)
    q_update(t, row, action, t.rule[0].reward_weight * reward, terminated, next_allowed)


@rule_kernel
def q_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Add a press's share to the update of each step that it is about."""
    first, end = assign_credit(t, count, at_s, step, 0.0)
    for number in range(first, end):
        row = row_of(t, number)
        amount = t.rule[0].step_size * value * t.steps[row].weight / squared_length(t, row)
        nudge(t, 0, row, t.steps[row].action, amount)
    return first, end


class QLearning(LinearLearner):
    """ε-greedy Q-learning."""

    method = "q-learning"
    settings_type = QLearningSettings
    observe_kernel = q_observe
    hear_kernel = q_hear
    looks_ahead = True
