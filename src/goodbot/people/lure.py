"""A simulated person who teaches the way through four rooms with a lure and one reward."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from goodbot.people.trainer import Habits, SimulatedTrainer
from goodbot.protocols import Learner
from goodbot.records import Gesture, NewEpisode, Placement, Press, Step
from goodbot.worlds.grids import MOVES
from goodbot.worlds.lure import FIRST_AREA, ROOMS, SECOND_AREA, LureRooms, area_of


class LureTrainer:
    """Conditions the agent to follow the lure in each training area, leads it to the goal, and rewards it once.

    `habits` apply to the conditioning, which lasts `practice_steps` in each area. On the way to the goal the trainer
    presses nothing, and holds the lure on a random side with probability `detour_rate`.
    """

    def __init__(
        self,
        world: LureRooms,
        habits: Habits | None = None,
        seed: int = 0,
        practice_steps: int = 40,
        detour_rate: float = 0.0,
        reward: float = 4.0,
    ) -> None:
        self.finished = False
        """Whether the agent has been led to the goal."""
        self._world, self._detour_rate, self._reward = world, detour_rate, reward
        self._presser = SimulatedTrainer(self._followed, habits, seed)
        self._rng = np.random.default_rng([seed, 3])
        self._practice = deque([FIRST_AREA] * practice_steps + [SECOND_AREA] * practice_steps)
        self._distances = self._distances_to_goal()

    def watch(self, number: int, step: Step, learner: Learner) -> Sequence[Gesture]:
        """Judge a step of practice, and move the lure for the next."""
        world, now_s = self._world, step.shown_at_s
        if self.finished or now_s is None:
            return ()
        if step.reward:
            self.finished = True
            delay_s = self._presser.habits.delay_s
            return [Press(self._reward, now_s + delay_s, step=None if delay_s else number)] if self._reward else []
        gestures: list[Gesture] = [] if world.area == ROOMS else [*self._presser.watch(number, step, learner)]
        ends = step.terminated or step.truncated
        area = self._practice.popleft() if self._practice else ROOMS
        state = world.state if area == world.area and not ends else world.start_of(area)
        cell = self._next_cell(state) if area == ROOMS else self._practice_cell(area, state)
        gestures.append(Placement("lure", (world.cells[cell][0] + 0.5, world.cells[cell][1] + 0.5), now_s))
        return [*gestures, NewEpisode(now_s)] if area != world.area and not ends else gestures

    def _followed(self, step: Step, learner: Learner) -> float:
        return 1.0 if step.obs[len(self._world.cells) + step.action] else -1.0

    def _practice_cell(self, area: int, state: int) -> int:
        """A cell in a straight line from the agent, so that the way to it is plain."""
        cells, (x, y) = self._world.cells, self._world.cells[state]
        in_line = [at for at, cell in enumerate(cells) if (cell[0] == x) != (cell[1] == y) and area_of(cell) == area]
        return in_line[self._rng.integers(len(in_line))]

    def _next_cell(self, state: int) -> int:
        beside = [end for move in range(len(MOVES)) if (end := self._world.moved(state, move)) != state]
        if self._rng.random() >= self._detour_rate:
            beside = [end for end in beside if self._distances[end] < self._distances[state]]
        return beside[self._rng.integers(len(beside))]

    def _distances_to_goal(self) -> dict[int, int]:
        world = self._world
        reached = [state for state in range(len(world.cells)) if world.mark(state) == "G"]
        distances = dict.fromkeys(reached, 0)
        for state in reached:
            for end in {world.moved(state, move) for move in range(len(MOVES))} - distances.keys():
                distances[end] = distances[state] + 1
                reached.append(end)
        return distances
