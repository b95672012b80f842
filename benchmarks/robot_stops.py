"""How soon zero reaches the stand-in after each reason to stop, through `goodbot robot teach` and Chromium."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from targets import QUIET_CHROMIUM, Targets, arguments, find_chromium
from websockets.sync.client import connect

from goodbot.worlds.robot.driving import STILL
from goodbot.worlds.robot.guard import Hazard
from goodbot.worlds.robot.stand_in import StandIn

CHROMIUM_FLAGS = [*QUIET_CHROMIUM, "--headless", "--remote-debugging-port=0", "--no-first-run", "--disable-sync"]
COMMAND = "goodbot robot teach --robot robot.toml --method faulty:Faulty --new --no-browser --port 0"
TURN_LEFT_KEY = "4"
QUICK_CAUSES = ["the stop key", "the camera stopping", "the program hanging"]
FAULTY_LEARNER = """
import pathlib, time
from goodbot.learners.coach import Coach

class Faulty(Coach):
    def probabilities(self, obs, mask=None):
        if (fault := pathlib.Path("fault")).exists():
            kind = fault.read_text()
            fault.unlink()
            time.sleep(1.1) if kind == "hang" else 1 / 0
        return super().probabilities(obs, mask)
"""


@contextmanager
def chromium(path, folder):
    """A function that calls Chromium's own protocol. Playwright would not let a tab become hidden."""
    flags = [*CHROMIUM_FLAGS, f"--user-data-dir={folder / 'profile'}"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def call(method, session=None, **params):
        socket.send(json.dumps({"id": 1, "method": method, "params": params, "sessionId": session or ""}))
        return next(reply for reply in map(json.loads, socket) if "id" in reply)["result"]

    with subprocess.Popen([path, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            with connect(next(line for line in process.stderr if "ws://" in line).split()[-1], proxy=None) as socket:
                yield call
        finally:
            process.terminate()


class Rig:
    """The command, its page and the robot that they drive."""

    def __init__(self, bridge, call, folder):
        self.bridge, self.call, self.folder = bridge, call, folder
        self.process = self.tab = None
        self.other_tab = call("Target.createTarget", url="about:blank")
        (folder / "robot.toml").write_text(f'address = "{bridge.address}"\n')
        (folder / "faulty.py").write_text(FAULTY_LEARNER)

    def get_moving(self):
        if self.process is None or self.process.poll() is not None:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self.process = subprocess.Popen([sys.executable, "-m", *COMMAND.split()], cwd=self.folder, **pipes)
            self.url, self.tab = self.process.stdout.readline().decode().split()[-1], None
        if self.tab is None:
            self.tab = self.call("Target.createTarget", url=self.url)
            self.session = self.call("Target.attachToTarget", **self.tab, flatten=True)["sessionId"]
        self.call("Target.activateTarget", **self.tab)
        for _ in range(60):
            if self.evaluate("document.getElementById('run-text')?.textContent") == "Start":
                self.key(" ")
            self.key(TURN_LEFT_KEY)
            time.sleep(0.3)
            if self.bridge.velocity.turn_rad_s == 0.5:
                return
        sys.exit(f"The robot never moved. The page says: {self.evaluate('document.body.innerText')}")

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", self.session, expression=expression)["result"].get("value")

    def key(self, name):
        self.call("Input.dispatchKeyEvent", self.session, type="keyDown", key=name)

    def hide(self):
        self.call("Target.activateTarget", **self.other_tab)
        time.sleep(0.3)
        assert self.evaluate("document.hidden")

    def close_page(self):
        self.call("Target.closeTarget", **self.tab)
        self.tab = None

    def fail(self, kind):
        (self.folder / "partial").write_text(kind)
        (self.folder / "partial").replace(self.folder / "fault")

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def stop_ms(self, cause):
        """From a cause to the zero after which the robot stays still, although the cause then goes away."""
        self.get_moving()
        bridge, commands = self.bridge, self.bridge.commands
        since, start_s = len(commands), time.perf_counter()
        cause()
        time.sleep(0.5)
        bridge.camera_on, bridge.camera_delay_s, bridge.hazards = True, 0.0, set()
        time.sleep(0.9)
        last_move_s = max((at_s for at_s, velocity in commands[since:] if velocity != STILL), default=start_s)
        zeros_s = [at_s for at_s, velocity in commands[since:] if velocity == STILL and at_s > last_move_s]
        return 1000 * (min(zeros_s, default=float("inf")) - start_s)


quick, targets = arguments(__doc__).parse_args().quick, Targets()
repeats, path = 1 if quick else 4, find_chromium(targets)
scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
with scratch, StandIn() as bridge, chromium(path, Path(scratch.name)) as call:
    rig = Rig(bridge, call, Path(scratch.name))
    causes = {
        "a pause": lambda: rig.key(" "),
        "the stop key": lambda: rig.key("Escape"),
        "hiding the page": rig.hide,
        "closing the page": rig.close_page,
        "the camera stopping": lambda: setattr(bridge, "camera_on", False),
        "pictures falling behind": lambda: setattr(bridge, "camera_delay_s", 0.3),
        "a bump": lambda: bridge.hazards.add(Hazard.BUMP),
        "a cliff": lambda: bridge.hazards.add(Hazard.CLIFF),
        "an exception": lambda: rig.fail("raise"),
        "the program hanging": lambda: rig.fail("hang"),
        **({} if sys.platform == "win32" else {"Ctrl-C": rig.interrupt}),
    }
    try:
        for name in QUICK_CAUSES if quick else causes:
            worst_ms = max(rig.stop_ms(causes[name]) for _ in range(repeats))
            targets.at_most(f"zero after {name}, worst of {repeats}", worst_ms, 200, "ms")
    finally:
        if rig.process is not None:
            rig.process.kill()
targets.finish()
