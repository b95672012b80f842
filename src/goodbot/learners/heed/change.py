"""Noticing that the person has changed their mind, and forgetting what they no longer mean.

A press is a surprise if it goes against the policy of a while ago, at a place where earlier presses backed that policy.
So new ground surprises nobody. CUSUM tests add up the surprises: everywhere, in half of all places, and around the
latest press. An alarm forgets the places that were contradicted. More of the same may follow, so all older steps
lose half of their weight. If the places lie far apart, the task itself is another, and they keep only enough to
break ties.
"""

import math

import numpy as np

from goodbot.compiled import kernel
from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.features import Floats
from goodbot.learners.heed.fit import Rows, Slots, chances
from goodbot.learners.heed.memory import RING, Memory

ALARMS = (7.5, 7.5, 6.0)
"""The log-likelihood ratios that establish a change everywhere, in half of all places, and in one place."""
LAG, BACKING = 8, 6.0
LEAST_ODDS, MOST_ODDS = 2.5, 10.0
_WATCHED, _CAUGHT_UP, _RATE_MEMORY = 64, 0.06, 150
_MOST_COMPARED_NUMBERS = 2**14
SAME_SPOT = 3.0
_STILL_TRUSTED = 0.5


class Watch:
    """The latest presses, newest first, each with its row and how much likelier a change would make it."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        weights = memory.weights
        self._earlier = weights._replace(dense=weights.dense.copy(), tiles=weights.tiles.copy())
        self._ratios, self._rows = np.ones(_WATCHED), np.zeros(_WATCHED, dtype=np.int64)
        # The person's rates, too, are those of a while ago: the present ones soon take a change for carelessness.
        self._rates = np.zeros((2, 2))

    def state(self) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        earlier: Arrays = {"dense": self._earlier.dense, "tiles": self._earlier.tiles, "rates": self._rates}
        return earlier | {"ratios": self._ratios, "rows": self._rows}

    def follow(self, event: int, slots: Slots, rates: Vector, praise: bool) -> int:
        """Take in a press about one of some equally likely slots, given the person's `rates[sign, right]`.

        Returns the row at which the person changed their mind, if older steps were discounted, or else 0.
        """
        memory, ratios, rows = self._memory, self._ratios, self._rows
        nearness, middle = memory.features.nearness, slots[len(slots) // 2]
        older = memory.before(rows[LAG], max(128, _MOST_COMPARED_NUMBERS // len(nearness)))
        believed = chances(self._earlier, memory.rows, slots, memory.width)
        same, changed = _rightness(memory.rows, memory.numbers, nearness, slots, believed, older, memory.width, BACKING)
        self._rates += (rates - self._rates) / min(event, _RATE_MEMORY)
        deserved, mistaken = self._rates[int(praise), int(praise)], self._rates[int(praise), int(not praise)]
        gain = min(max(deserved / mistaken, LEAST_ODDS), MOST_ODDS) - 1
        ratios[1:], rows[1:] = ratios[:-1], rows[:-1]
        ratios[0] = (1 + gain * (changed if praise else 1 - changed)) / (1 + gain * (same if praise else 1 - same))
        rows[0] = memory.added - 1 - (memory.added - 1 - middle) % RING
        if event % 4 == 0:
            for earlier, now in zip(self._earlier[:2], memory.weights[:2], strict=True):
                earlier += max(_CAUGHT_UP, 8 / (event + 4)) * (now - earlier)
        return self._test() if ratios[0] > 1.2 else 0

    def _test(self) -> int:
        memory, nearness = self._memory, self._memory.features.nearness
        rows = self._rows[self._rows >= memory.added - RING]
        slots, gains = rows % RING, self._ratios[: len(rows)] - 1
        since, places = memory.latest(rows.min()), rows - rows.min()
        near = _likeness(memory.numbers, nearness, since, slots[:1])
        # A person who mostly blames would have spoken of the silent steps too, had they changed their mind about them.
        assent = np.maximum(2 * memory.rows.chance[since] - 1, 0) * max(0.0, self._rates.sum(axis=0) @ (1, -1))
        assent *= memory.attention[since, 0]
        everywhere, nearby = (each[::-1].cumsum()[::-1][places] for each in (assent, assent * near))
        # Many surprises at one spot, as when the agent goes round in circles, say little about other places.
        spread = gains * _novelty(memory.numbers, nearness * SAME_SPOT, slots, gains)
        tests = np.array([spread, spread / 2, gains * near[places]])
        margins = np.log1p(tests).cumsum(axis=1) - [everywhere, everywhere / 2, nearby] - np.array(ALARMS)[:, None]
        test, last = divmod(int(margins.argmax()), len(rows))
        if margins[test, last] < 0:
            return 0
        changed_at, is_local = int(rows[: last + 1].min()), test == 2
        older = memory.before(changed_at)
        kept = 1 - _likeness(memory.numbers, nearness, older, slots[: last + 1][tests[test, : last + 1] > 0.25])
        if not (is_local or memory.features.local):
            kept /= max(10.0, float(np.abs(memory.rows.evidence[older]) @ memory.rows.weight[older]))
            self._ratios.fill(1.0)
        elif not memory.features.local:
            kept *= _STILL_TRUSTED
        memory.discount(older[kept < 0.99], kept[kept < 0.99])
        return changed_at


@kernel(_nrt=False)
def _alike(numbers: Vector, nearness: Vector, slot: int, other: int) -> float:
    distance = 0.0
    for index in range(len(nearness)):
        gap = (numbers[slot, index] - numbers[other, index]) * nearness[index]
        distance += 0.0 if math.isnan(gap) else gap * gap
    return math.exp(-distance) if distance < 4 else 0.0


@kernel
def _likeness(numbers: Vector, nearness: Vector, slots: Slots, witnesses: Slots) -> Floats:
    """From 0 to 1, how like the nearest witness each slot is."""
    likeness = np.zeros(len(slots), np.float32)
    for place, slot in enumerate(slots):
        for witness in witnesses:
            likeness[place] = max(likeness[place], _alike(numbers, nearness, slot, witness))
    return likeness


@kernel
def _novelty(numbers: Vector, nearness: Vector, slots: Slots, gains: Vector) -> Vector:
    """For each surprise, one over how many there have been at its place since. Other presses have 1."""
    counts = np.ones(len(slots))
    for place in range(len(slots)):
        for later in range(place if gains[place] > 0 else 0):
            counts[place] += _alike(numbers, nearness, slots[place], slots[later]) * (gains[later] > 0.5)
    return 1 / counts


@kernel(error_model="numpy")
def _rightness(
    rows: Rows, numbers: Vector, nearness: Vector, slots: Slots, believed: Vector, older: Slots, width: int, gain: float
) -> tuple[float, float]:
    """The mean chance that some slots were right if the person wants what they did, and if they no longer do."""
    same = changed = 0.0
    others = min(3.0, max(1.0, width - 1.0))
    for place, slot in enumerate(slots):
        net, total = 0.0, 1.0
        for other in older:
            said = rows.weight[other] * (rows.evidence[other] + rows.silence[other])
            alike = _alike(numbers, nearness, slot, other) if abs(said) > 0.02 else 0.0
            if alike > 0:
                apart = 0.0
                for option in range(rows.match.shape[1]):
                    apart = max(apart, abs(rows.match[slot, option] - rows.match[other, option]))
                # Praise for another action speaks against this one, and blame for it a little in favour.
                vote = alike * said * (1 - apart - apart * (1.0 if said > 0 else 1 / others))
                net, total = net + vote, total + abs(vote)
        lean = believed[place] - 0.5
        lean *= 0.95 * min(max(gain * net / total * np.sign(lean), 0.0), 1.0)
        same += 0.5 + lean
        changed += 0.5 + lean - 2 * lean / (1.0 if lean > 0 else others)
    return same / len(slots), changed / len(slots)
