"""`goodbot replay`."""

from pathlib import Path
from typing import Annotated

import typer

from goodbot.cli.options import DEFAULT_DATA, Data, Policy, Setting, assignments


def command(
    method: Annotated[
        str | None, typer.Option(metavar="M", help="The method to train; by default each lesson's own.")
    ] = None,
    lesson: Annotated[list[int] | None, typer.Option(metavar="N", help="Only this lesson. May be repeated.")] = None,
    policy: Policy = None,
    setting: Setting = None,
    data: Data = DEFAULT_DATA,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the policies.")] = Path("goodbot-replay"),
) -> None:
    """Train a method on recorded lessons, and save a policy for each."""
    from goodbot.api.replaying import replay, try_alone

    for each in replay(data, method, lessons=lesson or (), policy=policy, settings=assignments(setting, "--setting")):
        facts = each.facts
        path = out / f"lesson-{facts.id}-{(method or facts.settings['method']).rpartition(':')[2]}.safetensors"
        each.learner.save(path)
        who = "simulated trainer" if facts.simulated else facts.participant
        about = ", ".join(filter(None, [facts.world, who, f"taught with {facts.settings['method']}"]))
        print(f"Lesson {facts.id} ({about}): {each.presses} presses over {each.steps} steps. Policy: {path}")
        if evaluation := try_alone(each):
            print(f"  {evaluation}", flush=True)
