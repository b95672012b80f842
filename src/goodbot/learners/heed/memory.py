"""The steps that the policy is fitted to, in a store of fixed size."""

from itertools import chain, repeat

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.effects import estimate_effects
from goodbot.learners.heed.features import MOST_RELATED, Features, Floats, Ints
from goodbot.learners.heed.fit import KINSHIP, NO_MIRROR, Rows, Slots, Weights, add_preferences, add_rows, visit
from goodbot.learners.heed.relevance import reweigh

RING = 2048
_MOST_ARCHIVED, _MOST_ARCHIVED_NUMBERS = 14336, 2**19
_WORTH_KEEPING = 0.1
# A refit ends with short steps, so that the policy does not lean towards whichever rows came last.
SETTLING = 4.0
MOST_VISITS, PASSES = 800, 4
_GOLDEN = np.arange(MOST_VISITS) * (5**0.5 - 1) / 2 % 1
_WORK = 600_000
_ENOUGH_SWITCHES = 8
_DERIVED, _DERIVED_WEIGHTS = ("dense", "tiles"), ("twins", "images")


class Memory:
    """Rows are numbered as they come, and the latest have the slot `row % RING`. Older ones move to an archive.

    A full archive gives up steps from the places that have the most, so a long lesson never displaces a rare one.
    """

    def __init__(self, features: Features, options: int, width: int) -> None:
        self.features, self.width = features, width
        dense, tiles = len(features.prior), len(features.tilings.variances)
        size = RING + min(_MOST_ARCHIVED, max(RING, _MOST_ARCHIVED_NUMBERS // (features.size + options)))
        self.weights = Weights(
            np.zeros((options, dense), np.float32),
            np.zeros((features.tilings.firsts[-1], options), np.float32),
            np.zeros(1, np.float32),
            features.prior.astype(np.float32),
            features.tilings.variances,
            np.zeros((features.movable if options <= MOST_RELATED else 0, options), np.float32),
            *NO_MIRROR,
        )
        self.rows = Rows(
            np.zeros((size, dense), np.float32),
            np.zeros((size, tiles), np.int32),
            np.zeros((size, options), np.bool_),
            *(np.zeros((size, options), np.float32) for _ in range(3)),
            *(np.zeros(size, np.float32) for _ in range(4)),
        )
        self.numbers = np.zeros((size, features.size))
        self._columns: Arrays = {"numbers": self.numbers, **self.rows._asdict()}
        self.shown_at_s = np.zeros(RING)
        self.attention = np.zeros((RING, 2), np.float32)
        """How much each step's silence may count for it, and against it."""
        self.sizes = np.zeros(2, dtype=np.int64)
        """How many rows there have been, and how many are in the archive."""
        self._most_visits = min(MOST_VISITS, max(64, _WORK // (options * (dense + 2 * tiles))))
        self._room = np.zeros((2, options), np.float32)
        self._dense, self._tiles = self.rows.dense[:1].copy(), self.rows.tiles[:1].copy()

    @property
    def added(self) -> int:
        """How many rows there have been."""
        return int(self.sizes[0])

    @property
    def filled(self) -> int:
        """How many slots are in use."""
        return min(self.added, RING) + int(self.sizes[1])

    def state(self, sizes: Slots) -> Arrays:
        """Views of everything that belongs in a snapshot of a memory with these sizes."""
        features, filled = self.features, min(sizes[0], RING) + sizes[1]
        columns: Arrays = {"shown_at_s": self.shown_at_s, "attention": self.attention}
        columns |= {name: column for name, column in self._columns.items() if name not in _DERIVED}
        scales = {name: getattr(features.scales, name) for name in ("centre", "unit", "slopes", "phases")}
        whole = {
            "sizes": self.sizes,
            "nearness": features.nearness,
            "prior": features.prior,
            "emphasis": features.emphasis,
            **scales,
            **({"is_sparse": features.is_sparse} if features.is_bank else {}),
            **{f"w_{name}": part for name, part in self.weights._asdict().items() if name not in _DERIVED_WEIGHTS},
        }
        return whole | {name: column[:filled] for name, column in columns.items()}

    def is_sound(self, state: Arrays) -> bool:
        """Whether a memory like this one can have this state."""
        added, archived = state["sizes"]
        has_room = added >= 0 and 0 <= archived <= min(len(self.numbers) - RING, max(0, added - RING))
        return bool(has_room and (state["unit"] > 0).all())

    def latest(self, first_row: int) -> Slots:
        """The slots of the rows from one on, as far as the ring still has them."""
        return np.arange(max(first_row, self.added - RING, 0), self.added) % RING

    def before(self, row: int, most: int = 2**62) -> Slots:
        """The slots of the rows before one, or an even sample of `most` or so."""
        stride = 1 + self.filled // most
        first = max(0, self.added - RING)
        return np.concatenate([np.arange(row - 1, first - 1, -stride) % RING, np.arange(RING, self.filled, stride)])

    def said(self, slots: Slots | slice) -> Floats:
        """The weighted log-odds that the evidence gives each of some rows."""
        return self.rows.weight[slots] * (self.rows.evidence[slots] + self.rows.silence[slots])

    def add_preferences(self, numbers: Vector, f: Floats, unrest: float) -> None:
        """Add what has been learned about an observation to each option's preference, whatever the `unrest`."""
        self.features.encode(numbers[None], self._dense, self._tiles)
        add_preferences(self.weights.dense, self.weights.tiles, self._dense, self._tiles, f[None])

    def preferences(self, numbers: Vector) -> Floats:
        """What has been learned about each of many observations."""
        f = np.zeros((len(numbers), self._room.shape[1]), np.float32)
        add_preferences(self.weights.dense, self.weights.tiles, *self._encoded(numbers), f)
        return f

    def _encoded(self, numbers: Vector) -> tuple[Floats, Ints]:
        dense, tiles = self._dense.repeat(len(numbers), axis=0), self._tiles.repeat(len(numbers), axis=0)
        self.features.encode(numbers, dense, tiles)
        return dense, tiles

    def add(self, numbers: Vector, idle: np.ndarray, offset: Floats, match: Floats) -> Slots:
        """Add steps about which nothing is known yet, and return their slots."""
        count = len(numbers)
        numbered = np.arange(self.added, self.added + count)
        slots = numbered % RING
        if numbered[-1] >= RING:
            self._archive(slots[numbered >= RING])
        self.sizes[0] += count
        fresh = chain((numbers, *self._encoded(numbers), idle, offset, match, 0, 1), repeat(0))
        for column, values in zip(self._columns.values(), fresh, strict=False):
            column[slots] = values
        self.attention[slots] = 0
        self.visit(slots)
        return slots

    def visit(self, slots: Slots, damping: float = 1.0) -> None:
        """Improve the fit at each of some slots."""
        visit(self.weights, self.rows, slots, self.width, damping, self._own(), self._room)

    def refit(self, fresh: Slots, event: int) -> None:
        """Take in new evidence about some slots, then let an even sample of the others, new for each event, adjust."""
        count = min(self._most_visits, PASSES * self.filled)
        others = ((_GOLDEN[:count] + event * 2**0.5 % 1) * self.filled).astype(np.int64) % self.filled
        self.visit(np.concatenate([fresh, fresh, others[: count // 2], fresh]))
        self.visit(others[count // 2 :], SETTLING)

    def discount(self, slots: Slots, shares: Floats) -> None:
        """Keep only a share of what each of some rows says."""
        add_rows(self.weights, self.rows, slots, shares - 1, self._own(), self._room)
        self.rows.alpha[slots] *= shares[:, None]
        self.rows.weight[slots] *= shares

    def rescale(self, run: int, numbers: Vector, match: Floats, ends: np.ndarray) -> None:
        """Fit the scales to the rows and the effects to some consecutive steps, and work out the weights again."""
        features = self.features
        reweigh(features, self.weights, self.rows, self.filled, run)
        features.rescale(self.numbers[: self.filled : 1 + self.filled // RING])
        if len(self.weights.effects):
            effects = estimate_effects(numbers / features.scales.unit, match, ends, self.width).T
            # The start of a new lesson, or a long run of one action, says less than is known already.
            switches = np.diff(match, axis=0).any(axis=1).sum()
            if switches >= _ENOUGH_SWITCHES or np.linalg.norm(effects) > np.linalg.norm(self.weights.effects):
                self.weights.effects[:] = effects
        self.weights.dense_variances[:] = features.prior * features.emphasis
        self.encode()
        self._solve()

    def encode(self) -> None:
        """Work out every row's features from its numbers."""
        self.features.encode(self.numbers[: self.filled], self.rows.dense, self.rows.tiles)

    def _solve(self) -> None:
        """Work out the weights from what every row says."""
        for part in self.weights[:3]:
            part.fill(0)
        everything = np.arange(self.filled)
        add_rows(self.weights, self.rows, everything, np.ones(self.filled, np.float32), self._own(), self._room)

    def _own(self) -> float:
        """The share of an option's prior that the effects leave to it alone."""
        effects, options = self.weights.effects, self._room.shape[1]
        return 1 - KINSHIP * float(np.vdot(effects, effects)) / max(1, options - options // self.width)

    def _archive(self, slots: Slots) -> None:
        size = len(self.numbers)
        telling = np.abs(self.said(slots)) > _WORTH_KEEPING
        kept, used = slots[telling], RING + int(self.sizes[1])
        free = np.arange(used, min(size, used + len(kept)))
        evicted = self._most_crowded(used, len(kept) - len(free))
        dropped = np.concatenate([slots[~telling], evicted])
        self.discount(dropped, np.zeros(len(dropped), np.float32))
        self.sizes[1] += len(free)
        for column in self._columns.values():
            column[np.concatenate([free, evicted])] = column[kept]

    def _most_crowded(self, used: int, count: int) -> Slots:
        """Archived slots to give up: among an even sample, those that share their tile with the most others."""
        if not count:
            return np.zeros(0, dtype=np.int64)
        stride = max(1, (used - RING) // (32 * count))
        sample = np.arange(RING + self.added % stride, used, stride)
        tiles = self.rows.tiles[sample, 0]
        crowding = np.bincount(tiles)[tiles] / (self.rows.weight[sample] + 1e-3)
        return sample[np.argsort(-crowding, kind="stable")[:count]]
