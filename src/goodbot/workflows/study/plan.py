"""A study's file."""

from collections import Counter
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from goodbot.documents import read_toml
from goodbot.errors import InputError
from goodbot.workflows.study.questions import Question
from goodbot.workflows.study.tasks import Count, Name, Table, Task, read_task

EXAMPLE = Path(__file__).with_name("example.toml")
ONLY_CONDITION = "all"
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?cc="

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_FIXED_ACROSS_CONDITIONS = ("name", "verb", "practice", "counterbalance")


class Limits(Table):
    """What one study may ask of the server."""

    participants: Count = 1000
    open_lessons: Count = 200
    idle_minutes: Annotated[float, Field(gt=0)] = 10
    hang_seconds: Count = 10


class StudyFile(Table):
    """The file, with its tasks not yet read."""

    title: Text
    consent: Text
    instructions: str = ""
    debriefing: str = ""
    completion_code: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")] | None = None
    prolific: bool = False
    link_id: Name = "id"
    language: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")] = "en"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    tasks: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=50)]
    conditions: Annotated[dict[Name, dict[str, Any]], Field(max_length=50)] = Field(default_factory=dict)
    questions: Annotated[list[Question], Field(max_length=500)] = Field(default_factory=list)
    limits: Limits = Limits()
    words: dict[str, str] = Field(default_factory=dict)


class Plan:
    """A checked study. `tasks[condition][name]` is a task as that condition has it."""

    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        self.file = file = StudyFile.checked(data)
        self.folder = folder
        """What the file's paths are relative to."""
        written = [read_task(task, f"tasks.{number}") for number, task in enumerate(file.tasks, 1)]
        _require_distinct("tasks", (task.name for task in written))
        _require_distinct("questions", (question.name for question in file.questions))
        self._written = {task.name: table for task, table in zip(written, file.tasks, strict=True)}
        conditions = file.conditions or {ONLY_CONDITION: {}}
        self.tasks = {name: self._tasks_in(name, changes) for name, changes in conditions.items()}
        for question in file.questions:
            if question.after is not None:
                self._require_task(question.after, f"questions.{question.name}.after")
        if file.prolific and not file.completion_code:
            raise InputError("completion_code: Prolific needs this key. Copy the code from your study there.")
        if sum(task.counterbalance for task in written) == 1:
            raise InputError("tasks: counterbalancing swaps tasks with one another. Mark two or more, or none.")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Plan":
        """Read and check a study's file."""
        return read_toml(path, lambda data: cls(data, Path(path).resolve().parent))

    @property
    def completion_url(self) -> str | None:
        """Where to send someone who has finished."""
        return f"{PROLIFIC_COMPLETION}{self.file.completion_code}" if self.file.prolific else None

    def design(self) -> dict[str, Any]:
        """All that must stay the same once people have taken part. Wording and limits may change, but not choices."""

        def essence(table: Table) -> dict[str, Any]:
            """Without defaults, so that a key which a later version adds changes nothing."""
            wording = {"instructions", "question", "text", "ends"}
            return table.model_dump(mode="json", exclude=wording, exclude_defaults=True)

        return {
            "seed": self.file.seed,
            "tasks": [[condition, *map(essence, tasks.values())] for condition, tasks in self.tasks.items()],
            "questions": list(map(essence, self.file.questions)),
        }

    def _tasks_in(self, condition: str, changes: dict[str, Any]) -> dict[str, Task]:
        for name, change in changes.items():
            if not isinstance(change, dict):
                example = f"{next(iter(self._written))}.{name}"
                raise InputError(f"conditions.{condition}.{name}: say which task this changes, as in {example}.")
            self._require_task(name, f"conditions.{condition}")
            if fixed := [key for key in _FIXED_ACROSS_CONDITIONS if key in change]:
                raise InputError(
                    f"conditions.{condition}.{name}.{fixed[0]}: a condition cannot change this. Remove it."
                )
        return {
            name: read_task(_merged(table, changes.get(name, {})), f"conditions.{condition}.{name}")
            for name, table in self._written.items()
        }

    def _require_task(self, name: str, where: str) -> None:
        if name not in self._written:
            raise InputError(f"{where}: there is no task {name!r}. Name one of {', '.join(self._written)}.")


def _merged(table: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    """A condition that changes one of a task's `settings` or `env_args` keeps the others."""
    inner = {key: table[key] | new for key, new in change.items() if type(new) is type(table.get(key)) is dict}
    return table | change | inner


def _require_distinct(what: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{what}: two are named {repeated[0]!r}. Rename one.")
