"""Which thing or action a word stands for, given the failure and what has been said so far."""

from typing import NamedTuple

from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import UnclearError
from goodbot.tasks.vocabulary import Action, Trouble, Vocabulary, listed


class Situation(NamedTuple):
    """What "it", "instead" and "there" can refer to.

    `action` failed with `trouble`, on the square `at`, as the robot was `entering` another. `missing` are the things
    that it looks for in vain, and `used` are all that it was trained to handle.
    """

    trouble: Trouble | None = None
    action: str | None = None
    at: tuple[int, int] | None = None
    entering: tuple[int, int] | None = None
    missing: tuple[str, ...] = ()
    used: tuple[str, ...] = ()

    @property
    def failed_item(self) -> str | None:
        """The thing that was missing, if that was the failure."""
        return self.trouble.thing if self.trouble else None


class Referents:
    """`last` is the thing or place that was named last. A word with more than one reading raises `UnclearError`."""

    def __init__(self, vocabulary: Vocabulary, situation: Situation) -> None:
        self._vocabulary, self._situation = vocabulary, situation
        self.last: str | None = None

    def lacking(self, token: Token, strictly: bool = False) -> str | None:
        """The missing thing that a word loosely names, as "onions" does the chopped ones."""
        made = [action.makes for action in self._vocabulary.actions if action.cuts and action.thing in token.value]
        loose = () if strictly or token.text.startswith("whole ") else made
        exact = [thing for thing in self._situation.missing if thing in token.value]
        found = exact or [thing for thing in self._situation.missing if thing in loose]
        return found[0] if len(found) == 1 else None

    def routine(self, token: Token) -> bool:
        """Whether a word names a thing that the robot handles anyway."""
        return all(name in self._situation.used for name in token.value) and not self.lacking(token)

    def raw(self, token: Token) -> bool:
        """Whether a word names what the missing thing is cut from."""
        return bool(self.lacking(token._replace(text=""))) and not self.lacking(token, strictly=True)

    def akin(self, token: Token) -> bool:
        """Whether a word names another kind of the missing thing, as "oat milk" does of milk."""
        kind = (self._situation.failed_item or "").split()[-1:]
        return not self.lacking(token) and all(name.split()[-1:] == kind for name in token.value)

    def thing(self, token: Token, wanted: str | None, raw: bool = False) -> str:
        """The thing that a token names. "One" or "a whole one" is what the `wanted` thing is cut from."""
        if token.tag == "IT":
            source = next((each.thing for each in self._vocabulary.actions if each.cuts and each.makes == wanted), None)
            whole = token.text.startswith("whole ") or (raw and token.text == "other one")
            thing = (source if whole else self.last) or (source if raw else None)
            if thing is None or thing not in self._vocabulary.things or (token.text.startswith("other ") and not whole):
                raise UnclearError("I could not tell which item you mean.")
            return thing
        names = [name for name in token.value if name in self._vocabulary.things]
        if token.text.startswith("other "):
            if not (raw or self.lacking(token) or self.akin(token) or wanted in names):
                raise UnclearError(f"I know of no other {token.text.removeprefix('other ')}.")
            names = [name for name in names if name != wanted]
        if token.text.startswith("whole ") and len(names) > 1:
            names = [name for name in names if not any(each.makes == name for each in self._vocabulary.actions)]
        return self.one(token._replace(value=names))

    def making(self, thing: str) -> Action | None:
        return next((action for action in self._vocabulary.actions if action.makes == thing), None)

    def cutting(self, thing: str, verb: Token, wanted: str | None) -> Action:
        cuts = [action for action in self._vocabulary.actions if action.cuts and action.thing == thing]
        if len(cuts) > 1:
            said = [cut for cut in cuts if cut.verb[:4] == verb.text[:4]]
            cuts = said or [cut for cut in cuts if cut.makes == (wanted or self._situation.failed_item)]
        if len(cuts) != 1:
            raise UnclearError(f"I do not know how to cut {thing}.")
        return cuts[0]

    def one(self, token: Token) -> str:
        if len(token.value) != 1:
            choices = listed(list(token.value), "or")
            raise UnclearError(f"“{token.text}” could be {choices}." if choices else f"“{token.text}” is no item.")
        return str(token.value[0])
