"""A repair as the page shows it."""

from collections.abc import Sequence
from typing import Any

from goodbot.protocols import Drawable
from goodbot.shields.rules import Forbid, Rule
from goodbot.shields.rules.rule import at_square
from goodbot.web.camera import jpeg
from goodbot.workflows.repair.runs import Run, replay
from goodbot.workflows.repair.session import Answer, Repair
from goodbot.workflows.repair.story import QUESTION, Line, tell
from goodbot.worlds.making import render

MAX_PICTURES = 60


def state_message(session: Repair) -> tuple[dict[str, Any], bytes]:
    """The failure and the means to answer it, or else a run that succeeds. Pictures follow one another in the bytes."""
    now, task = session.now, session.case.task
    run = now.failure.run if now.failure else session.case.demonstrate(now) if now.sound else Run(0)
    frames, pictures = _film(session, run)
    message = {
        "type": "state",
        "title": task.name,
        "failure": now.failure and {"kind": now.failure.kind, "summary": now.failure.summary, "question": QUESTION},
        "sound": now.sound,
        "reason": now.reason,
        "lines": _lines(
            now.failure.lines if now.failure else tell(run.moves, session.vocabulary, run.ending == "trouble")
        ),
        "frames": frames,
        "contents": task.contents(),
        "rules": _rules(session, now.rules),
        "choices": _choices(session),
    }
    return message, pictures


def answer_message(session: Repair, answer: Answer) -> dict[str, Any]:
    return {
        "type": "answer",
        "status": answer.status,
        "reason": answer.reason,
        "understood": _rules(session, answer.understood),
        "example": _lines(answer.example),
        "notes": answer.notes,
        "candidates": _rules(session, answer.candidates),
    }


def _rules(session: Repair, rules: Sequence[Rule]) -> list[dict[str, Any]]:
    return [{"words": rule.words(session.vocabulary), "rule": rule.model_dump(mode="json")} for rule in rules]


def _lines(lines: Sequence[Line]) -> list[dict[str, Any]]:
    return [line._asdict() for line in lines]


def _film(session: Repair, run: Run) -> tuple[list[dict[str, Any]], bytes]:
    """What each step changes in the scene or, of a world that renders itself, pictures spread back from the last."""
    env, frames, pictures = session.case.env, list[dict[str, Any]](), list[bytes]()
    stride = len(run.moves) // MAX_PICTURES + 1
    scene: dict[str, Any] = {}
    for taken in replay(env, run):
        if isinstance(env.unwrapped, Drawable):
            before, scene = scene, dict.fromkeys(scene) | env.unwrapped.scene()
            changes = {key: value for key, value in scene.items() if key not in before or before[key] != value}
            frames.append({"taken": taken, "scene": changes})
        elif env.render_mode == "rgb_array" and (len(run.moves) - taken) % stride == 0:
            pictures.append(jpeg(render(env)))
            frames.append({"taken": taken, "bytes": len(pictures[-1])})
    return frames, b"".join(pictures)


def _choices(session: Repair) -> dict[str, Any] | None:
    """What a rule can be clicked together from. `trigger` is the part of a refinement that says when it applies."""
    if session.now.failure is None:
        return None
    vocabulary, situation = session.vocabulary, session.now.failure.situation
    trouble, trigger = situation.trouble, dict[str, Any]()
    if trouble:
        trigger = {"when": trouble.name}
    elif situation.at:
        trigger = {"action": situation.action, "where": [each.model_dump() for each in at_square(situation.at)]}
    fetched = [str(action.thing) for action in vocabulary.actions if action.verb == "fetch"]
    bans = [Forbid(outcome=trouble.name)] if trouble and not trouble.thing else []
    if situation.at:
        bans += [Forbid(square=situation.entering)] if situation.entering else []
        bans += [Forbid(action=situation.action, where=at_square(situation.at))]
    bans += [Forbid(item=thing) for thing in fetched]
    bans += [Forbid(action=action.name) for action in vocabulary.actions if action.verb != "fetch"]
    return {
        "trigger": trigger,
        "missing": trouble and trouble.thing,
        "items": [thing for thing in fetched if thing not in situation.missing],
        "actions": [action.name for action in vocabulary.actions],
        "bans": _rules(session, bans),
        "features": () if trigger else vocabulary.features,
    }
