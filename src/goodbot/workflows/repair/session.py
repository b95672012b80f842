"""One person's repair of one policy: their answers, the rules in force, and the log of both."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Protocol

from goodbot.errors import InputError
from goodbot.protocols import NOTHING_TO_SAVE, LessonLog
from goodbot.records import Event
from goodbot.shields.rules import Rule, RuleShield
from goodbot.shields.rules.reading.lexicon import Lexicon
from goodbot.shields.rules.reading.patterns import UnclearError
from goodbot.shields.rules.reading.referents import Situation
from goodbot.shields.rules.reading.sentence import read
from goodbot.shields.rules.rule import check_names, find_conflict
from goodbot.workflows.repair.case import Assessment, Case
from goodbot.workflows.repair.story import Failure, Line


@dataclass(frozen=True)
class Answer:
    """The robot's reply. `understood` is what it took the person to mean, and `candidates` would each be accepted."""

    status: Literal["accepted", "rejected", "unclear", "no_failure"]
    reason: str
    understood: tuple[Rule, ...] = ()
    example: tuple[Line, ...] = ()
    notes: tuple[str, ...] = ()
    candidates: tuple[Rule, ...] = ()


class Person(Protocol):
    """Whoever answers, when they do not do so through the page."""

    def answer(self, failure: Failure, last: Answer | None) -> str | Sequence[Rule] | None:
        """A sentence or some rules, or `None` to give up. `last` is the reply to their previous answer."""

    def confirm(self, answer: Answer) -> bool:
        """Whether rules that passed the check are what they meant."""


class Repair:
    """No rule takes effect before it has passed the check and been confirmed. A log with rules in it is resumed."""

    def __init__(self, case: Case, rules: Sequence[Rule] = (), log: LessonLog | None = None) -> None:
        self.case, self.vocabulary, self.log = case, case.task.vocabulary, log
        self.saved = NOTHING_TO_SAVE
        """Completes when the latest answer, confirmation or removal is durable."""
        self._lexicon = Lexicon(self.vocabulary)
        self._assess = lru_cache(8)(case.assess)
        self._repairs = lru_cache(8)(lambda rules: tuple(case.repairs(self._assess(rules))))
        logged = [event.data for _, event in log.events() if event.kind == "correction"] if log else []
        if logged:
            rules = RuleShield(json.loads(logged[-1]["rules_in_force"])).rules
        check_names(rules, self.vocabulary)
        if conflict := find_conflict(rules, self.vocabulary):
            raise InputError(f"{conflict} Remove one of the two.")
        self.now: Assessment = self._assess(tuple(rules))
        self._situation: Situation | None = None

    @property
    def shield(self) -> RuleShield:
        return RuleShield(self.now.rules)

    @property
    def candidates(self) -> tuple[Rule, ...]:
        """Repairs of the present failure that pass the check."""
        return self._repairs(self.now.rules)

    def words(self, rules: Sequence[Rule]) -> list[str]:
        return [rule.words(self.vocabulary) for rule in rules]

    def standing(self) -> Answer:
        """How things stand before anything is said."""
        if self.now.failure:
            return Answer("unclear", self.now.failure.summary, candidates=self.candidates)
        return Answer("no_failure" if self.now.sound else "rejected", self.now.reason, example=self.now.example)

    def read(self, sentence: str) -> list[Rule]:
        """What a sentence means, as an answer to the present failure. Raises `UnclearError` if that is not certain."""
        return read(sentence, self._lexicon, self.vocabulary, self._context())

    def consider(self, said: str | Sequence[Rule], event_id: str | None = None) -> Answer:
        """Read and check an answer, and log it. The rules in force do not change."""
        try:
            answer = self._judge(tuple(self.read(said) if isinstance(said, str) else said))
        except UnclearError as unclear:
            answer = Answer("unclear", str(unclear), candidates=self.candidates)
        text = said if isinstance(said, str) else None
        self._record("answered", answer.understood, event_id, text=text, status=answer.status, reason=answer.reason)
        return answer

    def confirm(self, rules: Sequence[Rule], event_id: str | None = None) -> None:
        """Put rules in force. They must pass the check, as things now stand."""
        if (answer := self._judge(tuple(rules), advise=False)).status != "accepted":
            raise InputError(f"That rule does not pass the check. {answer.reason}")
        self._context()
        self.now = self._assess(self._with(rules))
        self._record("confirmed", rules, event_id)

    def remove(self, rule: Rule, event_id: str | None = None) -> None:
        """Take a rule out of force. The failure that it repaired may come back."""
        if rule not in self.now.rules:
            raise InputError("That rule is not in force.")
        self.now = self._assess(tuple(each for each in self.now.rules if each != rule))
        self._record("removed", [rule], event_id)

    def ask(self, person: Person) -> Answer:
        """Put each failure to a person in turn, until none is left or they give up. Returns the last reply."""
        last = None
        while self.now.failure and (said := person.answer(self.now.failure, last)) is not None:
            last = self.consider(said)
            if last.status == "accepted" and person.confirm(last):
                self.confirm(last.understood)
        return last or self.standing()

    def _context(self) -> Situation:
        """Once nothing fails, "instead" and "there" still refer to the last failure."""
        if failure := self.now.failure or (None if self._situation else self._assess(()).failure):
            self._situation = failure.situation
        return self._situation or Situation()

    def _with(self, rules: Sequence[Rule]) -> tuple[Rule, ...]:
        return RuleShield(dict.fromkeys([*self.now.rules, *rules])).rules

    def _judge(self, rules: tuple[Rule, ...], advise: bool = True) -> Answer:
        check_names(rules, self.vocabulary)
        together = self._with(rules)
        if conflict := find_conflict(together, self.vocabulary):
            return Answer("rejected", f"{conflict} Remove or change one of the two.", rules)
        new = self._assess(together)
        if not self.case.improves(new, self.now):
            return Answer("rejected", new.reason, rules, new.example, candidates=self.candidates)
        answer = Answer("accepted", new.reason, rules, notes=tuple(self.case.advice(new, self.now)) if advise else ())
        if new.failure and new.policy is None:
            return replace(answer, reason=f"That repairs this failure, but I then meet another. {new.failure.summary}")
        return answer

    def _record(self, act: str, rules: Sequence[Rule], event_id: str | None, **facts: Any) -> None:
        if self.log is None:
            return
        data = {"act": act, "text": None, "status": None, "reason": None, **facts}
        data |= {
            "rule_words": " ".join(self.words(rules)),
            "rules": json.dumps(RuleShield(rules).to_data()["rules"]),
            "rules_in_force": json.dumps(self.shield.to_data()["rules"]),
            "success_rate": self.now.success_rate,
        }
        self.saved = self.log.add_event(Event("correction", data, event_id))
