"""The stages through which a participant goes after consenting."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from goodbot.workflows.study.plan import Plan
from goodbot.workflows.study.questions import Question
from goodbot.workflows.study.tasks import Task


class Stage(NamedTuple):
    """One page of the path. `task` is the task that it is, introduces or asks about."""

    kind: Literal["instructions", "task", "questions", "debriefing", "done"]
    task: Task | None = None
    text: str = ""
    questions: tuple[Question, ...] = ()

    @property
    def empty(self) -> bool:
        """Whether there is nothing to show. Such a stage keeps its number, in case wording is added later."""
        return self.kind not in ("task", "done") and not (self.text.strip() or self.questions)

    @property
    def label(self) -> str:
        """The stage in the researcher's words."""
        if self.task is None:
            return self.kind
        return self.task.name if self.kind == "task" else f"{self.task.name}: {self.kind}"


def stages_for(plan: Plan, condition: str, task_order: Sequence[str]) -> list[Stage]:
    """Every stage, the empty ones included."""

    def questions(task: Task | None) -> Stage:
        asked = tuple(each for each in plan.file.questions if each.after == (task and task.name))
        return Stage("questions", task, questions=asked)

    stages = [Stage("instructions", text=plan.file.instructions)]
    for task in (plan.tasks[condition][name] for name in task_order):
        stages += [Stage("instructions", task, task.instructions), Stage("task", task), questions(task)]
    return [*stages, questions(None), Stage("debriefing", text=plan.file.debriefing), Stage("done")]
