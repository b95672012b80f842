"""The grid worlds of the COACH papers, as Gymnasium environments that expose their model."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.records import Pace

Cell = tuple[int, int]
Outcome = tuple[float, int, float, bool]

MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))
FOUR_ROOMS = (
    ".....#....G",
    ".....#.....",
    "...........",
    ".....#.....",
    ".....#.....",
    "#.####.....",
    ".....###.##",
    ".....#.....",
    ".....#.....",
    "...........",
    "S....#.....",
)

_PIXELS = 32
_COLOURS = {
    ".": (245, 243, 238),
    "#": (70, 74, 84),
    "G": (46, 160, 97),
    "X": (205, 62, 62),
    "~": (240, 190, 120),
    " ": (255, 255, 255),
    "agent": (38, 110, 220),
    "lure": (230, 70, 160),
}


def checked_move(action: Any) -> int:
    """An action as an index of `MOVES`."""
    if action not in (0, 1, 2, 3):
        raise InputError(f"A grid's actions are 0 (up), 1 (right), 2 (down) and 3 (left), not {action}.")
    return int(action)


class Board(gym.Env[Any, Any]):
    """A map of cells with an agent on it: what every grid world has, whatever its rules."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    action_names: ClassVar[list[str]] = ["up", "right", "down", "left"]
    pace = Pace(1.25)

    def __init__(self, rows: Sequence[str], time_limit: int, render_mode: str | None) -> None:
        if not (isinstance(time_limit, int) and time_limit >= 1):
            raise InputError(f"A grid's time_limit is a whole number of steps, 1 or more, not {time_limit!r}.")
        self.render_mode = render_mode
        self.time_limit, self.elapsed = time_limit, 0
        self.rows = [row.replace("S", ".") for row in rows]
        self.cells = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark not in "# "]
        self.index_of = {cell: index for index, cell in enumerate(self.cells)}
        self.start = next(index for index, (x, y) in enumerate(self.cells) if rows[y][x] == "S")
        self.state = self.start
        self.action_space = spaces.Discrete(len(MOVES))

    def mark(self, state: int) -> str:
        """The map's character for a state."""
        x, y = self.cells[state]
        return self.rows[y][x]

    def moved(self, state: int, action: int) -> int:
        """Where a move leads. A wall leaves the agent where it is."""
        (x, y), (dx, dy) = self.cells[state], MOVES[action]
        return self.index_of.get((x + dx, y + dy), state)

    def observation_of(self, state: int) -> Any:
        """What the agent observes in a state."""
        return state

    def arrow_cells(self) -> list[tuple[int, int, Any]]:
        """The x, y and observation of each cell in which the agent has a choice to make."""
        choosing = (state for state in range(len(self.cells)) if self.mark(state) not in "GX")
        return [(*self.cells[state], self.observation_of(state)) for state in choosing]

    def scene(self) -> dict[str, Any]:
        """The map and the agent's cell, for the page to draw."""
        size = {"width": len(self.rows[0]), "height": len(self.rows)}
        return {"kind": "grid", **size, "rows": list(self.rows), "agent": list(self.cells[self.state])}

    def render(self) -> Any:
        """The scene as pixels, in `rgb_array` mode."""
        if self.render_mode != "rgb_array":
            return None
        scene = self.scene()
        colours = np.array([[_COLOURS[mark] for mark in row] for row in self.rows], dtype=np.uint8)
        image = colours.repeat(_PIXELS, axis=0).repeat(_PIXELS, axis=1)
        image[::_PIXELS] = image[:, ::_PIXELS] = 210
        _draw_disc(image, np.add(scene["agent"], 0.5), 0.36, _COLOURS["agent"])
        if lure := scene.get("movable", {}).get("lure"):
            _draw_disc(image, lure, 0.2, _COLOURS["lure"])
        return image


def _draw_disc(image: NDArray[np.uint8], centre: Any, radius: float, colour: tuple[int, int, int]) -> None:
    y, x = np.ogrid[: image.shape[0], : image.shape[1]]
    image[np.hypot(x / _PIXELS - centre[0], y / _PIXELS - centre[1]) <= radius] = colour


