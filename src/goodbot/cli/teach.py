"""`goodbot teach`."""

import json
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from goodbot.cli.options import (
    DEFAULT_DATA,
    GETTING_READY,
    Data,
    EnvArg,
    Json,
    New,
    NoBrowser,
    Policy,
    Port,
    Seed,
    Setting,
    assignments,
    require_writable,
    working,
)
from goodbot.errors import InputError

if TYPE_CHECKING:
    from goodbot.api.course import Course

Method = Annotated[str | None, typer.Option(metavar="M", help="heed (the default), coach, tamer, ... or module:Class.")]
Shield = Annotated[Path | None, typer.Option(metavar="FILE", help="A shield that limits what the agent may do.")]
Simulated = Annotated[bool, typer.Option("--simulated", help="Let a simulated trainer teach.")]
Minutes = Annotated[float, typer.Option(metavar="N", help="Lesson time, with --simulated --no-browser.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Where to save the policy; by default beside the log.")]


def command(
    env: Annotated[str, typer.Argument(metavar="ENV", help="A Gymnasium id, or module:Class for your own.")],
    method: Method = None,
    policy: Policy = None,
    shield: Shield = None,
    env_arg: EnvArg = None,
    setting: Setting = None,
    frames_per_s: Annotated[float | None, typer.Option(metavar="N", help="Environment steps a second.")] = None,
    repeat: Annotated[int | None, typer.Option(metavar="N", help="Environment steps that a decision lasts.")] = None,
    simulated: Simulated = False,
    minutes: Minutes = 10,
    watch: Annotated[bool, typer.Option("--watch", help="Serve the page even with --simulated --no-browser.")] = False,
    out: Out = None,
    as_json: Json = False,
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

        course = Course(env, method, policy, shield, *arguments, frames_per_s, repeat, seed)
    serving: dict[str, Any] = {"new": new, "data": data, "port": port, "no_browser": no_browser, "watch": watch}
    run_course(course, simulated=simulated, minutes=minutes, out=out, as_json=as_json, **serving)


def run_course(
    course: "Course",
    *,
    simulated: bool,
    minutes: float,
    out: Path | None,
    as_json: bool,
    new: bool,
    data: Path,
    port: int | None,
    no_browser: bool,
    watch: bool = False,
) -> None:
    """Teach a course as the command's options ask, save the policy and print the result."""
    from goodbot.api.teaching import as_trainer, serve_course, simulate_course
    from goodbot.learners.policy_files import policy_file
    from goodbot.store.log import Log

    with closing(course):
        require_writable(out)
        corrected = _corrected_files(course)
        if out and out.resolve() in (policy_file(file).resolve() for file in corrected):
            raise InputError(f"{out} is the policy being corrected, which the result needs. Choose another --out.")
        trainer = as_trainer("simulated", course) if simulated else None
        with Log(data) as log:
            if trainer is not None and no_browser and not watch:
                with working("A simulated trainer is teaching"):
                    simulate_course(course, log, trainer, minutes)
            else:
                serve_course(course, log, trainer, not new, port, not no_browser)
        assert course.stored is not None
        progress, number = course.lesson.progress, course.stored.facts.id
        path = out or data / f"lesson-{number}.safetensors"
        progress.learner.save(path)
        result: dict[str, Any] = {
            "lesson": number,
            "simulated": simulated,
            "presses": len(progress.presses),
            "steps": progress.steps,
            "minutes": progress.time_s / 60,
            "on_its_own": _on_its_own(course) if simulated else None,
            "policy": str(path),
            "corrects": corrected,
        }
    if as_json:
        print(json.dumps(result | {"on_its_own": result["on_its_own"] and result["on_its_own"]._asdict()}))
    else:
        _print(result)


def _on_its_own(course: "Course") -> Any:
    """The learner's mean score or, since the robot has no reward, how it does in its lesson's test."""
    from goodbot.workflows.evaluate import evaluate

    if course.name == "goodbot/TurtleBot-v0":
        from goodbot.experiments.robot.trials import try_unseen

        return try_unseen(course.env.unwrapped, course.lesson.learner)
    return evaluate(course.env, course.lesson.learner, seed=course.seed + 1)


def _corrected_files(course: "Course") -> list[str]:
    """The files of the trained policy that the lesson's own file is of no use without."""
    from goodbot.learners.policy_files import is_correction

    return [str(file) for file in course.policy or () if course.corrects and not is_correction(file)]


def _print(result: dict[str, Any]) -> None:
    label = " (simulated trainer)" if result["simulated"] else ""
    presses = f"{result['presses']} {'press' if result['presses'] == 1 else 'presses'}"
    print(
        f"Lesson {result['lesson']}{label}: {presses} over {result['steps']} steps and {result['minutes']:.1f} minutes."
    )
    if result["on_its_own"]:
        print(result["on_its_own"])
    if result["corrects"]:
        both = " ".join(f"--policy {file}" for file in (*result["corrects"], result["policy"]))
        print(f"This corrects another policy, so keep both, and give both to any command: {both}")
    print(f"Policy: {result['policy']}")
