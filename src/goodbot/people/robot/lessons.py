"""How a simulated trainer sets up the room for each behaviour. These follow the guides on the page."""

import math
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import cycle
from typing import TypeAlias

from goodbot.people.robot import wishes
from goodbot.people.robot.trainer import CAREFUL, Manner, RobotTrainer, Waiting
from goodbot.worlds.robot.room import ITEMS, SIDE_M, Room

Range: TypeAlias = tuple[float, float]
Scene: TypeAlias = tuple[Range, Range]
"""The bearings and the distances from which an item's place is drawn."""

_LEFT, _AHEAD, _RIGHT = (0.22, 0.58), (-0.15, 0.15), (-0.58, -0.22)
_NEAR, _FAR, _ANY = (0.35, 0.65), (1.35, 2.1), (0.5, 2.0)
_FOLLOW = [(_AHEAD, _ANY), (_LEFT, _ANY), (_RIGHT, _ANY)]
_FAR_AND_NEAR = [(_AHEAD, _FAR), (_LEFT, _FAR), (_RIGHT, _FAR), (_AHEAD, _NEAR), (_LEFT, _NEAR), (_RIGHT, _NEAR)]
_APPROACH_AND_TURN = [(_AHEAD, _FAR), (_AHEAD, _NEAR), (_LEFT, _FAR), (_AHEAD, _NEAR), (_AHEAD, _FAR), (_AHEAD, _NEAR)]

_SATISFIED_S = 1.1
_PATIENCE_S = 6.0
_FORGIVEN_GLANCES = 1
_ARRIVED_M, _FACING_RAD = 0.6, 0.32
_LURE_S = 15.0
AGAIN, ENOUGH, GREATS, D = 1, 3, 1, 1.5


def robot_trainer(
    room: Room, behaviour: str, seed: int, lesson_s: float = 120, manner: Manner = CAREFUL
) -> RobotTrainer:
    """A trainer of one behaviour, who plans to be done in `lesson_s`."""
    lessons: dict[str, tuple[wishes.Wish, Callable[[RobotTrainer], Waiting]]] = {
        "follow": (wishes.follow, partial(_practise, scenes=_FOLLOW)),
        "push-pull": (wishes.push_pull, partial(_practise, scenes=_FAR_AND_NEAR)),
        "hide": (wishes.hide, partial(_practise, scenes=_FAR_AND_NEAR)),
        "alternate": (wishes.alternate, _each_alone),
        "navigate": (wishes.navigate, partial(_lure, by_s=lesson_s / 2)),
    }
    return RobotTrainer(room, *lessons[behaviour], manner, seed)


def _drill(trainer: RobotTrainer, item: str, scene: Scene) -> Generator[None, None, bool]:
    """Show an item until the robot has got it right for a moment or lost sight of it. True if it needed no help."""
    yield from trainer.show(item, *(trainer.rng.uniform(*span) for span in scene))
    yield from trainer.wait(lambda: trainer.right_for_s >= _SATISFIED_S or not trainer.has_opinion, _PATIENCE_S)
    return trainer.wrong_glances <= _FORGIVEN_GLANCES


def _practise(
    trainer: RobotTrainer,
    scenes: Sequence[Scene],
    item: str = "ball",
    until: Callable[[list[bool]], bool] = lambda _: False,
) -> Waiting:
    """Go round the scenes. One that needed correcting comes back after the next. `until` is given the record so far."""
    queue, record = deque(scenes), list[bool]()
    while not until(record):
        scene = queue.popleft()
        record.append((yield from _drill(trainer, item, scene)))
        queue.insert(len(queue) if record[-1] else AGAIN, scene)


def _each_alone(trainer: RobotTrainer) -> Waiting:
    for item in cycle(ITEMS):
        yield from _practise(trainer, _APPROACH_AND_TURN, item, lambda record: len(record) == len(_APPROACH_AND_TURN))
        yield from trainer.put(item, None)


def _lure(trainer: RobotTrainer, by_s: float) -> Waiting:
    yield from _practise(trainer, _FOLLOW, until=lambda record: sum(record[-ENOUGH:]) == ENOUGH or trainer.now_s >= by_s)
    yield from trainer.put("cylinder", (SIDE_M / 2, SIDE_M / 2 - D))
    yield from trainer.put("ball", (SIDE_M / 2, SIDE_M / 2 - D + 0.15))

    def arrived() -> bool:
        seen = wishes.in_view(trainer.room, "cylinder")
        return seen is not None and seen.distance_m < _ARRIVED_M and abs(seen.bearing_rad) < _FACING_RAD

    while True:
        yield from trainer.restart()
        yield from trainer.wait(lambda: arrived() or not wishes.in_view(trainer.room, "cylinder"), _LURE_S)
        if arrived():
            for _ in range(GREATS):
                trainer.reward()
            yield from trainer.wait(lambda: False, 1.0)
