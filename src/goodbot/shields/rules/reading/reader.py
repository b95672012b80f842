"""From clauses to rules, in the light of the failure that the person is answering."""

from dataclasses import dataclass, field

from goodbot.shields.rules.reading.grammar import Clause, clauses
from goodbot.shields.rules.reading.joining import CHOP, joined
from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import Parts, UnclearError
from goodbot.shields.rules.reading.referents import Referents, Situation
from goodbot.shields.rules.rule import Alternative, Condition, Forbid, Refine, Rule, at_square
from goodbot.tasks.vocabulary import Action, Vocabulary, listed

_MOST_STEPS = 20


@dataclass
class _Errand:
    """Steps that replace something: a missing `item`, a named `action`, the trouble `when`, or else whatever failed."""

    item: str | None = None
    action: str | None = None
    where: tuple[Condition, ...] = ()
    steps: list[Action] = field(default_factory=list)
    first: bool = False
    when: str | None = None


class Reader:
    """In a sentence that `cuts`, by a word such as "knife", to take the whole thing is to cut it too."""

    def __init__(self, vocabulary: Vocabulary, situation: Situation, cuts: bool) -> None:
        self._vocabulary, self._situation, self._cuts = vocabulary, situation, cuts
        self._failed_item = situation.failed_item
        self._said: list[Forbid | _Errand] = []
        self._named = Referents(vocabulary, situation)
        self._noted: Token | None = None
        self._case: Token | None = None
        self._case_of_last: Token | None = None
        self._remarks: list[tuple[Token, str | None]] = []

    def read(self, tokens: list[Token]) -> list[Rule]:
        for clause in joined(clauses(tokens)):
            self._case = clause.case or self._noted
            if (note := clause.case) and note.tag == "NOTE" and not clause.leads:
                self._check_afterthought(note.value, clause)
            getattr(self, f"_{clause.meaning.replace(' ', '_')}")(clause.parts, clause)
        rules = [each if isinstance(each, Forbid) else self._rule(each) for each in self._said]
        if not rules:
            raise UnclearError("I found no instruction in that.")
        for remark, subject in self._remarks:
            self._weigh(remark, subject)
        return list(dict.fromkeys(rules))

    def _check_afterthought(self, gone: Token, clause: Clause) -> None:
        """In "use rice, it is gone" or "use rice and forget the salt", the end may be about anything."""
        vague = gone.text in ("it", "that", "they") and clause.meaning == "use" and "old" not in clause.parts
        usual = gone.tag != "THING" or self._named.lacking(gone) or (self._named.routine(gone) and clause.parts)
        if vague or not usual:
            raise UnclearError(f"I could not tell what to do about “{gone.text}”.")

    def _nothing(self, parts: Parts, clause: Clause) -> None:
        """Such as "and carry on", which the robot does anyway."""

    def _remark(self, parts: Parts, clause: Clause) -> None:
        names = parts["what"].value.names
        if names and not self._named.lacking(names[0], strictly=True) and len(names[0].value) == 1:
            self._named.last = names[0].value[0]
        self._remarks.append(
            (parts["what"], None if names and self._named.lacking(names[0], strictly=True) else self._named.last)
        )

    def _weigh(self, remark: Token, subject: str | None) -> None:
        """A remark may be passed over only if it is about what was said, and does not speak against it."""
        banned = {each.item or each.outcome for each in self._said if isinstance(each, Forbid)}
        steps = [step for each in self._said if isinstance(each, _Errand) for step in each.steps]
        wanted = {name for step in steps for name in (step.thing, step.makes)}
        failing = {self._failed_item or (self._situation.trouble and self._situation.trouble.name)}
        failing |= {each.item for each in self._said if isinstance(each, _Errand)}
        usual = () if remark.value.opinion else self._situation.used
        strange = any({*banned, *wanted, *failing, *usual}.isdisjoint(name.value) for name in remark.value.names)
        against = {1: banned - failing if self._failed_item else banned, -1: wanted}.get(remark.value.opinion, set())
        if strange or (subject is not None and subject in against):
            raise UnclearError(f"I could not tell how “{remark.text}” fits with the rest.")

    def _bake(self, parts: Parts, clause: Clause) -> None:
        """Making what is missing. To "bake the cake" at the end is what the robot does anyway."""
        if (item := self._named.lacking(parts["new"])) is None:
            if parts["new"].tag == "THING":
                raise UnclearError(f"I could not tell how to make {parts['new'].text}.")
            return
        if (making := self._named.making(item)) is None:
            raise UnclearError(f"I do not know how to make {item}.")
        self._make(making, item, explicit=False)
        self._named.last = making.thing

    def _needs(self, parts: Parts, clause: Clause) -> None:
        """That the dish needs a thing is only a reminder, if that is the thing which is missing."""
        if gone := self._named.lacking(parts["new"]):
            self._noted = Token("NOTE", Token("THING", (gone,)))
        else:
            self._use(parts, clause)

    def _before(self, parts: Parts, clause: Clause) -> None:
        """A rule applies just before the step that failed, and nowhere else."""
        if self._named.lacking(parts["what"]) is None:
            raise UnclearError(f"I cannot put a step before fetching {parts['what'].text}.")

    def _mention(self, parts: Parts, clause: Clause) -> None:
        self._named.last = self._named.one(parts["what"])

    def _swap(self, parts: Parts, clause: Clause) -> None:
        if parts["new"].value == (self._failed_item,) and parts.get("verb", CHOP).text == "substituted":
            parts = {"old": parts["new"], "new": parts["old"]}
        if parts["new"].value == (self._failed_item,):
            raise UnclearError("People say that both ways round. Try “use … instead of …”.")
        self._use(parts, clause)

    def _use(self, parts: Parts, clause: Clause) -> None:
        item = self._replaced(parts)
        thing = self._named.thing(parts["new"], item or self._failed_item)
        for errand in (each for each in self._said if isinstance(each, _Errand)):
            handled = any(thing in (step.thing, step.makes) for step in errand.steps)
            if handled and ("old" not in parts or errand.item in (None, item)):
                errand.item = errand.item or (item if "old" in parts else None)
                return  # "...and put it in" only says what the thing was fetched for.
        making = self._named.making(item or self._failed_item or "")
        if ("source" in parts or self._cuts) and making and making.thing == thing:
            self._cut(parts, clause)
            return
        job = self._vocabulary.find("fetch", thing) or self._named.making(thing)
        if job is None or thing == (item or self._failed_item):
            raise UnclearError(f"There is no {thing} for me to fetch.")
        self._make(job, item, "old" in parts)
        self._named.last = thing

    def _cut(self, parts: Parts, clause: Clause) -> None:
        item = self._replaced(parts)
        if not ("new" in parts or self._case or self._named.last or item):
            raise UnclearError("I could not tell what to cut.")
        named = parts.get("new", Token("IT"))
        cut = self._named.cutting(
            self._named.thing(named, item or self._failed_item, raw=True), parts.get("cut", CHOP), item
        )
        if "old" in parts and item and item not in self._situation.used:
            raise UnclearError(f"I was not going to use {item}.")
        self._make(cut, item, "old" in parts)
        self._named.last = cut.thing

    def _make(self, job: Action, item: str | None, explicit: bool) -> None:
        """A job, after those of the steps that it takes for granted which have not been asked for already."""
        item = item or (job.makes if job.makes in self._situation.missing else None)
        before = [self._vocabulary.actions[self._vocabulary.action_numbers[name]] for name in job.after]
        for errand in self._said:
            same_purpose = isinstance(errand, _Errand) and errand.item in (None, item or errand.item)
            if same_purpose and isinstance(errand, _Errand) and not set(before).isdisjoint(errand.steps):
                errand.steps += [step for step in (*before, job) if step not in errand.steps]
                errand.item = item or errand.item
                return
        self._add(_Errand(item, steps=[*before, job], first=True), explicit)

    def _act(self, parts: Parts, clause: Clause) -> None:
        action = self._vocabulary.actions[self._vocabulary.action_numbers[self._named.one(parts["action"])]]
        old = self._named.one(parts["old"]) if "old" in parts else None
        last, case = self._said[-1] if self._said else None, self._case
        when = self._named.one(case.value) if case and case.tag == "HAZARD" else None
        # In "go up twice when you reach the carpet", the condition is about every step.
        same_case = case == self._case_of_last or (when and not clause.leads and self._case_of_last is None)
        if isinstance(last, _Errand) and clause.joint != "END" and not old and same_case:
            if "here" in parts:
                raise UnclearError(f"I could not tell where “{parts['here'].text}” is.")
            last.steps.append(action)
            last.when = when or last.when
            return
        self._case_of_last = case
        where = self._where(parts, "HAZARD")
        self._said.append(_Errand(None, old, where, [action], "first" in parts, when))

    def _avoid(self, parts: Parts, clause: Clause) -> None:
        what, where, situation = parts["what"], self._where(parts, "HAZARD"), self._situation
        if self._case and self._case.tag == "HAZARD":
            self._named.last = self._named.one(self._case.value)
            if what.value and what.value != self._case.value.value:
                raise UnclearError(f"I cannot make a ban depend on the {self._named.last}.")
            what = self._case.value
        if what.tag == "IT" and self._named.last in self._vocabulary.things and self._failed_item:
            self._said.append(Forbid(item=self._named.last, where=where))
        elif what.tag == "SQUARE" or (what.tag == "HERE" and self._named.last not in self._vocabulary.trouble_numbers):
            given = {each.feature: int(each.value) for each in what.value or ()}
            if not (square := (given["row"], given["column"]) if given else situation.entering):
                raise UnclearError("I could not tell which square you mean. Give its row and column.")
            self._said.append(Forbid(square=square, where=where))
        elif what.tag == "PLACE" or (what.tag != "THAT" and self._named.last in self._vocabulary.trouble_numbers):
            self._named.last = self._named.one(what) if what.value else self._named.last
            self._said.append(Forbid(outcome=self._named.last, where=where))
        elif situation.trouble and not self._failed_item and self._named.last in (None, situation.trouble.name):
            self._said.append(Forbid(outcome=situation.trouble.name, where=where))
        else:
            raise UnclearError(f"I could not tell what “{what.text}” refers to.")

    def _around(self, parts: Parts, clause: Clause) -> None:
        self._avoid({"what": Token("IT", text="around")}, clause)

    def _ban(self, parts: Parts, clause: Clause) -> None:
        what = parts["what"]
        if what.tag == "IT" and not self._named.last:
            raise UnclearError(f"I could not tell what “{what.text}” refers to.")
        if what.tag == "IT" and "cut" not in parts and self._named.last in self._vocabulary.trouble_numbers:
            self._avoid(parts, clause)
            return
        if (
            "no" in parts
            and parts["no"].text in ("no", "no more", "not", "without")
            and (gone := self._named.lacking(what))
        ):  # "No flour, so…" states a fact.
            self._noted = Token("NOTE", Token("THING", (gone,)))
            return
        if "cut" in parts:
            cut = self._named.cutting(self._named.thing(what, None, raw=True), parts["cut"], None)
            self._said.append(Forbid(action=cut.name, where=self._where(parts)))
            return
        thing = self._named.thing(what, None)
        if "no" in parts and parts["no"].text == "not" and thing in self._situation.used:
            raise UnclearError(f"If something should replace {thing}, say “… instead of {thing}”.")
        self._said.append(Forbid(item=thing, where=self._where(parts)))
        self._named.last = thing

    def _ban_action(self, parts: Parts, clause: Clause) -> None:
        self._said.append(Forbid(action=self._named.one(parts["action"]), where=self._where(parts)))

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
        if errand.where or errand.when:
            return Refine(when=errand.when, action=errand.action, where=errand.where, do=tuple(steps))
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

    def _where(self, parts: Parts, *handled: str) -> tuple[Condition, ...]:
        if self._case and self._case.tag not in ("NOTE", "WHERE", *handled):
            raise UnclearError(f"I cannot make that depend on “{self._case.text or 'what is missing'}”.")
        where: tuple[Condition, ...] = self._case.value if self._case and self._case.tag == "WHERE" else ()
        if "here" in parts:
            if self._situation.at is None:
                raise UnclearError(f"I could not tell where “{parts['here'].text}” is.")
            where += at_square(self._situation.at)
        return where

    def _replaced(self, parts: Parts) -> str | None:
        """The item that a clause or its condition says is to be done without."""
        if self._case and self._case.tag not in ("LACK", "NOTE"):
            raise UnclearError("I can only use something else when an item is missing.")
        mentions = [token for token in (self._case and self._case.value, parts.get("old")) if token]
        items = {
            self._named.lacking(token) or self._named.thing(token, None) for token in mentions if token.tag != "IT"
        }
        if len(items) > 1:
            raise UnclearError(f"Should that replace {listed(sorted(items), 'or')}?")
        return items.pop() if items else None
