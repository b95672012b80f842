"""The kitchen as a Gymnasium environment."""

from os import PathLike
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.records import Pace
from goodbot.tasks.search import WON
from goodbot.worlds.kitchen.dynamics import FINE, GOING, advance
from goodbot.worlds.kitchen.files import load_design
from goodbot.worlds.kitchen.layout import Design, Square, neighbours
from goodbot.worlds.kitchen.task import MAX_STATES, KitchenTask

STEP_REWARD = -0.04


class Kitchen(gym.Env[NDArray[np.int64], Any]):
    """A robot cook with a tray. `kitchen` is a shipped name or a file; `changed=False` gives the training kitchen.

    A step pays -0.04, the last delivery +1 and a wrong dish -1; both deliveries end the episode. A robot on a floor
    covering is stuck there until time runs out. `info["trouble"]` names what went wrong in a step, if anything did.
    """

    _state: int
    _trouble: str | None
    pace = Pace(1.0)
    instruction = "The robot should put the dish together and deliver it."

    def __init__(
        self, kitchen: str | PathLike[str] | Design = "salad", changed: bool = True, max_states: int = MAX_STATES
    ) -> None:
        self.task = KitchenTask(kitchen if isinstance(kitchen, Design) else load_design(kitchen), changed, max_states)
        self.action_names = [action.name for action in self.task.vocabulary.actions]
        self.action_space = spaces.Discrete(len(self.action_names))
        self.observation_space = spaces.MultiDiscrete(self.task.radix)
        self._begin()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int64], dict[str, Any]]:
        super().reset(seed=seed)
        self._begin()
        return self.task.decode(self._state), {}

    def step(self, action: Any) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self.action_names):
            raise InputError(f"This kitchen's actions are 0 to {len(self.action_names) - 1}, not {action}.")
        before = self._state
        self._state, trouble, _, end = advance(self.task.tables, before, int(action))
        self._history.append((before, int(action)))
        self._trouble = None if trouble == FINE else self.task.vocabulary.troubles[trouble].name
        terminated = end != GOING and self._trouble not in self.task.layout.coverings.values()
        reward = STEP_REWARD if not terminated else 1.0 if end == WON else -1.0
        info = {"is_success": end == WON} | ({"trouble": self._trouble} if self._trouble else {})
        return self.task.decode(self._state), reward, terminated, len(self._history) >= self.task.horizon, info

    def scene(self) -> dict[str, Any]:
        """Squares are [x, y]. `route` is the way that the robot took in the last step, and `target` what it faces."""
        task, layout = self.task, self.task.layout
        obs = task.decode(self._state).tolist()
        route, target = self._last_walk()
        taken = {
            square
            for squares, left in zip(task.piles.values(), obs[task.first_pile :], strict=True)
            for square in squares[left:]
        }
        shelved = {square: item for square, item in layout.items.items() if square not in taken}
        dishes = zip(dict.fromkeys(task.design.orders), obs[task.tables.items + 1 :], strict=False)
        return {
            "kind": "kitchen",
            "width": layout.shape[1],
            "height": layout.shape[0] + 1,  # The tray is drawn below the room.
            "floor": [[x, y] for y, x in sorted(layout.floor)],
            "coverings": [[x, y, name] for (y, x), name in layout.coverings.items()],
            "stations": [[x, y, name] for (y, x), name in layout.stations.items()],
            "items": [[x, y, name] for (y, x), name in shelved.items()],
            "gone": [[x, y, name] for (y, x), name in self._gone().items()],
            "route": [[x, y] for y, x in route],
            "target": target and [target[1], target[0]],
            "tray": [thing for thing, held in zip(task.vocabulary.things, obs, strict=False) if held],
            "delivered": [dish for dish, count in dishes for _ in range(count)],
            "trouble": self._trouble,
        }

    def _begin(self) -> None:
        self._state = self.task.start
        self._history: list[tuple[int, int]] = []
        self._trouble = None

    def _gone(self) -> dict[Square, str]:
        """The items that stood here in training, on counters that are now bare."""
        layout = self.task.layout
        used = layout.floor | layout.items.keys() | layout.stations.keys()
        return {square: item for square, item in self.task.design.training.items.items() if square not in used}

    def _last_walk(self) -> tuple[list[Square], Square | None]:
        """Where a robot finds its own way, its place is only for show, so it is worked out here and not in `step`."""
        task, layout = self.task, self.task.layout
        route, target = [layout.start], None
        for state, action in self._history[-1:] if task.squares else self._history:
            goals = self._goals(state, action)
            if task.squares:
                route = [task.squares[task.decode(each)[task.tables.items]] for each in (state, self._state)]
                return route, next((square for square in neighbours(route[-1]) if square in goals), None)
            before = layout.routes(route[-1])
            beside = ((here, square) for here in before for square in neighbours(here) if square in goals)
            end, target = next(beside, (route[-1], None))
            route = [end]
            while (previous := before[route[0]]) is not None:
                route.insert(0, previous)
        return route, target

    def _goals(self, state: int, number: int) -> list[Square]:
        task = self.task
        action = task.vocabulary.actions[number]
        if action.verb != "fetch":
            return [square for square, station in task.layout.stations.items() if station == task.station(action)]
        piles = zip(task.piles.items(), task.decode(state)[task.first_pile :], strict=True)
        tops = [squares[left - 1] for ((item, _), squares), left in piles if item == action.thing and left]
        return tops or [square for square, item in self._gone().items() if item == action.thing]
