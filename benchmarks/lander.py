"""CPU time until a lander policy scores 200 under the 85% engine cap: goodbot's inner loop beside plain SB3 settings.

Both sides are judged alike, every 20,000 or so steps of training: the mean score of the likeliest actions, in 20
episodes with fixed seeds, off the clock. goodbot's one policy is trained for every cap from 60% to 100% power at once.
"""

import time

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from targets import Targets, arguments

import goodbot
from goodbot.workflows.calibrate.presets import LANDER
from goodbot.workflows.calibrate.training import Training

CAP, GOAL = 0.7, 200


def capped():
    return goodbot.Shielded(gym.make("LunarLander-v3", continuous=True), LANDER.limit.at(CAP))


def score(act):
    env, total = capped(), 0.0
    for seed in range(10_000, 10_020):
        obs, over = env.reset(seed=seed)[0], False
        while not over:
            obs, reward, terminated, truncated, _ = env.step(act(obs))
            total, over = total + reward, terminated or truncated
    return total / 20


def ours(seed):
    training = Training(lambda: gym.make(LANDER.env_id), [LANDER.limit], repeat=3, seed=seed)
    while True:
        policy = training.learn(20_480)
        yield lambda obs, policy=policy: policy(obs, [CAP])


def baseline(seed):
    settings = {"n_steps": 1024, "batch_size": 64, "n_epochs": 4, "gamma": 0.999, "gae_lambda": 0.98, "ent_coef": 0.01}
    model = PPO("MlpPolicy", make_vec_env(capped, 16, seed), seed=seed, device="cpu", **settings)
    while True:
        model.learn(16_384, reset_num_timesteps=False)
        yield lambda obs: model.predict(obs, deterministic=True)[0]


def race(runner, give_up_s):
    """CPU seconds spent training, and the score then: 200 or more, unless time ran out."""
    spent_s, reached = 0.0, -np.inf
    while reached < GOAL and spent_s < give_up_s:
        began = time.process_time()
        act = next(runner)
        spent_s += time.process_time() - began
        reached = score(act)
    return spent_s, reached


def main():
    parser = arguments(__doc__)
    parser.add_argument("--patience", type=float, default=4, help="stop the baseline at this many times our time")
    options = parser.parse_args()
    torch.set_num_threads(1)
    targets = Targets()
    for seed in range(1 if options.quick else 3):
        our_s, our_score = race(ours(seed), 300)
        targets.at_least(f"seed {seed}: goodbot's score after {our_s:.1f} CPU seconds", our_score, GOAL)
        their_s, their_score = race(baseline(seed), options.patience * our_s)
        targets.note(f"seed {seed}: the baseline's score after {their_s:.1f} CPU seconds", their_score)
        bound = "" if their_score >= GOAL else " (an upper bound: the baseline was stopped short of 200)"
        targets.at_most(f"seed {seed}: share of the baseline's time{bound}", our_s / their_s, 1 / 3)
    targets.finish()


if __name__ == "__main__":
    main()
