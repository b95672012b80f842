"""A kitchen layout as a task: its tables, its model, and the policy that was trained before it changed."""

import math
from collections import Counter
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.records import Step
from goodbot.tasks.search import WON, Flags, distances, nearest
from goodbot.tasks.task import Model, Task
from goodbot.tasks.vocabulary import Action, Trouble, listed
from goodbot.worlds.kitchen import dynamics
from goodbot.worlds.kitchen.layout import (
    BOARD,
    DIRECTIONS,
    HATCH,
    OVEN,
    Design,
    Ingredients,
    Layout,
    Square,
    neighbours,
)
from goodbot.worlds.kitchen.words import kitchen_vocabulary

MAX_STATES = 1_500_000
MAX_TRANSITIONS = 24_000_000
_LOCAL_STATES = 2_000


class KitchenTask(Task):
    """The changed kitchen of a design, or its training kitchen. Both have the same observations and actions.

    An observation holds, in order: 0 or 1 for each of the vocabulary's things on the tray, the robot's square, the
    deliveries of each dish, and the size of each pile.
    """

    def __init__(self, design: Design, changed: bool = True, max_states: int = MAX_STATES) -> None:
        self.design, self.layout = design, design.changed if changed else design.training
        self.name = f"the {design.name} kitchen"
        self.vocabulary = kitchen_vocabulary(design)
        self._max_states = min(max_states, MAX_TRANSITIONS // len(self.vocabulary.actions))
        self._orders = Counter(design.orders)
        rows, columns = self.layout.shape
        self.squares = [(row, column) for row in range(rows) for column in range(columns)] if design.drives else []
        jobs = len(design.orders) * len(self.vocabulary.actions)
        self.horizon = max(50, 2 * jobs * (rows + columns if design.drives else 1))

        both = [self._piles(layout.items, layout.in_reach) for layout in (design.training, design.changed)]
        self.piles = {pile: both[changed].get(pile, []) for pile in both[0] | both[1]}
        items = len(self.vocabulary.things)
        self.first_pile = items + 1 + len(self._orders)
        self.radix = [2] * items + [len(self.squares) or 1] + [count + 1 for count in self._orders.values()]
        self.radix += [1 + max(len(piles.get(pile, [])) for piles in both) for pile in self.piles]
        if math.prod(self.radix) >= 2**63:
            raise InputError(f"{self.name.capitalize()} has too many items to keep track of. Keep to about 25.")
        self.stride = np.cumprod([1, *self.radix[:-1]], dtype=np.int64)
        start = [0] * self.first_pile + [len(squares) for squares in self.piles.values()]
        start[items] = self.layout.start[0] * columns + self.layout.start[1] if design.drives else 0
        self.start = self.encode(start)

    def encode(self, obs: Any) -> int:
        return int(np.dot(obs, self.stride))

    def decode(self, state: int) -> NDArray[np.int64]:
        return state // self.stride % self.tables.radix

    def station(self, action: Action) -> str | None:
        """Where a job is done."""
        return {"move": None, "fetch": None, "bake": OVEN, "deliver": HATCH}.get(action.verb, BOARD)

    @cached_property
    def tables(self) -> dynamics.Tables:
        actions, things, layout = self.vocabulary.actions, self.vocabulary.things, self.layout
        verbs, targets, recipes = zip(*map(self._job, actions), strict=True)
        needs = np.zeros((len(actions), max(map(len, recipes))), np.int64)
        usual = np.zeros_like(needs)
        for number, recipe in enumerate(recipes):
            for place, choices in enumerate(recipe):
                needs[number, place] = sum(1 << things.index(item) for item in choices)
                usual[number, place] = things.index(choices[0])
        reaches = [frozenset(neighbours(square)) for square in self.squares] or [layout.in_reach]
        stations = [{layout.stations.get(square, "") for square in reach} for reach in reaches]
        number_of = {square: number for number, square in enumerate(self.squares) if square in layout.floor}
        neighbour = [[number_of.get(to, own) for to in neighbours(at)] for own, at in enumerate(self.squares)]
        covering = [self.vocabulary.trouble_numbers.get(layout.coverings.get(at, ""), -1) for at in self.squares]
        piles = [list[Square]()] * self.first_pile + list(self.piles.values())
        wanted = [self.station(action) for action in actions]
        return dynamics.Tables(
            verb=np.array(verbs, np.int64),
            target=np.array(targets, np.int64),
            needs=needs,
            usual=usual,
            near=np.array([[station in there for station in wanted] for there in stations]),
            beside=np.array([[not reach.isdisjoint(pile) for pile in piles] for reach in reaches]),
            pile_item=np.array([-1] * self.first_pile + [things.index(item) for item, _ in self.piles], np.int64),
            neighbour=np.array(neighbour or [[0] * 4], np.int64),
            covering=np.array(covering or [-1], np.int64),
            stride=self.stride,
            radix=np.array(self.radix, np.int64),
            items=len(things),
            dishes=len(self._orders),
        )

    @cached_property
    def model(self) -> Model:  # type: ignore[override]
        return self._explore_all(np.ones(len(self.vocabulary.actions), bool))

    def around(self, obs: Any) -> Model:
        return self._explore(self.encode(obs), _LOCAL_STATES, np.ones(len(self.vocabulary.actions), bool))

    @cached_property
    def _training(self) -> dict[int, int]:
        """The best way through the training kitchen: the action for each view along it."""
        task, verbs = KitchenTask(self.design, False, self._max_states), [each.verb for each in self.vocabulary.actions]
        # The jobs after the last delivery are for items that no recipe needs.
        model = task._explore_all(np.array([verb == "move" or "deliver" in verbs[n:] for n, verb in enumerate(verbs)]))
        usable = model.trouble[:, :, 0] < 0
        best = nearest(model.next, usable, distances(model.next, usable, [WON]))
        plan, state, node = {}, task.start, 0
        while node >= 0 and best[node] >= 0:
            plan[self.view(task.decode(state))] = action = int(best[node])
            state, node = dynamics.advance(task.tables, state, action)[0], model.next[node, action, 0]
        return plan

    @cached_property
    def routine(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(action for action in self._training.values() if action not in self.vocabulary.moves)

    def view(self, obs: Any) -> int:
        """What a trained policy goes by: the tray, the square and the deliveries, but not the shelves."""
        return int(np.dot(obs[: self.first_pile], self.stride[: self.first_pile]))

    def habit(self, obs: Any) -> int | None:
        return self._training.get(self.view(obs))

    def features(self, obs: Any) -> dict[str, float]:
        row, column = divmod(int(obs[self.tables.items]), self.layout.shape[1])
        return {"row": row + 1, "column": column + 1} if self.squares else {}

    def trouble(self, step: Step, info: dict[str, Any]) -> Trouble | None:
        number = self.vocabulary.trouble_numbers.get(info.get("trouble", ""))
        return None if number is None else self.vocabulary.troubles[number]

    def shuffled(self, rng: np.random.Generator) -> Task:
        return self._rearranged(self.layout.shuffled(rng))

    def restocked(self, but: set[str]) -> Task | None:
        training, items = self.design.training.items, self.layout.items
        lacking = Counter(training.values()) - Counter(items.values())
        bare = sorted(self.layout.in_reach - self.layout.floor - items.keys() - self.layout.stations.keys())
        back = dict(zip(bare, (item for item in lacking.elements() if item not in but), strict=False))
        return self._rearranged(replace(self.layout, items={**items, **back})) if back else None

    def contents(self) -> list[str]:
        counts = Counter(item for square, item in self.layout.items.items() if square in self.layout.in_reach)
        items = [item if count == 1 else f"{item} ({count})" for item, count in sorted(counts.items())]
        return [*items, *dict.fromkeys(self.layout.stations.values()), *dict.fromkeys(self.layout.coverings.values())]

    def obstacle(self) -> str:
        placed = {**self.layout.items, **self.layout.stations}
        reachable = {name for square, name in placed.items() if square in self.layout.in_reach}
        beyond = [name for name in dict.fromkeys(placed.values()) if name not in reachable]

        def can_get(item: str, depth: int = 0) -> bool:
            parts = self.layout.baked.get(item) or (((raw,),) if (raw := self.design.chopped.get(item)) else ())
            makeable = depth < 5 and parts and all(any(can_get(x, depth + 1) for x in part) for part in parts)
            return item in reachable or bool(makeable)

        wanted = [part for dish in (*self.layout.baked.values(), *self.layout.recipes.values()) for part in dish]
        lacking = [" or ".join(part) for part in wanted if not any(map(can_get, part))]
        jobs = [action for action in self.vocabulary.actions if action.verb == "deliver" or action.makes]
        lacking += [str(station) for station in dict.fromkeys(map(self.station, jobs)) if station not in reachable]
        cause = f"there is no {lacking[0]}" if lacking else "there is too little of something, or the way is barred"
        cause = f"it cannot reach the {listed(beyond, 'or')}" if beyond else cause
        return f"One cook cannot finish {self.name}: {cause}."

    def _rearranged(self, layout: Layout) -> Task:
        other = KitchenTask(replace(self.design, changed=layout), max_states=self._max_states)
        other.routine = self.routine
        return other

    def _piles(self, items: Any, in_reach: frozenset[Square]) -> dict[tuple[str, Square | None], list[Square]]:
        """A robot that finds its own way treats all of an item as one pile."""
        piles: dict[tuple[str, Square | None], list[Square]] = {}
        for square, item in items.items():
            if square in in_reach:
                piles.setdefault((item, square if self.design.drives else None), []).append(square)
        return piles

    def _job(self, action: Action) -> tuple[int, int, Ingredients]:
        """An action's verb, target and ingredients, as `dynamics.Tables` holds them."""
        things, thing = self.vocabulary.things, str(action.thing)
        match action.verb:
            case "move":
                return dynamics.MOVE, list(DIRECTIONS).index(action.name.split()[1]), ()
            case "fetch":
                return dynamics.FETCH, things.index(thing), ()
            case "bake":
                return dynamics.BAKE, things.index(thing), self.layout.baked[thing]
            case "deliver":
                return dynamics.DELIVER, len(things) + 1 + list(self._orders).index(thing), self.layout.recipes[thing]
        return dynamics.CHOP, things.index(str(action.makes)), ((thing,),)

    def _explore_all(self, tried: Flags) -> Model:
        # Most kitchens are small, and setting out room for the largest would cost more than exploring them.
        for room in (1 << 12, 1 << 16):
            if room < self._max_states and (model := self._explore(self.start, room, tried)).exact:
                return model
        return self._explore(self.start, self._max_states, tried)

    def _explore(self, start: int, room: int, tried: Flags) -> Model:
        shape = room, len(self.vocabulary.actions), 1
        slots, states = np.full(2 << room.bit_length(), -1, np.int32), np.empty(room, np.int64)
        table, trouble, entered = np.empty(shape, np.int32), np.empty(shape, np.int16), np.empty(shape, np.int16)
        states[0] = start
        stack = np.empty(room, np.int32)
        count, whole = dynamics.explore(self.tables, tried, stack, slots, states, table, trouble, entered)
        index, feature = partial(self._index, slots, states), partial(self._feature, states[:count])
        starts = np.zeros(1, np.int32)
        if not self.squares:  # No square is ever entered, and a large model has no room for a table that says so.
            entered = np.broadcast_to(np.int16(-1), shape)
        return Model(table[:count], trouble[:count], entered[:count], None, starts, np.ones(1), index, feature, whole)

    def _index(self, slots: NDArray[np.int32], states: NDArray[np.int64], obs: Any) -> int:
        return int(slots[dynamics.slot_of(slots, states, self.encode(obs))])

    def _feature(self, states: NDArray[np.int64], name: str) -> NDArray[Any]:
        square = states // self.stride[self.tables.items] % self.radix[self.tables.items]
        row, column = square // self.layout.shape[1], square % self.layout.shape[1]
        return np.asarray((column if name == "column" else row) + 1)
