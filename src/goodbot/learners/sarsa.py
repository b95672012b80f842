"""SARSA(λ) (Rummery and Niranjan, 1994), in which a press is more reward for the step that it is about.

    δ = r + f + γ·Q(s', a') - Q(s, a)        e ← γλ·e + x(s, a)        w ← w + α·δ·e

The share of `f` is added when the press arrives, and the rest when the next action is known.
"""

from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.credit import NEGLIGIBLE, assign_credit
from goodbot.learners.linear import LinearLearner
from goodbot.learners.q_learning import QLearningSettings, best_next_value
from goodbot.learners.tables import Tables, remember, row_of, rule_kernel, squared_length, value_of


class SarsaSettings(QLearningSettings):
    """`td_trace` is λ, per step. A replacing trace also clears the other actions of a feature."""

    td_trace: float = Field(0.9, ge=0, le=1)
    replacing: bool = True


@rule_kernel
def _spread(t: Tables, count: int, anchor: int, error: float) -> None:
    """`w ← w + α·error·e`, for the trace as it stood at step `anchor`."""
    if error == 0:
        return
    rule = t.rule[0]
    decay, replacing = rule.discount * rule.td_trace, rule.replacing
    amount = rule.step_size * error / squared_length(t, row_of(t, anchor))
    t.marks[-1] += 1
    mark, weight = t.marks[-1], 1.0
    for number in range(anchor, max(0, count - len(t.steps)) - 1, -1):
        row = row_of(t, number)
        step = t.steps[row]
        if weight < NEGLIGIBLE or (step.ends and number < anchor):
            break
        for column in range(t.indices.shape[1]):
            feature, value = t.indices[row, column], t.values[row, column]
            # Arithmetic in place of a branch: whether a state was visited again is too hard to predict.
            t.weights[0, feature, step.action] += amount * weight * value * (t.marks[feature] != mark)
            if replacing and value:
                t.marks[feature] = mark
        weight *= decay


@rule_kernel
def sarsa_observe(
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
    """Finish the previous step's update and begin this one's, whose `r - Q(s, a)` waits in its tally."""
    rule = t.rule[0]
    row, previous = remember(t, number, action, ends, shown_at_s), t.steps[row_of(t, number - 1)]
    if number > 0 and not previous.ends:
        _spread(t, number + 1, number - 1, previous.tally + rule.discount * value_of(t, 0, row, action))
    t.steps[row].tally = rule.reward_weight * reward - value_of(t, 0, row, action)
    if ends:
        # After a time limit no next action comes, so the best one stands in.
        later = 0.0 if terminated else rule.discount * best_next_value(t, next_allowed)
        _spread(t, number + 1, number, t.steps[row].tally + later)


@rule_kernel
def sarsa_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Pass a press's share back along the trace of each step that it is about."""
    first, end = assign_credit(t, count, at_s, step, 0.0)
    for number in range(first, end):
        _spread(t, count, number, value * t.steps[row_of(t, number)].weight)
    return first, end


class Sarsa(LinearLearner):
    """ε-greedy SARSA(λ)."""

    method = "sarsa"
    settings_type = SarsaSettings
    observe_kernel = sarsa_observe
    hear_kernel = sarsa_hear
    looks_ahead = True
