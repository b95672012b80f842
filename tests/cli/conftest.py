"""The command without a process of its own, which spares each test a second or more of imports."""

import importlib
import sys
from typing import NamedTuple

import pytest

from goodbot.cli.main import main


class Finished(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """`run(*arguments)` runs the command to its end, in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(sys, "path", sys.path[:])
    importlib.invalidate_caches()  # Python remembers what the current folder held.

    def run_(*arguments):
        monkeypatch.setattr(sys, "argv", ["goodbot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Finished(stopped.value.code or 0, *capsys.readouterr())

    return run_
