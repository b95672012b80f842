"""What `goodbot robot` does beyond `goodbot teach`."""

import random
import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from goodbot.api.course import Course
from goodbot.worlds.robot.room import SIDE_M
from goodbot.worlds.robot.settings import RobotSettings, load_settings

_BALL_STAYS_S = 5.0


def robot_course(behaviour: str | None, robot: Path | None, **options: Any) -> Course:
    """A guided lesson, on the simulator or on the real robot that a file describes. `options` go to `Course`."""
    if robot is None:
        return Course("goodbot/TurtleBot-v0", env_args={"behaviour": behaviour}, **options)
    return Course("goodbot/RosTurtleBot-v0", env_args={"behaviour": behaviour, "settings": str(robot)}, **options)


def pick_colours(path: Path, port: int | None = None, browser: bool = True) -> RobotSettings:
    """Serve the colour-picking page until the person is done, and return the settings as they then are."""
    from goodbot.web.colours import ColourPicking
    from goodbot.web.server import Site
    from goodbot.worlds.robot.link import Link

    with closing(Link(load_settings(path), listen_only=True)) as link:
        link.wait_for_view()
        picking = ColourPicking(link, path)
        Site({"colours": lambda: picking}, secrets.token_urlsafe(16), port).serve(browser)
    return picking.settings


def serve_stand_in(port: int, announce: Callable[[str], None]) -> None:
    """Play a robot until Ctrl-C. Nobody can reach into its room, so the ball moves by itself every few seconds."""
    from goodbot.worlds.robot.stand_in import StandIn

    with StandIn(port=port) as bridge, suppress(KeyboardInterrupt):
        announce(bridge.address)
        room = bridge.room
        while True:
            time.sleep(_BALL_STAYS_S)
            if max(abs(coordinate - SIDE_M / 2) for coordinate in room.position) > 1:
                room.position = (SIDE_M / 2, SIDE_M / 2)
            room.place("ball", room.point_at(random.uniform(-0.5, 0.5), random.uniform(0.5, 1.8)))
