"""Teach, calibrate and repair RL agents and robots with human feedback."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from goodbot.worlds import register_worlds

if TYPE_CHECKING:
    from goodbot.api.calibrating import calibrate
    from goodbot.api.repairing import repair
    from goodbot.api.teaching import teach
    from goodbot.errors import GoodbotError
    from goodbot.learners.registry import load_learner, make_learner
    from goodbot.records import Press, Step
    from goodbot.shields.calibration import Calibration
    from goodbot.shields.files import load_shield, save_shield
    from goodbot.shields.shield import Shield
    from goodbot.shields.wrapper import Shielded
    from goodbot.workflows.calibrate.limit import Limit

__version__ = "0.1.0"

__all__ = [
    "Calibration",
    "GoodbotError",
    "Limit",
    "Press",
    "Shield",
    "Shielded",
    "Step",
    "calibrate",
    "load_learner",
    "load_shield",
    "make_learner",
    "repair",
    "save_shield",
    "teach",
]

# Each name is imported on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "Calibration": "shields.calibration",
    "GoodbotError": "errors",
    "Limit": "workflows.calibrate.limit",
    "Press": "records",
    "Shield": "shields.shield",
    "Shielded": "shields.wrapper",
    "Step": "records",
    "calibrate": "api.calibrating",
    "load_learner": "learners.registry",
    "load_shield": "shields.files",
    "make_learner": "learners.registry",
    "repair": "api.repairing",
    "save_shield": "shields.files",
    "teach": "api.teaching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'goodbot' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"goodbot.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__


register_worlds()
