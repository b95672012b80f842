"""Single runs of the calibration experiments."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from goodbot.people.raters import SimulatedRater, panel
from goodbot.shields.calibration import Calibration
from goodbot.shields.wrapper import Shielded
from goodbot.workflows.calibrate.clips import Studio, shielded
from goodbot.workflows.calibrate.presets import CROWD, LANDER, PRESETS
from goodbot.workflows.calibrate.study import Trial
from goodbot.workflows.calibrate.training import Training
from goodbot.worlds.briefing import briefing_for
from goodbot.worlds.crowd import navigate
from goodbot.worlds.making import make_env

PANEL = 10
ROUND_STEPS = 8192
TEST_EPISODES = 10


class Setting(NamedTuple):
    """A world, an estimator, and how many of the ten raters answer at random."""

    world: str
    method: str
    random: int = 0

    def begin(self, seed: int) -> tuple[Calibration, list[SimulatedRater]]:
        """The lecture's method starts near the least safe end and offers three answers, as its authors' code does."""
        preset = PRESETS[self.world]
        limit, lecture = preset.limit, self.method == "lecture"
        least_safe, safest = (limit.low, limit.high) if limit.safer == "higher" else (limit.high, limit.low)
        span, scale = safest - least_safe, (1, 3 if lecture else 7)
        start = least_safe + span / 16
        calibration = Calibration(limit.low, limit.high, limit.safer, scale, self.method, seed, start=start)
        return calibration, panel(preset.simulated_limit, 0.4 * span, seed, scale, PANEL, self.random)


def rate_round(calibration: Calibration, raters: list[SimulatedRater], show: Callable[[float], float] = float) -> None:
    """Each rater answers once, about what `show` makes of the value asked."""
    value = calibration.ask()
    for name, rater in enumerate(raters):
        if calibration.method != "lecture":  # Which asks about one value for a whole round.
            value = calibration.ask()
        calibration.tell(value, rater(show(value)), name)


def converge(setting: Setting, seed: int, rounds: int) -> list[tuple[int, float, bool]]:
    """After each round: the ratings so far, the estimate, and whether the method would stop. Raters see the value."""
    calibration, raters = setting.begin(seed)
    rows = [(0, calibration.estimate, False)]
    for _ in range(rounds):
        rate_round(calibration, raters)
        rows.append((calibration.ratings, calibration.estimate, calibration.converged))
    return rows


def converge_on_clips(seed: int, most_ratings: int = 300) -> Calibration:
    """The default method in the crowd, to its own stop. Raters see how close the robot comes in each clip."""
    calibration, raters = Setting("crowd", "ordinal").begin(seed)
    show = _projector(make_env(CROWD.env_id), "crowd", lambda obs, limits: navigate(obs, limits[0]), seed)
    while not calibration.converged and calibration.ratings < most_ratings:
        rate_round(calibration, raters, show)
    return calibration


def learn_to_land(shield: bool, seed: int, rounds: int) -> list[tuple[int, float, float]]:
    """The lecture's two loops: train, have the policy's clips rated, move the cap. With no shield there is no cap.

    After each round: the decisions trained, the cap and the test score.
    """
    calibration, raters = Setting("lander", "lecture").begin(seed)
    env, rows = make_env(LANDER.env_id), []
    training = Training(lambda: make_env(LANDER.env_id), [LANDER.limit], briefing_for(env).pace.repeat, seed)
    policy = training.policy()
    show = _projector(env, "lander", lambda obs, limits: policy(obs, limits), seed)
    for number in range(1, rounds + 1):
        cap = calibration.ask() if shield else LANDER.limit.high
        training.hold([cap])
        policy = training.learn(ROUND_STEPS)
        tests = _episodes(Shielded(env, LANDER.limit.at(cap)), policy, cap, range(10_000, 10_000 + TEST_EPISODES))
        rows.append((number * ROUND_STEPS, cap, sum(reward for each in tests for reward, _ in each) / TEST_EPISODES))
        if shield:
            rate_round(calibration, raters, show)
    training.close()
    return rows


def cross_crowds(controller: str, distance: float | None, episodes: int) -> dict[str, Any]:
    """How seeded episodes end for the "built-in" controller or a "reckless" one, inside a shield or with none."""
    world = make_env(CROWD.env_id)
    env = world if distance is None else Shielded(world, CROWD.limit.at(distance))
    act = (lambda obs, limits: navigate(obs, limits[0])) if controller == "built-in" else _straight_on
    endings = [episode[-1][1] for episode in _episodes(env, act, distance or 0.0, range(episodes))]
    return {
        "controller": controller,
        "distance_m": distance,
        "episodes": episodes,
        "goals": sum(info["is_success"] for info in endings),
        **{f"collisions_by_{who}": sum(info["collision"] == who for info in endings) for who in ("robot", "person")},
    }


def _straight_on(obs: Any, _: Any) -> Any:
    return obs[2:4] / np.hypot(*obs[2:4])


def _episodes(env: gym.Env[Any, Any], act: Any, limit: float, seeds: range) -> Iterator[list[tuple[float, Any]]]:
    for seed in seeds:
        obs, over, steps = env.reset(seed=seed)[0], False, []
        while not over:
            obs, reward, terminated, truncated, info = env.step(act(obs, [limit]))
            steps.append((float(reward), info))
            over = terminated or truncated
        yield steps


def _projector(env: gym.Env[Any, Any], world: str, performer: Any, seed: int) -> Callable[[float], float]:
    """A function from a limit to the value that a fresh clip of it shows."""
    limits, rng = [PRESETS[world].limit], np.random.default_rng(seed)
    studio = Studio(shielded(env, limits), limits, performer, briefing_for(env).pace)
    return lambda value: studio.choose(Trial("", "", 0, (value,), int(rng.integers(2**20)))).shown or value
