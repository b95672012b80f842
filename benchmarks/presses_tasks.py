"""The tasks of the presses benchmark. Their paces, budgets and thresholds were fixed before any tuning."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.box2d.lunar_lander import heuristic

from goodbot.people.controllers import balance, rock, swing


class Task(NamedTuple):
    """A policy is good if `needed` of `episodes` greedy episodes pass `succeeded(return, terminated)` in `frames`."""

    env_id: str
    frames_per_s: float
    repeat: int
    budget: int
    target: Callable | None  # None: any action on a shortest path is right
    frames: int
    episodes: int
    needed: int
    succeeded: Callable
    held_out: bool = False


def land(obs):
    return int(heuristic(bare_env("LunarLander-v3"), obs))


def finished(_total, terminated):
    return terminated


TASKS = {
    "four rooms": Task("goodbot/FourRooms-v0", 2, 1, 1000, None, 30, 1, 1, finished),
    "Taxi": Task("Taxi-v4", 2, 1, 4000, None, 30, 20, 15, finished),
    "MountainCar": Task("MountainCar-v0", 30, 3, 600, rock, 200, 5, 4, finished),
    "CartPole": Task("CartPole-v1", 5, 1, 600, balance, 200, 5, 4, lambda _, terminated: not terminated),
    "LunarLander": Task("LunarLander-v3", 15, 3, 1000, land, 400, 5, 3, lambda total, _: total >= 100),
    "Acrobot": Task("Acrobot-v1", 5, 1, 600, swing, 150, 5, 4, finished, held_out=True),
    "CliffWalking": Task("CliffWalking-v1", 1, 1, 500, None, 20, 1, 1, finished, held_out=True),
}


@cache
def bare_env(env_id, purpose="for tests"):
    """One environment for each purpose, without the wrappers that cost more than its physics."""
    return gym.make(env_id).unwrapped


@cache
def best_actions(env_id):
    """For each state of a deterministic finite world, which actions are optimal, by value iteration."""
    model = bare_env(env_id).P
    outcomes = np.array([[model[s][a][0] for a in sorted(model[s])] for s in sorted(model)], dtype=float)
    after, reward, ended = outcomes[..., 1].astype(int), outcomes[..., 2], outcomes[..., 3]
    q = np.zeros_like(reward)
    for _ in range(500):
        q = reward + 0.95 * (1 - ended) * q.max(axis=1)[after]
    return q > q.max(axis=1, keepdims=True) - 1e-9


def is_right(task, obs, action):
    return action == task.target(obs) if task.target else bool(best_actions(task.env_id)[obs, action])


def is_good(task, policy, seed):
    """Test a policy on fresh episodes, stopping as soon as the verdict is certain."""
    passed = failed = 0
    while passed < task.needed and failed <= task.episodes - task.needed:
        if _episode_succeeds(task, policy, seed * task.episodes + passed + failed):
            passed += 1
        else:
            failed += 1
    return passed == task.needed


def _episode_succeeds(task, policy, seed):
    env = bare_env(task.env_id)
    obs, _ = env.reset(seed=seed)
    total, terminated = 0.0, False
    for frame in range(task.frames):
        if frame % task.repeat == 0:
            action = policy(obs)
        obs, reward, terminated, _, _ = env.step(action)
        total += reward
        if terminated:
            break
    return task.succeeded(total, terminated)
