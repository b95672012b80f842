"""A live lesson through the real command, with a scripted page on loopback: start-up, acknowledgement and CPU."""

import asyncio
import statistics
import subprocess
import tempfile
import time

import numpy as np
from scripted_page import GOODBOT, Page, Server, Watch, first_frame
from targets import Targets, arguments


def seconds_for_help():
    started = time.perf_counter()
    subprocess.run([GOODBOT, "--help"], check=True, capture_output=True)
    return time.perf_counter() - started


def seconds_to_first_frame(folder):
    started = time.perf_counter()
    with Server("teach", "MountainCar-v0", "--data", folder) as server:
        asyncio.run(first_frame(server.url))
        return time.perf_counter() - started


async def teach(server, seconds):
    page = Page(server.url, seed=0, presses_per_s=3)
    teaching = asyncio.create_task(page.teach())
    await asyncio.sleep(2)
    watch = await Watch(server, [page]).over(seconds)
    teaching.cancel()
    return watch


def main():
    quick = arguments(__doc__).parse_args().quick
    targets, runs = Targets(), 1 if quick else 7
    targets.at_most("goodbot --help, median", statistics.median(seconds_for_help() for _ in range(runs)), 0.3, "s")
    with tempfile.TemporaryDirectory() as folder:
        seconds_to_first_frame(folder)
        warm_s = statistics.median(seconds_to_first_frame(folder) for _ in range(runs))
        targets.at_most("warm start to the first frame, median", warm_s, 2, "s")
        endless = ["--env-arg", "max_episode_steps=100000", "--env-arg", "goal_velocity=1"]  # So it never rests.
        with Server("teach", "MountainCar-v0", "--data", folder, *endless) as server:
            watch = asyncio.run(teach(server, 5 if quick else 90))
    targets.at_least("frames a second", watch.frames_per_s[0], 29)
    targets.at_most("one MountainCar lesson", watch.server_cpu, 10, "% of a core")
    targets.note(f"press to durable acknowledgement, p50 of {len(watch.waits_ms)}", np.median(watch.waits_ms), "ms")
    targets.at_most("press to durable acknowledgement, p99", np.quantile(watch.waits_ms, 0.99), 10, "ms")
    targets.finish()


if __name__ == "__main__":
    main()
