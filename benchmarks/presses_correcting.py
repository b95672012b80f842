"""Ridding a Stable-Baselines3 policy of a habit in 100 presses, and what that costs it elsewhere.

PPO learns MountainCar under VecNormalize, paid for speed, and so never lets go of the pedal. A simulated trainer, late
and sometimes wrong, objects to that in one part of the track and says nothing about the rest.
"""

import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize
from targets import Targets, arguments

import goodbot
from goodbot.learners.registry import load_policy
from goodbot.people.presets import ATTENTIVE
from goodbot.people.trainer import SimulatedTrainer
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson

ENV, PRESSES, FRAMES_PER_S, EPISODES = "MountainCar-v0", 100, 15, 10
LEFT, RIGHT = 0, 2
HABITS = {
    "driving at the left wall": (lambda obs: obs[0] < -0.85 and obs[1] < 0, LEFT),
    "speeding to the flag": (lambda obs: obs[0] > 0.1, RIGHT),
}


class PaidForSpeed(gym.RewardWrapper):
    def reward(self, reward):
        return reward + 15 * abs(self.unwrapped.state[1])


def train(folder):
    env = VecNormalize(make_vec_env(ENV, 16, seed=0, wrapper_class=PaidForSpeed))
    model = PPO("MlpPolicy", env, n_steps=64, batch_size=256, n_epochs=4, learning_rate=2e-3, seed=0, device="cpu")
    model.learn(40_000).save(folder / "model.zip")
    env.save(folder / "model_vecnormalize.pkl")
    return folder / "model.zip"


def correct(path, is_there, habit, seed):
    env = gym.make(ENV)
    learner = goodbot.make_learner(env.observation_space, env.action_space, policy=path, seed=seed)
    habits = ATTENTIVE._replace(error_rate=0.1)
    trainer = SimulatedTrainer(
        lambda step, _: is_there(step.obs) * (-1.0 if step.action == habit else 1.0), habits, seed
    )
    Simulation(Lesson(env, learner, seed=seed), trainer, FRAMES_PER_S).run(presses=PRESSES, seconds=900)
    return learner


def drive(there, elsewhere, is_there, habit):
    """With one policy where the habit is and another elsewhere: the mean return, and the habit's steps an episode."""
    env, total, lapses = gym.make(ENV), 0.0, 0
    for episode in range(EPISODES):
        obs, over = env.reset(seed=1000 + episode)[0], False
        while not over:
            action = (there if is_there(obs) else elsewhere).predict(obs, deterministic=True)[0].item()
            lapses += is_there(obs) and action == habit
            obs, reward, terminated, truncated, _ = env.step(action)
            total, over = total + reward, terminated or truncated
    return total / EPISODES, lapses / EPISODES


def changed_elsewhere(original, learner, is_there):
    """The share of the original's decisions away from the habit that the learner makes differently."""
    env, changed = gym.make(ENV), []
    for episode in range(3):
        obs, over = env.reset(seed=1000 + episode)[0], False
        while not over:
            ours, theirs = (policy.predict(obs, deterministic=True)[0].item() for policy in (learner, original))
            changed += [] if is_there(obs) else [ours != theirs]
            obs, _, *ends, _ = env.step(theirs)
            over = any(ends)
    return np.mean(changed)


def measure(targets, path, seeds):
    original = load_policy(path)
    for name, habit in HABITS.items():
        score, lapses = drive(original, original, *habit)
        learners = [correct(path, *habit, seed) for seed in range(seeds)]
        scores, left = np.transpose([drive(learner, learner, *habit) for learner in learners])
        away = np.array([drive(original, learner, *habit)[0] for learner in learners])
        targets.note(f"{name}: steps an episode before", lapses)
        targets.at_most("  share of them left", 100 * left.mean() / lapses, 10, f"% (worst {left.max() / lapses:.0%})")
        falls = 100 * (score - away) / abs(score)
        targets.at_most("  fall in return away from it", falls.mean(), 5, f"% (worst {falls.max():.1f}%)")
        changed = [changed_elsewhere(original, learner, habit[0]) for learner in learners]
        targets.note("  decisions changed away from it", 100 * np.mean(changed), "%")
        targets.note("  return before", score)
        targets.note("  return after, everywhere", scores.mean())


def main():
    options, targets = arguments(__doc__).parse_args(), Targets()
    with tempfile.TemporaryDirectory() as folder:
        measure(targets, train(Path(folder)), 1 if options.quick else 5)
    targets.finish()


if __name__ == "__main__":
    main()
