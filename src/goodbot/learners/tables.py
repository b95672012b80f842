"""The flat arrays that hold a linear learner, for the live learner and the compiled loop alike."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.features import Features, Indices, Values

# Update rules allocate nothing, so they do without reference counting, which would take most of their time.
rule_kernel = kernel(_nrt=False, error_model="numpy", forceinline=True)

# Two spare rows of `indices` and `values`, for an observation being acted on and for a step's next observation.
NOW, NEXT = -2, -1
# The last row of each layer of `weights`.
BIAS = -1

_NUMBERS = (
    *("step_size", "discount", "epsilon", "temperature", "bias", "weight_limit", "mix"),
    *("earliest_s", "latest_s", "trace", "long_trace", "long_from", "td_trace"),
    *("reward_weight", "press_weight", "critic_step_size", "silence", "human_step_size"),
    *("influence", "influence_now", "anneal", "error_rate", "silent_if_right", "silent_if_wrong"),
)
_CHOICES = (
    *("delay_steps", "greedy", "preference_gradient", "trace_kind", "long_trace_kind", "long_trace_bias"),
    *("softmax_policy", "shaping", "replacing", "credit_by_interval"),
)
RULE = np.dtype([(name, "f8") for name in _NUMBERS] + [(name, "i8") for name in _CHOICES])
"""The settings that kernels read. Each method fills in those that it has."""

STEP = np.dtype(
    [
        ("shown_at_s", "f8"),  # NaN if never shown
        ("tally", "f8"),  # the method's own note
        ("heard", "f8"),  # the credit received so far
        ("silence", "f8"),  # how much of it went unremarked, once it is closed
        ("weight", "f8"),  # the share in the update being made
        ("action", "u4"),
        ("ends", "?"),
        ("closed", "?"),  # silence about it is final
    ],
    align=True,
)


class Tables(NamedTuple):
    """Weights, and a ring of the latest steps in which step `n` has row `n % len(steps)`.

    The ring stands in for eligibility traces: a trace is a weighted sum over it, formed only when it is needed. So
    a step costs the same however many states there are, and a press can name any λ or arrive late.
    """

    rule: NDArray[Any]
    weights: Vector  # layer, feature, action
    steps: NDArray[Any]
    indices: Indices  # row, active feature
    values: Values
    directions: Vector  # row, action: the gradient with respect to each action's score
    scores: Vector  # working space, one for each action
    marks: NDArray[np.int64]  # working space of replacing traces, one for each feature and a counter


def make_tables(features: Features, actions: int, layers: int, memory: int) -> Tables:
    """Empty tables that remember at least `memory` steps."""
    rows, width = 1 << (memory - 1).bit_length(), len(features.values)
    return Tables(
        rule=np.zeros(1, dtype=RULE),
        weights=np.zeros((layers, features.size + 1, actions)),
        steps=np.zeros(rows, dtype=STEP),
        indices=np.zeros((rows + 2, width), dtype=np.uint32),
        values=np.tile(features.values, (rows + 2, 1)),
        directions=np.zeros((rows, actions)),
        scores=np.zeros(actions),
        marks=np.zeros(features.size + 1, dtype=np.int64),
    )


@rule_kernel
def row_of(t: Tables, number: int) -> int:
    """The row of a step. The ring's length is a power of two."""
    # The second mask shows the compiler that a row is never negative, which saves a test on each use of it.
    return number & (len(t.steps) - 1) & 0xFFFFFFF


@rule_kernel
def remember(t: Tables, number: int, action: int, ends: bool, shown_at_s: float) -> int:
    """Enter a step whose features are already in its row, pointing at its own action. Returns the row."""
    row = row_of(t, number)
    step = t.steps[row]
    step.shown_at_s, step.action, step.ends = shown_at_s, action, ends
    step.tally, step.heard, step.silence, step.closed = 0.0, 0.0, 0.0, False
    for other in range(len(t.scores)):
        t.directions[row, other] = other == action
    return row


@rule_kernel
def value_of(t: Tables, layer: int, row: int, action: int) -> float:
    """One action's score in one layer: `w·x`."""
    # Taking the first feature outside the loop spares a table the cost of entering one.
    total: float = t.weights[layer, t.indices[row, 0], action] * t.values[row, 0]
    for column in range(1, t.indices.shape[1]):
        total += t.weights[layer, t.indices[row, column], action] * t.values[row, column]
    return total


@rule_kernel
def nudge(t: Tables, layer: int, row: int, action: int, amount: float) -> None:
    """`w ← w + amount·x` for one action."""
    t.weights[layer, t.indices[row, 0], action] += amount * t.values[row, 0]
    for column in range(1, t.indices.shape[1]):
        t.weights[layer, t.indices[row, column], action] += amount * t.values[row, column]


@rule_kernel
def squared_length(t: Tables, row: int) -> float:
    """`max(1, x·x)`. Dividing a regression step by this keeps it stable on raw features."""
    total = float(t.values[row, 0]) ** 2
    for column in range(1, t.indices.shape[1]):
        total += float(t.values[row, column]) ** 2
    return max(1.0, total)
