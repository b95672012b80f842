"""The shield that enforces a list of rules."""

from collections.abc import Iterable
from typing import Annotated, Any

import gymnasium as gym
from pydantic import Field

from goodbot.shields.declared import DeclaredShield, ShieldFields
from goodbot.shields.rules.guard import Guard
from goodbot.shields.rules.rule import Forbid, Refine, Rule, check_names
from goodbot.shields.shield import Objection, Shield
from goodbot.spaces import first_action
from goodbot.tasks.describing import describe
from goodbot.tasks.task import Task

MAX_RULES = 100


class _RuleFields(ShieldFields):
    rules: Annotated[tuple[Rule, ...], Field(max_length=MAX_RULES)]


class RuleShield(DeclaredShield):
    """Rules are in a world's own words, so one file serves every layout that has those words."""

    kind = "rules"
    _bound: Shield

    def __init__(self, rules: Iterable[Rule | dict[str, Any]] = (), **more: Any) -> None:
        fields = _RuleFields.checked({"rules": list(rules), **more})
        self._declare(fields)
        self.rules = fields.rules

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "RuleShield":
        return cls(**dict(_RuleFields.checked(data)))

    def to_data(self) -> dict[str, Any]:
        rules = [{"kind": rule.kind, **rule.model_dump(mode="json", exclude_defaults=True)} for rule in self.rules]
        return super().to_data() | {"rules": rules}

    def bind(self, env: gym.Env[Any, Any]) -> None:
        task = describe(env)
        check_names(self.rules, task.vocabulary)
        if task.model is None:
            self._bound = _ByObservation(task, self.rules, first_action(env.action_space))
        else:
            self._bound = _ByModel(task, self.rules, Guard(task.model, task.vocabulary, self.rules))

    def reset(self) -> None:
        self._bound.reset()

    def check(self, obs: Any, action: Any) -> Objection | None:
        return self._bound.check(obs, action)

    def allowed(self, obs: Any) -> Any:
        return self._bound.allowed(obs)

    def advance(self, obs: Any, proposed_action: Any, executed_action: Any) -> None:
        self._bound.advance(obs, proposed_action, executed_action)


class _ByModel(Shield):
    """Looks each decision up in the tables that the checker explores."""

    def __init__(self, task: Task, rules: tuple[Rule, ...], guard: Guard) -> None:
        self._task, self._rules, self._guard, self._nearby = task, rules, guard, guard
        self._words = [*(rule.words(task.vocabulary) for rule in rules), "Keep a way open to finish within the rules."]
        self._mode = 0

    def reset(self) -> None:
        self._mode = 0

    def check(self, obs: Any, action: Any) -> Objection | None:
        guard, state, node = self._locate(obs)
        executed = int(guard.executed[node, action])
        if guard.allowed[node, action] and executed == action:
            return None
        rule = self._words[guard.tables.cause[state, action] if node == state else guard.tables.owner[self._mode]]
        if guard.allowed[node, action]:
            return Objection(rule, executed)
        return Objection(rule, int(guard.rescue[node]) if guard.rescue[node] >= 0 else None)

    def allowed(self, obs: Any) -> Any:
        guard, _, node = self._locate(obs)
        return guard.allowed[node] & (guard.executed[node] == range(guard.executed.shape[1]))

    def advance(self, obs: Any, proposed_action: Any, executed_action: Any) -> None:
        guard, state, node = self._locate(obs)
        mode = self._mode
        if node == state:
            followed = proposed_action is not None and guard.allowed[node, proposed_action]
            followed = followed and guard.executed[node, proposed_action] == executed_action
            mode = guard.tables.opens[state, proposed_action if followed else executed_action]
        self._mode = int(guard.tables.then[mode, state])

    def _locate(self, obs: Any) -> tuple[Guard, int, int]:
        """Beyond the edge of a model that was cut short, the rules are worked out afresh for the states nearby."""
        for guard in self._guard, self._nearby:
            if (state := guard.model.index(obs)) >= 0:
                node = int(guard.node[self._mode, state])
                return guard, state, node if node >= 0 else state
        self._nearby = Guard(self._task.around(obs), self._task.vocabulary, self._rules)
        return self._locate(obs)


class _ByObservation(Shield):
    """With no model, a rule can depend only on the action and on what is observed."""

    def __init__(self, task: Task, rules: tuple[Rule, ...], first: int) -> None:
        self._task = task
        self._numbers = {name: first + number for name, number in task.vocabulary.action_numbers.items()}
        self._bans = [rule for rule in rules if isinstance(rule, Forbid)]
        self._refinements = [rule for rule in rules if isinstance(rule, Refine)]
        self._words = {rule: rule.words(task.vocabulary) for rule in rules}
        self._playing: tuple[Refine, int] | None = None

    def reset(self) -> None:
        self._playing = None

    def check(self, obs: Any, action: Any) -> Objection | None:
        features = self._task.features(obs)
        if due := self._due(features, action):
            step = self._numbers[due[0].do[due[1]]]
            if step != action:
                return Objection(self._words[due[0]], step)
        ban = self._first(self._bans, features, action)
        return Objection(self._words[ban]) if ban else None

    def advance(self, obs: Any, proposed_action: Any, executed_action: Any) -> None:
        due = self._due(self._task.features(obs), proposed_action)
        goes_on = due and self._numbers[due[0].do[due[1]]] == executed_action and due[1] + 1 < len(due[0].do)
        self._playing = (due[0], due[1] + 1) if due and goes_on else None

    def _due(self, features: dict[str, float], action: Any) -> tuple[Refine, int] | None:
        """The replacement that is under way or begins now, and its next step. A ban cuts it short."""
        rule, step = self._playing or (self._first(self._refinements, features, action), 0)
        return (rule, step) if rule and not self._first(self._bans, features, self._numbers[rule.do[step]]) else None

    def _first(self, rules: list[Any], features: dict[str, float], action: Any) -> Any:
        """The first rule that covers an action. A ban also applies when its observation is NaN."""
        for rule in rules:
            seen = ((condition, features[condition.feature]) for condition in rule.where)
            if (rule.action is None or self._numbers[rule.action] == action) and all(
                condition.holds(value) or (value != value and isinstance(rule, Forbid)) for condition, value in seen
            ):
                return rule
        return None
