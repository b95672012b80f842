"""How the agent acts while it is being taught: so that a late press is still clearly about one action.

When two actions alternate, blame could be for either, and the agent can dither for a whole lesson. So an action that
has just begun has a slight edge, and after a run of such blame the agent holds one neglected action long enough for a
clear verdict. Nothing here is learned, so none of it is in a snapshot.
"""

import math

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats
from goodbot.learners.heed.recent import KEPT, Recent

EDGE, EDGE_S = 1.0, 0.5
"""The log-odds that an action gains when it begins, and for how long."""
TRIAL_EDGE, TRIAL_S = 100.0, 0.7
OVERUSE, OVERUSE_S = 3.0, 3.0
"""The log-odds against a trial of an action that took all of the last few seconds, and how many those are."""


class Explorer:
    """Adjusts the preferences for the next step, given the latest ones."""

    def __init__(self, recent: Recent) -> None:
        self._recent = recent
        self._step, self._muddles = -1, 0.0
        self._since_s = self._trial_until_s = -math.inf

    def edges(self, step: int, muddles: float) -> Floats | Vector | float:
        """What to add to each preference. `muddles` counts the runs of blame that could be for several actions."""
        recent, last = self._recent, (step - 1) % KEPT
        follows, muddled = step == self._step + 1 and step > 0 and not recent.ends[last], muddles > self._muddles
        self._step, self._muddles = step, muddles
        now_s = recent.shown_at_s.item(last)
        action: Floats = recent.match[last]
        if not follows or now_s < self._since_s:
            self._since_s = self._trial_until_s = -math.inf
            return 0.0
        if now_s < self._trial_until_s:
            return TRIAL_EDGE * action
        if muddled and not math.isnan(now_s):
            self._since_s, self._trial_until_s = now_s, now_s + TRIAL_S
            return -OVERUSE * np.sqrt(self._shares(step, now_s))
        if action.argmax() != recent.match[last - 1].argmax():
            self._since_s = recent.shown_at_s.item(last - 1)
        return EDGE * action if now_s - self._since_s < EDGE_S else 0.0

    def _shares(self, step: int, now_s: float) -> Vector:
        """How much of the last few seconds each option took."""
        places = self._recent.shown_by(step, now_s) % KEPT
        recency = np.exp((self._recent.shown_at_s[places] - now_s) / OVERUSE_S)
        return np.asarray(recency @ self._recent.match[places] / recency.sum())
