"""The lecture's three repairs: retraining with and without a shield, beside a checked rule and a new plan."""

from goodbot.experiments.repair.study import reproduce

__all__ = ["reproduce"]
