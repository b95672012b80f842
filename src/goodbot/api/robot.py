"""What `goodbot robot` does beyond `goodbot teach`."""

import secrets
from contextlib import closing
from pathlib import Path
from typing import Any

from goodbot.api.course import Course
from goodbot.worlds.robot.settings import RobotSettings, load_settings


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
