"""Learners by name."""

from importlib import import_module
from os import PathLike
from typing import Any

from gymnasium import Space
from gymnasium.spaces import Box

from goodbot.errors import InputError, one_line, suggestion
from goodbot.learners.files import read_file, unpack
from goodbot.learners.trained import check_spaces, is_zip, open_policy
from goodbot.spaces import rebuild

METHODS = {
    "heed": "heed.learner:Heed",
    "coach": "coach:Coach",
    "tamer": "tamer:Tamer",
    "infrequent-tamer": "tamer:InfrequentTamer",
    "q-learning": "q_learning:QLearning",
    "sarsa": "sarsa:Sarsa",
    "actor-critic": "actor_critic:ActorCritic",
    "tamer-rl": "tamer_rl:TamerRL",
    "advise": "advise:Advise",
    "sabl": "sabl:Sabl",
    "i-sabl": "sabl:InferringSabl",
    "deep-tamer": "deep.tamer:DeepTamer",
    "deep-coach": "deep.coach:DeepCoach",
}
DEFAULT_METHOD = "heed"


def learner_class(method: str) -> Any:
    """The class behind a method's name, or behind `module:Class` for a user's own."""
    if method in METHODS:
        module, name = METHODS[method].split(":")
        return getattr(import_module(f"goodbot.learners.{module}"), name)
    if ":" not in method:
        raise InputError(f"There is no method {method!r}. {suggestion(method, [*METHODS, 'module:Class'])}")
    module, _, name = method.partition(":")
    try:
        return getattr(import_module(module), name)
    except Exception as error:
        raise InputError(f"Cannot import the learner {method!r} ({one_line(error)}). Check the path.") from error


def make_learner(
    observation_space: Space[Any],
    action_space: Space[Any],
    method: str | None = None,
    policy: Any = None,
    seed: int = 0,
    **settings: Any,
) -> Any:
    """A new learner. A user's own class is called as `Class(observation_space, action_space, seed=seed, **settings)`.

    `policy` is where to start. The path of a goodbot learner of this method goes on learning. Heed corrects any other:
    a Stable-Baselines3 zip or model, a pair of that and its `VecNormalize`, or an object with `predict`.
    """
    method = method or DEFAULT_METHOD
    if _is_goodbot_file(policy):
        policy = load_learner(policy)
        if policy.method == method:
            check_spaces(policy, observation_space, action_space)
            if changed := [name for name, value in settings.items() if policy.settings.get(name) != value]:
                raise InputError(f"A saved learner keeps its settings. Leave out {', '.join(changed)}.")
            policy.new_lesson()
            return policy
    if policy is not None:
        if method != "heed":
            raise InputError(f"The method {method!r} cannot start from this policy. Leave the method out to use Heed.")
        settings["policy"] = policy
    continuous = method == "coach" and isinstance(action_space, Box)
    kind = learner_class("goodbot.learners.gaussian_coach:GaussianCoach" if continuous else method)
    return kind(observation_space, action_space, seed=seed, **settings)


def load_learner(path: str | PathLike[str], policy: Any = None) -> Any:
    """The learner that `save` wrote. A correction also needs the `policy` that it was taught on.

    A file never chooses what is imported, so it must hold a built-in method.
    """
    contents = read_file(path)
    header, _ = unpack(contents, str(path))
    if header.method not in METHODS:
        raise InputError(
            f"{path} holds the method {header.method!r}, which this goodbot does not have. "
            "Upgrade, or build that learner yourself and pass the file's bytes to its restore."
        )
    if _is_goodbot_file(policy):
        # A learner that went on from a file has all of that file within it.
        policy = load_learner(policy) if hasattr(header, "policy_hash") else None
    spaces = rebuild(header.observation_space), rebuild(header.action_space)
    learner = make_learner(*spaces, header.method, policy, header.seed, **header.settings)
    learner.restore(contents)
    return learner


def load_policy(path: str | PathLike[str]) -> Any:
    """An object with `predict`, from a goodbot learner's file or a trusted Stable-Baselines3 zip."""
    return open_policy(path) if is_zip(path) else load_learner(path)


def _is_goodbot_file(policy: Any) -> bool:
    return isinstance(policy, str | PathLike) and not is_zip(policy)
