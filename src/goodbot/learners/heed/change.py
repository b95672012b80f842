"""Noticing that the person has changed their mind, and forgetting what they no longer mean."""

import numpy as np

from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.memory import RING, Memory

ALARM = 6.0
_WATCHED_ROWS, _MOST_WITNESSES = 400, 12
_CHANCE_IF_CHANGED = 0.15


def follow_change(memory: Memory, since_row: int) -> bool:
    """Discount older steps that resemble the ones now contradicted, if the latest steps call for it.

    This is a CUSUM test, over the rows from `since_row` on, of "what the policy is sure of has become wrong". New
    ground does not set it off, because there the fit can agree with the presses without unlearning anything.
    """
    rows, slots = memory.rows, memory.latest(max(since_row, memory.added - _WATCHED_ROWS))[::-1]
    if not len(slots):
        return False
    gain = np.expm1(np.minimum(np.maximum(rows.evidence[slots] + rows.silence[slots], -3), 3))
    chance = rows.chance[slots]
    changed = np.where((gain > 0) & (chance < 0.1), 0.5, np.minimum(chance, _CHANCE_IF_CHANGED))
    surprise = np.log((1 + changed * gain) / (1 + chance * gain))
    totals = np.cumsum(surprise)
    count = int(totals.argmax()) + 1
    if totals[count - 1] < ALARM:
        return False
    strongest = np.argsort(-surprise[:count], kind="stable")[:_MOST_WITNESSES]
    older = np.concatenate([memory.latest(0)[:-count], np.arange(RING, memory.filled)])
    if len(older):
        likeness = _likeness(memory, older, slots[strongest[surprise[strongest] > 0]])
        memory.discount(older[likeness > 0.01], (1 - likeness[likeness > 0.01]).astype(np.float32))
    return True


def _likeness(memory: Memory, slots: Slots, witnesses: Slots) -> np.ndarray:
    """From 0 to 1, how like the nearest witness each slot is. Different discrete values are not alike at all."""
    features = memory.features
    unit = np.where(features.levels > 0, 1.0, features.scales.unit)
    places = np.nan_to_num((memory.numbers[: memory.filled] - features.scales.centre) / unit)
    reach = max(1.0, float(places[:, features.levels == 0].var(axis=0).sum()))
    places *= np.where(features.levels > 0, 4.0, (2 * reach) ** -0.5)
    ours, theirs = places[slots], places[witnesses]
    distances = (ours**2).sum(axis=1) + ((theirs**2).sum(axis=1) - 2 * ours @ theirs.T).min(axis=1)
    return np.asarray(np.exp(-np.maximum(distances, 0)))
