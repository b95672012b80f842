"""What the checker can tell a person beyond yes or no: repairs that pass, needless steps, and other layouts."""

from collections.abc import Iterator, Sequence

import numpy as np

from goodbot.shields.rules.checker import Check, Fault, check_rules, known_actions
from goodbot.shields.rules.rule import Alternative, Forbid, Refine, Rule, at_square, find_conflict
from goodbot.tasks.search import WON, distances, nearest
from goodbot.tasks.task import Task

LAYOUTS = 8
# How many of a model's transitions each kind of advice may go through, so that it keeps nobody waiting.
_SEARCH_BUDGET, _ANSWER_BUDGET = 30_000_000, 3_000_000


def works(check: Check) -> bool:
    return check.verdict in ("passes", "partial")


def find_repairs(task: Task, rules: Sequence[Rule], faults: Sequence[Fault], action: int, most: int = 3) -> list[Rule]:
    """Rules that repair the last fault, in which `action` failed, when added to those in force."""
    found: list[Rule] = []
    candidates = dict.fromkeys(_candidates(task, rules, faults, action))
    for rule in list(candidates)[: max(1, _affordable(task, _SEARCH_BUDGET))]:
        together = [*rules, rule]
        if not find_conflict(together, task.vocabulary) and works(check_rules(task, together, faults)):
            found.append(rule)
        if len(found) == most:
            break
    return found


def needless(task: Task, old: Sequence[Rule], new: Sequence[Rule], faults: Sequence[Fault], check: Check) -> list[str]:
    """The rules and steps that could be left out together, with the same verdict and no longer a way to the goal."""
    notes, kept, checks = [], list(new), _affordable(task, _ANSWER_BUDGET)

    def will_do(fewer: list[Rule]) -> bool:
        nonlocal checks
        checks -= 1
        without = check_rules(task, [*old, *fewer], faults) if checks >= 0 else None
        return without is not None and without.verdict == check.verdict and without.steps <= check.steps

    for rule in new:
        others = [other for other in kept if other != rule]
        if others and will_do(others):
            notes.append(f"“{rule.words(task.vocabulary)}” is not needed for this repair.")
            kept = others
        elif isinstance(rule, Refine):
            steps = list(rule.do)
            for place in reversed(range(len(steps))):
                shorter = rule.model_copy(update={"do": (*steps[:place], *steps[place + 1 :])})
                if shorter.do and will_do([*others, shorter]):
                    notes.append(f"The step “{steps.pop(place)}” is not needed.")
                    kept = [*others, shorter]
    return notes


def other_layouts(task: Task) -> list[Task]:
    """Shuffled layouts that can be finished. They are the same on every run."""
    rng, wanted = np.random.default_rng(0), min(LAYOUTS, _affordable(task, _ANSWER_BUDGET))
    layouts: list[Task] = []
    for _ in range(4 * wanted):
        if len(layouts) == wanted or (other := task.shuffled(rng)) is None:
            break
        if other.model and other.model.hopeful[other.model.starts].all():
            layouts.append(other)
    return layouts


def _affordable(task: Task, budget: int) -> int:
    assert task.model is not None
    return budget // (task.model.next.size * (1 if task.model.chance is None else 50))


def _candidates(task: Task, rules: Sequence[Rule], faults: Sequence[Fault], failed: int) -> Iterator[Rule]:
    """The likeliest first."""
    vocabulary, fault = task.vocabulary, faults[-1]
    names = [action.name for action in vocabulary.actions]
    if fault.trouble is None:
        for obs, action in reversed(fault.cycle):
            seen = task.features(obs)
            if vocabulary.grid:
                yield Forbid(action=names[action], where=at_square((int(seen["row"]), int(seen["column"]))))
        return
    when, missing = fault.trouble.name, fault.trouble.thing
    if not missing:
        yield Forbid(outcome=when)
    if not task.routine:
        # Any other action, such as a pick-up with nobody there, would only trade one trouble for another.
        yield from (Refine(when=when, do=(names[step],)) for step in vocabulary.moves or range(len(names)))
        return
    stocked = task.restocked({each.trouble.thing for each in faults if each.trouble and each.trouble.thing})
    told = {step for rule in rules if isinstance(rule, Refine) for step in rule.do}
    told |= {
        action.name
        for rule in rules
        if isinstance(rule, Alternative)
        for action in vocabulary.actions
        if action.thing == rule.use
    }
    extra = [step for step in _unknown_steps(stocked or task) if step not in told]
    if missing and len(extra) == 1 and extra[0].startswith("fetch "):
        yield Alternative(item=missing, use=extra[0].removeprefix("fetch "))
    elif 0 < len(extra) < 20:
        yield Refine(when=when, do=(*extra, *([] if missing else [names[failed]])))
    if missing:
        others = [action for action in vocabulary.actions if action.thing != missing]
        yield from (Refine(when=when, do=(*action.after, action.name)) for action in others if action.cuts)
        yield from (Alternative(item=missing, use=str(action.thing)) for action in others if action.verb == "fetch")


def _unknown_steps(task: Task) -> list[str]:
    """The steps of the shortest way to the goal that the robot would not take of its own accord."""
    assert task.model is not None
    table, usable, known = task.model.next, task.model.trouble[:, :, 0] < 0, known_actions(task)
    best, state, steps = nearest(table, usable, distances(table, usable, [WON])), 0, []
    while state >= 0 and best[state] >= 0:
        steps.append(int(best[state]))
        state = table[state, best[state], 0]
    return [task.vocabulary.actions[step].name for step in steps if not known[step]]
