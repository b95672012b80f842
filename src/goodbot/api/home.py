"""The home page: the three verbs on built-in worlds."""

from contextlib import closing
from os import PathLike
from typing import Any

from goodbot.protocols import Drawable
from goodbot.store.log import Log
from goodbot.web.activity import Activity
from goodbot.web.home import Home
from goodbot.web.server import HOME, Site
from goodbot.worlds.making import make_env


def serve_home(data: str | PathLike[str], port: int | None, browser: bool) -> None:
    """Serve until Ctrl-C. Each demo is imported and made when it is first opened."""
    scenes = {"teach": _scene("FourRooms"), "calibrate": _scene("Crowd"), "repair": _scene("Kitchen")}
    with Log(data) as log:

        def teach(world: str) -> Activity:
            from goodbot.api.course import Course
            from goodbot.api.teaching import teaching_activity

            return teaching_activity(Course(world), log)

        def calibrate() -> Activity:
            from goodbot.api.calibrating import demo_activity

            return demo_activity(log)

        def repair() -> Activity:
            from goodbot.api.repairing import demo_activity

            return demo_activity(log)

        demos = {
            "teach": lambda: teach("goodbot/FourRooms-v0"),
            "calibrate": calibrate,
            "repair": repair,
            "lure": lambda: teach("goodbot/LureRooms-v0"),
            "robot": lambda: teach("goodbot/TurtleBot-v0"),
            "car": lambda: teach("MountainCar-v0"),
        }
        Site({HOME: lambda: Home(scenes), **demos}, log.token, port).serve(browser)


def _scene(world: str) -> dict[str, Any]:
    with closing(make_env(f"goodbot/{world}-v0")) as env:
        env.reset(seed=0)
        assert isinstance(env.unwrapped, Drawable)
        return env.unwrapped.scene()
