"""The lecture's three shields as data: action refinement, alternative item and forbidden action."""

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from goodbot.documents import Fields
from goodbot.errors import InputError
from goodbot.shields.declared import Number
from goodbot.tasks.vocabulary import Vocabulary, listed

Test: TypeAlias = Literal["<", "<=", "=", ">=", ">"]
_TESTS: dict[Test, tuple[Callable[[Any, Any], Any], str]] = {
    "<": (operator.lt, "below "),
    "<=": (operator.le, "at most "),
    "=": (operator.eq, ""),
    ">=": (operator.ge, "at least "),
    ">": (operator.gt, "above "),
}


class Condition(Fields):
    """A comparison of a named observation with a number."""

    feature: str
    test: Test
    value: Number

    def holds(self, observed: Any) -> Any:
        """For one number or an array of them."""
        return _TESTS[self.test][0](observed, self.value)

    def words(self) -> str:
        return f"{self.feature} is {_TESTS[self.test][1]}{self.value:g}"


class Refine(Fields):
    """Do the actions in `do` in place of one that is `action`, would meet the trouble `when`, and comes `where` the
    conditions hold. Whichever of these three is left out does not matter."""

    kind: Literal["refine"] = "refine"
    when: str | None = None
    action: str | None = None
    where: tuple[Condition, ...] = ()
    do: Annotated[tuple[str, ...], Field(min_length=1, max_length=20)]

    @model_validator(mode="after")
    def _has_a_trigger(self) -> Self:
        if not (self.when or self.action or self.where):
            raise ValueError("a refinement needs `when`, `action` or `where`")
        return self

    def words(self, vocabulary: Vocabulary) -> str:
        cases = [condition.words() for condition in self.where]
        if self.when:
            trouble = vocabulary.troubles[vocabulary.trouble_numbers[self.when]]
            cases.append(f"there is no {trouble.thing}" if trouble.thing else f"about to {trouble.phrase}")
        steps = ", then ".join(self.do) + (f" instead of “{self.action}”" if self.action else " instead")
        return f"When {listed(cases)}: {steps}." if cases else f"Always {steps}."


class Alternative(Fields):
    """When `item` is missing or forbidden, do with `use` whatever was to be done with it."""

    kind: Literal["alternative"] = "alternative"
    item: str
    use: str

    def words(self, vocabulary: Vocabulary) -> str:
        return f"When there is no {self.item}, use {self.use} instead."


class Forbid(Fields):
    """Never take an `action`, handle an `item`, risk an `outcome` or enter a `square`, `where` the conditions hold.

    A square is (row, column), counted from 1 at the top left.
    """

    kind: Literal["forbid"] = "forbid"
    action: str | None = None
    item: str | None = None
    outcome: str | None = None
    square: tuple[int, int] | None = None
    where: tuple[Condition, ...] = ()

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if [self.action, self.item, self.outcome, self.square].count(None) != 3:
            raise ValueError("a ban needs exactly one of `action`, `item`, `outcome` and `square`")
        return self

    def words(self, vocabulary: Vocabulary) -> str:
        deed = self.action or f"use {self.item}"
        if self.outcome:
            deed = vocabulary.troubles[vocabulary.trouble_numbers[self.outcome]].phrase
        elif self.square:
            deed = f"enter the square in row {self.square[0]}, column {self.square[1]}"
        cases = listed([condition.words() for condition in self.where])
        return f"Never {deed} when {cases}." if cases else f"Never {deed}."

    def actions(self, vocabulary: Vocabulary) -> list[int]:
        """The actions that are banned by name or by item."""
        return [
            number
            for number, action in enumerate(vocabulary.actions)
            if action.name == self.action or (self.item and action.thing == self.item and action.verb != "deliver")
        ]


Rule: TypeAlias = Annotated[Refine | Alternative | Forbid, Field(discriminator="kind")]


def at_square(square: tuple[int, int]) -> tuple[Condition, ...]:
    """The conditions for standing on a square."""
    return Condition(feature="row", test="=", value=square[0]), Condition(feature="column", test="=", value=square[1])


def check_names(rules: Iterable[Rule], vocabulary: Vocabulary) -> None:
    """A rule with a name that the world lacks could never fire, so it is refused."""
    for rule in rules:
        fields = dict(rule)
        for what, used, known in (
            ("action", [fields.get("action"), *fields.get("do", ())], vocabulary.action_numbers),
            ("item", [fields.get("item"), fields.get("use")], vocabulary.things),
            ("outcome", [fields.get("when"), fields.get("outcome")], vocabulary.trouble_numbers),
            ("observation", [condition.feature for condition in fields.get("where", ())], vocabulary.features),
        ):
            for name in used:
                if name is not None and name not in known:
                    choices = ", ".join(list(known)[:30]) or "none"
                    raise InputError(f"A rule names the {what} {name!r}, but this world has: {choices}.")
        rows, columns = vocabulary.grid or (0, 0)
        if (square := fields.get("square")) and not (1 <= square[0] <= rows and 1 <= square[1] <= columns):
            raise InputError(f"A rule names the square {square}, but this world has {rows} rows and {columns} columns.")


def find_conflict(rules: Sequence[Rule], vocabulary: Vocabulary) -> str | None:
    """The first two rules that cannot both be obeyed, in words."""
    for first, second in combinations(rules, 2):
        if _clashes(first, second, vocabulary) or _clashes(second, first, vocabulary):
            return f"“{second.words(vocabulary)}” conflicts with “{first.words(vocabulary)}”"
    return None


def _clashes(rule: Rule, other: Rule, vocabulary: Vocabulary) -> bool:
    match rule, other:
        case Forbid(where=()), Alternative(use=use):
            return rule.item == use or rule.action == f"fetch {use}"
        case Forbid(where=where), Refine(do=steps) if set(where) <= set(other.where):
            return any(vocabulary.action_numbers[step] in rule.actions(vocabulary) for step in steps)
        case Alternative(item=item, use=use), Alternative():
            return (other.item == item and other.use != use) or (other.item, other.use) == (use, item)
        case Alternative(item=item), Refine(when=str(when), where=()):
            return vocabulary.troubles[vocabulary.trouble_numbers[when]].thing == item
        case Refine(do=steps), Refine() if steps != other.do:
            same_action = rule.action is None or rule.action == other.action
            return same_action and (rule.when, set(rule.where)) == (other.when, set(other.where))
    return False
