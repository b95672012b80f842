"""One learner taught by one simulated trainer: in the compiled loop where that is possible, else in Python."""

import sys
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs import toy_text
from numpy.typing import NDArray

from goodbot.experiments import compiled_loop as loop
from goodbot.learners.linear import LinearLearner
from goodbot.people.judges import Advantage, Graded, RightOrWrong, TaskReward
from goodbot.people.planning import Evaluation, FiniteWorld
from goodbot.people.trainer import SimulatedTrainer
from goodbot.protocols import Learner, Trainer
from goodbot.records import Pace
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson
from goodbot.worlds.grids import GridWorld

ONE_A_SECOND = Pace(1.0)

_FINITE = (GridWorld, toy_text.FrozenLakeEnv, toy_text.CliffWalkingEnv, toy_text.TaxiEnv)
_TRANSPARENT = (gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker, gym.wrappers.TimeLimit)
_LEARNING = ("act", "observe", "hear", "probabilities", "_act", "_observe", "_hear", "_probabilities")
_NOTHING = np.zeros((0, 0))
_NO_EVALUATION = Evaluation(_NOTHING, np.zeros(0), np.zeros(0, dtype=np.uint32), _NOTHING, np.zeros(0))


class Trial(NamedTuple):
    """`episodes` has the `reward`, `steps` and `presses` of each. The compiled loop can also keep `moments`."""

    episodes: NDArray[Any]
    moments: NDArray[Any]


def run_trial(
    env: gym.Env[Any, Any], learner: Learner, trainer: Trainer, episodes: int, seed: int, pace: Pace = ONE_A_SECOND
) -> Trial:
    """Teach a new learner for some episodes, by the fastest loop that applies."""
    run = run_compiled if can_compile(env, learner, trainer, pace) else run_in_python
    return run(env, learner, trainer, episodes, seed, pace)


def run_in_python(
    env: gym.Env[Any, Any], learner: Learner, trainer: Trainer, episodes: int, seed: int, pace: Pace = ONE_A_SECOND
) -> Trial:
    """The loop that also serves a real person."""
    lesson = Lesson(env, learner, repeat=pace.repeat, seed=seed)
    simulation, progress = Simulation(lesson, trainer, pace.frames_per_s), lesson.progress
    results = np.zeros(episodes, dtype=loop.EPISODE)
    for episode in range(episodes):
        earlier = len(progress.presses)
        simulation.run(episodes=episode + 1)
        results[episode] = (
            progress.episodes[episode].reward,
            progress.episodes[episode].steps,
            len(progress.presses) - earlier,
        )
    return Trial(results, np.zeros(0, dtype=loop.MOMENT))


def is_tabulated(env: gym.Env[Any, Any]) -> bool:
    """Whether an environment does nothing but draw from its model `P`."""
    world = env.unwrapped
    return (
        any(type(world).step is kind.step and type(world).reset is kind.reset for kind in _FINITE)
        and not getattr(world, "fickle_passenger", False)
        and not hasattr(world, "action_masks")
        and all(type(wrapper) in _TRANSPARENT for wrapper in _wrappers(env))
    )


def can_compile(env: gym.Env[Any, Any], learner: Learner, trainer: Trainer, pace: Pace) -> bool:
    """Whether the compiled loop would do exactly what these objects do. A subclass that changes them rules it out."""
    return (
        pace.repeat == 1
        and is_tabulated(env)
        and isinstance(learner, LinearLearner)
        and all(getattr(type(learner), name) is getattr(LinearLearner, name) for name in _LEARNING)
        and learner.steps_seen == 0
        and type(trainer) is SimulatedTrainer
        and type(trainer.judge) in (TaskReward, RightOrWrong, Graded, Advantage)
    )


def run_compiled(
    env: gym.Env[Any, Any],
    learner: Any,
    trainer: Any,
    episodes: int,
    seed: int,
    pace: Pace = ONE_A_SECOND,
    keep: int = 0,
) -> Trial:
    """The compiled loop, for what `can_compile` accepts. It keeps the first `keep` steps as moments."""
    results, moments = np.zeros(episodes, dtype=loop.EPISODE), np.empty(keep, dtype=loop.MOMENT)
    world = _tabulate_world(env, learner, pace)
    learner.steps_seen = loop.run_loop(
        type(learner).observe_kernel,
        type(learner).hear_kernel,
        learner.tables,
        world,
        _tabulate_person(FiniteWorld.of(env), trainer, _is_plain_table(learner, world)),
        np.random.default_rng(seed),
        learner.rng,
        trainer.rng,
        results,
        moments,
    )
    return Trial(results, moments[: learner.steps_seen])


def _wrappers(env: gym.Env[Any, Any]) -> list[Any]:
    return [env, *_wrappers(env.env)] if isinstance(env, gym.Wrapper) else []


def _tabulate_world(env: gym.Env[Any, Any], learner: LinearLearner, pace: Pace) -> loop.World:
    model = FiniteWorld.of(env)
    world: Any = env.unwrapped
    states, actions, _ = model.outcomes.shape
    masks = np.ones((states + 1, actions), dtype=np.bool_)
    if isinstance(world, toy_text.TaxiEnv):
        masks[:-1] = [world.action_mask(state) for state in range(states)]
    values = np.tile(learner.features.values, (states, 1))
    indices = np.zeros(values.shape, dtype=np.uint32)
    for state, obs in enumerate(model.observations):
        learner.features.encode(learner.observations.read(obs), indices, values, state)
    limits = [wrapper._max_episode_steps for wrapper in _wrappers(env) if type(wrapper) is gym.wrappers.TimeLimit]
    time_limit = int(min([getattr(world, "time_limit", sys.maxsize), *limits]))
    starts = np.flatnonzero(world.initial_state_distrib)
    chances = world.initial_state_distrib[starts].astype(np.float64)
    return loop.World(model.outcomes, starts, chances, masks, indices, values, time_limit, float(pace.frames_per_s))


def _is_plain_table(learner: LinearLearner, world: loop.World) -> bool:
    """Whether the policy in state `n` depends on row `n` of the weights alone."""
    own_rows = np.array_equal(world.indices, np.arange(len(world.indices))[:, None])
    return own_rows and learner.layers == 1 and not learner.tables.rule["bias"][0]


def _tabulate_person(model: FiniteWorld, trainer: SimulatedTrainer, is_table: bool) -> loop.Person:
    judge, pending = trainer.judge, np.empty(2**14, dtype=loop.PENDING)
    person = loop.Person(loop.BY_REWARD, _NOTHING, _NO_EVALUATION, _NOTHING, 0.0, trainer.habits, pending)
    if isinstance(judge, Advantage):
        unseen = np.full(judge.evaluation.policy.shape, np.nan) if is_table else _NOTHING
        return person._replace(
            judges_by=loop.BY_ADVANTAGE, evaluation=judge.evaluation, seen_weights=unseen, discount=judge.discount
        )
    if isinstance(judge, RightOrWrong | Graded):
        actions = range(model.outcomes.shape[1])
        opinions = np.array([[judge.opinion(obs, action) for action in actions] for obs in model.observations])
        return person._replace(judges_by=loop.BY_TABLE, opinions=opinions)
    return person
