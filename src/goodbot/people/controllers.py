"""What a simulated trainer wants in Gymnasium's classic worlds: a plain rule that does each task."""

import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from goodbot.tasks.describing import shows_its_world


def balance(obs: Any) -> int:
    """CartPole: push the way that the pole is falling, and a little towards where the cart is going."""
    position, velocity, angle, spin = obs
    return int(0.05 * position + 0.15 * velocity + angle + 0.35 * spin > 0)


def rock(obs: Any) -> int:
    """MountainCar: push the way that it is moving."""
    return 2 if obs[1] > 0 else 0


def swing(obs: Any) -> int:
    """Acrobot: twist against the upper link's swing, and with the lower one's."""
    return 2 if obs[5] - obs[4] > 0 else 0


def swing_up(obs: Any) -> list[float]:
    """Pendulum: near the top, push back against the lean. Elsewhere, bring its energy to that of standing up."""
    height, lean, spin = obs
    if height > 0.85:
        return [math.copysign(2, -(lean + 0.25 * spin))]
    return [math.copysign(2, spin * (1 - height - spin**2 / 30))]


_CONTROLLERS: dict[str, Callable[[Any], Any]] = {
    "Acrobot": swing,
    "CartPole": balance,
    "MountainCar": rock,
    "MountainCarContinuous": lambda obs: [rock(obs) - 1.0],
    "Pendulum": swing_up,
}


def controller_for(env: gym.Env[Any, Any]) -> Callable[[Any], Any] | None:
    """The rule for one of these worlds, unless a wrapper has changed what it shows or takes."""
    spec = env.unwrapped.spec
    is_classic = type(env.unwrapped).__module__.startswith("gymnasium.envs.classic_control")
    return _CONTROLLERS.get(spec.name) if spec and is_classic and shows_its_world(env) else None
