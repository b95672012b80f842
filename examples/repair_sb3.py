"""Repair a Stable-Baselines3 policy after its world has changed: python examples/repair_sb3.py

PPO learns CartPole. Then the pole is swapped for a much longer one, which it drops. There is no model to prove anything
on, so the rule is tried on seeded runs, and a copy of the policy goes on training inside it if it still fails.
"""

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import goodbot

CORRECTION = (
    "Never push left when the pole angular velocity is above 0.2, "
    "and never push right when the pole angular velocity is below -0.2."
)


def changed_cartpole():
    env = gym.make("CartPole-v1")
    world = env.unwrapped
    world.length = 2.0
    world.polemass_length = world.masspole * world.length
    return env


def score(policy, env):
    env.reset(seed=1000)  # Starts that the repair has not been tried on.
    return evaluate_policy(policy, Monitor(env), n_eval_episodes=20)[0]


model = PPO("MlpPolicy", "CartPole-v1", seed=0, device="cpu").learn(20_000)
print(f"As trained: {score(model, gym.make('CartPole-v1')):.0f} of 500")
print(f"With the long pole: {score(model, changed_cartpole()):.0f}")

# Leave out `say` to see the failure and answer in the browser.
shield = goodbot.repair(changed_cartpole(), model, say=CORRECTION)
print(f"Repaired: {score(shield.policy, goodbot.Shielded(changed_cartpole(), shield)):.0f}")
