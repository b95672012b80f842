"""The time that a linear learner takes to act, observe and hear a press, on MountainCar."""

import time

import gymnasium as gym
import numpy as np
from targets import Targets, arguments

import goodbot

OTHERS = ("tamer", "infrequent-tamer", "q-learning", "sarsa", "actor-critic", "tamer-rl", "advise", "sabl", "i-sabl")
DECISIONS_PER_S = 30


def microseconds(method, steps):
    """Every step draws a press, which is spread over the steps of the reaction time. The environment is not timed."""
    env = gym.make("MountainCar-v0")
    learner = goodbot.make_learner(env.observation_space, env.action_space, method)
    obs, _ = env.reset(seed=0)
    spent = np.zeros(steps)
    for number in range(steps):
        now_s = number / DECISIONS_PER_S
        started = time.perf_counter()
        action = learner.act(obs)
        acted = time.perf_counter()
        next_obs, reward, terminated, truncated, _ = env.step(action)
        value = 1.0 if action == (2 if obs[1] > 0 else 0) else -1.0
        stepped = time.perf_counter()
        learner.observe(goodbot.Step(obs, action, reward, next_obs, terminated, truncated, now_s))
        learner.hear(goodbot.Press(value, now_s))
        spent[number] = time.perf_counter() - stepped + acted - started
        obs = env.reset()[0] if terminated or truncated else next_obs
    return 1e6 * spent


def main():
    steps, targets = 2_000 if arguments(__doc__).parse_args().quick else 20_000, Targets()
    coach = microseconds("coach", steps)
    targets.at_most("coach: act, observe and hear, p50", np.median(coach), 50, "µs")
    targets.note("coach: p99", np.percentile(coach, 99), "µs")
    for method in OTHERS:
        targets.note(f"{method}: p50", np.median(microseconds(method, steps)), "µs")
    targets.finish()


if __name__ == "__main__":
    main()
