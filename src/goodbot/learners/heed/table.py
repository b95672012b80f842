"""The policy of a small discrete world, as a table that is worked out again only when something has changed."""

from collections.abc import Callable

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.heed.features import Floats
from goodbot.learners.heed.listener import Listener
from goodbot.learners.heed.maps import Map
from goodbot.learners.heed.routes import penalties


class Table:
    """The fitted preferences of every state, less what the routes take off."""

    def __init__(self, listener: Listener, world: Map) -> None:
        self._listener, self._memory, self._map, self._numbers = listener, listener.memory, world, world.numbers()
        self._fitted: tuple[Floats, Vector] | None = None
        self._routed: Floats | None = None
        self._odds: Vector | None = None
        # Compiles now, so that the first press does not wait for it.
        penalties(np.zeros((1, 1), np.float32), np.zeros((1, 1)), np.zeros((1, 1), np.int32), np.array([[False]]), True)

    def refit(self) -> None:
        """The weights have changed."""
        self._fitted = None
        self.reroute()

    def regroup(self, state: int) -> None:
        """A state has joined other neighbourhoods."""
        if self._fitted:
            self._fitted[0][state] = self._memory.preferences(self._numbers[state : state + 1])
        self.reroute()

    def reroute(self) -> None:
        """The map has changed."""
        self._routed = self._odds = None

    def preferences(self, numbers: Vector) -> Floats:
        """The preference for each action, given an observation's numbers."""
        return np.asarray(self._all()[self._map.state_of(numbers)])

    def probabilities(self, numbers: Vector, shares: Callable[[Floats], Vector]) -> Vector:
        """The same as probabilities. `shares` makes them for every state at once."""
        if self._odds is None:
            self._odds = shares(self._all())
        return np.array(self._odds[self._map.state_of(numbers)])

    def _all(self) -> Floats:
        """A row for each state."""
        if self._routed is None:
            self._fitted = fitted, said = self._fitted or (self._memory.preferences(self._numbers), self._said())
            routed: Floats = fitted + self._memory.weights.idle * self._map.idle[:-1]
            # Until the person has said something, the agent has nowhere to go.
            if self._memory.added and self._map.is_reliable:
                after, barred = self._map.after[:-1], self._map.barred[:-1]
                routed -= penalties(routed, said, after, barred, self._listener.objects)
            self._routed = routed
        return self._routed

    def _said(self) -> Vector:
        """The log-odds that the evidence about the very state gives each action."""
        rows, filled, shape = self._memory.rows, slice(self._memory.filled), self._map.after.shape
        places = rows.tiles[filled, 0] * shape[1] + rows.match[filled].argmax(axis=1)
        evidence = self._memory.said(filled)
        return np.bincount(places, evidence, self._map.after.size).reshape(shape)[:-1]  # type: ignore[return-value]
