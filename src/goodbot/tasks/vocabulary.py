"""The names that a world gives to its actions, things and troubles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple


class Action(NamedTuple):
    """An action, such as "chop tomato": its `verb`, the `thing` it handles, and how a story tells it (`doing`).

    `after` are the steps that a person takes for granted: whoever says "chop a tomato" means it to be fetched too.
    `makes` is the thing that comes of it.
    """

    name: str
    doing: str
    verb: str = ""
    thing: str | None = None
    after: tuple[str, ...] = ()
    makes: str | None = None

    @property
    def cuts(self) -> bool:
        """Whether it turns its thing into another."""
        return self.makes not in (None, self.thing)


class Trouble(NamedTuple):
    """Something that can go wrong in one step.

    `phrase` completes "Never ...", and `told` is what the robot says of it. A `missing` trouble names the `thing`
    that is not there. `far` means only that the robot must move before the action can work.
    """

    name: str
    kind: Literal["missing", "outcome", "far"]
    phrase: str
    told: str
    thing: str | None = None


@dataclass(frozen=True)
class Vocabulary:
    """All that a person can talk about in a world.

    `features` name the numbers that a condition may test. `synonyms` maps the name of a thing, action, trouble or
    feature to other words for it. `grid` is (rows, columns) in a world where the robot moves square by square.
    """

    actions: tuple[Action, ...]
    troubles: tuple[Trouble, ...] = ()
    things: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    grid: tuple[int, int] | None = None

    @cached_property
    def action_numbers(self) -> dict[str, int]:
        return {action.name: number for number, action in enumerate(self.actions)}

    @cached_property
    def trouble_numbers(self) -> dict[str, int]:
        return {trouble.name: number for number, trouble in enumerate(self.troubles)}

    @cached_property
    def moves(self) -> list[int]:
        return [number for number, action in enumerate(self.actions) if action.verb == "move"]

    def find(self, verb: str, thing: str | None) -> Action | None:
        """The action that does this to that thing, if there is one."""
        return next((action for action in self.actions if (action.verb, action.thing) == (verb, thing)), None)


def move(direction: str) -> Action:
    return Action(f"move {direction}", f"Moving {direction}", "move")


def listed(words: list[str], last: str = "and") -> str:
    """As in "eggs, flour and sugar"."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
