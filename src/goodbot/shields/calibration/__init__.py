"""Finding, from ratings, the value of a limit that people call fine."""

from goodbot.shields.calibration.calibration import METHODS, Calibration

__all__ = ["METHODS", "Calibration"]
