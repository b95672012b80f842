"""COACH: feedback is taken as the advantage of what the agent did (MacGlashan et al., 2016 and 2017).

    e_λ ← λ·e_λ + ∇log π(s[t-d], a[t-d])        θ ← θ + α·f·e_λ

for the λ that the feedback `f` selects. For a softmax, `∂log π(a)/∂w_b = (1[a=b] - π(b))·x(s)`.
"""

import math
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.choosing import softmax
from goodbot.learners.credit import NO_STEP, assign_credit
from goodbot.learners.linear import NO_TRACE, LinearLearner, LinearSettings
from goodbot.learners.tables import BIAS, Tables, remember, row_of, rule_kernel

TraceKind = Literal["accumulating", "averaging", "replacing"]
ACCUMULATING, AVERAGING, REPLACING = range(3)


class CoachSettings(LinearSettings):
    """docs/methods.md explains each. A λ is per second, or per step when `delay_steps` is set."""

    step_size: float = Field(1.0, gt=0, le=1e6)
    trace: float = Field(0.0001, ge=0, le=1)
    long_trace: float | None = Field(0.997, ge=0, le=1)
    long_from: float = Field(4.0, gt=0)
    trace_kind: TraceKind = "accumulating"
    long_trace_kind: TraceKind = "replacing"
    long_trace_bias: bool = True
    gradient: Literal["policy", "preference"] = "policy"
    bias: float = Field(0.0, ge=0)
    preference_limit: float | None = Field(2.0, gt=0)
    greedy: bool = True
    epsilon: float = Field(0.0, ge=0, le=1)


@rule_kernel
def coach_observe(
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
    """Remember the step with its gradient under the present policy."""
    softmax(t, row_of(t, number), allowed)
    remember_gradient(t, number, action, ends, shown_at_s, allowed)


@rule_kernel
def remember_gradient(t: Tables, number: int, action: int, ends: bool, shown_at_s: float, allowed: Allowed) -> None:
    """The rest of `coach_observe`, once `Tables.scores` holds the step's softmax."""
    row = remember(t, number, action, ends, shown_at_s)
    # An action outside the mask, such as a shield's fallback, has no log-probability. Its preference stands in.
    if allowed[action] and not t.rule[0].preference_gradient:
        for other in range(len(t.scores)):
            t.directions[row, other] -= t.scores[other]


@rule_kernel
def coach_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """`θ ← θ + α·f·e_λ`. Gradients were fixed when their steps were observed, so presses add up."""
    rule = t.rule[0]
    is_long = abs(value) >= rule.long_from if trace == NO_TRACE else trace >= rule.long_trace > rule.trace
    by_time = rule.delay_steps < 0
    if trace == NO_TRACE:
        # By time, the short trace covers doubt about which step was meant. A press that names its step leaves none.
        trace = rule.long_trace if is_long else 0.0 if by_time and step != NO_STEP else rule.trace
    first, end = assign_credit(t, count, at_s, step, trace)
    kind = rule.long_trace_kind if is_long else rule.trace_kind
    amount = rule.step_size * rule.press_weight * value * (1 - trace if kind == AVERAGING else 1.0)
    follow_trace(t, first, end, amount, kind == REPLACING, rule.long_trace_bias or not is_long)
    return first, end


@rule_kernel
def _push(t: Tables, row: int, column: int, amount: float, limit: float) -> None:
    """Move one feature's weights along a step's gradient."""
    feature, push = t.indices[row, column], amount * t.values[row, column]
    for action in range(len(t.scores)):
        moved = t.weights[0, feature, action] + push * t.directions[row, action]
        t.weights[0, feature, action] = min(max(moved, -limit), limit)


@rule_kernel
def _follow_replacing(t: Tables, first: int, end: int, amount: float) -> None:
    """Only the latest visit to a feature counts.

    If credit is by time, a visit lasts while the feature stays on and the action stays the same, so that it is worth
    the same at any pace.
    """
    t.marks[-1] += len(t.steps) + 1
    visit, later_action = t.marks[-1], -1
    for number in range(end - 1, first - 1, -1):
        row = row_of(t, number)
        step = t.steps[row]
        if step.weight == 0:
            continue
        visit += 1
        continues = t.rule[0].delay_steps < 0 and step.action == later_action
        later_action = step.action
        for column in range(t.indices.shape[1]):
            feature = t.indices[row, column]
            is_latest = t.marks[feature] <= t.marks[-1] or (continues and t.marks[feature] == visit - 1)
            if is_latest and t.values[row, column]:
                t.marks[feature] = visit
                _push(t, row, column, amount * step.weight, t.rule[0].weight_limit)


@rule_kernel
def follow_trace(t: Tables, first: int, end: int, amount: float, replacing: bool, with_bias: bool) -> None:
    """Move the weights along the weighted gradients of a run of steps, within `weight_limit`."""
    rule = t.rule[0]
    limit = rule.weight_limit
    if replacing:
        _follow_replacing(t, first, end, amount)
    else:
        for number in range(end - 1, first - 1, -1):
            row = row_of(t, number)
            push = amount * t.steps[row].weight
            _push(t, row, 0, push, limit)  # Outside the loop, as in `value_of`.
            for column in range(1, t.indices.shape[1]):
                _push(t, row, column, push, limit)
    if rule.bias and with_bias:
        for action in range(len(t.scores)):
            total = 0.0
            for number in range(first, end):
                total += t.steps[row_of(t, number)].weight * t.directions[row_of(t, number), action]
            slope = rule.bias * (1 - math.tanh(t.weights[0, BIAS, action]) ** 2)
            t.weights[0, BIAS, action] += amount * total * slope


class Coach(LinearLearner):
    """COACH with a softmax policy over tabular or linear features."""

    method = "coach"
    settings_type: ClassVar[type[LinearSettings]] = CoachSettings
    observe_kernel = coach_observe
    hear_kernel = coach_hear

    def _rule(self) -> dict[str, Any]:
        options, kinds = self.options, get_args(TraceKind)
        single = options.long_trace is None
        return {
            "press_weight": 1.0,
            "softmax_policy": True,
            **super()._rule(),
            "long_trace": options.trace if single else options.long_trace,
            "long_from": math.inf if single else options.long_from,
            "trace_kind": kinds.index(options.trace_kind),
            "long_trace_kind": kinds.index(options.long_trace_kind),
            "preference_gradient": options.gradient == "preference",
            "weight_limit": (options.preference_limit or math.inf) / max(1.0, float(np.sum(self.features.values))),
        }
