"""Four rooms with a lure, and two separate training areas in which the agent can be taught to follow it."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.worlds.grids import FOUR_ROOMS, MOVES, Board, Cell, checked_move

FIRST_AREA, SECOND_AREA, ROOMS = range(3)
_SIDE = 5
_ROWS = tuple((" " if y == _SIDE else ".") * _SIDE + " " + row for y, row in enumerate(FOUR_ROOMS))
_CENTRES = {FIRST_AREA: (2, 2), SECOND_AREA: (2, 8)}
_LINEAR = ("tamer", "infrequent-tamer", "q-learning", "sarsa", "actor-critic", "tamer-rl", "advise", "sabl", "i-sabl")


def area_of(cell: Cell) -> int | None:
    """The area that a cell is in, or `None` in the gaps between them."""
    x, y = cell
    if x > _SIDE:
        return ROOMS
    return None if _SIDE in cell else FIRST_AREA if y < _SIDE else SECOND_AREA


class LureRooms(Board):
    """The agent is always in the area that has the lure, and starts in the four rooms when there is none.

    The observation has a 1 for the agent's cell and, if there is a lure, another for the way that it lies. No lure
    sets nothing, so that what is learned with a lure is all that is left without it. Reaching the goal pays +1 and
    puts the lure away. With `one_step_practice`, each step in a training area is an episode of its own.
    """

    instruction = "Teach the agent to follow the lure, then use it to show the way to the goal."
    guide = (
        "Click in the top left square to put the lure there. The agent comes along.",
        "Press Good for a step towards the lure and Bad for any other. Keep moving the lure, on all four sides.",
        "After about 40 presses, do the same in the bottom left square.",
        "Put the lure in the four rooms and lead the agent to the star, a cell or two ahead of it. Press nothing.",
        "At the star, press Great once. The lure is put away, and the agent finds the star alone.",
    )
    learner_settings: ClassVar[dict[str, dict[str, Any]]] = {
        "coach": {"features": "raw", "step_size": 0.3, "long_trace": 0.9999},
        **{method: {"features": "raw"} for method in _LINEAR},
    }

    def __init__(self, time_limit: int = 1000, one_step_practice: bool = False, render_mode: str | None = None) -> None:
        super().__init__(_ROWS, time_limit, render_mode)
        self.observation_space = spaces.MultiBinary(len(self.cells) + len(MOVES))
        self.lure: tuple[float, float] | None = None
        self._one_step_practice = one_step_practice

    @property
    def area(self) -> int | None:
        """Where the agent is."""
        return area_of(self.cells[self.state])

    def start_of(self, area: int) -> int:
        """The state in which the agent enters an area."""
        return self.start if area == ROOMS else self.index_of[_CENTRES[area]]

    def way_to_lure(self, state: int) -> int | None:
        """The move that points most nearly at the lure, whether or not a wall is in the way."""
        if self.lure is None:
            return None
        dx, dy = (far - near - 0.5 for far, near in zip(self.lure, self.cells[state], strict=True))
        return max(range(len(MOVES)), key=lambda move: dx * MOVES[move][0] + dy * MOVES[move][1]) if dx or dy else None

    def observation_of(self, state: int) -> NDArray[np.int8]:
        """What the agent would observe in a cell, with the lure where it is now."""
        obs = np.zeros(len(self.cells) + len(MOVES), dtype=np.int8)
        obs[state] = 1
        if area_of(self.cells[state]) == self._lure_area() and (way := self.way_to_lure(state)) is not None:
            obs[len(self.cells) + way] = 1
        return obs

    def place(self, item: str, position: tuple[float, float] | None) -> NDArray[np.int8]:
        """Move, add or remove the lure. In a gap between the areas it stays where it was."""
        if item != "lure":
            raise InputError(f"Only the lure can be moved in this world, not {item!r}.")
        if position is None:
            self.lure = None
        elif not (0 <= position[0] < len(_ROWS[0]) and 0 <= position[1] < len(_ROWS)):
            raise InputError(f"The lure must be within the {len(_ROWS[0])} by {len(_ROWS)} grid, not at {position}.")
        elif area_of((int(position[0]), int(position[1]))) is not None:
            self.lure = (float(position[0]), float(position[1]))
            if self._lure_area() != self.area:
                self._enter()
        return self.observation_of(self.state)

    def scene(self) -> dict[str, Any]:
        """The map, the agent and the lure."""
        return {**super().scene(), "movable": {"lure": self.lure and list(self.lure)}}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Go back to the start of the lure's area."""
        super().reset(seed=seed)
        if self.mark(self.state) == "G":
            self.lure = None
        self._enter()
        return self.observation_of(self.state), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Move one cell."""
        self.state = self.moved(self.state, checked_move(action))
        self.elapsed += 1
        at_goal = self.mark(self.state) == "G"
        terminated = at_goal or (self._one_step_practice and self.area != ROOMS)
        return self.observation_of(self.state), float(at_goal), terminated, self.elapsed >= self.time_limit, {}

    def _lure_area(self) -> int:
        area = self.lure and area_of((int(self.lure[0]), int(self.lure[1])))
        return ROOMS if area is None else area

    def _enter(self) -> None:
        self.state, self.elapsed = self.start_of(self._lure_area()), 0
