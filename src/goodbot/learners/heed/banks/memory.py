"""The memory for a bank of detectors with a few Discrete actions. It differs only while few detectors fire at a time.

Each preference gains its belief's `mean + boldness · standard deviation`. Just after blame the agent is bold, and tries
what has not been ruled out. At other times it is wary: where it is unsure, it avoids actions that have seldom been
right anywhere.
"""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.banks.beliefs import Beliefs
from goodbot.learners.heed.banks.mirrors import Mirror, find_mirror
from goodbot.learners.heed.features import Features, Floats
from goodbot.learners.heed.fit import NO_MIRROR, Slots
from goodbot.learners.heed.memory import Memory

BOLDNESS, WARINESS = 3.5, 0.45
# Any warier, and a long lesson elsewhere would override a few clear presses for a rare action.
WARIEST = 1.5
# Where both twins beat every other action, the agent would turn to and fro for ever. So while it is calm they lose this
# many times the lead that they share, though never so much that a clearly blamed action wins.
RIVALRY, MOST_RIVALRY = 2.5, 3.0
MOST_ACTIONS = 16
_MOST_VISITS, _PROVEN = 300, 2.0


class BankMemory(Memory):
    """A memory that also keeps a belief about each action, and looks for a mirror."""

    def __init__(self, features: Features, options: int, width: int) -> None:
        super().__init__(features, options, width)
        self._most_visits = min(self._most_visits, _MOST_VISITS)
        self.beliefs = Beliefs(self.weights, self.rows, 1 + features.size)
        self._columns["sites"] = self.beliefs.sites
        self._runs, self._wariness = np.ones(options), np.zeros(options)
        self._mirror = np.zeros(len(Mirror._fields), np.int64)
        self.mirror: Mirror | None = None

    def state(self, sizes: Slots) -> Arrays:
        """Views of everything that belongs in a snapshot of a memory with these sizes."""
        means, covariances, _ = self.beliefs.gaussians
        learned = {"w_means": means, "w_covariances": covariances, "w_runs": self._runs, "w_wariness": self._wariness}
        return super().state(sizes) | learned | {"mirror": self._mirror}

    def is_sound(self, state: Arrays) -> bool:
        """Whether a memory like this one can have this state."""
        row, one, other = state["mirror"].tolist()
        fits = row > 0 and self.features.size % row == 0 and 0 <= one < other < self.width
        return super().is_sound(state) and (fits or not state["mirror"].any())

    def add_preferences(self, numbers: Vector, f: Floats, unrest: float) -> None:
        """Add what has been learned about an observation. `unrest` is 1 just after blame, and fades to 0."""
        calm = np.zeros_like(f)
        super().add_preferences(numbers, calm, unrest)
        if self.features.is_sparse[0]:
            means, spreads = self.beliefs.about(self._dense[0])
            calm += means - self._wariness * spreads
            if self.mirror and (lead := self._dither(self.mirror, numbers, calm + f)):
                calm[[self.mirror.one, self.mirror.other]] -= (1 - unrest) ** 2 * min(RIVALRY * lead, MOST_RIVALRY)
            f += unrest * (BOLDNESS + self._wariness) * spreads
        f += calm

    def _dither(self, mirror: Mirror, numbers: Vector, preferences: Floats) -> float:
        """By how much both twins lead the best other action, if that has been right before and anything is in view."""
        others = dict(enumerate(preferences.tolist()))
        weaker: float = min(others.pop(mirror.one), others.pop(mirror.other))
        rival = max(others, key=others.__getitem__, default=mirror.one)
        lead: float = weaker - others.get(rival, weaker)
        return lead if lead > 0 and self._runs[rival] > _PROVEN and self.features.firing(numbers).any() else 0.0

    def visit(self, slots: Slots, damping: float = 1.0) -> None:
        """Improve the fit and the beliefs at each of some slots."""
        super().visit(slots, damping)
        if self.features.is_sparse[0]:
            self.beliefs.visit(slots)

    def refit(self, fresh: Slots, event: int) -> None:
        """Take in new evidence about some slots, then count how many runs of each action were right."""
        super().refit(fresh, event)
        rows, filled = self.rows, slice(self.filled)
        actions = rows.match[filled].argmax(axis=1)
        begun = np.diff(actions, prepend=-1) != 0
        right = begun * rows.chance[filled] * rows.weight[filled].clip(max=1)
        self._runs[:] = runs = 1 + np.bincount(actions, right, self.width)
        self._wariness[:] = np.minimum(WARINESS * np.log(runs.max() / runs) ** 2, WARIEST)

    def discount(self, slots: Slots, shares: Floats) -> None:
        """Keep only a share of what each of some rows says."""
        super().discount(slots, shares)
        self.beliefs.discount(slots, shares)

    def rescale(self, run: int, numbers: Vector, match: Floats, ends: np.ndarray) -> None:
        """Look for a mirror first. One that is known stays, since the latest steps may hold few turns."""
        if mirror := find_mirror(self.features.firing(numbers), match, ends):
            self._mirror[:] = mirror
        super().rescale(run, numbers, match, ends)

    def encode(self) -> None:
        """Work out every row's features from its numbers, and what the mirror does to them."""
        super().encode()
        mirror, detectors = Mirror(*self._mirror.tolist()), self.features.size
        self.mirror = mirror if self.features.is_sparse[0] and mirror.row else None
        twins, images = (mirror.twins(self.width), mirror.images(detectors)) if self.mirror else NO_MIRROR
        self.weights = self.weights._replace(twins=twins, images=images)
        self.beliefs.arrange(twins)

    def _solve(self) -> None:
        super()._solve()
        self.beliefs.solve(self.weights, self.filled)
