"""The finished runs of an experiment, kept so that it can resume."""

import hashlib
import json
import site
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodbot.experiments.compiled_loop import EPISODE
from goodbot.experiments.sweep.plan import Condition, Plan
from goodbot.learners.policy_files import policy_file
from goodbot.people.targets import is_import_path

_NAMING = ("policy", "target", "later_target")
_PACKAGE = Path(__file__).resolve().parents[2]


class Ledger:
    """Runs are filed under all that decides them, so an edited file or plug-in reruns just what the edit changed."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self._seeds = plan.seeds
        self._database = sqlite3.connect(path, timeout=60)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS runs (key TEXT, seed INTEGER, episodes BLOB, PRIMARY KEY (key, seed))"
        )
        ours, theirs = _digest(_PACKAGE.rglob("*.py")), _digest(plug_in_sources(plan))
        files = {path: _digest([path]) for path in named_files(plan.conditions, plan.folder)}
        self._keys = []
        for condition in plan.conditions:
            parts = [(part.kind, part.settings) for part in condition.parts.values()]
            own_files = [files[path] for path in named_files([condition], plan.folder)]
            facts = [parts, condition[len(parts) :], own_files, ours, theirs if plug_ins([condition]) else None]
            self._keys.append(hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest())

    def add(self, condition: int, seeds: Sequence[int], results: Sequence[NDArray[Any]]) -> None:
        """Keep some runs of the condition with this index."""
        rows = [(self._keys[condition], seed, result.tobytes()) for seed, result in zip(seeds, results, strict=True)]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", rows)

    def missing(self, condition: int) -> list[int]:
        """The seeds that have yet to be run."""
        done = {seed for (seed,) in self._select("seed", condition)}
        return [seed for seed in self._seeds if seed not in done]

    def episodes(self, condition: int) -> NDArray[Any]:
        """Every episode of every run, in the order of the seeds."""
        return np.frombuffer(b"".join(blob for (blob,) in self._select("episodes", condition)), dtype=EPISODE)

    def clear(self) -> None:
        """Forget every run."""
        with self._database:
            self._database.execute("DELETE FROM runs")

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def _select(self, column: str, condition: int) -> sqlite3.Cursor:
        query = f"SELECT {column} FROM runs WHERE key = ? AND seed >= ? AND seed < ? ORDER BY seed"
        return self._database.execute(query, (self._keys[condition], self._seeds.start, self._seeds.stop))


def named_files(conditions: Iterable[Condition], folder: Path) -> list[Path]:
    """The files that settings name, such as a policy."""
    texts = {
        value for c in conditions for part in c.parts.values() for value in part.settings.values() if _is_text(value)
    }
    return sorted(filter(Path.is_file, (policy_file(folder / str(text)) for text in texts)))


def plug_in_sources(plan: Plan) -> dict[Path, str]:
    """The user's modules by file: each plug-in, and all else that has been imported from beside one."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    paths = {name: Path(file).resolve() for name, file in files.items() if file and not name.startswith("__")}
    named = plug_ins(plan.conditions) & paths.keys()
    homes = [paths[name].parents[name.count(".") + (paths[name].stem == "__init__")] for name in named]
    libraries = [_PACKAGE, *(Path(place).resolve() for place in (sys.prefix, sys.base_prefix, site.getuserbase()))]
    return {
        path: name
        for name, path in paths.items()
        if name in named or (any(map(path.is_relative_to, homes)) and not any(map(path.is_relative_to, libraries)))
    }


def _is_text(value: Any) -> bool:
    """Whether a value is text that is short enough to be a file's name."""
    return isinstance(value, str) and len(value.encode()) < 256


def plug_ins(conditions: Iterable[Condition]) -> set[str]:
    """The modules that conditions name."""
    parts = [part for condition in conditions for part in condition.parts.values()]
    named = [part.settings[name] for part in parts for name in _NAMING if is_import_path(part.settings.get(name))]
    return {path.partition(":")[0] for path in [*named, *(part.kind for part in parts)] if ":" in path}


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()
