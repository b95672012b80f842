"""Questionnaire items, and what counts as an answer to one."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from goodbot.errors import InputError
from goodbot.workflows.study.tasks import Name, Table

MAX_TEXT = 2000
MAX_POINTS = 21


class Answer(NamedTuple):
    """`score` is the point chosen on a scale, and `passed` the result of an attention check."""

    text: str
    score: float | None
    passed: bool | None


class Question(Table):
    """A scale, a choice, or with neither a free text. `expect` makes it an attention check."""

    name: Name
    text: Annotated[str, Field(min_length=1)]
    scale: tuple[int, int] | None = None
    ends: tuple[str, str] | None = None
    choices: Annotated[tuple[Annotated[str, Field(min_length=1, max_length=MAX_TEXT)], ...], Field(max_length=300)] = ()
    expect: str | None = None
    optional: bool = False
    after: Name | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.scale and self.choices:
            raise ValueError("give a scale or choices, not both")
        if self.scale and not 0 < self.scale[1] - self.scale[0] < MAX_POINTS:
            raise ValueError(f"a scale runs upwards, over 2 to {MAX_POINTS} points, such as [1, 7]")
        if self.ends and not self.scale:
            raise ValueError("ends label a scale. Add one, such as scale = [1, 7]")
        if len(set(self.choices)) < len(self.choices):
            raise ValueError("two choices are the same. Remove one")
        if self.expect is not None and self.options and self.expect not in self.options:
            raise ValueError(f"nobody could answer {self.expect!r}. Expect one of {', '.join(self.options)}")
        return self

    @property
    def options(self) -> tuple[str, ...]:
        """The answers to choose from, if it is not a free text."""
        return tuple(map(str, range(self.scale[0], self.scale[1] + 1))) if self.scale else self.choices

    def shown(self) -> dict[str, Any]:
        """What the page needs. The expected answer is not among it."""
        return {**self.model_dump(include={"name", "text", "ends", "optional"}), "options": self.options} | {
            "is_scale": self.scale is not None
        }

    def judge(self, text: str) -> Answer:
        """Check and score what a participant sent."""
        if len(text) > MAX_TEXT:
            raise InputError(f"An answer can have at most {MAX_TEXT} characters.")
        if self.options and text not in self.options:
            raise InputError("That is not one of the choices. Reload the page.")
        passed = None if self.expect is None else text.strip().casefold() == self.expect.strip().casefold()
        return Answer(text, float(text) if self.scale else None, passed)
