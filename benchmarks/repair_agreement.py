"""Whether the checker's verdicts agree with a brute-force search, on seeded random kitchens and rules.

Each policy that the checker passes is also run in the real environment, inside `Shielded`.
"""

import json
import random
from collections import Counter
from functools import partial

from repair_reference import MOVES, Reference
from targets import Targets, arguments

from goodbot import Shielded
from goodbot.shields.rules import Alternative, Condition, Forbid, Refine, RuleShield
from goodbot.shields.rules.advice import find_repairs
from goodbot.shields.rules.checker import Fault, check_rules
from goodbot.shields.rules.rule import find_conflict
from goodbot.workflows.repair.proving import planned_action
from goodbot.workflows.repair.runs import play
from goodbot.worlds.kitchen.env import Kitchen
from goodbot.worlds.kitchen.files import parse_design

ITEMS = {"a": "apple", "b": "chopped apple", "c": "corn", "d": "date"}


def random_kitchen(rng):
    """A room of up to 3x4 squares. What the robot was trained on may be gone, or behind a carpet."""
    rows, columns = rng.randint(2, 3), rng.randint(2, 4)
    floor = [(row, column) for row in range(1, rows + 1) for column in range(1, columns + 1)]
    walls = [(r, c) for r in (0, rows + 1) for c in range(1, columns + 1)]
    walls += [(r, c) for r in range(1, rows + 1) for c in (0, columns + 1)]
    rng.shuffle(floor)
    grid = dict.fromkeys(floor, " ") | dict(zip(rng.sample(walls, 8), "abcd/^*" + rng.choice("abcd#"), strict=True))
    grid |= {floor.pop(): "@", floor.pop(): rng.choice("#  ")}
    carpets = dict.fromkeys(floor[: rng.choice([0, 0, 1, 2])], "~")
    maps = [
        "\n".join("".join(symbols.get((r, c), "#") for c in range(columns + 2)) for r in range(rows + 2))
        for symbols in (grid, grid | carpets)
    ]
    parts = rng.sample(["chopped apple", rng.choice(["corn", "corn or date", "date or corn"])], rng.randint(1, 2))
    baked = f"baked.pie = {json.dumps(parts)}" if rng.random() < 0.4 else ""
    return f"""
        map = {json.dumps(maps[0])}
        items = {{ {", ".join(f'{symbol} = "{name}"' for symbol, name in ITEMS.items())} }}
        {baked}
        recipes.dish = {json.dumps(["pie"] if baked else parts)}
        orders = {json.dumps(["dish"] * rng.choice([1, 1, 1, 2]))}
        changed.map = {json.dumps(maps[1])}
        changed.remove = {json.dumps(rng.sample(list(ITEMS.values()), rng.randint(not carpets, 2)))}
    """


def random_rule(rng, vocabulary, fault):
    actions = [action.name for action in vocabulary.actions]
    where = ()
    if vocabulary.grid and rng.random() < 0.3:
        where = (Condition(feature=rng.choice(["row", "column"]), test=rng.choice("<=>"), value=rng.randint(2, 3)),)
    steps = tuple(rng.choices(actions, k=rng.randint(1, 3)))
    item, use = rng.sample(list(ITEMS.values()), 2)
    rules = [
        Refine(when=fault.name, do=steps, where=where),
        Refine(action=rng.choice(actions), do=steps, where=where),
        Alternative(item=fault.thing if fault.thing not in (None, use) else item, use=use),
        Forbid(outcome=fault.name, where=where),
        Forbid(action=rng.choice(actions), where=where),
        Forbid(item=item, where=where),
    ]
    return rng.choice(rules + [Forbid(square=(rng.randint(2, 3), rng.randint(2, 3)))] * bool(vocabulary.grid))


def compare(seed):
    """For each set of rules tried in one kitchen: the search's verdict, and what differs, if anything does."""
    rng = random.Random(seed)
    env = Kitchen(parse_design(random_kitchen(rng), "random"))
    task, vocabulary = env.task, env.task.vocabulary
    failure = play(env, task, task.habit, 0)
    if failure.ending != "trouble" or (trouble := failure.moves[-1].trouble).kind == "far":
        return
    names, faults = [action.name for action in vocabulary.actions], [Fault(trouble)]
    known = {names[job] for job in task.routine} | set(MOVES)
    offered = find_repairs(task, [], faults, failure.moves[-1].proposed, most=1)
    for trial in range(6):
        rules = [random_rule(rng, vocabulary, trouble) for _ in range(rng.randint(trial > 0, 2))]
        rules += offered * (trial % 2 == 0)
        rng.shuffle(rules)
        if find_conflict(rules, vocabulary):
            continue
        expected = Reference(task.design, names, rules).verdict(trouble.name, known)
        check = check_rules(task, rules, faults)
        agrees = (check.verdict, check.steps) == expected
        if check.verdict == "partial":
            stocked = task.restocked({trouble.thing})
            restored = Reference(stocked.design, names, rules).verdict(trouble.name, known)
            agrees = (expected[0], restored[0]) in (("unfinished", "passes"), ("cut off", "passes"))
        elif check.verdict == "passes":
            run = play(
                Shielded(env, RuleShield(rules)), task, partial(planned_action, task.model.index, check.policy), 0
            )
            agrees &= run.info.get("is_success", False) and len(run.moves) == check.steps
        yield expected[0], None if agrees else f"seed {seed}: {check.verdict} against {expected} for {rules}"


if __name__ == "__main__":
    options, targets = arguments(__doc__).parse_args(), Targets()
    results = [result for seed in range(100 if options.quick else 1500) for result in compare(seed)]
    differences = [difference for _, difference in results if difference]
    print(*differences[:10], sep="\n", end="\n" * bool(differences))
    for verdict, count in Counter(verdict for verdict, _ in results).items():
        targets.note(f"rules that the search finds: {verdict}", count)
    targets.at_most(f"disagreements in {len(results)} verdicts", len(differences), 0)
    targets.finish()
