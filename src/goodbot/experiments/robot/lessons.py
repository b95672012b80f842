"""One simulated lesson on the robot, followed by its success test."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from goodbot.experiments.robot.trials import HELD, Outcome, run_trials
from goodbot.learners.registry import make_learner
from goodbot.people.robot.lessons import robot_trainer
from goodbot.people.robot.trainer import CAREFUL, Manner
from goodbot.protocols import as_function
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson
from goodbot.worlds.robot.simulated import SimulatedTurtleBot

LESSON_S = {"follow": 120, "push-pull": 120, "hide": 120, "alternate": 180, "navigate": 120}


class Condition(NamedTuple):
    """Who teaches which learner, for what share of `LESSON_S`. `settings` add to the world's own for the method."""

    name: str
    method: str | None
    time_share: float = 1.0
    manner: Manner = CAREFUL
    settings: Mapping[str, Any] = {}
    env_args: Mapping[str, Any] = HELD


class Result(NamedTuple):
    """What a lesson cost and what came of it."""

    teaching_s: float
    presses: int
    scene_changes: int
    outcomes: list[Outcome]

    @property
    def success(self) -> float:
        """The share of trials passed."""
        return sum(outcome.passed for outcome in self.outcomes) / len(self.outcomes)


def teach_and_test(condition: Condition, behaviour: str, seed: int, trials: int, test: str | None = None) -> Result:
    """Teach a behaviour through the teaching loop, then run its test, or that of another behaviour."""
    env = SimulatedTurtleBot(behaviour, **condition.env_args)
    settings = {**env.learner_settings.get(condition.method or "", {}), **condition.settings}
    learner = make_learner(env.observation_space, env.action_space, condition.method, seed=seed, **settings)
    teaching_s = LESSON_S[behaviour] * condition.time_share
    trainer = robot_trainer(env.room, behaviour, seed, teaching_s, condition.manner)
    simulation = Simulation(Lesson(env, learner, seed=seed), trainer, env.pace.frames_per_s)
    simulation.run(seconds=teaching_s)
    simulation.finish()
    starts = range(seed * trials, (seed + 1) * trials)
    outcomes = run_trials(test or behaviour, as_function(learner), starts, condition.env_args)
    return Result(teaching_s, len(simulation.lesson.progress.presses), trainer.scene_changes, outcomes)