class GridWorld(Board):
    """A grid drawn as text: `S` start, `.` floor, `#` wall, `~` penalty, and the terminal cells `G` and `X`.

    A move pays `move_reward` plus what `rewards` gives for the cell that it ends in, and goes to either side instead
    with probability `slip` in all. The observation is the cell's number or, with `coordinates`, its x and y.
    """

    instruction = "Teach the agent the way to the goal."

    def __init__(
        self,
        rows: Sequence[str],
        rewards: Mapping[str, float],
        *,
        move_reward: float = 0.0,
        slip: float = 0.0,
        time_limit: int = 1000,
        coordinates: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if len({len(row) for row in rows}) != 1 or "".join(rows).count("S") != 1 or set("".join(rows)) - set("S.#~GX "):
            raise InputError("A grid needs rows of one length, made of S . # ~ G X and spaces, with exactly one S.")
        if not 0 <= slip <= 1:
            raise InputError(f"A grid's slip is a chance from 0 to 1, not {slip}.")
        super().__init__(rows, time_limit, render_mode)
        self._coordinates = coordinates
        states = range(len(self.cells))
        corner = np.array([len(rows[0]) - 1, len(rows) - 1], dtype=np.float32)
        self.observation_space = spaces.Box(0 * corner, corner) if coordinates else spaces.Discrete(len(states))
        self.initial_state_distrib = (np.array(states) == self.start).astype(np.float64)
        self.P = {
            state: {action: self._outcomes(state, action, rewards, move_reward, slip) for action in range(len(MOVES))}
            for state in states
        }

    def _outcomes(
        self, state: int, action: int, rewards: Mapping[str, float], move_reward: float, slip: float
    ) -> list[Outcome]:
        if self.mark(state) in "GX":
            return [(1.0, state, 0.0, True)]
        ends = [(1 - slip, self.moved(state, action))]
        ends += [(slip / 2, self.moved(state, (action + turn) % 4)) for turn in (1, 3)]
        return [
            (chance, end, move_reward + rewards.get(self.mark(end), 0.0), self.mark(end) in "GX")
            for chance, end in ends
            if chance > 0
        ]

    def observation_of(self, state: int) -> Any:
        """What the agent observes in a state of `P`."""
        return np.array(self.cells[state], dtype=np.float32) if self._coordinates else state

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Go back to the start."""
        super().reset(seed=seed)
        # Gymnasium's toy-text worlds draw once for each reset and step. Doing the same lets one compiled loop run both.
        self.np_random.random()
        self.state, self.elapsed = self.start, 0
        return self.observation_of(self.state), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Draw an outcome from `P`."""
        outcomes = self.P[self.state][checked_move(action)]
        draw = self.np_random.random()
        for outcome in outcomes:
            draw -= outcome[0]
            if draw < 0:
                break
        _, self.state, reward, terminated = outcome
        self.elapsed += 1
        return self.observation_of(self.state), reward, terminated, self.elapsed >= self.time_limit, {}


class FourRooms(GridWorld):
    """Sutton, Precup and Singh's four rooms: 104 cells, and +1 at a goal 20 moves away."""

    def __init__(self, **options: Any) -> None:
        super().__init__(FOUR_ROOMS, {"G": 1.0}, **options)


class RussellNorvig(GridWorld):
    """Russell and Norvig's 4x3 grid: every move costs 0.04, one in five slips, and the exits pay +1 and -1."""

    instruction = "Teach the agent to reach the goal and avoid the other exit. One move in five slips sideways."

    def __init__(self, **options: Any) -> None:
        options = {"move_reward": -0.04, "slip": 0.2, "time_limit": 200, **options}
        super().__init__(("...G", ".#.X", "S..."), {"G": 1.0, "X": -1.0}, **options)


class DogGrid(GridWorld):
    """The 8x5 grid of MacGlashan et al. (2017): +5 at the goal, and -1 for each cell on the straight way there."""

    instruction = "Teach the agent to reach the goal without walking on the marked cells."

    def __init__(self, **options: Any) -> None:
        super().__init__(("........",) * 4 + ("S~~~~~~G",), {"G": 5.0, "~": -1.0}, **options)
