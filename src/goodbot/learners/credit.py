"""Which steps a press is about. Each kernel marks a run of remembered steps and returns its range of numbers."""

import math

from goodbot.learners.tables import Tables, row_of, rule_kernel

# A trace is followed back until it has decayed to this.
NEGLIGIBLE = 1e-3
NO_STEP = -1
# A step this much less likely than the likeliest gets no credit.
_UNLIKELY = 0.02
_NINE_TENTHS = 1.645


@rule_kernel
def assign_credit(t: Tables, count: int, at_s: float, step: int, trace: float) -> tuple[int, int]:
    """Credit a press, after `count` steps: to the step that it names, by `delay_steps`, or else by time."""
    delay_steps = t.rule[0].delay_steps
    if step == NO_STEP and delay_steps < 0:
        by_interval = t.rule[0].credit_by_interval
        first, end = _credit_by_interval(t, count, at_s) if by_interval else _credit_by_onset(t, count, at_s)
        if trace and end:
            first = _trace_back_in_time(t, count, first, end, trace)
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
def _credit_by_interval(t: Tables, count: int, at_s: float) -> tuple[int, int]:
    """TAMER's credit: the integral of a uniform delay density over the time that each step was on screen."""
    opens_s, closes_s = at_s - t.rule[0].latest_s, at_s - t.rule[0].earliest_s
    first, end, until_s = 0, 0, math.inf
    for number in range(count - 1, max(0, count - len(t.steps)) - 1, -1):
        step = t.steps[row_of(t, number)]
        step.weight = 0.0
        if until_s <= opens_s or step.shown_at_s > until_s:
            break
        if step.shown_at_s < closes_s:
            step.weight = (min(until_s, closes_s) - max(step.shown_at_s, opens_s)) / (closes_s - opens_s)
            first, end = number, max(end, number + 1)
        if not math.isnan(step.shown_at_s):
            until_s = step.shown_at_s
    return first, end


@rule_kernel
def _credit_by_onset(t: Tables, count: int, at_s: float) -> tuple[int, int]:
    """The chance that the person was reacting to each step as it appeared.

    The reaction time is log-normal, with nine tenths of it in the delay window. The chances add up to 1.
    """
    rule = t.rule[0]
    newest = _on_screen(t, count, at_s)
    if newest == NO_STEP:
        return 0, 0
    low, high = math.log(max(rule.earliest_s, rule.latest_s / 20)), math.log(rule.latest_s)
    spread = (high - low) / (2 * _NINE_TENTHS)
    mode = (low + high) / 2 - spread**2
    until_s = t.steps[row_of(t, newest)].shown_at_s
    # However long the world has stood still, the press is about what happened last.
    at_s = min(at_s, until_s + rule.latest_s)
    first, highest = newest, -math.inf
    for number in range(newest, max(0, count - len(t.steps)) - 1, -1):
        step = t.steps[row_of(t, number)]
        step.weight = -math.inf
        if math.isnan(step.shown_at_s):
            continue
        step.weight = -0.5 * ((math.log(max(at_s - step.shown_at_s, 1e-6)) - mode) / spread) ** 2
        # A time later than its successor's is from another clock, as in a learner loaded from an earlier lesson.
        if step.weight < highest + math.log(_UNLIKELY) or step.shown_at_s > until_s:
            break
        first, highest, until_s = number, max(highest, step.weight), step.shown_at_s
    total = 0.0
    for number in range(first, newest + 1):
        step = t.steps[row_of(t, number)]
        step.weight = math.exp(step.weight - highest) if step.weight >= highest + math.log(_UNLIKELY) else 0.0
        total += step.weight
    for number in range(first, newest + 1):
        t.steps[row_of(t, number)].weight /= total
    return first, newest + 1


@rule_kernel
def _trace_back_in_time(t: Tables, count: int, first: int, end: int, trace: float) -> int:
    """Run a trace of λ a second back from each credited step to the start of its episode. Returns the new `first`.

    A step counts for the time since the one before, up to a second. So the weights add up to `1 / (1 - λ)` at any pace,
    and at one step a second they are the paper's `λ^k`.
    """
    trace = min(trace, 1 - 1e-9)
    oldest, carried, gap_s, credited_from = max(0, count - len(t.steps)), 0.0, 1.0, first
    for number in range(end - 1, oldest - 1, -1):
        step = t.steps[row_of(t, number)]
        if step.ends:
            carried = 0.0
        if number >= credited_from:
            carried += step.weight
        elif carried < NEGLIGIBLE:
            break
        first, step.weight = number, 0.0
        if not math.isnan(step.shown_at_s):
            since_s = step.shown_at_s - t.steps[row_of(t, max(number - 1, oldest))].shown_at_s
            gap_s = min(1.0, since_s) if since_s > 0 else gap_s
            kept = trace**gap_s
            step.weight = carried * (1 - kept) / (1 - trace)
            carried *= kept
    return first


@rule_kernel
def close_silent(t: Tables, count: int) -> tuple[int, int]:
    """Close the steps whose credit window the latest step has passed, noting the `silence` about each.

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
            step.silence = max(0.0, exposure - step.heard) if shown else 0.0
            step.closed = True
            first, end = number, max(end, number + 1)
        if shown:
            until_s = step.shown_at_s
    return first, end
