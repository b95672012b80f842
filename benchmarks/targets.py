"""What every benchmark shares: its arguments, and a table of targets that sets the exit code."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

MOST_GROWTH = 15
"""How many times as much a job of ten times the size may cost."""
QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def arguments(description):
    """A parser that has `--quick`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a shorter, rougher run")
    return parser


def in_new_folder(job, *values):
    with tempfile.TemporaryDirectory() as folder:
        return job(Path(folder), *values)


def find_chromium(targets):
    """Its path. With none, the benchmark ends here."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        targets.skip("this benchmark", "Chromium is not on the PATH.")
        targets.finish()
    return path


class Targets:
    """Prints each figure beside its target, and remembers any miss."""

    def __init__(self):
        self.missed = 0

    def at_most(self, name, measured, target, unit=""):
        self._judge(name, measured, unit, f"at most {target:g}", measured <= target)

    def at_least(self, name, measured, target, unit=""):
        self._judge(name, measured, unit, f"at least {target:g}", measured >= target)

    def note(self, name, measured, unit=""):
        """A figure that has no target."""
        print(f"        {name}: {measured:.4g} {unit}".rstrip(), flush=True)

    def skip(self, name, reason):
        """A figure that cannot be measured here. It is neither met nor missed."""
        print(f"SKIPPED {name}: {reason}", flush=True)

    def finish(self):
        sys.exit(1 if self.missed else 0)

    def _judge(self, name, measured, unit, target, met):
        self.missed += not met
        print(f"{'met   ' if met else 'MISSED'}  {name}: {measured:.4g} {unit} (target: {target})", flush=True)
