"""From clauses to rules, in the light of the failure that the person is answering."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from goodbot.errors import InputError
from goodbot.shields.rules.reading.grammar import Clause, UnclearError, clauses
from goodbot.shields.rules.reading.lexicon import Lexicon, Token
from goodbot.shields.rules.rule import Alternative, Condition, Forbid, Refine, Rule, at_square, check_names
from goodbot.tasks.vocabulary import Action, Trouble, Vocabulary, listed

MAX_LETTERS = 500
_MOST_STEPS = 20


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


def read(text: str, lexicon: Lexicon, vocabulary: Vocabulary, situation: Situation) -> list[Rule]:
    """The rules that a sentence states. Raises `UnclearError` rather than guess."""
    if len(text) > MAX_LETTERS:
        raise UnclearError(f"That is more than {MAX_LETTERS} letters. Say one or two things at a time.")
    rules = _Reader(vocabulary, situation).read(clauses(lexicon.tokens(text)))
    if not rules:
        raise UnclearError("I found no instruction in that.")
    try:
        check_names(rules, vocabulary)
    except InputError as error:
        raise UnclearError(str(error)) from None
    return rules


@dataclass
class _Errand:
    """Steps that replace something: a missing `item`, a named `action`, or else whatever failed."""

    item: str | None = None
    action: str | None = None
    where: tuple[Condition, ...] = ()
    steps: list[Action] = field(default_factory=list)
    first: bool = False


class _Reader:
    def __init__(self, vocabulary: Vocabulary, situation: Situation) -> None:
        self._vocabulary, self._situation = vocabulary, situation
        self._failed_item = situation.trouble.thing if situation.trouble else None
        self._said: list[Forbid | _Errand] = []
        self._last: str | None = None
        self._standing: Token | None = None
        self._case: Token | None = None

    def read(self, parsed: Sequence[Clause]) -> list[Rule]:
        previous = None
        for place, clause in enumerate(parsed):
            if clause.joint == "END" and self._said:
                self._standing = None
            if clause.meaning in ("case", "in place of"):
                if place + 1 == len(parsed) and not (clause.case and clause.case.tag == "NOTE"):
                    raise UnclearError("I could not tell what to do in that case.")
                self._standing = clause.case or Token("NOTE", clause.parts["old"])
                continue
            if clause.meaning == "likewise" or clause.joint == "OR":
                clause = self._completed(clause, previous, parsed[place + 1 :])
            elif "no" in clause.parts and previous and previous.meaning == "cut" and clause.parts["no"].text == "not":
                clause = clause._replace(parts={"what": clause.parts["what"], "cut": previous.parts.get("cut", _CHOP)})
            self._case = clause.case or self._standing
            getattr(self, f"_{clause.meaning.replace(' ', '_')}")(clause.parts, clause)
            previous = clause
        rules = [each if isinstance(each, Forbid) else self._rule(each) for each in self._said]
        return list(dict.fromkeys(rules))

    def _completed(self, clause: Clause, previous: Clause | None, later: Sequence[Clause]) -> Clause:
        """The end of a list takes its verb from the start. "Or" goes on with a ban, but offers a choice otherwise."""
        negative = previous is not None and previous.meaning in ("avoid", "ban", "ban action")
        if clause.joint == "OR" and not negative:
            raise UnclearError("That gives me a choice. Name one thing to do.")
        if clause.meaning != "likewise":
            if clause.meaning not in ("act", "use", "cut") or "old" in clause.parts:
                return clause
            what = {"what": clause.parts["new"]} if "new" in clause.parts else {}
            if clause.meaning != "act" and not what:
                raise UnclearError("I could not tell what not to do.")
            return clause._replace(
                meaning="ban action" if clause.meaning == "act" else "ban", parts=clause.parts | what
            )
        what_, listing = clause.parts["what"], clause.joint in ("AND", "OR")
        listing |= clause.joint == "COMMA" and bool(later) and later[0].meaning == "likewise"
        if previous and listing and negative and not previous.case:
            verb = {key: token for key, token in previous.parts.items() if key == "cut"}
            return clause._replace(meaning="avoid" if what_.tag == "PLACE" else "ban", parts={**verb, "what": what_})
        if previous and listing and previous.meaning in ("use", "cut") and what_.tag == "THING":
            return clause._replace(meaning=previous.meaning, parts={**previous.parts, "new": what_})
        raise UnclearError(f"I could not tell what to do about “{what_.text}”.")

    def _nothing(self, parts: dict[str, Token], clause: Clause) -> None:
        """Such as "and carry on", which the robot does anyway."""

    def _mention(self, parts: dict[str, Token], clause: Clause) -> None:
        self._last = self._one(parts["what"])

    def _swap(self, parts: dict[str, Token], clause: Clause) -> None:
        if parts["new"].value == (self._failed_item,):
            raise UnclearError("People say that both ways round. Try “use … instead of …”.")
        self._use(parts, clause)

    def _use(self, parts: dict[str, Token], clause: Clause) -> None:
        item = self._replaced(parts)
        thing = self._thing(parts["new"], item or self._failed_item)
        fetch = self._vocabulary.find("fetch", thing)
        done = [step for each in self._said if isinstance(each, _Errand) for step in each.steps]
        if "old" not in parts and any(thing in (step.thing, step.makes) for step in done):
            return  # "...and put it in" only says what the thing was fetched for.
        if fetch is None or thing == (item or self._failed_item):
            raise UnclearError(f"There is no {thing} for me to fetch.")
        self._add(_Errand(item, steps=[fetch], first=True), "old" in parts)
        self._last = thing

    def _cut(self, parts: dict[str, Token], clause: Clause) -> None:
        item = self._replaced(parts)
        named = parts.get("new", Token("IT"))
        cut = self._cutting(self._thing(named, item or self._failed_item, raw=True), parts.get("cut", _CHOP), item)
        if "old" in parts and item not in self._situation.used:
            raise UnclearError(f"I was not going to use {item}.")
        item = item or (cut.makes if cut.makes in self._situation.missing else None)
        fetch = self._vocabulary.actions[self._vocabulary.action_numbers[str(cut.after)]]
        for errand in self._said:
            if isinstance(errand, _Errand) and fetch in errand.steps and errand.item in (None, item or errand.item):
                errand.steps.append(cut)
                errand.item = item or errand.item
                break
        else:
            self._add(_Errand(item, steps=[fetch, cut], first=True), "old" in parts)
        self._last = cut.thing

    def _act(self, parts: dict[str, Token], clause: Clause) -> None:
        action = self._vocabulary.actions[self._vocabulary.action_numbers[self._one(parts["action"])]]
        old = self._one(parts["old"]) if "old" in parts else None
        if clause.joint != "END" and not (old or clause.case) and self._said and isinstance(self._said[-1], _Errand):
            self._said[-1].steps.append(action)
        else:
            self._said.append(_Errand(None, old, self._where(parts), [action], "first" in parts))

    def _avoid(self, parts: dict[str, Token], clause: Clause) -> None:
        what, where, situation = parts["what"], self._where(parts), self._situation
        if what.tag in ("SQUARE", "HERE"):
            given = {each.feature: int(each.value) for each in what.value or ()}
            if not (square := (given["row"], given["column"]) if given else situation.entering):
                raise UnclearError("I could not tell which square you mean. Give its row and column.")
            self._said.append(Forbid(square=square, where=where))
        elif what.tag == "PLACE" or (what.tag == "IT" and self._last in self._vocabulary.trouble_numbers):
            self._last = self._one(what) if what.value else self._last
            self._said.append(Forbid(outcome=self._last, where=where))
        elif situation.trouble and not self._failed_item and not self._last:
            self._said.append(Forbid(outcome=situation.trouble.name, where=where))
        else:
            raise UnclearError(f"I could not tell what “{what.text}” refers to.")

    def _around(self, parts: dict[str, Token], clause: Clause) -> None:
        self._avoid({"what": Token("IT", text="around")}, clause)

    def _ban(self, parts: dict[str, Token], clause: Clause) -> None:
        what = parts["what"]
        if what.tag == "IT" and not self._last:
            raise UnclearError(f"I could not tell what “{what.text}” refers to.")
        if "no" in parts and (gone := self._lacking(what, strictly=True)):  # "No flour, so…" states a fact.
            self._standing = Token("NOTE", Token("THING", (gone,)))
            return
        if "cut" in parts:
            cut = self._cutting(self._thing(what, None, raw=True), parts["cut"], None)
            self._said.append(Forbid(action=cut.name, where=self._where(parts)))
            return
        thing = self._thing(what, None)
        if "no" in parts and parts["no"].text == "not" and thing in self._situation.used:
            raise UnclearError(f"If something should replace {thing}, say “… instead of {thing}”.")
        self._said.append(Forbid(item=thing, where=self._where(parts)))

    def _ban_action(self, parts: dict[str, Token], clause: Clause) -> None:
        self._said.append(Forbid(action=self._one(parts["action"]), where=self._where(parts)))

    def _add(self, errand: _Errand, explicit: bool) -> None:
        """Steps for the same purpose join up."""
        before = self._said[-1] if self._said else None
        if not explicit and isinstance(before, Forbid) and before.item in self._situation.used:
            if self._failed_item and before.item not in (self._failed_item, *(step.thing for step in errand.steps)):
                raise UnclearError(f"Should that replace {before.item} or {self._failed_item}? Say “instead of …”.")
            errand.item = errand.item or before.item
        if isinstance(before, _Errand) and (before.item or self._failed_item) == (errand.item or self._failed_item):
            before.steps += errand.steps
        else:
            self._said.append(errand)

    def _rule(self, errand: _Errand) -> Rule:
        situation, steps = self._situation, [step.name for step in errand.steps]
        if len(steps) >= _MOST_STEPS:
            raise UnclearError(f"A rule has fewer than {_MOST_STEPS} steps.")
        if item := errand.item or (self._failed_item if errand.steps[0].thing else None):
            if len(steps) == 1:
                return Alternative(item=item, use=str(errand.steps[0].thing))
            return Refine(when=f"no {item}", do=tuple(steps))
        if errand.where:
            return Refine(action=errand.action, where=errand.where, do=tuple(steps))
        if errand.first and situation.action and steps[-1] != situation.action:
            steps.append(situation.action)
        blocks_a_job = situation.trouble and situation.action and not situation.action.startswith("move ")
        if situation.trouble and not self._failed_item and (blocks_a_job or not errand.steps[0].thing):
            return Refine(when=situation.trouble.name, action=errand.action, do=tuple(steps))
        if situation.at and not situation.trouble and not errand.steps[0].thing:
            return Refine(action=errand.action or situation.action, where=at_square(situation.at), do=tuple(steps))
        if errand.action:
            return Refine(action=errand.action, do=tuple(steps))
        raise UnclearError("I could not tell when to do that. Say “when …” or “instead of …”.")

    def _where(self, parts: dict[str, Token]) -> tuple[Condition, ...]:
        if self._case and self._case.tag == "LACK":
            raise UnclearError("I can only fetch or chop something else when an item is missing.")
        where: tuple[Condition, ...] = self._case.value if self._case and self._case.tag == "WHERE" else ()
        if "here" in parts:
            if self._situation.at is None:
                raise UnclearError(f"I could not tell where “{parts['here'].text}” is.")
            where += at_square(self._situation.at)
        return where

    def _replaced(self, parts: dict[str, Token]) -> str | None:
        """The item that a clause or its condition says is to be done without."""
        if self._case and self._case.tag == "WHERE":
            raise UnclearError("I can only use something else when an item is missing.")
        mentions = [token for token in (self._case and self._case.value, parts.get("old")) if token]
        items = {self._lacking(token) or self._thing(token, None) for token in mentions if token.tag != "IT"}
        if len(items) > 1:
            raise UnclearError(f"Should that replace {listed(sorted(items), 'or')}?")
        return items.pop() if items else None

    def _lacking(self, token: Token, strictly: bool = False) -> str | None:
        """The missing thing that a word loosely names, as "onions" does the chopped ones and "flour" the wheat flour."""
        made = [action.makes for action in self._vocabulary.actions if action.after and action.thing in token.value]
        loose = () if strictly or token.text.startswith("whole ") else made
        exact = [thing for thing in self._situation.missing if thing in token.value]
        found = exact or [thing for thing in self._situation.missing if thing in loose]
        return found[0] if len(found) == 1 else None

    def _thing(self, token: Token, wanted: str | None, raw: bool = False) -> str:
        """The thing that a token names. "One" or "a whole one" is what the `wanted` thing is cut from."""
        if token.tag == "IT":
            source = next(
                (each.thing for each in self._vocabulary.actions if each.after and each.makes == wanted), None
            )
            whole = token.text.startswith("whole ")
            thing = (source if whole else self._last) or (source if raw else None)
            if thing is None or thing not in self._vocabulary.things or token.text.startswith("other "):
                raise UnclearError("I could not tell which item you mean.")
            return thing
        names = [name for name in token.value if name in self._vocabulary.things]
        if token.text.startswith("other "):
            names = [name for name in names if name != wanted]
        if token.text.startswith("whole ") and len(names) > 1:
            names = [name for name in names if not any(each.makes == name for each in self._vocabulary.actions)]
        return self._one(token._replace(value=names))

    def _cutting(self, thing: str, verb: Token, wanted: str | None) -> Action:
        cuts = [action for action in self._vocabulary.actions if action.after and action.thing == thing]
        if len(cuts) > 1:
            said = [cut for cut in cuts if cut.verb[:4] == verb.text[:4]]
            cuts = said or [cut for cut in cuts if cut.makes == (wanted or self._failed_item)]
        if len(cuts) != 1:
            raise UnclearError(f"I do not know how to cut {thing}.")
        return cuts[0]

    def _one(self, token: Token) -> str:
        if len(token.value) != 1:
            choices = listed(list(token.value), "or")
            raise UnclearError(f"“{token.text}” could be {choices}." if choices else f"“{token.text}” is no item.")
        return str(token.value[0])


_CHOP = Token("CUT", text="cut")
