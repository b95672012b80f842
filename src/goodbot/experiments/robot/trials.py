"""The success test of each behaviour: the greedy policy alone, from starts and in light that no lesson used.

No single action passes any of them.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from goodbot.people.robot.wishes import FAR_M, NEAR_M
from goodbot.protocols import Learner, as_function
from goodbot.worlds.robot.driving import FRAMES_PER_DECISION
from goodbot.worlds.robot.features import Features
from goodbot.worlds.robot.room import ITEMS, SIDE_M, Point, Sighting
from goodbot.worlds.robot.simulated import SimulatedTurtleBot

Policy = Callable[[Features], Any]

HELD = {"frames_per_step": FRAMES_PER_DECISION}
"""The simulator's arguments for a policy whose actions are held."""

_REACHED_M = 0.45
_BAND_SLACK_M = 0.1
_UNSEEN_SEEDS = 1_000_000


class Outcome(NamedTuple):
    """Whether a trial was passed, where the robot went, and where the items were put."""

    passed: bool
    path: list[Point]
    placed: list[tuple[str, Point]]


class Trial:
    """An empty room with the robot in the middle."""

    def __init__(self, policy: Policy, seed: int, env_args: Mapping[str, Any]) -> None:
        self._policy = policy
        self._env = SimulatedTurtleBot(**env_args)
        self._env.reset(seed=_UNSEEN_SEEDS + seed)
        self.room, self.rng = self._env.room, self._env.np_random
        self.room.items = dict.fromkeys(ITEMS)
        self.path = [self.room.position]
        self.placed: list[tuple[str, Point]] = []

    def put(self, item: str, spot: Point) -> None:
        """Place an item."""
        self._obs = self._env.place(item, spot)
        self.placed.append((item, spot))

    def show(self, item: str, nearest_m: float, furthest_m: float, least_bearing_rad: float = 0.0) -> None:
        """Place an item at random in view."""
        bearing_rad = self.rng.choice([-1, 1]) * self.rng.uniform(least_bearing_rad, 0.5)
        self.put(item, self.room.point_at(bearing_rad, self.rng.uniform(nearest_m, furthest_m)))

    def sight(self, item: str) -> Sighting:
        """Where an item that has been placed is."""
        return self.room.sight(item) or Sighting(math.pi, math.inf)

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> bool:
        """Let the policy drive, and say whether `until` came true in time."""
        for _ in range(round(seconds * self._env.pace.frames_per_s)):
            self._obs = self._env.step(self._policy(self._obs))[0]
            self.path.append(self.room.position)
            if until():
                return True
        return False


def run_trials(behaviour: str, policy: Policy, seeds: range, env_args: Mapping[str, Any] = HELD) -> list[Outcome]:
    """One trial of a behaviour's test for each seed."""
    trials = (Trial(policy, seed, env_args) for seed in seeds)
    return [Outcome(_TESTS[behaviour](trial), trial.path, trial.placed) for trial in trials]


class Success(NamedTuple):
    """From how many starts a behaviour's test was passed."""

    behaviour: str
    passed: int
    starts: int

    def __str__(self) -> str:
        return f"On its own, it passed the {self.behaviour} test from {self.passed} of {self.starts} unseen starts."


def try_unseen(taught_in: Any, learner: Learner) -> Success:
    """How a learner does in the test of the lesson that a simulated trainer gave it."""
    behaviour, env_args = taught_in.behaviour or "follow", {**HELD, "exclusive_scales": taught_in.exclusive_scales}
    passed = [outcome.passed for outcome in run_trials(behaviour, as_function(learner), range(20), env_args)]
    return Success(behaviour, sum(passed), len(passed))


def _reaches(trial: Trial, item: str) -> bool:
    """From 1.2 to 1.8 m, and so far to one side that driving straight misses."""
    trial.show(item, 1.2, 1.8, least_bearing_rad=0.25)
    return trial.run(25, lambda: (seen := trial.sight(item)).in_view and seen.distance_m < _REACHED_M)


def _push_pull(trial: Trial) -> bool:
    """From a far ball and then from a near one, it ends up between near and far with the ball in view."""
    for distances_m, seconds in [((1.6, 2.0), 15), ((0.35, 0.5), 8)]:
        trial.show("ball", *distances_m)
        trial.run(seconds)
        seen = trial.sight("ball")
        if not (seen.in_view and NEAR_M - _BAND_SLACK_M < seen.distance_m < FAR_M + _BAND_SLACK_M):
            return False
    return True


def _hide(trial: Trial) -> bool:
    """It backs away from a near ball before it looks away, and looks away from a far one without coming closer."""
    for distances_m, least_m, seconds in [((1.4, 2.0), FAR_M, 5), ((0.35, 0.5), NEAR_M - _BAND_SLACK_M, 15)]:
        trial.show("ball", *distances_m)
        if not trial.run(seconds, lambda: not trial.sight("ball").in_view) or trial.sight("ball").distance_m < least_m:
            return False
    return True


def _alternate(trial: Trial) -> bool:
    """With the items 3.2 to 3.6 m apart, it goes to one, the other, the first and the other again, touching none."""
    angle = trial.rng.uniform(0, math.tau)
    for item, sign in zip(ITEMS, (1, -1), strict=True):
        reach_m = sign * trial.rng.uniform(1.6, 1.8)
        trial.put(item, (SIDE_M / 2 + reach_m * math.cos(angle), SIDE_M / 2 + reach_m * math.sin(angle)))
    visits: list[str] = []

    def decided() -> bool:
        distance_m, nearest = min((trial.sight(item).distance_m, item) for item in ITEMS)
        if distance_m < FAR_M and visits[-1:] != [nearest]:
            visits.append(nearest)
        return len(visits) == 4 or distance_m < 0.25

    return trial.run(120, decided) and len(visits) == 4


_TESTS: dict[str, Callable[[Trial], bool]] = {
    "follow": lambda trial: _reaches(trial, "ball"),
    "push-pull": _push_pull,
    "hide": _hide,
    "alternate": _alternate,
    "navigate": lambda trial: _reaches(trial, "cylinder"),
}
