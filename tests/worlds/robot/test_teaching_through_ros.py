"""A whole lesson through the link: pixels come and commands go over the WebSocket."""

import time
from contextlib import suppress

import numpy as np

from goodbot import GoodbotError, make_learner
from goodbot.experiments.robot.trials import run_trials
from goodbot.people.robot.lessons import robot_trainer
from goodbot.protocols import as_function
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson
from goodbot.worlds.robot.ros import RosTurtleBot
from goodbot.worlds.robot.settings import RobotSettings
from goodbot.worlds.robot.stand_in import StandIn

HASTE = 3
"""The robot and the lesson both run this much faster than usual, to keep the test short."""


class AttendedRobot(RosTurtleBot):
    """The trainer's hands reach into the stand-in's room."""

    def __init__(self, bridge):
        speeds = {"forward_m_s": 0.3, "turn_rad_s": 1.5, "forward_m_s2": 3, "turn_rad_s2": 15}
        super().__init__(RobotSettings(address=bridge.address, camera_timeout_s=1, **speeds))
        self.room = bridge.room

    def place(self, item, position):
        self.room.place(item, position)
        return self._features

    def reset(self, **arguments):
        self.room.position = (2.5, 2.5)
        start = super().reset(**arguments)
        with suppress(GoodbotError):
            self.release()
        return start


def test_ball_following_is_taught_through_the_link():
    with StandIn() as bridge, AttendedRobot(bridge) as env:
        learner = make_learner(env.observation_space, env.action_space, "coach", **env.learner_settings["coach"])
        simulation = Simulation(Lesson(env, learner, repeat=6), robot_trainer(bridge.room, "follow", 0), 30)
        # Timing differs from run to run, so the lesson goes on until it has worked, as a person's would.
        for until_s in range(30, 301, 15):
            while simulation.now_s < until_s:
                simulation.advance()
                time.sleep(1 / (30 * HASTE))
            env.halt()
            success = np.mean([outcome.passed for outcome in run_trials("follow", as_function(learner), range(10))])
            if success >= 0.9:
                break
    assert success >= 0.9
    assert bridge.rejected == []
