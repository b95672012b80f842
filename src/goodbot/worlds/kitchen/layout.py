"""A kitchen as plain data: where everything is, and what has to be cooked."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

Square = tuple[int, int]
"""(row, column), from 0 at the top left."""
Ingredients = tuple[tuple[str, ...], ...]
"""Each entry lists the items that will do, the usual one first."""

DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
BOARD, OVEN, HATCH = "cutting board", "oven", "delivery hatch"


def neighbours(square: Square) -> Iterator[Square]:
    return ((square[0] + down, square[1] + across) for down, across in DIRECTIONS.values())


@dataclass(frozen=True)
class Layout:
    """One arrangement of a kitchen. Every square that is not `floor` is a counter, which may hold one thing."""

    shape: tuple[int, int]
    start: Square
    floor: frozenset[Square]
    coverings: Mapping[Square, str]
    stations: Mapping[Square, str]
    items: Mapping[Square, str]
    recipes: Mapping[str, Ingredients]
    baked: Mapping[str, Ingredients]

    def routes(self, start: Square) -> dict[Square, Square | None]:
        """Every floor square that can be reached from `start`, nearest first, with the square before it."""
        before: dict[Square, Square | None] = {start: None}
        queue = deque([start])
        while queue:
            here = queue.popleft()
            for square in neighbours(here):
                if square in self.floor and square not in before:
                    before[square] = here
                    queue.append(square)
        return before

    @cached_property
    def in_reach(self) -> frozenset[Square]:
        """The squares that the robot can stand beside."""
        return frozenset(square for here in self.routes(self.start) for square in neighbours(here))

    def shuffled(self, rng: np.random.Generator) -> "Layout":
        """The same room, with its things on other counters and its coverings elsewhere on the floor."""
        rows, columns = self.shape
        counters = sorted((r, c) for r, c in self.in_reach - self.floor if 0 <= r < rows and 0 <= c < columns)
        floor = sorted(self.floor - {self.start})
        moved = {
            square: squares[place]
            for squares in (counters, floor)
            for square, place in zip(squares, rng.permutation(len(squares)), strict=True)
        }
        coverings, stations, items = (
            {moved.get(square, square): name for square, name in placed.items()}
            for placed in (self.coverings, self.stations, self.items)
        )
        return replace(self, coverings=coverings, stations=stations, items=items)


@dataclass(frozen=True)
class Design:
    """A kitchen as the robot was trained in it and as it is now. `chopped` maps each product to what it is cut from."""

    name: str
    training: Layout
    changed: Layout
    orders: tuple[str, ...]
    chopped: Mapping[str, str]
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def drives(self) -> bool:
        """Whether the route matters. If not, the robot finds its own way to each job, which keeps the states few."""
        return bool(self.training.coverings or self.changed.coverings)
