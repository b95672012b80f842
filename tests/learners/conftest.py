"""A simulated person who teaches through the learner's public calls."""

import heapq

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot import Press, Step


class Drift(gym.Env):
    """A point that wanders in a square whatever the agent does, and jumps now and then."""

    observation_space = gym.spaces.Box(-1, 1, (2,))

    def __init__(self, actions=2, jump=0.3):
        self.action_space, self._jump = gym.spaces.Discrete(actions), jump

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.point = self.np_random.uniform(-1, 1, 2).astype(np.float32)
        return self.point, {}

    def step(self, action):
        if self.np_random.random() < self._jump:
            self.reset()
        self.point = (self.point + self.np_random.normal(0, 0.03, 2)).clip(-1, 1).astype(np.float32)
        return self.point, 0.0, False, False, {}


class Classroom:
    """`judge(obs, action)` is what the person would press. They do so about `presses_per_s` times a second, late."""

    def __init__(self, env, judge, seed=0, hz=2.0, delay_s=0.45, spread=0.25, errors=0.1, presses_per_s=1.0, **made):
        self.env = gym.make(env) if isinstance(env, str) else env
        self.learner = goodbot.make_learner(self.env.observation_space, self.env.action_space, seed=seed, **made)
        self.judge, self.events, self.presses, self.steps = judge, [], 0, 0
        self._hz, self._delay_s, self._spread, self._errors = hz, delay_s, spread, errors
        self._rate, self._rng, self._pending = presses_per_s / hz, np.random.default_rng(seed), []
        self._obs = self.env.reset(seed=seed)[0]

    def teach(self, presses=np.inf, steps=np.inf):
        presses, steps = self.presses + presses, self.steps + steps
        while self.presses < presses and self.steps < steps:
            self._step()
        return self.learner

    def presses_until(self, is_good, most):
        """How many more presses it takes until `is_good(learner)` holds three times running, five presses apart."""
        start, streak = self.presses, 0
        while streak < 3 and self.presses - start < most:
            streak = streak + 1 if is_good(self.teach(5)) else 0
        return self.presses - start - 10

    def _step(self):
        obs, now_s, rng = self._obs, self.steps / self._hz, self._rng
        action = self.learner.act(obs)
        self._obs, reward, terminated, truncated, _ = self.env.step(action)
        self.events.append(Step(obs, action, reward, self._obs, terminated, truncated, now_s))
        self.learner.observe(self.events[-1])
        self.steps += 1
        if terminated or truncated:
            self._obs = self.env.reset()[0]
        if rng.random() < self._rate and (value := self.judge(obs, action)):
            at_s = now_s + self._delay_s * np.exp(self._spread * rng.normal())
            heapq.heappush(self._pending, (at_s, -value if rng.random() < self._errors else value))
        while self._pending and self._pending[0][0] < self.steps / self._hz:
            self.events.append(Press(*reversed(heapq.heappop(self._pending))))
            self.learner.hear(self.events[-1])
            self.presses += 1


class Wish:
    """The action that a person wants at each point of the square."""

    POINTS = np.random.default_rng(0).uniform(-1, 1, (100, 2)).astype(np.float32)

    def __init__(self, wanted):
        self.wanted = wanted

    def __call__(self, obs, action):
        return 1.0 if action == self.wanted(obs) else -1.0

    def agreement(self, learner):
        return np.mean(learner.predict(self.POINTS, deterministic=True)[0] == [self.wanted(p) for p in self.POINTS])


@pytest.fixture
def classroom():
    return Classroom


@pytest.fixture
def drift():
    return Drift


@pytest.fixture
def wish():
    return Wish


@pytest.fixture
def diagonal():
    return Wish(lambda obs: int(obs[0] + obs[1] > 0.2))


@pytest.fixture
def replay():
    def play(learner, events):
        for event in events:
            (learner.hear if isinstance(event, Press) else learner.observe)(event)
        return learner

    return play
