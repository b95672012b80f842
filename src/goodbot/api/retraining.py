"""Going on with a policy's training, on a copy and inside a shield."""

import io
import json
import zipfile
from functools import partial
from typing import Any

import gymnasium as gym

from goodbot.errors import import_extra
from goodbot.learners.base import BaseLearner
from goodbot.learners.policy_files import is_zip, policy_file
from goodbot.learners.registry import make_learner
from goodbot.learners.trained import is_sb3_model
from goodbot.records import Step
from goodbot.workflows.repair.trying import RUNS, Retrain


def retrainer(policy: Any, opened: Any, steps: int) -> Retrain | None:
    """`None` for a policy that does not learn from reward, and for one that needs its `VecNormalize`."""
    if steps and isinstance(opened, BaseLearner) and opened.settings.get("reward_weight"):
        return partial(_go_on_learning, opened, steps)
    live = is_sb3_model(policy)
    if not (steps and (live or is_zip(policy))):
        return None
    saved = io.BytesIO() if live else io.BytesIO(policy_file(policy).read_bytes())
    if live:
        policy.save(saved)
    facts = json.loads(zipfile.ZipFile(saved).read("data"))
    algorithm = type(policy) if live else _algorithm(facts)
    if algorithm is None or facts.get("_last_original_obs") is not None:
        return None
    return partial(_retrain, algorithm, saved.getvalue(), steps)


def _go_on_learning(old: BaseLearner, steps: int, env: gym.Env[Any, Any]) -> Any:
    learner = make_learner(env.observation_space, env.action_space, old.method, **old.settings)
    learner.restore(old.snapshot())
    obs, _ = env.reset(seed=RUNS)
    for _ in range(steps):
        action = learner.act(obs)
        after, reward, terminated, truncated, _ = env.step(action)
        learner.observe(Step(obs, action, float(reward), after, terminated, truncated, None))
        obs = env.reset()[0] if terminated or truncated else after
    return learner


def _algorithm(facts: dict[str, Any]) -> Any:
    """A zip does not name its algorithm, but its policy's module and its settings tell the three apart."""
    module = facts["policy_class"].get("__module__", "")
    if module == "stable_baselines3.dqn.policies":
        return import_extra("stable_baselines3", "deep").DQN
    if module == "stable_baselines3.common.policies" and "cg_max_steps" not in facts:
        return getattr(import_extra("stable_baselines3", "deep"), "PPO" if "clip_range" in facts else "A2C")
    return None


def _retrain(algorithm: Any, saved: bytes, steps: int, env: gym.Env[Any, Any]) -> Any:
    # The seed lies beyond those of the runs on which the result is judged.
    model = algorithm.load(io.BytesIO(saved), env=env, device="cpu", verbose=0, tensorboard_log=None, seed=RUNS)
    return model.learn(steps, reset_num_timesteps=False)
