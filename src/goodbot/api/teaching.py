"""`goodbot.teach`, and the two ways in which it runs a course: on a page, or simulated to the end."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from os import PathLike
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from goodbot.api.course import Course
from goodbot.errors import InputError
from goodbot.protocols import Learner, Trainer
from goodbot.shields.files import Shields
from goodbot.store import DEFAULT_FOLDER
from goodbot.store.log import Log
from goodbot.workflows.simulate import Simulation

if TYPE_CHECKING:
    from goodbot.web.teach.activity import Teaching

SIMULATED_MINUTES = 10.0


def teach(
    env_or_id: str | gym.Env[Any, Any],
    method: str | None = None,
    policy: Any = None,
    shield: "Shields | None" = None,
    trainer: Any = None,
    *,
    env_args: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    frames_per_s: float | None = None,
    repeat: int | None = None,
    seed: int = 0,
    minutes: float = SIMULATED_MINUTES,
    data: str | PathLike[str] | None = None,
    resume: bool = True,
    port: int | None = None,
    browser: bool = True,
) -> Learner:
    """Teach an agent with good and bad presses, and return the learner.

    With no `trainer`, a person teaches in the browser until they choose Finish or press Ctrl-C. The lesson is logged
    in `data` (`goodbot-data` by default), and the same call continues it unless `resume` is false.

    `trainer` is a simulated person: a `Trainer`, a function or policy whose actions it should want, or "simulated"
    for the world's own. It teaches for `minutes` of simulated time, and is logged only if `data` is given.

    `policy` is a trained policy to correct, `shield` limits what the agent may do, and `settings` go to the method.
    """
    course = Course(env_or_id, method, policy, shield, env_args or {}, settings or {}, frames_per_s, repeat, seed)
    with closing(course), ExitStack() as stack:
        if trainer is None:
            serve_course(course, stack.enter_context(Log(data or DEFAULT_FOLDER)), None, resume, port, browser)
        else:
            simulated = as_trainer(trainer, course)
            simulate_course(course, stack.enter_context(Log(data)) if data else None, simulated, minutes)
    return course.lesson.learner


def as_trainer(trainer: Any, course: Course) -> Trainer:
    """The simulated person that `teach`'s `trainer` argument stands for."""
    if hasattr(trainer, "watch"):
        given: Trainer = trainer
        return given
    if trainer != "simulated" and not (callable(trainer) or hasattr(trainer, "predict")):
        raise InputError(f'A trainer is "simulated", a Trainer, or a function or policy to imitate, not {trainer!r}.')
    if course.name == "goodbot/TurtleBot-v0" and trainer == "simulated":
        from goodbot.people import robot

        return robot.trainer_for(course.env, course.seed)
    from goodbot.people import presets

    return presets.trainer_for(course.env, course.seed, target=None if trainer == "simulated" else trainer)


def teaching_activity(course: Course, log: Log, trainer: Trainer | None = None, resume: bool = True) -> "Teaching":
    """The teaching page's activity for a course."""
    from goodbot.web.teach.activity import Sitting, Teaching

    def sit(resume: bool) -> Sitting:
        live = course.begin_live(log, trainer, resume=resume)
        assert course.stored is not None
        return Sitting(live, course.stored, course.briefing)

    return Teaching(sit(resume), lambda: sit(resume=False), course.methods(), course.choose_method)


def serve_course(
    course: Course, log: Log, trainer: Trainer | None, resume: bool, port: int | None, browser: bool
) -> None:
    """Serve the teaching page until the person is done."""
    from goodbot.web.server import Site

    site = Site({"teach": lambda: teaching_activity(course, log, trainer, resume)}, log.token, port)
    site.serve(browser)


def simulate_course(course: Course, log: Log | None, trainer: Trainer, minutes: float) -> None:
    """Have a simulated trainer teach a new lesson, as fast as it can be computed."""
    if not 0 < minutes < float("inf"):
        raise InputError(f"A simulated lesson lasts more than 0 minutes, not {minutes}.")
    with closing(course.begin(log, simulated=True)) as lesson:
        simulation = Simulation(lesson, trainer, course.pace.frames_per_s)
        simulation.run(seconds=60 * minutes)
        simulation.finish()
