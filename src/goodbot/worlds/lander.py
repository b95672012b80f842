"""Gymnasium's continuous lunar lander, with a scene that shows how hard the main engine burns."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

from goodbot.errors import import_extra
from goodbot.records import Pace

WIDTH, HEIGHT = 20.0, 40 / 3
TIME_LIMIT = 1000


def engine_power(action: float) -> float:
    """The main engine's share of full power: off up to action 0, then from a half to all. 85% is action 0.7."""
    return (min(action, 1.0) + 1) / 2 if action > 0 else 0.0


def make_lander(render_mode: str | None = None, **options: Any) -> gym.Env[Any, Any]:
    """`LunarLander-v3` with continuous actions. Physics and rewards are unchanged; `action[0]` is the main engine."""
    import_extra("Box2D", "box2d")
    from gymnasium.envs.box2d import LunarLander

    lander = LunarLander(render_mode, continuous=True, **options)
    return _Lander(lander)


class _Lander(gym.Env[Any, Any]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012
    pace = Pace(50, repeat=3)
    instruction = "The lander should come down gently between the flags."

    def __init__(self, lander: Any) -> None:
        self._lander = lander
        self.observation_space, self.action_space = lander.observation_space, lander.action_space
        self.render_mode = lander.render_mode
        self._action: Any = np.zeros(2)
        self._steps = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._lander.np_random = self.np_random
        self._action, self._steps = np.zeros(2), 0
        obs, info = self._lander.reset(options=options)
        return obs, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        obs, reward, terminated, _, info = self._lander.step(action)
        self._action = action
        self._steps += 1
        return obs, float(reward), terminated, self._steps >= TIME_LIMIT, info

    def render(self) -> Any:
        return self._lander.render()

    def close(self) -> None:
        self._lander.close()

    def scene(self) -> dict[str, Any]:
        """The ground, the pad, the lander's three bodies and what its engines are doing."""
        lander, side = self._lander, float(self._action[1])
        ground = [lander.sky_polys[0][0], *(polygon[1] for polygon in lander.sky_polys)]
        bodies = [[body.transform * corner for corner in body.fixtures[0].shape.vertices] for body in lander.drawlist]
        return {
            "kind": "lander",
            "width": WIDTH,
            "height": HEIGHT,
            "ground": _from_top(ground),
            "pad": _from_top([(lander.helipad_x1, lander.helipad_y), (lander.helipad_x2, lander.helipad_y)]),
            "bodies": [_from_top(corners) for corners in bodies],
            "centre": _from_top([lander.lander.position])[0],
            "angle": round(lander.lander.angle, 3),
            "power": round(engine_power(float(self._action[0])), 3),
            "side": round(side, 2) if abs(side) > 0.5 else 0,
        }


def _from_top(points: Any) -> list[list[float]]:
    return [[round(float(x), 3), round(HEIGHT - float(y), 3)] for x, y in points]
