"""A live lesson through the real command, with a scripted page on loopback: start-up, acknowledgement and CPU."""

import json
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from targets import Targets, arguments
from websockets.sync.client import connect

GOODBOT = Path(sys.executable).with_name("goodbot")


def seconds_for(*command):
    started = time.perf_counter()
    subprocess.run([GOODBOT, *command], check=True, capture_output=True)
    return time.perf_counter() - started


def read(link, timeout=None):
    data = link.recv(timeout)
    return json.loads(data if isinstance(data, str) else data[4 : 4 + int.from_bytes(data[:4])])


@contextmanager
def lesson(env_id, folder):
    """The command's process and its page's socket, once the first frame has arrived."""
    command = [GOODBOT, "teach", env_id, "--no-browser", "--port", "0", "--data", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1].replace("http:", "ws:").replace("/?", "/ws?")
            with connect(url, compression=None, proxy=None) as link:
                while read(link)["type"] != "frame":
                    pass
                yield psutil.Process(server.pid), link
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()


def seconds_to_first_frame(folder):
    started = time.perf_counter()
    with lesson("MountainCar-v0", folder):
        return time.perf_counter() - started


def teach(server, link, seconds, presses_per_s):
    """Send what the page sends. Returns each press's seconds to acknowledgement, the frame rate and the CPU share."""
    rng, sent, waits, reports, frames = random.Random(0), {}, [], [], 0
    link.send('{"type": "start"}')
    started, cpu_before = time.perf_counter(), sum(server.cpu_times()[:2])
    next_press_s, next_alive_s = 1.0, 0.0
    while (now_s := time.perf_counter() - started) < seconds or sent:
        if now_s >= next_alive_s:
            link.send('{"type": "alive"}')
            next_alive_s += 0.25
        if next_press_s <= now_s < seconds:
            press = {"type": "press", "id": str(now_s), "value": rng.choice([-1, 1]), "at_s": now_s, "exact": False}
            sent[press["id"]] = time.perf_counter()
            link.send(json.dumps({**press, "on_screen": reports[-1][0], "reports": reports[-64:]}))
            next_press_s += rng.expovariate(presses_per_s)
        try:
            message = read(link, max(min(next_press_s, next_alive_s) - now_s, 0.001))
        except TimeoutError:
            continue
        if message["type"] == "saved":
            waits.append(time.perf_counter() - sent.pop(message["id"]))
        elif message["type"] == "frame":
            frames += 1
            if not reports or message["step"] != reports[-1][0]:
                reports.append((message["step"], time.perf_counter() - started))
                link.send(json.dumps({"type": "shown", "reports": reports[-1:]}))
    return waits, frames / now_s, (sum(server.cpu_times()[:2]) - cpu_before) / now_s


def main():
    quick = arguments(__doc__).parse_args().quick
    targets, runs = Targets(), 3 if quick else 7
    targets.at_most("goodbot --help, median", statistics.median(seconds_for("--help") for _ in range(runs)), 0.3, "s")
    with tempfile.TemporaryDirectory() as folder:
        seconds_to_first_frame(folder)
        warm_s = statistics.median(seconds_to_first_frame(folder) for _ in range(runs))
        targets.at_most("warm start to the first frame, median", warm_s, 2, "s")
        with lesson("MountainCar-v0", folder) as (server, link):
            waits, frames_per_s, cpu = teach(server, link, 15 if quick else 120, presses_per_s=3)
    targets.note("frames a second, with the rest at each episode's end", frames_per_s)
    targets.at_most(
        "one MountainCar lesson, scaled to a steady 30 Hz", 100 * cpu * 30 / frames_per_s, 10, "% of a core"
    )
    targets.note(f"press to durable acknowledgement, p50 of {len(waits)}", 1000 * np.median(waits), "ms")
    targets.at_most("press to durable acknowledgement, p99", 1000 * np.quantile(waits, 0.99), 10, "ms")
    targets.finish()


if __name__ == "__main__":
    main()
