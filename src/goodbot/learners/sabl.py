"""SABL and I-SABL (Loftin et al., 2014): infer the wanted action from praise, blame and silence.

The trainer misjudges with probability ε, and stays silent with probability μ+ after an action judged right and μ-
after one judged wrong. For a right action

    P(praise) = (1-ε)(1-μ+)        P(blame) = ε(1-μ-)        P(silence) = (1-ε)μ+ + εμ-

and ε and 1-ε change places for a wrong one. An action's score is the log-likelihood that it is the wanted one: the
first layer sums the presses' evidence, the second counts silences, and `mix` is the evidence in one silence.
"""

import math
from typing import Any

import numpy as np
from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.choosing import preference
from goodbot.learners.credit import assign_credit, close_silent
from goodbot.learners.linear import LinearLearner, LinearSettings
from goodbot.learners.tables import Tables, nudge, remember, row_of, rule_kernel

_SILENCES = 1


class SablSettings(LinearSettings):
    """`error_rate` is ε. The other two are μ+ and μ-, which I-SABL takes as its first guess."""

    error_rate: float = Field(0.2, gt=0, lt=0.5)
    silent_if_right: float = Field(0.5, gt=0, lt=1)
    silent_if_wrong: float = Field(0.5, gt=0, lt=1)
    epsilon: float = Field(0.0, ge=0, le=1)


@rule_kernel
def _silence_chances(error: float, if_right: float, if_wrong: float) -> tuple[float, float]:
    """P(silence) for a right action and for a wrong one."""
    return (1 - error) * if_right + error * if_wrong, error * if_right + (1 - error) * if_wrong


@rule_kernel
def sabl_observe(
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
    """Count the silences that have become final."""
    remember(t, number, action, ends, shown_at_s)
    first, end = close_silent(t, number + 1)
    for closed in range(first, end):
        row = row_of(t, closed)
        nudge(t, _SILENCES, row, t.steps[row].action, t.steps[row].silence)


@rule_kernel
def sabl_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Add a press's evidence, `±logit(1-ε)`. A step's tally is its praise less its blame."""
    first, end = assign_credit(t, count, at_s, step, 0.0)
    error = t.rule[0].error_rate
    for number in range(first, end):
        row = row_of(t, number)
        signed = np.sign(value) * t.steps[row].weight
        t.steps[row].tally += signed
        nudge(t, 0, row, t.steps[row].action, signed * math.log((1 - error) / error))
    return first, end


@rule_kernel
def _chance_wanted(t: Tables, row: int) -> float:
    """The posterior probability that a step's action is the wanted one."""
    own, total = preference(t, row, t.steps[row].action), 0.0
    for action in range(len(t.scores)):
        total += math.exp(min(preference(t, row, action) - own, 50.0))
    return 1 / total


@rule_kernel
def _infer_strategy(t: Tables, count: int) -> None:
    """One step of expectation maximisation for μ+ and μ-, over the remembered steps, with a Beta(2, 2) prior."""
    rule = t.rule[0]
    error, if_right, if_wrong = rule.error_rate, rule.silent_if_right, rule.silent_if_wrong
    when_right, when_wrong = _silence_chances(error, if_right, if_wrong)
    praise = blame = silent_right = silent_wrong = 1.0
    for row in range(min(count, len(t.steps))):
        step = t.steps[row]
        praise += min(1.0, (step.heard + step.tally) / 2)
        blame += min(1.0, (step.heard - step.tally) / 2)
        if step.silence:
            wanted = _chance_wanted(t, row)
            judged_right = if_right * (wanted * (1 - error) / when_right + (1 - wanted) * error / when_wrong)
            silent_right += step.silence * judged_right
            silent_wrong += step.silence * (1 - judged_right)
    rule.silent_if_right = silent_right / (silent_right + praise)
    rule.silent_if_wrong = silent_wrong / (silent_wrong + blame)
    when_right, when_wrong = _silence_chances(error, rule.silent_if_right, rule.silent_if_wrong)
    rule.mix = math.log(when_right / when_wrong)


@rule_kernel
def inferring_sabl_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Hear a press as SABL does, then revise the trainer's strategy."""
    credited = sabl_hear(t, count, value, at_s, step, trace)
    _infer_strategy(t, count)
    return credited


class Sabl(LinearLearner):
    """Strategy-aware Bayesian learning, for a trainer whose strategy is known."""

    method = "sabl"
    settings_type = SablSettings
    observe_kernel = sabl_observe
    hear_kernel = sabl_hear
    layers = 2

    def _rule(self) -> dict[str, Any]:
        options = self.options
        when_right, when_wrong = _silence_chances(options.error_rate, options.silent_if_right, options.silent_if_wrong)
        return {**super()._rule(), "mix": math.log(when_right / when_wrong)}


class InferringSabl(Sabl):
    """SABL that infers the trainer's strategy as it goes."""

    method = "i-sabl"
    hear_kernel = inferring_sabl_hear
    evolving = ("silent_if_right", "silent_if_wrong", "mix")

    @property
    def strategy(self) -> tuple[float, float]:
        """The present estimate of μ+ and μ-."""
        return self.tables.rule["silent_if_right"].item(), self.tables.rule["silent_if_wrong"].item()
