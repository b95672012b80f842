"""Learners by name."""

from os import PathLike
from pkgutil import resolve_name
from typing import Any

from gymnasium import Space
from gymnasium.spaces import Box

from goodbot.errors import InputError, one_line, suggestion
from goodbot.learners.files import read_file, unpack
from goodbot.learners.policy_files import is_learner_file, split_correction
from goodbot.learners.trained import check_spaces, open_policy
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
        return resolve_name(f"goodbot.learners.{METHODS[method]}")
    if ":" not in method:
        raise InputError(f"There is no method {method!r}. {suggestion(method, [*METHODS, 'module:Class'])}")
    try:
        return resolve_name(method)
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

    `policy` is where to start. A saved goodbot learner of this method goes on learning. Heed corrects anything else
    that `load_policy` opens.
    """
    method = method or DEFAULT_METHOD
    policy, corrected = split_correction(policy)
    if is_learner_file(policy):
        policy = load_learner(policy, corrected)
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
    # A learner that went on from a file has all of that file within it.
    if hasattr(header, "policy_hash"):
        if policy is None:
            raise InputError(
                f"{path} only corrects a trained policy, so give that too: --policy MODEL.zip --policy {path}, or in "
                "Python policy=[model, correction] or load_learner(correction, policy=model)."
            )
        policy, corrected = split_correction(policy)
        policy = load_policy(policy if corrected is None else corrected)
    elif is_learner_file(policy):
        policy = None
    spaces = rebuild(header.observation_space), rebuild(header.action_space)
    learner = make_learner(*spaces, header.method, policy, header.seed, **header.settings)
    learner.restore(contents)
    return learner


def load_policy(policy: Any) -> Any:
    """What any verb's `policy` stands for: a function, or an object with `predict`.

    That is a goodbot learner's file, a trusted Stable-Baselines3 zip or a model, or a list of a model with its
    `VecNormalize`, with the file of a correction of it, or with both. Anything else is returned as it is.
    """
    policy, corrected = split_correction(policy)
    return load_learner(policy, corrected) if is_learner_file(policy) else open_policy(policy)
