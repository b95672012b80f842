"""`goodbot robot`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from goodbot.cli.options import DEFAULT_DATA, GETTING_READY, Data, Json, New, NoBrowser, Policy, Port, Seed, working
from goodbot.cli.teach import Method, Minutes, Out, Shield, Simulated, run_course
from goodbot.errors import InputError

command = typer.Typer(help="Teach a camera-driven TurtleBot, simulated or real.", rich_markup_mode=None)

RobotFile = Annotated[Path, typer.Argument(metavar="FILE", help="The robot's settings, such as robot.toml.")]
_BEHAVIOURS = "follow, push-pull, hide, alternate or navigate. Leave it out to teach anything."


@command.command()
def teach(
    behaviour: Annotated[str | None, typer.Argument(metavar="BEHAVIOUR", help=_BEHAVIOURS)] = None,
    robot: Annotated[Path | None, typer.Option(metavar="FILE", help="Teach the real robot in this file.")] = None,
    method: Method = None,
    policy: Policy = None,
    shield: Shield = None,
    simulated: Simulated = False,
    minutes: Minutes = 3,
    out: Out = None,
    as_json: Json = False,
    new: New = False,
    seed: Seed = 0,
    data: Data = DEFAULT_DATA,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Open a guided lesson."""
    if simulated and robot is not None:
        raise InputError("A simulated trainer cannot see a real room. Leave out --simulated or --robot.")
    with working(GETTING_READY):
        from goodbot.api.robot import robot_course

        course = robot_course(behaviour, robot, method=method, policy=policy, shield=shield, seed=seed)
    serving: dict[str, Any] = {"new": new, "data": data, "port": port, "no_browser": no_browser}
    run_course(course, simulated=simulated, minutes=minutes, out=out, as_json=as_json, **serving)


@command.command()
def new(
    file: RobotFile,
    address: Annotated[str, typer.Option(metavar="URL", help="Where rosbridge listens: ws://HOST:9090.")],
) -> None:
    """Write a settings file for a real robot."""
    from goodbot.worlds.robot.settings import RobotSettings, write_settings

    write_settings(file, RobotSettings.checked({"address": address}))
    print(f"Wrote {file} with a TurtleBot 4's topics. Next: goodbot robot check {file}")


@command.command()
def check(file: RobotFile, as_json: Json = False) -> None:
    """Report what a real robot can be seen and heard to do. Nothing moves. Exits 1 if it is not ready."""
    from goodbot.worlds.robot.check import check_robot
    from goodbot.worlds.robot.settings import load_settings

    settings = load_settings(file)
    with working("Listening to the robot"):
        findings = check_robot(settings)
    ready = all(finding.ok is not False for finding in findings)
    if as_json:
        print(json.dumps({"ready": ready, "findings": [finding._asdict() for finding in findings]}))
    else:
        marks = {True: "ok", False: "FAIL", None: "note"}
        print("\n".join(f"{marks[ok]:5} {subject:9} {detail}" for subject, ok, detail in findings))
    raise typer.Exit(0 if ready else 1)


@command.command()
def colours(file: RobotFile, port: Port = None, no_browser: NoBrowser = False) -> None:
    """Pick the two colours on the camera's picture. Nothing moves."""
    from goodbot.api.robot import pick_colours

    settings = pick_colours(file, port, not no_browser)
    print(f"{file}: the ball is {settings.ball_colour} and the cylinder is {settings.cylinder_colour}.")


@command.command("stand-in")
def stand_in(port: Annotated[int, typer.Option(metavar="N", help="The port; 0 takes any free one.")] = 9090) -> None:
    """Play a robot and its rosbridge, to rehearse without hardware."""
    from goodbot.api.robot import serve_stand_in

    serve_stand_in(port, lambda address: print(f"A simulated robot answers at {address} until Ctrl-C.", flush=True))
