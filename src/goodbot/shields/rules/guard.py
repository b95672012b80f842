"""A world under rules, as one model. The checker explores these tables, and the running shield obeys the same ones."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodbot.shields.rules.rule import Rule
from goodbot.shields.rules.tables import RuleTables
from goodbot.tasks.search import ENDS, LOST, UNKNOWN, WON, Flags, Table, distances, nearest, prospects
from goodbot.tasks.task import Model
from goodbot.tasks.vocabulary import Vocabulary


class Guard:
    """Arrays by [node, proposed action]. The first nodes are the model's states; the rest are part-way through a
    replacement, where every proposal has the same effect.

    Attributes:
        executed: the action that would run.
        next, trouble, risky, chance: as in the model and `RuleTables`, for the executed action.
        legal: no rule forbids it outright.
        allowed: it is legal, and cannot lead to a dead end that the rules have made.
        gambles: no policy can be sure to keep the rules and finish, so the likeliest actions to do so are allowed.
    """

    def __init__(self, model: Model, vocabulary: Vocabulary, rules: Sequence[Rule]) -> None:
        self.model, self.tables = model, RuleTables(model, vocabulary, rules)
        tables, (states, actions, _) = self.tables, model.next.shape
        self._replaced = np.nonzero(tables.opens)
        opened = tables.opens[self._replaced], self._replaced[0]
        self._number_nodes(*opened)
        pending = self.mode[states:], self.state[states:]
        self._first, self._forced = tables.forced[opened], tables.forced[pending]

        proposed = np.arange(actions, dtype=np.min_scalar_type(actions))
        self.executed = self._by_node(np.broadcast_to(proposed, (states, actions)))
        self.trouble, self.risky, self.next = map(self._by_node, (model.trouble, tables.risky, model.next))
        self.chance = None if model.chance is None else self._by_node(model.chance)
        self.next[self._replaced] = self._nodes_after(*opened)
        self.next[states:] = self._nodes_after(*pending)[:, None]

        permitted = ~self._by_node(tables.banned)
        # `Shielded` checks a replacement in its turn, so one that is itself replaced cannot run.
        permitted[self._replaced] &= self.executed[self._replaced[0], self._first] == self._first
        self.legal: Flags = permitted & ~self.risky.any(axis=2)
        self.allowed, cornered = self._without_dead_ends()
        self.gambles = False
        if self.chance is not None and cornered[model.starts].any() and self.risky.any():
            worth = prospects(np.where(self.risky, np.int32(LOST), self.next), self.chance, permitted, 1.0)
            if worth[model.starts].max(axis=1).all():
                best = worth.max(axis=1, keepdims=True)
                self.allowed = np.where(best > 0, worth >= best * (1 - 1e-9), self.legal)
                self.gambles = True

    @cached_property
    def rescue(self) -> Table:
        """By state, the allowed action that heads for the goal, to run in place of a forbidden one; or -1."""
        unchanged = self.allowed & (self.executed == np.arange(self.executed.shape[1]))
        return self.best_actions(self.allowed, unchanged)

    def best_actions(self, usable: Flags, first: Flags) -> Table:
        """By node, the action among `first` that wins soonest when `usable` ones follow; -1 where none wins."""
        if self.chance is None:
            return nearest(self.next, first, distances(self.next, usable, [WON]))
        worth = prospects(np.where(self.risky, np.int32(LOST), self.next), self.chance, usable, 0.999) * first
        return np.where(worth.max(axis=1) > 0, worth.argmax(axis=1), -1).astype(np.int32)

    def _number_nodes(self, modes: NDArray[Any], states: NDArray[Any]) -> None:
        """Give a node to each mode and state that a replacement can pass through."""
        tables, size = self.tables, len(self.model.next)
        self.node = np.full((len(tables.owner), size), -1, np.int32)
        self.node[0] = np.arange(size)
        found, count = [np.arange(size)], size
        while len(states):
            after = self.model.next[states, tables.forced[modes, states]]
            keys = (tables.then[modes, states].astype(np.int64)[:, None] * size + after)[after >= 0]
            keys = np.unique(keys[self.node.flat[keys] < 0])
            self.node.flat[keys] = np.arange(count, count + len(keys))
            found.append(keys)
            count += len(keys)
            modes, states = np.divmod(keys, size)
        self.mode, self.state = np.divmod(np.concatenate(found), size)

    def _by_node(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """An array by [state, executed action], rearranged by [node, proposed action]."""
        size = len(by_state)
        result: NDArray[Any] = np.empty((len(self.state), *by_state.shape[1:]), by_state.dtype)
        result[:size] = by_state
        result[self._replaced] = by_state[self._replaced[0], self._first]
        result[size:] = by_state[self.state[size:], self._forced][:, None]
        return result

    def _nodes_after(self, modes: NDArray[Any], states: NDArray[Any]) -> NDArray[Any]:
        after: Table = self.model.next[states, self.tables.forced[modes, states]]
        onward: Table = self.node[self.tables.then[modes, states][:, None], np.maximum(after, 0)]
        return np.where(after >= 0, onward, after)

    def _without_dead_ends(self) -> tuple[Flags, Flags]:
        """The allowed actions, and the nodes from which the task could be finished but for the rules.

        Dead ends that the world has anyway stay open. Otherwise any rule at all, however beside the point, would
        appear to repair a failure.
        """
        hopeful = np.append(self.model.hopeful[self.state], np.zeros(ENDS, bool))
        allowed = self.legal
        while True:
            cornered = hopeful & (distances(self.next, allowed, [WON, UNKNOWN]) < 0)
            fewer = allowed & ~cornered[self.next].any(axis=2) if cornered.any() else allowed
            if self.chance is None or np.array_equal(fewer, allowed):
                return np.where(cornered[:-ENDS, None], self.legal, fewer), cornered
            allowed = fewer
