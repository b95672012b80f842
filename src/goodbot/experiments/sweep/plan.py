"""An experiment file, and the conditions that it asks for."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from goodbot.documents import read_toml
from goodbot.errors import InputError, suggestion
from goodbot.learners.registry import DEFAULT_METHOD

MOST_CONDITIONS = 10_000
MOST_RUNS = 1_000_000
MOST_ROWS = 50_000_000


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Entry(_Table):
    name: str | None = Field(default=None, min_length=1, max_length=100)
    settings: dict[str, JsonValue] = {}
    sweep: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = {}


class _Environment(_Entry):
    id: str
    frames_per_s: float | None = Field(None, gt=0, le=1000)
    repeat: int | None = Field(None, ge=1)


class _Learner(_Entry):
    method: str = DEFAULT_METHOD


class _Trainer(_Entry):
    judge: str = "right-or-wrong"


class _File(_Table):
    episodes: int = Field(20, ge=1)
    max_steps: int = Field(1000, ge=1, le=10**9)
    seeds: int = Field(10, ge=1)
    first_seed: int = Field(0, ge=0, le=10**9)
    environments: list[_Environment] = Field(min_length=1)
    learners: list[_Learner] = Field(min_length=1)
    trainers: list[_Trainer] = Field([_Trainer()], min_length=1)


_TABLES: dict[str, type[_Table]] = {"environments": _Environment, "learners": _Learner, "trainers": _Trainer}
KIND_KEYS = {"environments": "id", "learners": "method", "trainers": "judge"}


class Part(NamedTuple):
    """An environment, learner or trainer with one choice of its settings. `kind` is its id, method or judge."""

    key: str
    """Where it is in the file, such as `learners[2]`."""
    name: str
    kind: str
    settings: dict[str, Any]
    swept: dict[str, Any]

    @property
    def label(self) -> str:
        """Its name, with the settings that tell it from the rest of its sweep."""
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.swept.items())])


class Condition(NamedTuple):
    """Everything that decides a run's result, apart from its seed."""

    environment: Part
    learner: Part
    trainer: Part
    episodes: int
    max_steps: int
    frames_per_s: float | None
    repeat: int | None

    @property
    def parts(self) -> dict[str, Part]:
        """The three parts by their role."""
        return {"environment": self.environment, "learner": self.learner, "trainer": self.trainer}


class Plan(NamedTuple):
    """Each condition is run with each seed. Plug-ins and policies are found in `folder`."""

    conditions: list[Condition]
    seeds: range
    folder: Path


def read_plan(path: Path) -> Plan:
    """The plan in an experiment file."""
    return read_toml(path, lambda data: make_plan(data, path.resolve().parent))


def make_plan(data: Mapping[str, Any], folder: Path) -> Plan:
    """The plan that an experiment file's contents describe."""
    try:
        file = _File.model_validate(dict(data))
    except ValidationError as error:
        # A misspelt key is also reported as a missing one, and says more.
        raise _mistake(min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")) from None
    _check_size(file)
    environments = _parts("environments", [(entry, entry.id) for entry in file.environments])
    learners = _parts("learners", [(entry, entry.method) for entry in file.learners])
    trainers = _parts("trainers", [(entry, entry.judge) for entry in file.trainers])
    conditions = [
        Condition(environment, learner, trainer, file.episodes, file.max_steps, entry.frames_per_s, entry.repeat)
        for (environment, entry), (trainer, _), (learner, _) in product(environments, trainers, learners)
    ]
    return Plan(conditions, range(file.first_seed, file.first_seed + file.seeds), folder)


def _mistake(fault: Any) -> InputError:
    place = fault["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place[:4]).lstrip(".")
    if fault["type"] == "extra_forbidden":
        inside = len(place) > 1
        remedy = suggestion(place[-1], (_TABLES[place[0]] if inside else _File).model_fields)
        if inside and place[-1] in _File.model_fields:
            remedy = "Move it above the first [[table]]."
        elif inside and not remedy.startswith("Did"):
            remedy += f" A setting goes in settings = {{ {place[-1]} = ... }}."
        return InputError(f"{key}: there is no such key. {remedy}")
    if len(place) == 1 and place[0] in _TABLES:
        return InputError(f"{key}: give one or more tables, each headed [[{key}]].")
    if fault["type"] == "missing":
        return InputError(f"{key}: this key is missing. Add it.")
    return InputError(f"{key}: cannot use {fault['input']!r:.60}. {fault['msg']}.")


def _check_size(file: _File) -> None:
    groups = (file.environments, file.learners, file.trainers)
    conditions = math.prod(sum(math.prod(map(len, entry.sweep.values())) for entry in group) for group in groups)
    for key, size, most, what in (
        ("sweep", conditions, MOST_CONDITIONS, "conditions"),
        ("seeds", conditions * file.seeds, MOST_RUNS, "runs"),
        ("episodes", conditions * file.seeds * file.episodes, MOST_ROWS, "rows of results"),
    ):
        if size > most:
            raise InputError(f"{key}: this makes {size:,} {what}, and the limit is {most:,}. Split the experiment.")


def _parts(table: str, entries: list[tuple[Any, str]]) -> list[tuple[Part, Any]]:
    """Every choice of settings of every entry. Unnamed entries of one kind are told apart by their settings."""
    kinds = Counter(kind for entry, kind in entries if entry.name is None)
    parts: dict[str, tuple[Part, Any]] = {}
    for number, (entry, kind) in enumerate(entries, start=1):
        name = entry.name or Part("", kind, kind, {}, entry.settings if kinds[kind] > 1 else {}).label
        for part in _choices(f"{table}[{number}]", name, kind, entry):
            if part.label in parts:
                raise InputError(f"{part.key}: {part.label!r} occurs twice. Remove one, or give each its own name.")
            parts[part.label] = part, entry
    return list(parts.values())


def _choices(key: str, name: str, kind: str, entry: _Entry) -> Iterator[Part]:
    for setting in entry.sweep.keys() & entry.settings.keys():
        raise InputError(f"{key}.sweep.{setting}: it is in settings too. Keep one of the two.")
    for values in product(*entry.sweep.values()):
        swept = dict(zip(entry.sweep, values, strict=True))
        for setting, value in (entry.settings | swept).items():
            if isinstance(value, str) and value.lower() == "false":  # Any text would count as true.
                place = "sweep" if setting in swept else "settings"
                raise InputError(f"{key}.{place}.{setting}: {value!r} is text. Write false, with no quotes.")
        yield Part(key, name, kind, entry.settings | swept, swept)
