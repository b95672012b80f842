"""TAMER with reinforcement learning (Knox and Stone, 2010 and 2012): Q-learning guided by TAMER's `H`.

Action biasing acts on `Q + β·H`. Reward shaping learns `Q` from `r + β·H`. β fades with each episode after the
latest press, so that the environment's reward has the last word.
"""

from typing import Any, Literal

from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.credit import assign_credit
from goodbot.learners.linear import LinearLearner
from goodbot.learners.q_learning import QLearningSettings, q_update
from goodbot.learners.tables import Tables, remember, rule_kernel, value_of
from goodbot.learners.tamer import regress_press, regress_silence

_HUMAN = 1


class TamerRLSettings(QLearningSettings):
    """`influence` is β, and `anneal` multiplies it after each episode."""

    combine: Literal["biasing", "shaping"] = "biasing"
    influence: float = Field(10.0, ge=0)
    anneal: float = Field(0.98, ge=0, le=1)
    human_step_size: float = Field(0.2, gt=0, le=1)
    silence: float = Field(0.05, ge=0, le=1)


@rule_kernel
def _set_influence(t: Tables, influence: float) -> None:
    rule = t.rule[0]
    rule.influence_now = influence
    rule.mix = 0.0 if rule.shaping else influence


@rule_kernel
def tamer_rl_observe(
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
    """Learn `Q` from the reward, shaped or not."""
    rule, row = t.rule[0], remember(t, number, action, ends, shown_at_s)
    regress_silence(t, _HUMAN, number + 1, rule.human_step_size)
    bonus = rule.influence_now * value_of(t, _HUMAN, row, action) if rule.shaping else 0.0
    q_update(t, row, action, rule.reward_weight * reward + bonus, terminated, next_allowed)
    if ends:
        _set_influence(t, rule.influence_now * rule.anneal)


@rule_kernel
def tamer_rl_hear(t: Tables, count: int, value: float, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Learn `H` from a press, as TAMER does."""
    first, end = assign_credit(t, count, at_s, step, 0.0)
    regress_press(t, _HUMAN, first, end, value, t.rule[0].human_step_size)
    _set_influence(t, t.rule[0].influence)
    return first, end


class TamerRL(LinearLearner):
    """TAMER with Q-learning, by action biasing or reward shaping."""

    method = "tamer-rl"
    settings_type = TamerRLSettings
    observe_kernel = tamer_rl_observe
    hear_kernel = tamer_rl_hear
    layers = 2
    looks_ahead = True
    evolving = ("influence_now", "mix")

    def _rule(self) -> dict[str, Any]:
        return {**super()._rule(), "shaping": self.options.combine == "shaping"}
