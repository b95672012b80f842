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
_NEAR, _FAR, _ANY = (0.35, 0.65), (1.35, 2.1), (0.4, 1.8)
_FOLLOW = [(_AHEAD, _ANY), (_LEFT, _ANY), (_RIGHT, _ANY)]
_FAR_AND_NEAR = [(_AHEAD, _FAR), (_LEFT, _FAR), (_RIGHT, _FAR), (_AHEAD, _NEAR), (_LEFT, _NEAR), (_RIGHT, _NEAR)]
_APPROACH_AND_TURN = [(_AHEAD, _FAR), (_AHEAD, _NEAR), (_LEFT, _FAR), (_AHEAD, _NEAR), (_AHEAD, _FAR), (_AHEAD, _NEAR)]

_SATISFIED_S = 1.1
_PATIENCE_S = 6.0
_FORGIVEN_GLANCES = 1
_CYLINDER_AT, _LURE_AT = (SIDE_M / 2, 1.0), (SIDE_M / 2, 1.15)
_FACING_RAD = 0.32
_LURE_S = 15.0
_LURING_S = 28.0
"""Enough to set the room up and lure the robot once from each side."""


def robot_trainer(
    room: Room, behaviour: str, seed: int, lesson_s: float = 120, manner: Manner = CAREFUL
) -> RobotTrainer:
    """A trainer of one behaviour, who plans to be done in `lesson_s`."""
    lessons: dict[str, tuple[wishes.Wish, Callable[[RobotTrainer], Waiting]]] = {
        "follow": (wishes.follow, partial(_practise, scenes=_FOLLOW)),
        "push-pull": (wishes.push_pull, partial(_practise, scenes=_FAR_AND_NEAR)),
        "hide": (wishes.hide, partial(_practise, scenes=_FAR_AND_NEAR)),
        "alternate": (wishes.alternate, _each_alone),
        "navigate": (wishes.navigate, partial(_lure, from_s=lesson_s - _LURING_S)),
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
    drills: float = math.inf,
    until_s: float = math.inf,
) -> Waiting:
    """Go round the scenes. One that needed correcting comes back after the next."""
    queue = deque(scenes)
    while drills > 0 and trainer.now_s < until_s:
        scene = queue.popleft()
        unaided = yield from _drill(trainer, item, scene)
        queue.insert(len(queue) if unaided else 1, scene)
        drills -= 1


def _each_alone(trainer: RobotTrainer) -> Waiting:
    for item in cycle(ITEMS):
        yield from _practise(trainer, _APPROACH_AND_TURN, item, drills=len(_APPROACH_AND_TURN))
        yield from trainer.put(item, None)


def _lure(trainer: RobotTrainer, from_s: float) -> Waiting:
    yield from _practise(trainer, _FOLLOW, until_s=from_s)
    yield from trainer.put("cylinder", _CYLINDER_AT)
    yield from trainer.put("ball", _LURE_AT)

    def arrived() -> bool:
        seen = wishes.in_view(trainer.room, "cylinder")
        return seen is not None and seen.distance_m < wishes.NEAR_M and abs(seen.bearing_rad) < _FACING_RAD

    while True:
        yield from trainer.restart()
        yield from trainer.wait(lambda: arrived() or not wishes.in_view(trainer.room, "cylinder"), _LURE_S)
        if arrived():
            trainer.reward()
            yield from trainer.wait(lambda: False, 1.0)
