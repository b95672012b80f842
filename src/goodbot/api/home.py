"""The home page: the three verbs on built-in worlds."""

import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import import_module
from os import PathLike
from typing import Any

from goodbot.protocols import Drawable
from goodbot.store.log import Log
from goodbot.web.activity import Activity
from goodbot.web.home import Home
from goodbot.web.server import HOME, Site
from goodbot.worlds.making import make_env

LESSONS = {
    "teach": "goodbot/FourRooms-v0",
    "lure": "goodbot/LureRooms-v0",
    "robot": "goodbot/TurtleBot-v0",
    "car": "MountainCar-v0",
}


def serve_home(data: str | PathLike[str], port: int | None, browser: bool) -> None:
    """Serve until Ctrl-C. The demos are imported and compiled while the person reads the page."""
    scenes = {"teach": _scene("FourRooms"), "calibrate": _scene("Crowd"), "repair": _scene("Kitchen")}
    warming = threading.Thread(target=_warm_up, name="goodbot warm-up", daemon=True)
    with Log(data) as log:

        def demo(name: str) -> Activity:
            warming.join()
            if name in LESSONS:
                from goodbot.api.course import Course
                from goodbot.api.teaching import teaching_activity

                return teaching_activity(Course(LESSONS[name]), log)
            from goodbot.api import calibrating, repairing

            return calibrating.demo_activity(log) if name == "calibrate" else repairing.demo_activity(log)

        demos: dict[str, Callable[[], Activity]] = {name: partial(demo, name) for name in (*scenes, *LESSONS)}
        site = Site({HOME: lambda: Home(scenes), **demos}, log.token, port)
        warming.start()
        site.serve(browser)


def _warm_up() -> None:
    from goodbot.api.course import Course

    Course(LESSONS["teach"]).close()
    for verb in ("teaching", "calibrating", "repairing"):
        import_module(f"goodbot.api.{verb}")


def _scene(world: str) -> dict[str, Any]:
    with closing(make_env(f"goodbot/{world}-v0")) as env:
        env.reset(seed=0)
        assert isinstance(env.unwrapped, Drawable)
        return env.unwrapped.scene()
