"""Compare a learner of your own with COACH under a simulated trainer, then pilot a study of the two with people:

python examples/researcher.py
goodbot study examples/pilot.toml
"""

import gymnasium as gym
import numpy as np

import goodbot
from goodbot.experiments.trials import run_trial
from goodbot.experiments.verdicts import estimate
from goodbot.learners.base import BaseLearner
from goodbot.people.recipes import make_trainer
from goodbot.records import Credit

DELAY_S = 0.2


class Tally(BaseLearner):
    """Adds each press to the action that was on screen a moment before, and takes the action with the best total.

    `BaseLearner` checks the input, which arrives here as a flat vector `x`, and adds saving, undo and `predict`.
    """

    method = "researcher:Tally"

    def __init__(self, observation_space, action_space, seed=0):
        super().__init__(observation_space, action_space, seed)
        self.totals = np.zeros((observation_space.n, action_space.n))
        self.recent = np.zeros((0, 4))  # Each step's number, time, state and action.

    def _probabilities(self, x, allowed):
        totals = np.where(allowed, self.totals[int(x[0])], -np.inf)
        return (totals == totals.max()) / (totals == totals.max()).sum()

    def _act(self, x, allowed):
        return self.rng.choice(len(allowed), p=self._probabilities(x, allowed))

    def _best(self, x, allowed):
        return self._probabilities(x, allowed).argmax()

    def _observe(self, step, x, action, next_x, allowed, next_allowed):
        if step.shown_at_s is not None:
            self.recent = np.vstack([self.recent[-19:], [self.steps_seen, step.shown_at_s, x[0], action]])

    def _hear(self, press):
        numbers, times_s = self.recent[:, :2].T
        meant = self.recent[times_s <= press.at_s - DELAY_S if press.step is None else numbers == press.step]
        if not len(meant):
            return Credit()
        number, _, state, action = meant[-1].astype(int).tolist()
        self.totals[state, action] += press.value
        return Credit(steps=(number,), weights=(1.0,))

    def interrupt(self):
        """It keeps no trace that an episode's end would cut."""

    def _state(self):
        return {"totals": self.totals, "recent": self.recent}

    def _restore(self, arrays, steps_seen):
        self.totals, self.recent = arrays["totals"], arrays["recent"]


def steps_per_episode(method, seed):
    env = gym.make("goodbot/FourRooms-v0")
    learner = goodbot.make_learner(env.observation_space, env.action_space, method, seed=seed)
    trainer = make_trainer(env, "right-or-wrong", seed, preset="real")
    return run_trial(env, learner, trainer, episodes=10, seed=seed).episodes["steps"].mean()


if __name__ == "__main__":
    ours, coach = (np.array([steps_per_episode(each, seed) for seed in range(20)]) for each in (Tally.method, "coach"))
    print("Steps per episode in four rooms with a simulated trainer (mean and 95% interval over 20 seeds):")
    for name, runs in {"tally": ours, "coach": coach, "tally minus coach": ours - coach}.items():
        print(f"  {name}: {estimate(runs)}")
