"""How a simulated trainer sets up the room for each behaviour. These follow the guides on the page."""

from functools import partial
from itertools import cycle

from goodbot.people.robot import wishes
from goodbot.people.robot.trainer import CAREFUL, Manner, RobotTrainer, Waiting
from goodbot.worlds.robot.room import SIDE_M, Room

_LEFT, _AHEAD, _RIGHT = (0.22, 0.58), (-0.15, 0.15), (-0.58, -0.22)
_NEAR, _FAR, _ANY = (0.35, 0.65), (1.35, 2.1), (0.5, 2.0)
_SATISFIED_S = 1.1
_PATIENCE_S = 6.0
_ARRIVED_M, _FACING_RAD = 0.6, 0.32
_LURE_S = 15.0

Range = tuple[float, float]


def robot_trainer(
    room: Room, behaviour: str, seed: int, lesson_s: float = 120, manner: Manner = CAREFUL
) -> RobotTrainer:
    """A trainer of one behaviour, who plans to be done in `lesson_s`."""
    wish, script = {
        "follow": (wishes.follow, _follow),
        "push-pull": (wishes.push_pull, _near_and_far),
        "hide": (wishes.hide, _near_and_far),
        "alternate": (wishes.alternate, _each_alone),
        "navigate": (wishes.navigate, partial(_lure, from_s=lesson_s / 2)),
    }[behaviour]
    return RobotTrainer(room, wish, script, manner, seed)


def _drill(trainer: RobotTrainer, item: str, bearings: Range, distances: Range) -> Waiting:
    """Show an item, and move on when the robot has got it right for a moment or has lost sight of it."""
    yield from trainer.show(item, trainer.rng.uniform(*bearings), trainer.rng.uniform(*distances))
    yield from trainer.wait(lambda: trainer.right_for_s >= _SATISFIED_S or not trainer.has_opinion, _PATIENCE_S)


def _follow(trainer: RobotTrainer, until_s: float = float("inf")) -> Waiting:
    for bearings in cycle([_AHEAD, _LEFT, _RIGHT]):
        if trainer.now_s >= until_s:
            return
        yield from _drill(trainer, "ball", bearings, _ANY)


def _near_and_far(trainer: RobotTrainer) -> Waiting:
    for bearings, distances in zip(cycle([_AHEAD, _LEFT, _RIGHT]), cycle([_FAR, _NEAR])):
        yield from _drill(trainer, "ball", bearings, distances)


def _each_alone(trainer: RobotTrainer) -> Waiting:
    for item in cycle(["ball", "cylinder"]):
        for bearings, distances in [(_LEFT, _FAR), (_AHEAD, _NEAR), (_AHEAD, _FAR), (_RIGHT, _NEAR), (_AHEAD, _FAR)]:
            yield from _drill(trainer, item, bearings, distances)
        yield from trainer.put(item, None)


def _lure(trainer: RobotTrainer, from_s: float) -> Waiting:
    yield from _follow(trainer, from_s)
    yield from trainer.put("cylinder", (SIDE_M / 2, SIDE_M / 2 - 1.5))
    yield from trainer.put("ball", (SIDE_M / 2, SIDE_M / 2 - 1.35))

    def arrived() -> bool:
        seen = wishes.in_view(trainer.room, "cylinder")
        return seen is not None and seen.distance_m < _ARRIVED_M and abs(seen.bearing_rad) < _FACING_RAD

    while True:
        yield from trainer.restart()
        yield from trainer.wait(lambda: arrived() or not wishes.in_view(trainer.room, "cylinder"), _LURE_S)
        if arrived():
            trainer.reward()
            yield from trainer.wait(lambda: False, 1.0)
