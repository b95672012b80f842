"""Which method learns best from pictures, and so should be the default for them. Each has its default settings."""

import gymnasium as gym
import numpy as np
from targets import Targets, arguments

import goodbot
from goodbot.people.presets import ATTENTIVE
from goodbot.people.trainer import SimulatedTrainer
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson

METHODS, CHECKPOINTS = (None, "deep-tamer", "deep-coach"), (100, 300)
CELLS, PIXELS = 8, 6
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])


class Fetch(gym.Env):
    """A red square should approach a green one, on a noisy ground. The green one may move between episodes."""

    observation_space = gym.spaces.Box(0, 255, (CELLS * PIXELS, CELLS * PIXELS, 3), np.uint8)
    action_space = gym.spaces.Discrete(len(MOVES))

    def __init__(self, goal_moves, noise):
        self._goal_moves, self._noise = goal_moves, noise

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._agent, goal = self.np_random.integers(CELLS, size=(2, 2))
        self._goal, self._steps = goal if self._goal_moves else np.array([5, 2]), 0
        return self._picture(), {}

    def step(self, action):
        self._agent, self._steps = (self._agent + MOVES[action]).clip(0, CELLS - 1), self._steps + 1
        return self._picture(), 0.0, bool((self._agent == self._goal).all()), self._steps >= 12, {}

    def _picture(self):
        cells = np.zeros((CELLS, CELLS, 3), np.uint8)
        cells[(*self._agent, 0)] = cells[(*self._goal, 1)] = 150
        ground = self.np_random.integers(0, self._noise, self.observation_space.shape, np.uint8)
        return cells.repeat(PIXELS, 0).repeat(PIXELS, 1) + ground


def opinion(picture, action):
    agent, goal = (np.array(divmod(picture[::PIXELS, ::PIXELS, colour].argmax(), CELLS)) for colour in (0, 1))
    return 0.0 if (agent == goal).all() else 1.0 if MOVES[action] @ (goal - agent) > 0 else -1.0


def right_share(env, method, seed):
    """The share of right actions in unseen pictures, averaged over the checkpoints."""
    pictures = np.array([env.reset(seed=1000 + each)[0] for each in range(150)])
    learner = goodbot.make_learner(env.observation_space, env.action_space, method, seed=seed)
    trainer = SimulatedTrainer(lambda step, _: opinion(step.obs, step.action), ATTENTIVE._replace(error_rate=0.1), seed)
    simulation, opinions = Simulation(Lesson(env, learner, seed=seed), trainer, 2), []
    for presses in CHECKPOINTS:
        simulation.run(presses=presses)
        opinions += filter(None, map(opinion, pictures, learner.predict(pictures, deterministic=True)[0]))
    return 100 * np.mean(np.array(opinions) > 0)


def main():
    seeds, targets = range(1 if arguments(__doc__).parse_args().quick else 3), Targets()
    worlds = {"fixed goal": Fetch(False, 10), "fixed goal, noisy": Fetch(False, 100), "moving goal": Fetch(True, 10)}
    shares = np.zeros((len(METHODS), len(worlds)))
    for row, method in enumerate(METHODS):
        for column, (name, env) in enumerate(worlds.items()):
            shares[row, column] = np.mean([right_share(env, method, seed) for seed in seeds])
            targets.note(f"{method or 'the default'}, {name}", shares[row, column], "% right")
    default, *others = shares.mean(axis=1)
    targets.at_least("the default's lead over the better deep method", default - max(others), 0, "points")
    targets.finish()


if __name__ == "__main__":
    main()
