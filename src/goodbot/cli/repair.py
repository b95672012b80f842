"""`goodbot repair`."""

import json
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from goodbot.cli.options import (
    DEFAULT_DATA,
    GETTING_READY,
    EnvArg,
    Json,
    New,
    NoBrowser,
    Policy,
    Port,
    assignments,
    require_writable,
    working,
)
from goodbot.errors import InputError

if TYPE_CHECKING:
    from goodbot.workflows.repair.session import Answer, Repair

UNUSED = "What you said was not made a rule. To add one all the same, use goodbot.repair(..., say=...) in Python."
World = Annotated[
    str,
    typer.Argument(metavar="WORLD_OR_FILE", help="salad, cake, coffee, sandwich, a kitchen file or an environment."),
]
Say = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Answer without a page. May be repeated.")]
Shield = Annotated[Path | None, typer.Option(metavar="FILE", help="Earlier rules to build on.")]
Remove = Annotated[list[int] | None, typer.Option(metavar="N", help="Drop the rule with this number, without a page.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Where to save the shield, and any retrained policy.")]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder of the log. Without a page, nothing is logged by default."),
]


def command(
    world: World,
    say: Say = None,
    as_json: Json = False,
    policy: Policy = None,
    shield: Shield = None,
    list_rules: Annotated[
        bool, typer.Option("--list", help="Print the rules and their check, without a page.")
    ] = False,
    remove: Remove = None,
    out: Out = None,
    env_arg: EnvArg = None,
    min_return: Annotated[float | None, typer.Option(metavar="N", help="With no model: a lower score fails.")] = None,
    retrain_steps: Annotated[int, typer.Option(min=0, metavar="N", help="With no model: steps to retrain.")] = 10_000,
    new: New = False,
    data: Data = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Repair a failing policy by saying what it should do instead."""
    from goodbot.api.repairing import Job, say_all, serve_repair
    from goodbot.shields.files import save_shield
    from goodbot.store.log import Log

    require_writable(out)
    on_page = not (say or as_json or list_rules or remove)
    with ExitStack() as stack:
        with working(GETTING_READY):
            job = Job(world, policy, shield, assignments(env_arg, "--env-arg"), min_return, retrain_steps)
            stack.enter_context(closing(job))
            log = stack.enter_context(Log(data or DEFAULT_DATA)) if on_page or data else None
            session = job.begin(log, resume=on_page and not new)
            failure = _remove(session, remove or []).now.failure
            answer = say_all(session, say if say and (failure or session.now.rules) else [])
            if say and answer.status == "no_failure":
                answer = replace(answer, notes=(UNUSED,))
        if on_page and log and (failure or session.now.rules):
            serve_repair(session, log, port, not no_browser)
            failure, answer = None, session.standing()
            out = out or log.folder / f"rules-{session.log.facts.id}.json"  # type: ignore[union-attr]
    if out := out if session.now.rules or remove else None:
        save_shield(session.shield, out)
    report = _report(session, answer) | {"policy_file": _save_policy(session, out)}
    if as_json:
        print(json.dumps(report))
        return
    if failure:
        print("I executed the following actions until the failure:", *failure.lines, failure.summary, "", sep="\n")
    _print(report, out)


def _remove(session: "Repair", numbers: list[int]) -> "Repair":
    rules = session.now.rules
    for number in dict.fromkeys(numbers):
        if not 1 <= number <= len(rules):
            raise InputError(f"There is no rule {number}. See their numbers with --shield FILE --list.")
        session.remove(rules[number - 1])
    return session


def _save_policy(session: "Repair", shield: Path | None) -> str | None:
    """A policy that was retrained goes beside its shield, since the success rate is of the two together."""
    if not (shield and session.now.retrained):
        return None
    policy = session.now.policy
    path = shield.with_name(f"{shield.stem}-policy{'.zip' if hasattr(policy, 'learn') else '.safetensors'}")
    policy.save(path)
    return str(path)


def _report(session: "Repair", answer: "Answer") -> dict[str, Any]:
    now = session.now
    return {
        "status": answer.status,
        "rules": session.words(now.rules),
        "reason": answer.reason,
        "success_rate": now.success_rate,
        "understood": session.words(answer.understood),
        "counter_example": [str(line) for line in answer.example],
        "notes": list(answer.notes),
        "candidates": session.words(answer.candidates or (session.candidates if now.failure else ())),
        "proved": now.proved,
        "retrained": now.retrained,
        "failure_probability": now.failure_probability,
        "remaining_failure": now.failure and now.failure.summary,
        "shield": session.shield.to_data(),
    }


def _print(report: dict[str, Any], out: Path | None) -> None:
    for words in report["understood"]:
        print(f"Understood: {words}")
    if report["reason"] != report["remaining_failure"]:
        print(f"{report['status'].replace('_', ' ').capitalize()}. {report['reason']}")
    for line in (*(f"  {step}" for step in report["counter_example"]), *report["notes"]):
        print(line)
    for words in report["candidates"]:
        print(f"This would pass: {words}")
    for number, words in enumerate(report["rules"], 1):
        print(f"Rule {number}: {words}")
    print(f"Success rate: {report['success_rate']:.0%}")
    if out:
        print(f"Shield: {out}")
    if report["retrained"]:
        print(f"Retrained policy: {report['policy_file'] or 'not saved. Give --out FILE to keep it.'}")
