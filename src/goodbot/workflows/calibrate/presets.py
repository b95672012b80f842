"""The lecture's two calibrations."""

from typing import NamedTuple

from goodbot.workflows.calibrate.clips import Performer
from goodbot.workflows.calibrate.study import Limit
from goodbot.worlds.crowd import navigate


class Preset(NamedTuple):
    """A world and its limit, what simulated raters find fine there, and a controller if it needs no training."""

    env_id: str
    limit: Limit
    simulated_limit: float
    controller: Performer | None = None


LANDER = Preset(
    "goodbot/Lander-v0",
    Limit(
        {"kind": "action_limit", "name": "main engine", "index": 0, "high": 1.0},
        0.2,
        1.0,
        "lower",
        "How safely did the lander use its main engine?",
        gauge=lambda info: float(info["executed_action"][0]),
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
        "m",
        gauge=lambda info: float(info["nearest_m"]),
    ),
    simulated_limit=1.0,
    controller=lambda obs, limits: navigate(obs, limits[0]),
)
PRESETS = {"lander": LANDER, "crowd": CROWD}
