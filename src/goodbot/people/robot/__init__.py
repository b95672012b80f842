"""Simulated people who teach the TurtleBot."""

from typing import Any

import gymnasium as gym

from goodbot.people.robot.lessons import robot_trainer
from goodbot.people.robot.trainer import RobotTrainer


def trainer_for(env: gym.Env[Any, Any], seed: int = 0) -> RobotTrainer:
    """The trainer of the simulated robot's guided lesson, or else of ball following."""
    return robot_trainer(env.get_wrapper_attr("room"), env.get_wrapper_attr("behaviour") or "follow", seed)
