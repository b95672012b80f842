"""Tasks for environments that publish their model as `P`, with words for FrozenLake, CliffWalking and Taxi."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import FrozenLakeEnv
from numpy.typing import NDArray

from goodbot.records import Step
from goodbot.tasks.search import LOST, WON
from goodbot.tasks.task import Model, Task
from goodbot.tasks.vocabulary import Action, Trouble, Vocabulary, move

_FINE = -1


class TableTask(Task):
    """Any world with `P`. An episode that ends on a positive reward is won, and one that ends otherwise is lost."""

    exact = True

    def __init__(self, world: Any, name: str, vocabulary: Vocabulary, horizon: int) -> None:
        self.world, self.name, self.horizon = world, name, horizon
        self.vocabulary = self._describe(vocabulary)

    @cached_property
    def model(self) -> Model:  # type: ignore[override]
        table = self.world.P
        rows = [
            [[outcome for outcome in table[state][action] if outcome[0] > 0] for action in range(len(table[0]))]
            for state in range(len(table))
        ]
        width = max(len(outcomes) for row in rows for outcomes in row)
        facts = np.array(
            [
                (chance, *self._judge(state, action, int(after), reward, ended))
                for state, row in enumerate(rows)
                for action, outcomes in enumerate(row)
                for chance, after, reward, ended in outcomes + [(0.0, *outcomes[0][1:])] * (width - len(outcomes))
            ]
        ).T.reshape(4, len(rows), -1, width)
        start = self._start_chances()
        starts = np.flatnonzero(start).astype(np.int32)
        return Model(
            next=facts[1].astype(np.int32, order="C"),
            trouble=facts[2].astype(np.int16, order="C"),
            entered=facts[3].astype(np.int32, order="C"),
            chance=facts[0].copy() if width > 1 else None,
            starts=starts,
            start_chances=start[starts],
            index=int,
            feature=self._feature,
            exact=self.exact and hasattr(self.world, "initial_state_distrib"),
        )

    def features(self, obs: Any) -> dict[str, float]:
        if self.vocabulary.grid is None:
            return {"state": int(obs)}
        row, column = divmod(self._square(int(obs)), self.vocabulary.grid[1])
        return {"row": row + 1, "column": column + 1}

    def trouble(self, step: Step, info: dict[str, Any]) -> Trouble | None:
        number = self._judge(int(step.obs), step.action, int(step.next_obs), step.reward, step.terminated)[1]
        return None if number == _FINE else self.vocabulary.troubles[number]

    def _describe(self, plain: Vocabulary) -> Vocabulary:
        bad_end = Trouble("bad ending", "outcome", "end the episode short of the goal", "I ended short of the goal.")
        return Vocabulary(plain.actions, (bad_end,), features=("state",), synonyms={"bad ending": ("pit", "trap")})

    def _judge(self, state: int, action: int, after: int, reward: float, ended: bool) -> tuple[int, int, int]:
        """One outcome as the model's next state, trouble and entered square."""
        return (after, _FINE, -1) if not ended else (WON, _FINE, -1) if reward > 0 else (LOST, 0, -1)

    def _square(self, state: int) -> int:
        return state

    def _feature(self, name: str) -> NDArray[Any]:
        return np.array([self.features(state)[name] for state in range(len(self.world.P))])

    def _start_chances(self) -> NDArray[np.float64]:
        if hasattr(self.world, "initial_state_distrib"):
            return np.asarray(self.world.initial_state_distrib, dtype=float)
        seen = [int(self.world.reset(seed=seed)[0]) for seed in range(200)]
        return np.bincount(seen, minlength=len(self.world.P)) / len(seen)


class _GridTask(TableTask):
    def _grid(self, moves: str, shape: Any, *troubles: Trouble, **synonyms: tuple[str, ...]) -> Vocabulary:
        grid = int(shape[0]), int(shape[1])
        return Vocabulary(tuple(map(move, moves.split())), troubles, (), ("row", "column"), synonyms, grid)

    def _straight(self, obs: Any, row: int, column: int) -> int:
        """The move that an agent trained on an empty grid makes towards a square, counted from 0."""
        here = self.features(obs)
        across, down = column + 1 - here["column"], row + 1 - here["row"]
        direction = "right" if across > 0 else "left" if across < 0 else "down" if down > 0 else "up"
        return self.vocabulary.action_numbers[f"move {direction}"]


