"""TAMER: regress the human reward `H(s, a)` and act greedily on it (Knox and Stone, 2009).

    error = f - Σ c_k·H(s_k, a_k)        w ← w + α·error·Σ c_k·x(s_k, a_k)

where the credit `c_k` is the integral of the delay density over the time that step `k` was on screen.
"""

import math
from typing import Literal

from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.choosing import layer_score
from goodbot.learners.credit import assign_credit, close_silent
from goodbot.learners.linear import LinearLearner, LinearSettings
from goodbot.learners.tables import BIAS, Tables, nudge, remember, row_of, rule_kernel, squared_length


class TamerSettings(LinearSettings):
    """`silence` is the weight with which a step that got no feedback is regressed towards 0."""

    credit: Literal["onset", "interval"] = "interval"
    step_size: float = Field(0.2, gt=0, le=1)
    silence: float = Field(0.05, ge=0, le=1)
    epsilon: float = Field(0.0, ge=0, le=1)
    bias: float = Field(0.0, ge=0)


class InfrequentTamerSettings(TamerSettings):
    """All credit goes to the action on screen, and silence says nothing."""

    delay_steps: int | None = Field(0, ge=0, le=1000)
    silence: float = Field(0.0, ge=0, le=1)


@rule_kernel
def _correct(t: Tables, layer: int, row: int, amount: float) -> None:
    action, bias = t.steps[row].action, t.rule[0].bias
    amount /= squared_length(t, row)
    nudge(t, layer, row, action, amount)
    if bias:
        t.weights[layer, BIAS, action] += amount * bias * (1 - math.tanh(t.weights[layer, BIAS, action]) ** 2)


@rule_kernel
def regress_press(t: Tables, layer: int, first: int, end: int, value: float, step_size: float) -> None:
    """Move the credit-weighted prediction for a run of steps towards a press's value."""
    error = value
    for number in range(first, end):
        row = row_of(t, number)
        error -= t.steps[row].weight * layer_score(t, layer, row, t.steps[row].action)
    for number in range(first, end):
        row = row_of(t, number)
        _correct(t, layer, row, step_size * error * t.steps[row].weight)


@rule_kernel
def regress_silence(t: Tables, layer: int, count: int, step_size: float) -> None:
    """Move the prediction towards 0 for each step whose credit window has just passed in silence."""
    rate = step_size * t.rule[0].silence
    if rate > 0:
        first, end = close_silent(t, count)
        for number in range(first, end):
            row = row_of(t, number)
            step = t.steps[row]
            _correct(t, layer, row, -rate * step.silence * layer_score(t, layer, row, step.action))


@rule_kernel
def tamer_observe(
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
    """Remember the step. The environment's reward plays no part."""
    remember(t, number, action, ends, shown_at_s)
    regress_silence(t, 0, number + 1, t.rule[0].step_size)


@rule_kernel
def tamer_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Regress on a press. TAMER has no trace."""
    first, end = assign_credit(t, count, at_s, step, 0.0)
    regress_press(t, 0, first, end, value, t.rule[0].step_size)
    return first, end


class Tamer(LinearLearner):
    """TAMER with credit assignment."""

    method = "tamer"
    settings_type = TamerSettings
    observe_kernel = tamer_observe
    hear_kernel = tamer_hear


class InfrequentTamer(Tamer):
    """TAMER for a trainer who has time to answer each action before the next."""

    method = "infrequent-tamer"
    settings_type = InfrequentTamerSettings
