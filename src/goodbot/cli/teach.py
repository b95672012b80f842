"""`goodbot teach`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from goodbot.cli.options import DEFAULT_DATA, GETTING_READY, Data, NoBrowser, Port, Seed, assignments, working

if TYPE_CHECKING:
    from goodbot.api.course import Course
    from goodbot.protocols import Learner

Method = Annotated[str | None, typer.Option(metavar="M", help="heed (the default), coach, tamer, ... or module:Class.")]
Policy = Annotated[Path | None, typer.Option(metavar="FILE", help="A goodbot or Stable-Baselines3 policy to correct.")]
Shield = Annotated[Path | None, typer.Option(metavar="FILE", help="A shield that limits what the agent may do.")]
Simulated = Annotated[bool, typer.Option("--simulated", help="Let a simulated trainer teach.")]
New = Annotated[bool, typer.Option("--new", help="Start a new lesson, even if there is one to resume.")]
Minutes = Annotated[float, typer.Option(metavar="N", help="Lesson time, with --simulated --no-browser.")]


def command(
    env: Annotated[str, typer.Argument(metavar="ENV", help="A Gymnasium id, such as MountainCar-v0 or module:Id.")],
    method: Method = None,
    policy: Policy = None,
    shield: Shield = None,
    env_arg: Annotated[list[str] | None, typer.Option(metavar="K=V", help="An argument of the environment.")] = None,
    setting: Annotated[list[str] | None, typer.Option(metavar="K=V", help="A setting of the method.")] = None,
    fps: Annotated[float | None, typer.Option(metavar="N", help="Environment steps a second.")] = None,
    repeat: Annotated[int | None, typer.Option(metavar="N", help="Environment steps that a decision lasts.")] = None,
    simulated: Simulated = False,
    minutes: Minutes = 10,
    watch: Annotated[bool, typer.Option("--watch", help="Serve the page even with --simulated --no-browser.")] = False,
    new: New = False,
    seed: Seed = 0,
    data: Data = DEFAULT_DATA,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Teach an agent by pressing good or bad while it acts."""
    arguments = assignments(env_arg, "--env-arg"), assignments(setting, "--setting")
    with working(GETTING_READY):
        from goodbot.api.course import Course

        course = Course(env, method, policy, shield, *arguments, fps, repeat, seed)
    run_course(
        course, simulated=simulated, minutes=minutes, new=new, data=data, port=port, no_browser=no_browser, watch=watch
    )


def run_course(
    course: "Course",
    *,
    simulated: bool,
    minutes: float,
    new: bool,
    data: Path,
    port: int | None,
    no_browser: bool,
    watch: bool = False,
) -> None:
    """Teach a course as the command's options ask, save the policy and print the result."""
    from goodbot.api.teaching import as_trainer, serve_course, simulate_course
    from goodbot.store.log import Log

    with closing(course):
        trainer = as_trainer("simulated", course) if simulated else None
        with Log(data) as log:
            if trainer is not None and no_browser and not watch:
                with working("A simulated trainer is teaching"):
                    simulate_course(course, log, trainer, minutes)
            else:
                serve_course(course, log, trainer, not new, port, not no_browser)
        assert course.stored is not None
        progress, number = course.lesson.progress, course.stored.facts.id
        presses = f"{len(progress.presses)} {'press' if len(progress.presses) == 1 else 'presses'}"
        label = " (simulated trainer)" if simulated else ""
        print(f"Lesson {number}{label}: {presses} over {progress.steps} steps and {progress.time_s / 60:.1f} minutes.")
        if simulated:
            print(_on_its_own(course, progress.learner))
        path = data / f"lesson-{number}.safetensors"
        progress.learner.save(path)
        if getattr(progress.learner, "policy", None):
            print(f"This corrects another policy, so load it with load_learner(path, policy={str(course.policy)!r}).")
        print(f"Policy: {path}")


def _on_its_own(course: "Course", learner: "Learner") -> object:
    """The learner's mean score or, since the robot has no reward, how it does in its lesson's test."""
    from goodbot.experiments.robot.trials import describe_success
    from goodbot.workflows.evaluate import evaluate
    from goodbot.worlds.robot.simulated import SimulatedTurtleBot

    if isinstance(world := course.env.unwrapped, SimulatedTurtleBot):
        return describe_success(world, learner)
    return evaluate(course.env, learner, seed=course.seed + 1)
