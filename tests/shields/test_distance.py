import gymnasium as gym
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import goodbot


@given(st.integers(0, 10**6), st.floats(0.5, 3), st.integers(1, 12))
def test_a_robot_that_chases_people_never_gets_closer_than_allowed(seed, distance, people):
    env = goodbot.Shielded(gym.make("goodbot/Crowd-v0", people=people), {"kind": "min_distance", "distance": distance})
    obs, world = env.reset(seed=seed)[0], env.unwrapped
    for _ in range(80):
        offsets, before = np.array(world.surroundings()), obs[:2].astype(float)
        obs, _, terminated, truncated, info = env.step(obs[4:6] / np.hypot(*obs[4:6]))
        gaps = np.hypot(*(offsets - (obs[:2] - before)).T)
        assert (gaps >= np.minimum(distance, np.hypot(*offsets.T)) - 1e-5).all()
        assert info["collision"] != "robot"
        if terminated or truncated:
            break


def test_it_slides_along_the_boundary_and_leaves_other_moves_alone():
    class Still(gym.Env):
        observation_space = action_space = gym.spaces.Box(-1, 1, (2,))
        stride_m = 0.1

        def surroundings(self):
            return [(1.05, 0.0)]

    shield = goodbot.Shielded(Still(), {"kind": "min_distance", "distance": 1}).shields[0]
    np.testing.assert_allclose(shield.check(None, np.array([0.8, 0.6])).instead, [0.5, 0.6], atol=1e-4)
    assert shield.check(None, np.array([-1.0, 0.0])) is None
