"""Which steps a press is about. Each kernel sets the `weight` of a run of remembered steps and returns its range."""

import math

from goodbot.learners.tables import Tables, row_of, rule_kernel

# A trace is followed back until it has decayed to this.
NEGLIGIBLE = 1e-3
NO_STEP = -1


@rule_kernel
def assign_credit(t: Tables, count: int, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Credit a press, after `count` steps: to the step that it names, by `delay_steps`, or else by time."""
    delay_steps = t.rule[0].delay_steps
    if step == NO_STEP and delay_steps < 0:
        first, end = _credit_by_time(t, count, at_s, trace)
    else:
        anchor = _on_screen(t, count, at_s) - delay_steps if step == NO_STEP else step
        first, end = trace_back(t, count, anchor, trace)
    for number in range(first, end):
        credited = t.steps[row_of(t, number)]
        if math.isnan(credited.shown_at_s):
            credited.weight = 0.0
        credited.heard += credited.weight
    return first, end


@rule_kernel
def trace_back(t: Tables, count: int, anchor: int, trace: float) -> tuple[int, int]:
    """The trace `e ← λe + ∇` as it stood at step `anchor`: weight `λ^k` for `k` steps earlier in its episode."""
    oldest = max(0, count - len(t.steps))
    if anchor < oldest:
        return 0, 0
    first, weight = anchor, trace
    t.steps[row_of(t, anchor)].weight = 1.0
    while first > oldest and weight >= NEGLIGIBLE and not t.steps[row_of(t, first - 1)].ends:
        first -= 1
        t.steps[row_of(t, first)].weight = weight
        weight *= trace
    return first, anchor + 1


@rule_kernel
def _on_screen(t: Tables, count: int, at_s: float) -> int:
    for number in range(count - 1, max(0, count - len(t.steps)) - 1, -1):
        if t.steps[row_of(t, number)].shown_at_s <= at_s:
            return number
    return NO_STEP


@rule_kernel
def _credit_by_time(t: Tables, count: int, at_s: float, trace: float) -> tuple[int, int]:
    """Weigh each step by the chance that it was on screen at the moment meant, with a trace of `λ` a second.

    The person began to react at a moment uniform in the delay window, and the trace runs back from there to the start
    of that moment's episode. The weights add up to `1 / (1 - λ)` at most, as a trace of one step a second does, so
    they do not depend on the pace.
    """
    rule = t.rule[0]
    trace = min(trace, 1 - 1e-6)
    fade_s = -1 / math.log(trace) if trace > 0 else 0.0
    opens_s, closes_s = at_s - rule.latest_s, at_s - rule.earliest_s
    gain = 1 / ((closes_s - opens_s) * (1 - trace))
    horizon_s = opens_s + fade_s * math.log(NEGLIGIBLE)
    first, end, total, until_s = 0, 0, 0.0, math.inf
    for number in range(count - 1, max(0, count - len(t.steps)) - 1, -1):
        step = t.steps[row_of(t, number)]
        step.weight = 0.0
        if step.ends:
            closes_s = min(closes_s, until_s)
        # A time later than its successor's is from another clock, as in a learner loaded from an earlier lesson.
        if closes_s <= opens_s or until_s <= horizon_s or step.shown_at_s > until_s:
            break
        if step.shown_at_s < closes_s:
            share = _reach(until_s, opens_s, closes_s, fade_s) - _reach(step.shown_at_s, opens_s, closes_s, fade_s)
            step.weight = min(1.0, gain * share)
            total += step.weight
            first, end = number, max(end, number + 1)
        if not math.isnan(step.shown_at_s):
            until_s = step.shown_at_s
    # Early in an episode part of the window holds no step, but the press still counts in full.
    if 0 < total < 1:
        for number in range(first, end):
            t.steps[row_of(t, number)].weight /= total
    return first, end


@rule_kernel
def _reach(moment_s: float, opens_s: float, closes_s: float, fade_s: float) -> float:
    """`∫ min(1, exp((moment - u) / fade)) du` over the window: how much of the trace lies before a moment."""
    if moment_s >= closes_s:
        return closes_s - opens_s
    turn_s = max(moment_s, opens_s)
    tail = (
        fade_s * math.exp((moment_s - turn_s) / fade_s) * -math.expm1((turn_s - closes_s) / fade_s) if fade_s else 0.0
    )
    return turn_s - opens_s + tail


@rule_kernel
def close_silent(t: Tables, count: int) -> tuple[int, int]:
    """Close the steps whose credit window the latest step has passed, weighing each by the silence about it.

    That is its time on screen (at most 1, and 1 with `delay_steps`) less the credit that it received.
    """
    rule = t.rule[0]
    now_s = t.steps[row_of(t, count - 1)].shown_at_s
    first, end, until_s = 0, 0, now_s
    if math.isnan(now_s):
        return first, end
    for number in range(count - 2, max(0, count - len(t.steps)) - 1, -1):
        step = t.steps[row_of(t, number)]
        if step.closed:
            break
        by_steps, shown = rule.delay_steps >= 0, not math.isnan(step.shown_at_s)
        if end or (number < count - 1 - rule.delay_steps if by_steps else until_s + rule.latest_s <= now_s):
            exposure = 1.0 if by_steps else min(1.0, until_s - step.shown_at_s)
            step.weight = max(0.0, exposure - step.heard) if shown else 0.0
            step.closed = True
            first, end = number, max(end, number + 1)
        if shown:
            until_s = step.shown_at_s
    return first, end
