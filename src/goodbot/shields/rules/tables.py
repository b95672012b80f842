"""What a list of rules says in every state of a model, before any thought of where an action leads."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from goodbot.shields.rules.rule import Alternative, Condition, Forbid, Refine, Rule
from goodbot.tasks.search import Flags, distances, nearest
from goodbot.tasks.task import Model
from goodbot.tasks.vocabulary import Vocabulary

Small = NDArray[np.int16]


class RuleTables:
    """Arrays by [state, action], unless said otherwise.

    A replacement is played out through *modes*. Mode 0 leaves the choice to the agent, and each step of each
    replacement has a mode of its own. A step that is out of reach waits while the robot moves towards it.

    Attributes:
        banned: the action may not run, by name or by item.
        risky: by [state, action, outcome], the outcome is forbidden.
        opens: the mode that proposing the action opens, or 0.
        cause: the position of the rule that replaces or forbids the action, or -1.
        forced, then: by [mode, state], the action that runs and the mode that follows.
        owner: by mode, the position of its rule.
    """

    def __init__(self, model: Model, vocabulary: Vocabulary, rules: Sequence[Rule]) -> None:
        self._model, self._vocabulary, self._rules = model, vocabulary, rules
        shape = model.next.shape[:2]
        self._states = np.arange(shape[0])
        self.banned, self.risky = np.zeros(shape, bool), np.zeros(model.next.shape, bool)
        self.opens, self.cause = np.zeros(shape, np.int16), np.full(shape, -1, np.int8)
        self.owner = [-1]
        self._forced, self._then = [np.zeros(shape[0], np.int16)], [np.zeros(shape[0], np.int16)]
        for position, rule in enumerate(rules):
            if isinstance(rule, Forbid):
                self._forbid(position, rule)
        for position, rule in enumerate(rules):
            if isinstance(rule, Refine):
                self._replace(position, self._triggers(rule), [vocabulary.action_numbers[step] for step in rule.do])
            elif isinstance(rule, Alternative):
                for action, (_, lacking) in self._swaps.items():
                    if vocabulary.actions[action].thing == rule.item:
                        self._replace(position, lacking[:, None] & (np.arange(shape[1]) == action), [action])
        self.forced, self.then = np.stack(self._forced), np.stack(self._then)

    def _holds(self, conditions: Sequence[Condition]) -> Flags:
        holds = np.ones(len(self._states), bool)
        for condition in conditions:
            holds &= condition.holds(self._model.feature(condition.feature))
        return holds

    def _forbid(self, position: int, rule: Forbid) -> None:
        holds = self._holds(rule.where)
        for action in rule.actions(self._vocabulary):
            self.banned[holds, action], self.cause[holds, action] = True, position
        if rule.outcome:
            risky = self._model.trouble == self._vocabulary.trouble_numbers[rule.outcome]
        elif rule.square and self._vocabulary.grid:
            risky = self._model.entered == (rule.square[0] - 1) * self._vocabulary.grid[1] + rule.square[1] - 1
        else:
            return
        risky[~holds] = False
        self.risky |= risky
        self.cause[risky.any(axis=2)] = position

    def _triggers(self, rule: Refine) -> Flags:
        named = np.array([rule.action in (None, action.name) for action in self._vocabulary.actions])
        fires: Flags = self._holds(rule.where)[:, None] & named
        if rule.when:
            fires &= (self._model.trouble == self._vocabulary.trouble_numbers[rule.when]).any(axis=2)
        return fires

    @cached_property
    def _swaps(self) -> dict[int, tuple[int, Flags]]:
        """For each action on an item that has an alternative: its twin, and the states that lack the item."""
        vocabulary, swaps = self._vocabulary, {}
        for rule in reversed([rule for rule in self._rules if isinstance(rule, Alternative)]):
            gone = [number for number, trouble in enumerate(vocabulary.troubles) if trouble.thing == rule.item]
            for number, action in enumerate(vocabulary.actions):
                if action.thing == rule.item and (twin := vocabulary.find(action.verb, rule.use)):
                    lacking = np.isin(self._model.trouble[:, number, 0], gone) | self.banned[:, number]
                    swaps[number] = vocabulary.action_numbers[twin.name], lacking
        return swaps

    def _swapped(self, step: int) -> Small:
        """A step as it runs in each state, once alternatives, and theirs, have been put in."""
        actions = np.full(len(self._states), step, np.int16)
        for _ in self._swaps:
            before = actions.copy()
            for action, (twin, lacking) in self._swaps.items():
                actions[(before == action) & lacking] = twin
        return actions

    def _replace(self, position: int, fires: Flags, steps: list[int]) -> None:
        """The earliest rule that fires is the one that counts."""
        fires &= self.opens == 0
        self.opens[fires], self.cause[fires] = len(self.owner), position
        far_away = [number for number, trouble in enumerate(self._vocabulary.troubles) if trouble.kind == "far"]
        for left, step in zip(range(len(steps) - 1, -1, -1), steps, strict=True):
            mode, actions = len(self.owner), self._swapped(step)
            trouble = self._model.trouble[self._states, actions]
            then = np.where((trouble < 0).any(axis=1) & (left > 0), mode + 1, 0).astype(np.int16)
            far = np.isin(trouble[:, 0], far_away)
            if self._vocabulary.moves and far.any():
                moves = np.array(self._vocabulary.moves)
                table = np.ascontiguousarray(self._model.next[:, moves])
                usable = np.ascontiguousarray(~(self.banned[:, moves] | self.risky[:, moves].any(axis=2)))
                towards = nearest(table, usable, distances(table, usable, np.flatnonzero(~far)))
                walks = far & (towards >= 0)
                actions[walks], then[walks] = moves[towards[walks]], mode
            self.owner.append(position)
            self._forced.append(actions)
            self._then.append(then)