class FrozenLake(_GridTask):
    def habit(self, obs: Any) -> int:
        return self._straight(obs, *np.argwhere(self.world.desc == b"G")[0])

    def contents(self) -> list[str]:
        ice = "slippery ice" if self.model.chance is not None else "firm ice"
        return [ice, f"{int((self.world.desc == b'H').sum())} holes", "the goal"]

    def shuffled(self, rng: np.random.Generator) -> Task:
        tiles = self.world.desc.copy()
        loose = np.isin(tiles, [b"F", b"H"])
        tiles[loose] = rng.permutation(tiles[loose])
        slippery = self.model.chance is not None
        lake = FrozenLakeEnv(desc=[row.tobytes().decode() for row in tiles], is_slippery=slippery)
        return FrozenLake(lake, self.name, self.vocabulary, self.horizon)

    def _describe(self, plain: Vocabulary) -> Vocabulary:
        hole = Trouble("hole", "outcome", "step into a hole", "I fell into a hole.")
        words: tuple[str, ...] = ("water", "hole in the ice", "pit", "gap", "crack", "thin ice", "broken ice")
        words += ("fall through the ice", "falling through the ice")
        return self._grid("left down right up", self.world.desc.shape, hole, hole=words)

    def _judge(self, state: int, action: int, after: int, reward: float, ended: bool) -> tuple[int, int, int]:
        tile = self.world.desc.flat[after]
        entered = after if after != state else -1
        return (LOST, 0, entered) if tile == b"H" else (WON if tile == b"G" else after, _FINE, entered)


class CliffWalking(_GridTask):
    def habit(self, obs: Any) -> int:
        return self._straight(obs, 3, 11)

    def contents(self) -> list[str]:
        return ["a cliff along the bottom row", "the goal"]

    def _describe(self, plain: Vocabulary) -> Vocabulary:
        cliff = Trouble("cliff", "outcome", "step off the cliff", "I fell off the cliff.")
        words = ("edge", "cliff edge", "edge of the cliff", "ledge", "precipice")
        return self._grid("up right down left", self.world.shape, cliff, cliff=words)

    def _judge(self, state: int, action: int, after: int, reward: float, ended: bool) -> tuple[int, int, int]:
        if reward == -100:  # The walker is put back at the start, so the square of the fall is not `after`.
            return after, 0, state + 1 if state >= 36 else state + 12
        return WON if ended else after, _FINE, after if after != state else -1


class Taxi(_GridTask):
    def __init__(self, world: Any, name: str, vocabulary: Vocabulary, horizon: int) -> None:
        super().__init__(world, name, vocabulary, horizon)
        self.exact = not getattr(world, "fickle_passenger", False)  # `P` leaves out the change of mind.

    def habit(self, obs: Any) -> int:
        row, column, passenger, destination = self.world.decode(int(obs))
        aboard = passenger == 4
        stop = self.world.locs[destination if aboard else passenger]
        return (5 if aboard else 4) if (row, column) == stop else self._straight(obs, *stop)

    def contents(self) -> list[str]:
        return ["walls", "a passenger", "four stops"]

    def _describe(self, plain: Vocabulary) -> Vocabulary:
        troubles = (
            Trouble("wall", "outcome", "drive into a wall", "I drove into a wall."),
            Trouble("empty pick-up", "outcome", "pick up where nobody is waiting", "Nobody was waiting there."),
            Trouble("wrong drop-off", "outcome", "drop off away from the destination", "That was not the place."),
        )
        nobody = ("there is no passenger", "there is nobody", "nobody is there", "nobody is waiting", "no one is there")
        synonyms = {
            "wall": ("barrier", "fence", "hedge"),
            "pick up": ("pickup", "pick up the passenger", "pick the passenger up"),
            "drop off": ("dropoff", "drop off the passenger", "drop the passenger off", "drop the passenger"),
            "empty pick-up": (
                *(f"{wrong} {pick}" for wrong in ("illegal", "wrong") for pick in ("pickup", "pick up")),
                *(f"pick up {when} {empty}" for when in ("when", "where", "if") for empty in nobody),
                "pick up at the wrong place",
            ),
            "wrong drop-off": (
                *(f"{wrong} {drop}" for wrong in ("illegal", "wrong") for drop in ("dropoff", "drop off")),
                *(
                    f"{drop} {at} the wrong {place}"
                    for drop in ("drop off", "drop off the passenger", "drop the passenger off", "drop the passenger")
                    for at in ("at", "in")
                    for place in ("place", "stop", "location", "spot")
                ),
            ),
        }
        jobs = Action("pick up", "Picking up the passenger"), Action("drop off", "Dropping off the passenger")
        actions = (*map(move, ("down", "up", "right", "left")), *jobs)
        return Vocabulary(actions, troubles, (), ("row", "column"), synonyms, (5, 5))

    def _square(self, state: int) -> int:
        return state // 20

    def _judge(self, state: int, action: int, after: int, reward: float, ended: bool) -> tuple[int, int, int]:
        if action < 4:
            entered = self._square(after) if self._square(after) != self._square(state) else -1
            return after, _FINE if self.world.action_mask(state)[action] else 0, entered
        return (WON, _FINE, -1) if ended else (after, 2 if action == 5 else 1 if reward == -10 else _FINE, -1)
