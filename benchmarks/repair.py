"""The wait from an answer to a checked, working policy, and the check of a million states."""

import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
from targets import Targets, arguments

from goodbot.api.repairing import Job
from goodbot.worlds.kitchen.env import Kitchen
from goodbot.worlds.kitchen.files import load_design, parse_design

ANSWERS = {
    "salad": "chop a whole tomato first",
    "cake": "use the almond flour instead",
    "coffee": "don't drive on the carpet",
    "sandwich": "chop an onion",
}
TOYS = {"FrozenLake-v1": "avoid the holes", "CliffWalking-v1": "stay off the cliff", "Taxi-v4": "never hit a wall"}
# In gym-cooking's format and size, with more to cook than any of its own levels.
BUSY_LEVEL = "-tlo-t-\n/     l\n/  -  o\n*  -  t\n-  -  l\np     p\n--p--p-\n\nOnionSalad\nSalad\nSimpleTomato\n\n2 1\n"
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter


def wait_ms(make_world, sentence):
    """Reading, checking, advice, confirmation and one real run of the new policy, on a fresh repair."""
    session = Job(make_world()).begin()
    started = CLOCK()
    answer = session.consider(sentence)
    session.confirm(answer.understood)
    run = session.case.demonstrate(session.now)
    waited = CLOCK() - started
    assert answer.status == "accepted"
    assert run.ending == "ended" or session.now.failure_probability
    return 1000 * waited


def spoiled(level):
    """A level has no failure of its own, so the robot is trained with ready-chopped tomatoes that are then gone."""
    layout = level.changed
    bare = sorted(layout.in_reach - layout.floor - layout.items.keys() - layout.stations.keys())
    ready = dict.fromkeys(bare[: len(level.orders)], "chopped tomato")
    return Kitchen(replace(level, training=replace(layout, items={**layout.items, **ready})))


def million():
    """Prints the states, and the seconds from loading to a proved rule. Each jar is shelved or held."""
    jars = "abcdefghijklmnopqr"
    items = "\n".join(f'{letter} = "jar {letter}"' for letter in jars)
    design = parse_design(
        f'map = "#{jars}yyz#\\n/{"@":{len(jars) + 3}}*"\n[items]\n{items}\ny = "onion"\nz = "chopped onion"\n'
        '[recipes]\nrelish = ["chopped onion", "jar a"]\n[changed]\nremove = ["chopped onion"]',
        "large",
    )
    wait_ms(lambda: "sandwich", ANSWERS["sandwich"])  # Compiles.
    started = CLOCK()
    session = Job(Kitchen(design)).begin()
    session.confirm(session.consider(ANSWERS["sandwich"]).understood)
    assert session.now.proved
    print(len(session.case.task.model.next), CLOCK() - started)


def measure_million(targets):
    child = psutil.Popen([sys.executable, __file__, "--million", *sys.argv[1:]], stdout=subprocess.PIPE, text=True)
    peak = 0
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.005)
    states, seconds = map(float, child.stdout.read().split())
    targets.at_least("states in the large kitchen", states / 1e6, 1, "million")
    targets.at_most("exploring them, finding the failure and proving a rule", seconds, 5, "s")
    targets.at_most("the whole process at its peak", peak / 1e6, 1000, "MB")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--levels", type=Path, help="a folder of gym-cooking levels to time as well")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--million", action="store_true", help="only the large check, in this process")
    options, targets = parser.parse_args(), Targets()
    if options.million:
        return million()

    def median_ms(make_world, sentence):
        wait_ms(make_world, sentence)  # Compiles.
        return statistics.median(wait_ms(make_world, sentence) for _ in range(1 if options.quick else 7))

    for name, sentence in ANSWERS.items():
        targets.at_most(f"{name}: answer to working policy", median_ms(lambda name=name: name, sentence), 200, "ms")
    for name, sentence in TOYS.items():
        targets.note(f"{name}: answer to working policy", median_ms(lambda name=name: name, sentence), "ms")
    files = sorted(options.levels.glob("*.txt")) if options.levels else []
    for level in [parse_design(BUSY_LEVEL, "busy"), *map(load_design, files)]:
        if Job(Kitchen(level)).begin().now.sound:
            waited = median_ms(lambda level=level: spoiled(level), "chop a tomato")
            targets.at_most(f"7x7 level {level.name}: answer to working policy", waited, 2000, "ms")
    started = time.perf_counter()
    command = [sys.executable, "-m", "goodbot", "repair", "salad", "--say", ANSWERS["salad"], "--json"]
    subprocess.run(command, check=True, capture_output=True)
    targets.note("goodbot repair salad --say, as a whole command", time.perf_counter() - started, "s")
    if not options.quick:
        measure_million(targets)
    return targets.finish()


if __name__ == "__main__":
    main()
