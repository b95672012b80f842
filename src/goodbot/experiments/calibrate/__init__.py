"""The lecture's lander and social navigation results, with simulated raters."""

from goodbot.experiments.calibrate.study import reproduce

__all__ = ["reproduce"]
