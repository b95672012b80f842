"""Social navigation: a robot crosses a square among walking people. Points are complex numbers, in metres."""

from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.records import Pace

WIDTH, HEIGHT = 12.0, 8.0
STEP_S, TIME_LIMIT = 0.05, 800
TOP_SPEED = 1.3
ROBOT_RADIUS, PERSON_RADIUS, GOAL_RADIUS = 0.2, 0.22, 0.4
PERSONAL_SPACE = 0.8


@dataclass(slots=True)
class _Person:
    position: complex
    target: complex
    speed: float
    velocity: complex = 0j


class Crowd(gym.Env[NDArray[np.float32], NDArray[np.float32]]):
    """The action is the robot's velocity as a share of its top speed. Distances are between centres.

    The observation is the robot's position and the goal's offset, then each person's offset and velocity, nearest
    first. People walk between random spots and sidestep whatever is within 0.8 m. Reaching the goal pays 10, a
    collision -10, and each metre of progress 1. `info` has `nearest_m`, `is_success` and `collision`: `None`,
    "robot" if the robot was moving towards the person that it touched, or else "person".
    """

    pace = Pace(1 / STEP_S, repeat=4)
    instruction = "The robot should reach the flag without crowding anyone."
    stride_m = TOP_SPEED * STEP_S

    def __init__(self, people: int = 5, render_mode: None = None) -> None:
        if not isinstance(people, int) or not 1 <= people <= 20:
            raise InputError(f"A crowd has 1 to 20 people, not {people!r}.")
        self.observation_space = gym.spaces.Box(-2 * WIDTH, 2 * WIDTH, (4 + 4 * people,), np.float32)
        self.action_space = gym.spaces.Box(-1, 1, (2,), np.float32)
        self._count = people
        self._people: list[_Person] = []
        self._robot = self._goal = self._move = 0j
        self._steps = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        self._robot, self._goal = (complex(x, self.np_random.uniform(2, HEIGHT - 2)) for x in (1, WIDTH - 1))
        self._people, self._move, self._steps = [], 0j, 0
        while len(self._people) < self._count:
            spot = self._spot()
            if abs(spot - self._robot) > 3 and all(abs(spot - other.position) > 0.7 for other in self._people):
                self._people.append(_Person(spot, self._spot(), self.np_random.uniform(0.5, 1.0)))
        self._steer_people()
        return self._observe(), {}

    def step(self, action: NDArray[np.float32]) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        velocity = complex(float(action[0]), float(action[1]))
        move = velocity / max(1, abs(velocity)) * self.stride_m
        start, end = self._robot, self._robot + move
        self._move = move if 0 <= end.real <= WIDTH and 0 <= end.imag <= HEIGHT else 0j
        self._robot += self._move
        for person in self._people:
            person.position += person.velocity * STEP_S
        self._steer_people()
        self._steps += 1

        obs = self._observe()
        nearest = self._people[0].position
        gap, collision = abs(nearest - self._robot), None
        if gap < ROBOT_RADIUS + PERSON_RADIUS:
            collision = "robot" if gap < abs(nearest - start) - 1e-6 else "person"
        arrived = not collision and abs(self._goal - self._robot) < GOAL_RADIUS
        progress = abs(self._goal - start) - abs(self._goal - self._robot)
        info = {"nearest_m": gap, "is_success": arrived, "collision": collision}
        reward = progress + 10 * (arrived - bool(collision))
        return obs, reward, arrived or bool(collision), self._steps >= TIME_LIMIT, info

    def surroundings(self) -> list[tuple[float, float]]:
        """For a minimum-distance shield: each person's offset now, and where they will be after the next step."""
        offsets = [each.position + each.velocity * s - self._robot for each in self._people for s in (0, STEP_S)]
        return [(offset.real, offset.imag) for offset in offsets]

    def scene(self) -> dict[str, Any]:
        """Positions and velocities. The limit is not drawn, since raters must not see it."""
        people = sorted(self._people, key=lambda person: person.speed)
        return {
            "kind": "crowd",
            "width": WIDTH,
            "height": HEIGHT,
            "goal": _rounded(self._goal),
            "robot": _rounded(self._robot, self._move / STEP_S),
            "people": [_rounded(person.position, person.velocity) for person in people],
            "time": round(self._steps * STEP_S, 2),
        }

    def _spot(self) -> complex:
        return complex(self.np_random.uniform(0.5, WIDTH - 0.5), self.np_random.uniform(0.5, HEIGHT - 0.5))

    def _steer_people(self) -> None:
        for person in self._people:
            while abs(person.target - person.position) < PERSONAL_SPACE:
                person.target = self._spot()
            way = person.target - person.position
            wish = way / abs(way) * person.speed
            for other in (self._robot, *(each.position for each in self._people)):
                if 0 < (gap := abs(away := person.position - other)) < PERSONAL_SPACE:
                    # The sideways part gets two who meet head on past each other.
                    wish += away / gap * (1 + 0.5j) * 8 * (PERSONAL_SPACE - gap)
            person.velocity += (wish / max(1, abs(wish) / person.speed) - person.velocity) * 0.25

    def _observe(self) -> NDArray[np.float32]:
        self._people.sort(key=lambda person: abs(person.position - self._robot))
        points = [self._robot, self._goal - self._robot]
        for person in self._people:
            points += (person.position - self._robot, person.velocity)
        return np.array(points, dtype=np.complex64).view(np.float32)


_CHOICES = np.concatenate([[0], *(speed * np.exp(2j * np.pi * np.arange(24) / 24) for speed in (1, 0.5))])
_HORIZON_S = 2.0


def navigate(obs: NDArray[np.float32], distance: float) -> NDArray[np.float32]:
    """The built-in controller: the velocity nearest the goal's direction that passes everyone at `distance`."""
    points = np.asarray(obs, dtype=np.float32).view(np.complex64)
    robot, goal, offsets, velocities = points[0], points[1], points[2::2], points[3::2]
    heading = goal / (abs(goal) + 1e-6)
    choices = _CHOICES * heading
    closing = choices[:, None] * TOP_SPEED - velocities
    horizon_s = min(_HORIZON_S, abs(goal) / TOP_SPEED + 0.2)
    when_s = np.clip((offsets * closing.conj()).real / (np.abs(closing) ** 2 + 1e-9), 0.15, horizon_s)
    intrusion = np.maximum(distance - np.abs(offsets - closing * when_s), 0) / (when_s + 0.3)
    ahead = robot + choices * 0.3
    outside = (np.abs(ahead.real - WIDTH / 2) > WIDTH / 2) | (np.abs(ahead.imag - HEIGHT / 2) > HEIGHT / 2)
    best = choices[np.argmin(np.abs(choices - heading) + 12 * intrusion.sum(axis=1) + 100 * outside)]
    return np.array([best.real, best.imag], dtype=np.float32).clip(-1, 1)


def _rounded(*points: complex) -> list[float]:
    return [round(part, 3) for point in points for part in (point.real, point.imag)]
