"""Your own environment and Stable-Baselines3 policy: correct a habit, calibrate a limit, forbid an action, deploy.

The people here are simulated. Leave out `trainer`, `raters` or `say`, and that step opens a page for a real one.
It writes its files in the current folder.
"""

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO

import goodbot
from goodbot.people.raters import panel

DOORWAY, WET_FROM, END = (4, 6), 9, 12


class Aisle(gym.Env):
    """A cart drives past a doorway to the end of an aisle. Where the floor is wet, it skids if it runs."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    observation_space, observation_names = gym.spaces.Box(0, END, (1,)), ("position",)
    action_space, action_names = gym.spaces.Discrete(5), ("creep", "walk", "trot", "run", "sprint")

    def __init__(self, wet=False):
        self.wet = wet

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(0, 1)
        return np.float32([self.position]), {}

    def step(self, action):
        skids = self.wet and self.position > WET_FROM and action >= 3
        self.position = min(self.position + 0.125 * (action + 1), END)
        arrived = self.position == END and not skids
        return np.float32([self.position]), (action - 4) / 4, skids or arrived, False, {"is_success": arrived}

    def render(self):
        picture = np.full((120, 640, 3), 235, np.uint8)
        picture[:30, 20 + 50 * DOORWAY[0] : 20 + 50 * DOORWAY[1]] = (240, 170, 60)
        picture[50:90, round(50 * self.position) :][:, :40] = (59, 91, 219)
        return picture


PPO("MlpPolicy", Aisle(), n_steps=256, seed=0, device="cpu").learn(2000).save("cart.zip")

# 1. It sprints past the doorway. The trainer wants it to walk there, and has no opinion elsewhere.
corrected = goodbot.teach(
    Aisle(), policy="cart.zip", trainer=lambda obs: 1 if DOORWAY[0] < obs[0] < DOORWAY[1] else None, minutes=3
)
corrected.save("corrected.safetensors")

# 2. What top speed do people find safe?
top_speed = goodbot.calibrate(
    Aisle(),
    policy=corrected,
    shield={"kind": "action_limit", "name": "top speed", "high": 4},
    raters=panel(limit=3.8, reach=-0.6, seed=0),
    low=1,
    high=4,
    safer="lower",
)

# 3. The floor has been mopped, and the cart skids.
rules = goodbot.repair(
    goodbot.Shielded(Aisle(wet=True), top_speed), corrected, say="never run or sprint when the position is above 8.5"
)
goodbot.save_shield([top_speed, rules], "shields.json")

# 4. Deployment needs the three files, and no server.
policy = goodbot.load_learner("corrected.safetensors", policy="cart.zip")
env = goodbot.Shielded(Aisle(wet=True), goodbot.load_shield("shields.json"))
arrivals, at_doorway = 0, []
for seed in range(20):
    (obs, _), over = env.reset(seed=seed), False
    while not over:
        beside_it = DOORWAY[0] < obs[0] < DOORWAY[1]
        obs, _, over, _, info = env.step(policy.predict(obs, deterministic=True)[0])
        at_doorway += [info["executed_action"] <= 1] * int(beside_it)
    arrivals += info["is_success"]
print(f"Arrived in {arrivals} of 20 runs, and walked for {np.mean(at_doorway):.0%} of its steps at the doorway.")
counts = env.interventions()
for rule, count in counts.by_rule.items():
    print(f"Stepped in on {count} of {counts.steps} steps: {rule}")
