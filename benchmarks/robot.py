"""The robot's speed: a simulated step, a real camera's picture, and the 30 Hz loop."""

import asyncio
import json
import tempfile
import time

import numpy as np
from targets import Targets, arguments

from goodbot.api.robot import robot_course
from goodbot.people.robot import trainer_for
from goodbot.store.log import Log
from goodbot.web.teach.metronome import Metronome
from goodbot.web.teach.view import View
from goodbot.workflows.simulate import Simulation
from goodbot.worlds.robot import messages
from goodbot.worlds.robot.camera import Camera
from goodbot.worlds.robot.features import Vision
from goodbot.worlds.robot.room import Room
from goodbot.worlds.robot.turtlebot import jpeg_text


def timed_ms(work, repeats):
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times)


def simulated_step(targets, seconds):
    for method in ("coach", None):
        course = robot_course("alternate", None, method=method)
        simulation = Simulation(course.begin(None), trainer_for(course.env), 30)
        simulation.run(seconds=5)
        times = timed_ms(simulation.advance, 30 * seconds)
        name = f"camera, features, {method or 'the default learner'} and trainer"
        targets.at_most(f"{name}: mean step", times.mean(), 1, "ms")
        targets.note(f"{name}: p99 step", np.percentile(times, 99), "ms")


def real_picture(targets):
    room, vision = Room(), Vision()
    room.place("ball", room.point_at(0.3, 1.5))
    for width, height in [(640, 480), (1920, 1080)]:
        text = json.dumps({"data": jpeg_text(Camera(0, width, height).picture(room, 0.0))})
        times = timed_ms(lambda text=text: vision.features(messages.picture(json.loads(text))), 200)
        name = f"features from a message with a {width}x{height} JPEG ({len(text) // 1000} kB): median"
        if width == 640:
            targets.at_most(name, np.median(times), 5, "ms")
        else:
            targets.note(name, np.median(times), "ms")


async def lateness_ms(live, view, seconds):
    """Pace a lesson as the teaching page does, with each frame's message built and everything logged."""
    loop, late_ms = asyncio.get_running_loop(), []
    due = loop.time()

    def beat():
        nonlocal due
        late_ms.append(1000 * (loop.time() - due))
        live.beat(loop.time())
        json.dumps(view.frame()[0])
        due = max(due + 1 / 30, loop.time())
        return 1 / 30

    metronome = Metronome(beat)
    live.start()
    metronome.start()
    await asyncio.sleep(seconds)
    metronome.stop()
    return late_ms


def steady_pace(targets, seconds):
    course = robot_course("alternate", None)
    with tempfile.TemporaryDirectory() as folder, Log(folder) as log:
        live = course.begin_live(log, trainer_for(course.env), resume=False)
        late_ms = asyncio.run(lateness_ms(live, View(live.lesson, course.briefing), seconds))
    targets.at_least(f"frames a second over {seconds} s of teaching", len(late_ms) / seconds, 29.9)
    targets.at_most("p99 lateness", np.percentile(late_ms, 99), 5, "ms")


quick = arguments(__doc__).parse_args().quick
targets = Targets()
simulated_step(targets, 60 if quick else 600)
real_picture(targets)
steady_pace(targets, 5 if quick else 600)
targets.finish()
