"""What a person needs in order to teach in an environment: its actions' names, a pace, and what to aim for."""

from typing import Any, NamedTuple

import gymnasium as gym

from goodbot.records import Pace


class Briefing(NamedTuple):
    """An environment may offer any of these as attributes of the same name."""

    action_names: list[str]
    pace: Pace
    instruction: str = ""
    guide: tuple[str, ...] = ()
    has_score: bool = True


_TURNS = Pace(1.5)
_GYMNASIUM = {
    "Acrobot": Briefing(["swing left", "rest", "swing right"], Pace(4), "Help it swing its tip above the line."),
    "Blackjack": Briefing(["stick", "hit"], Pace(0.7), "Help it beat the dealer without passing 21."),
    "CartPole": Briefing(["push left", "push right"], Pace(4), "Help it keep the pole up."),
    "CliffWalking": Briefing(["up", "right", "down", "left"], _TURNS, "Lead it to the cookie, clear of the cliff."),
    "FrozenLake": Briefing(["left", "down", "right", "up"], _TURNS, "Lead it to the goal, clear of the holes."),
    "LunarLander": Briefing(
        ["coast", "left engine", "main engine", "right engine"], Pace(15, 3), "Help it land between the flags."
    ),
    "MountainCar": Briefing(["push left", "coast", "push right"], Pace(30, 6), "Help it rock its way up to the flag."),
    "MountainCarContinuous": Briefing([], Pace(30, 6), "Help it rock its way up to the flag."),
    "Pendulum": Briefing([], Pace(10, 2), "Help it swing up and stay up."),
    "Taxi": Briefing(
        ["down", "up", "right", "left", "pick up", "drop off"], _TURNS, "Help it take the passenger to the building."
    ),
}
_DECISIONS_PER_S = 5
_DECISION_LASTS_S = 0.1
"""In the environment's own time. Repeating an action for longer makes many tasks impossible."""


def briefing_for(env: gym.Env[Any, Any]) -> Briefing:
    """The environment's own attributes, or else what is known of Gymnasium's, or else a guess from its frame rate."""
    world = env.unwrapped
    spec = world.spec
    known = _GYMNASIUM.get(spec.name) if spec and spec.namespace is None else None
    briefing = known or Briefing([], _guess_pace(env.metadata.get("render_fps") or 0))
    if hasattr(world, "get_action_meanings"):
        briefing = briefing._replace(action_names=[name.lower() for name in world.get_action_meanings()])
    offered = {name: env.get_wrapper_attr(name) for name in Briefing._fields if env.has_wrapper_attr(name)}
    briefing = briefing._replace(**offered)
    space = env.action_space
    if not isinstance(space, gym.spaces.Discrete):
        return briefing._replace(action_names=[])
    if len(briefing.action_names) != space.n:
        return briefing._replace(action_names=[f"action {space.start + index}" for index in range(space.n)])
    return briefing


def _guess_pace(render_fps: float) -> Pace:
    if render_fps < 10:
        return _TURNS
    repeat = min(round(render_fps * _DECISION_LASTS_S), 6)
    return Pace(_DECISIONS_PER_S * repeat, repeat)
