"""Algorithm 1 of the COACH paper: COACH's actor, criticised by a TD critic as well as by the person.

    δ = r + γ·V(s') - V(s)        v ← v + β·δ·x(s)        θ ← θ + α·(δ·e + press_weight·f·e_λ)

A press is already an advantage, so it goes to the actor and leaves the critic alone.
"""

from pydantic import Field

from goodbot.learners.boundary import Allowed
from goodbot.learners.coach import Coach, CoachSettings, coach_observe, follow_trace
from goodbot.learners.credit import trace_back
from goodbot.learners.tables import NEXT, Tables, nudge, row_of, rule_kernel, squared_length, value_of

# The critic is the first column of the second layer.
_CRITIC = 1


class ActorCriticSettings(CoachSettings):
    """`td_trace` is the actor's λ for δ, per step. The two weights mix the environment's reward with the person's."""

    greedy: bool = False
    preference_limit: float | None = Field(4.0, gt=0)
    critic_step_size: float = Field(0.3, gt=0, le=1)
    discount: float = Field(0.99, ge=0, le=1)
    td_trace: float = Field(0.8, ge=0, le=1)
    reward_weight: float = 1.0
    press_weight: float = 1.0


@rule_kernel
def actor_critic_observe(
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
    """Update the critic and then the actor by the step's TD error."""
    coach_observe(t, number, action, reward, terminated, ends, shown_at_s, allowed, next_allowed)
    rule, row = t.rule[0], row_of(t, number)
    later = 0.0 if terminated else rule.discount * value_of(t, _CRITIC, NEXT, 0)
    error = rule.reward_weight * reward + later - value_of(t, _CRITIC, row, 0)
    if error != 0:
        nudge(t, _CRITIC, row, 0, rule.critic_step_size * error / squared_length(t, row))
        first, end = trace_back(t, number + 1, number, rule.td_trace)
        follow_trace(t, first, end, rule.step_size * error, False, True)


class ActorCritic(Coach):
    """An actor-critic that can mix the environment's reward with a person's feedback."""

    method = "actor-critic"
    settings_type = ActorCriticSettings
    observe_kernel = actor_critic_observe
    layers = 2
    looks_ahead = True
