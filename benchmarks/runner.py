"""Steps a second on one core beside MushroomRL, the cost of a step on a large grid, and `goodbot reproduce coach`."""

import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import numpy as np
from targets import Targets, arguments

import goodbot
from goodbot.experiments.trials import run_compiled, run_in_python
from goodbot.people.recipes import make_trainer
from goodbot.worlds.grids import FourRooms, GridWorld

# MushroomRL pins an older NumPy than goodbot allows, and runs without it. So it goes in a folder of its own.
PEER = "mushroom-rl==1.10.2 scikit-learn narwhals threadpoolctl tqdm opencv-python-headless"
INSTALL = f'pip install ".[deep]" && pip install --no-deps --target DIR {PEER}'
STEP_SIZE, DISCOUNT, EPSILON, TRACE, TIME_LIMIT = 0.2, 0.99, 0.1, 0.9, 1000
VALUES = {"step_size": STEP_SIZE, "discount": DISCOUNT, "epsilon": EPSILON}
COACH = {"trace": 0.8, "delay_steps": 0, "greedy": False}
# Each learner's method, settings and trainer. The first three learn from the reward at the goal, as MushroomRL does.
LEARNERS = {
    "Q-learning": ("q-learning", VALUES, "silent"),
    "SARSA(λ)": ("sarsa", {**VALUES, "td_trace": TRACE}, "silent"),
    "COACH": ("coach", {**COACH, "step_size": 15.0, "preference_limit": None}, "task-reward"),
    "COACH pressed on every step": ("coach", COACH, "right-or-wrong"),
}


def mushroom_steps(name, steps):
    """MushroomRL in four rooms. Its own `FiniteMDP` is slow, so it gets a world that is one table look-up."""
    from mushroom_rl.algorithms.value import QLearning, SARSALambda
    from mushroom_rl.core import Core, Environment, MDPInfo
    from mushroom_rl.policy import EpsGreedy
    from mushroom_rl.utils.parameters import Parameter
    from mushroom_rl.utils.spaces import Discrete

    rooms = FourRooms()

    class World(Environment):
        def reset(self, state=None):
            self.state = rooms.start
            return np.array([self.state])

        def step(self, action):
            [(_, self.state, reward, terminated)] = rooms.P[self.state][action[0]]
            return np.array([self.state]), reward, terminated, {}

    world = World(MDPInfo(Discrete(len(rooms.P)), Discrete(4), DISCOUNT, TIME_LIMIT))
    common = world.info, EpsGreedy(Parameter(EPSILON)), Parameter(STEP_SIZE)
    core = Core(QLearning(*common) if name == "Q-learning" else SARSALambda(*common, TRACE), world)
    np.random.seed(0)
    return lambda: core.learn(n_steps=steps, n_steps_per_fit=1, quiet=True) or steps


def our_steps(run, env, name, episodes):
    """A new lesson from start to end. The time includes tabulating the world and the trainer."""
    method, settings, judge = LEARNERS[name]
    learner = goodbot.make_learner(env.observation_space, env.action_space, method, **settings)
    trainer = make_trainer(env, judge)
    return lambda: int(run(env, learner, trainer, episodes, 0).episodes["steps"].sum())


def rates(cases, rounds):
    """Each case's best steps per second of CPU time. The cases take turns, so that a busy spell hits all alike."""
    best = dict.fromkeys(cases, 0.0)
    for _ in range(rounds):
        for name, prepare in cases.items():
            run = prepare()
            started = time.process_time()
            best[name] = max(best[name], run() / (time.process_time() - started))
    return best


def open_grid(side):
    """Episodes have the same length at any size, and so do traces. Each step costs, so that every one is an update."""
    rows = ["." * side] * (side // 2) + ["." * (side // 2) + "S" + "." * (side - side // 2 - 1)]
    return GridWorld(rows + ["." * side] * (side - len(rows)), {}, move_reward=-0.04, time_limit=500)


def beside_mushroom(targets, rounds):
    rooms = FourRooms(time_limit=TIME_LIMIT)
    cases = {("MushroomRL", name): partial(mushroom_steps, name, 10_000) for name in ("Q-learning", "SARSA(λ)")}
    for name in LEARNERS:
        cases["compiled", name] = partial(our_steps, run_compiled, rooms, name, 50_000)
        cases["Python", name] = partial(our_steps, run_in_python, rooms, name, 500)
    speed = rates(cases, rounds)
    for (loop, name), rate in speed.items():
        targets.note(f"{name}, {loop}", rate / 1000, "thousand steps a second")
    for name in LEARNERS:
        peer = "Q-learning" if name == "Q-learning" else "SARSA(λ)"
        for loop, target in (("compiled", 500 if name == "Q-learning" else 200), ("Python", 3)):
            ratio = speed[loop, name] / speed["MushroomRL", peer]
            targets.at_least(f"{name}, {loop} loop, against MushroomRL's {peer}", ratio, target, "times")


def by_size(targets, rounds):
    grids = {side: open_grid(side) for side in (10, 100)}
    names = ("Q-learning", "SARSA(λ)", "COACH")
    cases = {(n, side): partial(our_steps, run_compiled, grids[side], n, 8000) for n in names for side in grids}
    our_steps(run_compiled, grids[10], names[0], 1)  # Loading the kernel must not count as a small grid's time.
    speed = rates(cases, rounds)
    for name in names:
        targets.note(f"{name}, a step on a 100x100 grid", 1e9 / speed[name, 100], "ns")
        targets.at_most(f"{name}, against a step on a 10x10 grid", speed[name, 10] / speed[name, 100], 1.5, "times")


def reproduction(targets, quick):
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "goodbot", "reproduce", "coach", "--out", out]
        for options in [["--quick"]] + [[]] * (not quick):  # Before the full run, a quick one warms Numba's cache.
            started = time.perf_counter()
            subprocess.run(command + options, check=True, stdout=subprocess.DEVNULL)
    targets.at_most("goodbot reproduce coach" + " --quick" * quick, time.perf_counter() - started, 60, "s")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=("peer", "size", "reproduce"), help="one part alone")
    parser.add_argument("--peer", metavar="DIR", default=".", help=f"where MushroomRL is, after: {INSTALL}")
    options, targets = parser.parse_args(), Targets()
    sys.path.append(options.peer)
    rounds = 2 if options.quick else 4
    if options.only in (None, "peer") and find_spec("mushroom_rl"):
        beside_mushroom(targets, rounds)
    elif options.only in (None, "peer"):
        targets.skip("the comparison with MushroomRL", f"it is not installed. Pass --peer DIR after: {INSTALL}")
    if options.only in (None, "size"):
        by_size(targets, rounds // 2)
    if options.only == "reproduce" or not (options.only or options.quick):
        reproduction(targets, options.quick)
    targets.finish()


if __name__ == "__main__":
    main()
