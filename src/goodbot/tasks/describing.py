"""The task of any Gymnasium environment: its own, one made from `P`, or names for its observations and actions."""

from typing import Any

import gymnasium as gym
from gymnasium import spaces
from gymnasium.envs import toy_text as gym_toys

from goodbot.errors import InputError
from goodbot.spaces import column_names, vectorizer
from goodbot.tasks import toy_text
from goodbot.tasks.task import Task
from goodbot.tasks.vocabulary import Action, Vocabulary

_DESCRIBED = {
    gym_toys.FrozenLakeEnv: toy_text.FrozenLake,
    gym_toys.CliffWalkingEnv: toy_text.CliffWalking,
    gym_toys.TaxiEnv: toy_text.Taxi,
}
# Observation and action names, by class, for the environments that come with Gymnasium.
_NAMES = {
    "CartPoleEnv": ("cart position, cart velocity, pole angle, pole angular velocity", "push left, push right"),
    "MountainCarEnv": ("position, velocity", "push left, coast, push right"),
    "AcrobotEnv": (
        "upper cosine, upper sine, lower cosine, lower sine, upper velocity, lower velocity",
        "twist left, coast, twist right",
    ),
    "LunarLander": (
        "x, height, horizontal velocity, vertical velocity, angle, angular velocity, left leg, right leg",
        "coast, fire left engine, fire main engine, fire right engine",
    ),
}
_MOST_FEATURES = 1000


class ObservedTask(Task):
    """A world with no model. Rules can speak only of its actions and of the numbers that it shows."""

    def __init__(self, space: gym.Space[Any], name: str, vocabulary: Vocabulary, horizon: int) -> None:
        self._space, self.name, self.vocabulary, self.horizon = space, name, vocabulary, horizon

    def features(self, obs: Any) -> dict[str, float]:
        names = self.vocabulary.features
        return dict(zip(names, vectorizer(self._space)(obs).tolist(), strict=True)) if names else {}

    def contents(self) -> list[str]:
        return list(self.vocabulary.features)


def describe(env: gym.Env[Any, Any]) -> Task:
    """An environment may offer a whole `task`, or just `P`, `action_names` and `observation_names`."""
    world = env.unwrapped
    plain = shows_its_world(env)
    if plain and isinstance(own := getattr(world, "task", None), Task):
        return own
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(
            f"Rules name actions one by one, so they need a Discrete action space, not {env.action_space}. "
            "Wrap the environment in DiscretizeAction, or bound its actions with an action_limit shield."
        )
    name = env.spec.id if env.spec else type(world).__name__
    horizon = (env.spec and env.spec.max_episode_steps) or Task.horizon
    known_features, known_actions = (
        (names.split(", ") for names in _NAMES[type(world).__name__])
        if plain and type(world).__name__ in _NAMES
        else (None, None)
    )
    first, count = int(env.action_space.start), int(env.action_space.n)
    actions = _names(env, "action_names", known_actions, [f"action {first + number}" for number in range(count)])
    columns = column_names(env.observation_space, "obs")
    features = _names(env, "observation_names", known_features, columns) if len(columns) <= _MOST_FEATURES else []
    vocabulary = Vocabulary(tuple(Action(each, each.capitalize()) for each in actions), features=tuple(features))
    if plain and first == 0 and hasattr(world, "P") and isinstance(env.observation_space, spaces.Discrete):
        return _DESCRIBED.get(type(world), toy_text.TableTask)(world, name, vocabulary, horizon)
    return ObservedTask(env.observation_space, name, vocabulary, horizon)


def _names(env: gym.Env[Any, Any], attribute: str, known: list[str] | None, numbered: list[str]) -> list[str]:
    """The environment's own names, unless a wrapper has changed how many there should be."""
    given = env.get_wrapper_attr(attribute) if env.has_wrapper_attr(attribute) else known
    return list(given) if given is not None and len(set(given)) == len(numbered) else numbered


def shows_its_world(env: gym.Env[Any, Any]) -> bool:
    """Whether observations and actions pass unchanged, so that the inner world's model is true of the whole."""
    world = env.unwrapped
    if (env.observation_space, env.action_space) != (world.observation_space, world.action_space):
        return False
    while isinstance(env, gym.Wrapper):
        if isinstance(env, gym.ObservationWrapper | gym.ActionWrapper):
            return False
        env = env.env
    return True
