"""Compare a learner of your own with COACH, under a simulated trainer fitted to real people."""

from collections import deque

import gymnasium as gym
import numpy as np

import goodbot
from goodbot.experiments.trials import run_trial
from goodbot.experiments.verdicts import estimate
from goodbot.people.recipes import make_trainer
from goodbot.records import Credit


class Tally:
    """Adds each press to the action that was on screen a moment before, and takes the action with the best total."""

    def __init__(self, observation_space, action_space, seed=0, delay_s=0.2):
        self.totals = np.zeros((observation_space.n, action_space.n))
        self.recent = deque(maxlen=20)
        self.rng = np.random.default_rng(seed)
        self.delay_s = delay_s

    def act(self, obs, mask=None):
        return self.rng.choice(np.flatnonzero(self.totals[obs] == self.totals[obs].max()))

    def observe(self, step):
        self.recent.appendleft(step)

    def hear(self, press):
        step = next((step for step in self.recent if step.shown_at_s <= press.at_s - self.delay_s), self.recent[0])
        self.totals[step.obs, step.action] += press.value
        return Credit()


def steps_per_episode(method, seed):
    env = gym.make("goodbot/FourRooms-v0")
    spaces = env.observation_space, env.action_space
    learner = Tally(*spaces, seed) if method == "tally" else goodbot.make_learner(*spaces, method, seed=seed)
    trainer = make_trainer(env, "right-or-wrong", seed, preset="real")
    return run_trial(env, learner, trainer, episodes=10, seed=seed).episodes["steps"].mean()


if __name__ == "__main__":
    steps = {method: np.array([steps_per_episode(method, seed) for seed in range(20)]) for method in ("tally", "coach")}
    print("Steps per episode in four rooms with a simulated trainer (mean and 95% interval over 20 seeds):")
    for method, runs in steps.items():
        print(f"  {method}: {estimate(runs)}")
    print(f"  tally minus coach: {estimate(steps['tally'] - steps['coach'])}")
