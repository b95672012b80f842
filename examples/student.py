"""The three demos with simulated people, in a few seconds. To be the person yourself, run `goodbot`."""

import gymnasium as gym

import goodbot


def run(env, policy):
    """One episode's number of steps, and its last `info`."""
    (obs, _), steps, over = env.reset(seed=0), 0, False
    while not over:
        obs, _, terminated, truncated, info = env.step(policy.predict(obs, deterministic=True)[0])
        steps, over = steps + 1, terminated or truncated
    return steps, info


learner = goodbot.teach("goodbot/FourRooms-v0", trainer="simulated", minutes=3)
steps, _ = run(gym.make("goodbot/FourRooms-v0"), learner)
print(f"Teach: after three minutes with a simulated trainer, it crosses four rooms in {steps} steps.")

shield = goodbot.calibrate("crowd", raters="simulated")
print(f"Calibrate: simulated raters want the robot to keep {shield.limit:.2f} m from people.")

rules = goodbot.repair("salad", say="chop a whole tomato first")
_, info = run(goodbot.Shielded(gym.make("goodbot/Kitchen-v0", kitchen="salad"), rules), rules.policy)
print(f"Repair: told to chop a whole tomato first, it {'delivers the salad' if info['is_success'] else 'fails'}.")
