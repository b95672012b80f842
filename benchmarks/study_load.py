"""A study under load, through the real command, with scripted pages on loopback that press twice a second."""

import asyncio
import random
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, closing
from pathlib import Path

import numpy as np
from scripted_page import GOODBOT, Page, Server, Watch, consent, first_frame
from targets import Targets, arguments

# A lesson rests for a moment at each episode's end. An episode that cannot end keeps the load at its full rate.
CAR = 'world = "MountainCar-v0"\nenv_args = { max_episode_steps = 100000, goal_velocity = 1 }'
ROOMS = 'world = "goodbot/FourRooms-v0"\nframes_per_s = 2'


def serve(folder, world, port=0):
    text = f'title = "Load"\nconsent = "Yes?"\n[[tasks]]\nname = "lesson"\nverb = "teach"\nminutes = 240\n{world}'
    (folder / "study.toml").write_text(text)
    return Server("study", folder / "study.toml", "--data", folder, port=port)


@asynccontextmanager
async def teaching(server, count):
    pages = [Page(await first_frame(await consent(server.url)), seed) for seed in range(count)]
    tasks = [asyncio.create_task(page.teach()) for page in pages]
    await asyncio.sleep(3)
    yield pages
    for task in tasks:
        task.result() if task.done() else task.cancel()


async def cars(targets, folder, quick):
    with serve(folder, CAR) as server:
        idle_mb = server.megabytes()
        async with teaching(server, 16) as pages:
            watch = await Watch(server, pages).over(5 if quick else 60)
            added_mb = server.megabytes() - idle_mb
    targets.at_least("16 MountainCar lessons, the slowest", min(watch.frames_per_s), 29, "frames a second")
    targets.at_most("CPU for each", watch.server_cpu / 16, 9, "% of a core")
    targets.at_most("memory for each", added_mb / 16, 20, "MB")
    targets.note("the clients' own CPU", watch.clients_cpu, "% of a core")


async def rooms(targets, folder, quick):
    with serve(folder, ROOMS) as server:
        async with teaching(server, 200) as pages:
            watch = await Watch(server, pages).over(5 if quick else 60)
    targets.note(
        f"200 four-rooms lessons, acknowledgement p50 of {len(watch.waits_ms)}", np.median(watch.waits_ms), "ms"
    )
    targets.at_most("acknowledgement p99", np.quantile(watch.waits_ms, 0.99), 25, "ms")
    targets.note("the server's CPU", watch.server_cpu, "% of a core")
    targets.note("the clients' own CPU", watch.clients_cpu, "% of a core")


async def kills(targets, folder, quick):
    """The log is checked after each kill and before the restart, so that no resend can hide a loss."""
    rounds, rng, wrong, stranded = 1 if quick else 20, random.Random(0), 0, 0
    server = serve(folder, ROOMS)
    try:
        async with teaching(server, 20 if quick else 200) as pages:
            for _ in range(rounds):
                await asyncio.sleep(rng.uniform(0.5, 2))
                server.kill()
                await asyncio.sleep(0.2)
                with closing(sqlite3.connect(f"{(folder / 'goodbot.sqlite').as_uri()}?mode=ro", uri=True)) as log:
                    stored = Counter(id_ for (id_,) in log.execute("SELECT id FROM events WHERE kind = 'press'"))
                wrong += sum(stored[press_id] != 1 for page in pages for press_id in page.saved)
                goals = [len(page.saved) + len(page.unsaved) + 1 for page in pages]
                server = await asyncio.to_thread(serve, folder, ROOMS, server.port)
                for _ in range(600):
                    await asyncio.sleep(0.1)
                    if not (behind := sum(len(page.saved) < goal for page, goal in zip(pages, goals, strict=True))):
                        break
                stranded += behind
    finally:
        server.kill()
    targets.at_most(f"of {stored.total()} presses over {rounds} kills, acknowledged but lost or doubled", wrong, 0)
    targets.at_most("participants who did not resume", stranded + sum(len(page.scopes) != 1 for page in pages), 0)


async def memory(targets, folder, quick):
    minutes = 0.1 if quick else 20
    with serve(folder, CAR) as server:
        async with teaching(server, 16) as pages:
            sizes = [await asyncio.sleep(6 * minutes) or server.megabytes() for _ in range(10)]
    print("        MB at each tenth of the run:", *map(round, sizes))
    targets.note("frames a second meanwhile", np.mean([page.frames for page in pages]) / (60 * minutes))
    targets.note(f"memory with 16 MountainCar lessons after {minutes / 10:g} minutes", sizes[0], "MB")
    targets.at_most(f"its growth by minute {minutes:g}", 100 * (max(sizes) / sizes[0] - 1), 5, "%")


def record_lesson(folder, minutes):
    """A MountainCar lesson with a simulated trainer, left open as a crash leaves one."""
    from goodbot import Press
    from goodbot.api.course import Course
    from goodbot.store.log import Log
    from goodbot.workflows.simulate import Simulation

    class Trainer:
        def watch(self, number, step, learner):
            value = 1 if step.action == (2 if step.obs[1] > 0 else 0) else -1
            return [Press(value, step.shown_at_s + 0.35)] if number % 5 in (0, 2) else []

    with Log(folder) as log:
        Simulation(Course("MountainCar-v0").begin(log), Trainer(), 30).run(seconds=60 * minutes)


async def resume(targets, folder, quick):
    record_lesson(folder, minutes := 5 if quick else 60)
    with serve(folder, CAR) as server:
        url = await consent(server.url)
    with closing(sqlite3.connect(folder / "goodbot.sqlite")) as log, log:
        log.execute("UPDATE lessons SET task = 'lesson', participant = (SELECT participant FROM participants)")
    with serve(folder, CAR, server.port):
        started = time.perf_counter()
        await first_frame(url)
        targets.at_most(f"resuming a lesson of {minutes} minutes", time.perf_counter() - started, 2, "s")


async def export(targets, folder, quick):
    """Copies of one lesson make up the steps."""
    record_lesson(folder, minutes=10)
    with closing(sqlite3.connect(folder / "goodbot.sqlite")) as log, log:
        (each,) = log.execute("SELECT count(*) FROM steps").fetchone()
        copies = -(-(100_000 if quick else 1_000_000) // each)
        for table in ("lessons", "steps", "events"):
            key, *rest = (column for _, column, *_ in log.execute(f"PRAGMA table_info({table})"))
            copy = f"INSERT INTO {table} SELECT ?, {', '.join(rest)} FROM {table} WHERE {key} = 1"
            log.executemany(copy, [(number,) for number in range(2, copies + 1)])
    started = time.perf_counter()
    subprocess.run([GOODBOT, "export", "--data", folder, "--out", folder / "out"], check=True, capture_output=True)
    targets.at_most(f"exporting {copies * each:,} steps", time.perf_counter() - started, 10, "s")


PARTS = {part.__name__: part for part in (cars, rooms, kills, memory, resume, export)}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, help="by default all; with --quick, cars and kills")
    options, targets = parser.parse_args(), Targets()
    for name in options.only or (["cars", "kills"] if options.quick else PARTS):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(PARTS[name](targets, Path(folder), options.quick))
    targets.finish()


if __name__ == "__main__":
    main()
