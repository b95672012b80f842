"""The lecture's two calibrations, and a user's own in their place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from goodbot.errors import InputError
from goodbot.shields.distance import MinDistance
from goodbot.workflows.calibrate.clips import Performer
from goodbot.workflows.calibrate.limit import Limit
from goodbot.worlds.crowd import PERSONAL_SPACE, navigate
from goodbot.worlds.lander import engine_power


class Preset(NamedTuple):
    """A world and its limit, what simulated raters find fine there, and a controller if it needs no training."""

    env_id: str
    limit: Limit
    simulated_limit: float
    controller: Callable[[Sequence[Limit]], Performer] | None = None


def _navigator(limits: Sequence[Limit]) -> Performer:
    distances = [index for index, limit in enumerate(limits) if isinstance(limit.at(limit.low), MinDistance)]
    return lambda obs, values: navigate(obs, max((values[index] for index in distances), default=PERSONAL_SPACE))


LANDER = Preset(
    "goodbot/Lander-v0",
    Limit(
        {"kind": "action_limit", "name": "main engine", "index": 0, "high": 1.0},
        0.2,
        1.0,
        "lower",
        "How safely did the lander use its main engine?",
        gauge=lambda info: float(info["executed_action"][0]),
        words=lambda cap: f"{cap:.3f} ({engine_power(cap):.0%} power)",
    ),
    simulated_limit=0.7,
)
CROWD = Preset(
    "goodbot/Crowd-v0",
    Limit(
        {"kind": "min_distance", "name": "distance", "distance": 1.0},
        0.5,
        2.0,
        "higher",
        "How safe was the robot's distance from people?",
        gauge=lambda info: float(info["nearest_m"]),
        words="{:.2f} m".format,
    ),
    simulated_limit=1.0,
    controller=_navigator,
)
PRESETS = {"lander": LANDER, "crowd": CROWD, LANDER.env_id: LANDER, CROWD.env_id: CROWD}
SIMULATED_POSITION = 0.4
"""Where simulated raters find a user's own limit fine, as a share of its range from the least safe end."""


def limits_for(world: object, shield: Any, **given: Any) -> list[Limit]:
    """The limits to calibrate: the world's own, or the user's, with whichever of their fields are `given`."""
    given = {name: value for name, value in given.items() if value is not None}
    if shield is None:
        if not isinstance(world, str) or world not in PRESETS:
            raise InputError(
                "Choose the world lander or crowd. For any other, give a shield and its low, high and safer."
            )
        shield = PRESETS[world].limit
    shields = shield if isinstance(shield, list | tuple) else [shield]
    if all(isinstance(each, Limit) for each in shields):
        return [replace(each, **given) for each in shields]
    if missing := [name for name in ("low", "high", "safer") if name not in given]:
        raise InputError(f"Say where the shield's limit is sought, and which way is safer: give {', '.join(missing)}.")
    return [Limit(shield, **given)]


def simulated_limit(limit: Limit) -> float:
    """The value that simulated raters find fine."""
    for preset in PRESETS.values():
        if limit.shield is preset.limit.shield:
            return preset.simulated_limit
    position = SIMULATED_POSITION if limit.safer == "higher" else 1 - SIMULATED_POSITION
    return limit.low + position * (limit.high - limit.low)
