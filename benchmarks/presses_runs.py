"""One lesson of the presses benchmark: simulated trainers, and the count of presses until the policy stays good."""

import heapq
import json
import math
import random
from typing import NamedTuple

import gymnasium as gym
from presses_tasks import TASKS, bare_env, is_good, is_right

from goodbot import Step, make_learner
from goodbot.people.presets import REAL
from goodbot.people.trainer import Habits, SimulatedTrainer

STREAK = 3


class Person(NamedTuple):
    """Answers about one step a second, or every other step if they are slow. Praise may start lower, or fade."""

    delay_s: float
    delay_spread: float
    error_rate: float
    praise: float = 1.0
    praise_half_life: float = math.inf


PEOPLE = {
    "quick": Person(0.25, 0.3, 0.10),
    "slow, fading": Person(0.8, 0.3, 0.15, praise_half_life=60),
    "careless": Person(0.5, 0.4, 0.25, praise=0.5),
}
TUNING_PEOPLE = ("quick", "slow, fading")
FITTED = "fitted to real logs"


class Result(NamedTuple):
    """A run that never got there has twice the budget as its `presses`, and the time that the budget took."""

    presses: int
    succeeded: bool
    minutes: float
    right_share: float


class BareLesson:
    """A lesson through the learner's public calls alone. It has no log and no checks, which would double its cost."""

    def __init__(self, task, person, learner, seed):
        self._task, self._person, self._learner, self._random = task, person, learner, random.Random(seed)
        rate = min(0.5, task.repeat / task.frames_per_s)
        habits = Habits(rate, rate, person.error_rate, person.delay_s, person.delay_spread) if person else REAL
        self._trainer, self._pending = SimulatedTrainer(self._judge, habits, seed), []
        self._env = bare_env(task.env_id, "for lessons")
        self._limit = gym.spec(task.env_id).max_episode_steps or 200
        self.presses = self.steps = self.right = self.frames = 0
        self._reset(seed)

    @property
    def now_s(self):
        return self.frames / self._task.frames_per_s

    def run(self, presses):
        """Go on until so many presses have been heard in all."""
        while self.presses < presses:
            step = self._step()
            self._learner.observe(step)
            for press in self._trainer.watch(self.steps, step, self._learner):
                heapq.heappush(self._pending, (press.at_s, self._random.random(), press))
            self.steps += 1
            if step.terminated or step.truncated:
                self.frames += 1
                self._reset(None)
            while self._pending and self._pending[0][0] < self.now_s:
                self._learner.hear(heapq.heappop(self._pending)[2])
                self.presses += 1

    def _reset(self, seed):
        self._obs, info = self._env.reset(seed=seed)
        self._mask, self._ends_at = info.get("action_mask"), self.frames + self._limit

    def _step(self):
        obs, mask, shown_at_s, total = self._obs, self._mask, self.now_s, 0.0
        action = self._learner.act(obs, mask)
        for _ in range(self._task.repeat):
            self._obs, reward, terminated, _, info = self._env.step(action)
            self.frames, total = self.frames + 1, total + reward
            if terminated or self.frames >= self._ends_at:
                break
        self._mask = info.get("action_mask")
        return Step(
            obs, action, total, self._obs, terminated, self.frames >= self._ends_at, shown_at_s, mask, self._mask
        )

    def _judge(self, step, _learner):
        """Whether a step was right. More and more of the right ones pass unremarked as praise fades."""
        right, person = is_right(self._task, step.obs, step.action), self._person
        self.right += right
        if not right or person is None:
            return 1.0 if right else -1.0
        return float(self._random.random() < person.praise * max(0.1, 0.5 ** (self.presses / person.praise_half_life)))


def checkpoints(budget):
    """Press counts about 20% apart. The last two lie past the budget, to confirm a success just within it."""
    counts = [round(budget * 1.2**power) for power in range(2, -40, -1)]
    return sorted({count for count in counts if count >= 12} | {4, 6, 8, 10})


def delay_window(habits):
    """Where nine tenths of a trainer's reaction times lie."""
    return [habits.delay_s * math.exp(side * 1.645 * habits.delay_spread) for side in (-1, 1)]


def count_presses(task_name, person_name, method, settings, seed, budget_share=1.0):
    """Teach until the greedy policy is good at `STREAK` checkpoints in a row, and count up to the first of them.

    A baseline whose settings have no `delay_s` is told this trainer's true delay.
    """
    task, person = TASKS[task_name], PEOPLE.get(person_name)
    budget, env = round(task.budget * budget_share), bare_env(task.env_id)
    if method != "heed":
        settings = {"delay_s": delay_window(person or REAL), **settings}
    spaces = env.observation_space, env.action_space
    learner, tested = (make_learner(*spaces, method, seed=seed, **settings) for _ in range(2))
    lesson = BareLesson(task, person, learner, seed)
    counts, minutes, untested, first = checkpoints(budget), [], {}, 0
    for index, count in enumerate(counts):
        lesson.run(count)
        minutes.append(lesson.now_s / 60)
        untested[index] = learner.snapshot()
        # Testing the latest checkpoint first spares the tests of the two before it whenever it fails.
        while untested and (index - first == STREAK - 1 or count >= budget):
            latest, snapshot = untested.popitem()
            tested.restore(snapshot)
            if not is_good(task, greedy(task, tested), 10**6 + seed * 100 + latest):
                first, untested = latest + 1, {}
        if index - first == STREAK - 1:
            return Result(counts[first], True, minutes[first], lesson.right / lesson.steps)
        if first == len(counts) or counts[first] > budget:
            break
    return Result(2 * budget, False, minutes[counts.index(budget)], lesson.right / lesson.steps)


def greedy(task, learner):
    """The learner's best action, within the mask that it is taught with if the task has one."""
    mask_of = getattr(bare_env(task.env_id), "action_mask", lambda _: None)
    return lambda obs: learner.predict(obs, deterministic=True, action_masks=mask_of(obs))[0].item()


class Runs:
    """Runs lessons. Given a file, it keeps their results there so that an interrupted benchmark can go on."""

    def __init__(self, path=None):
        self._path = path
        lines = path.read_text(encoding="utf-8").splitlines() if path and path.exists() else []
        self._known = {json.dumps(key): Result(*result) for key, result in map(json.loads, lines)}

    def __call__(self, *key):
        """The result of `count_presses`."""
        if (name := json.dumps(key)) not in self._known:
            self._known[name] = count_presses(*key)
            if self._path:
                with self._path.open("a", encoding="utf-8") as file:
                    print(json.dumps([key, self._known[name]]), file=file)
        return self._known[name]
