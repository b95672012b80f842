"""Calibrate a shield of your own, in an environment of your own: how fast may a cart pass a doorway?

python examples/own_shield.py               # rate clips in the browser
python examples/own_shield.py --simulated   # simulated raters, who find 1.2 m/s fine
"""

import sys

import gymnasium as gym
import numpy as np

import goodbot
from goodbot.people.raters import panel
from goodbot.shields.shield import Objection

LENGTH_M, DOOR_M, TOP_SPEED, STEP_S = 10.0, 6.0, 3.0, 0.05


class Corridor(gym.Env):
    """The observation is the cart's position, and the action its speed."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / STEP_S)}  # noqa: RUF012
    observation_space = gym.spaces.Box(0, LENGTH_M, (1,))
    action_space = gym.spaces.Box(0, TOP_SPEED, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(0, 1)
        return np.float32([self.position]), {}

    def step(self, action):
        self.position = min(self.position + float(action[0]) * STEP_S, LENGTH_M)
        return np.float32([self.position]), -STEP_S, self.position == LENGTH_M, False, {}

    def render(self):
        picture = np.full((160, 640, 3), 235, np.uint8)
        door, cart = round(60 * DOOR_M) + 20, round(60 * self.position) + 20
        picture[:40] = (74, 82, 102)
        picture[:40, door - 30 : door + 30] = (240, 170, 60)
        picture[70:110, cart - 20 : cart + 20] = (59, 91, 219)
        return picture


class SlowAtTheDoor(goodbot.Shield):
    """`limit` is the number that is calibrated."""

    name, limit = "speed at the door", TOP_SPEED

    def check(self, obs, action):
        if abs(obs[0] - DOOR_M) < 1 and action[0] > self.limit:
            return Objection(self.name, [self.limit])
        return None


if __name__ == "__main__":
    shield = goodbot.calibrate(
        Corridor(),
        policy=lambda obs: [TOP_SPEED],  # Leave this out, and PPO trains one inside the shield.
        shield=SlowAtTheDoor(),
        raters=panel(limit=1.2, reach=-1.0, seed=0) if "--simulated" in sys.argv else None,
        low=0.3,
        high=2.8,
        safer="lower",
        question="How safely did the cart pass the doorway?",
    )
    print(f"Nine answers in ten call {shield.limit:.2f} m/s fine or safer.")
    env = goodbot.Shielded(Corridor(), shield)
