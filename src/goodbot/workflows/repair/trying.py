"""Repair where there is no model: rules are tried on seeded runs, and the policy is retrained inside them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym

from goodbot.errors import InputError
from goodbot.protocols import as_function
from goodbot.shields.rules import Forbid, Rule, RuleShield
from goodbot.shields.rules.checker import Fault
from goodbot.shields.rules.reading.referents import Situation
from goodbot.shields.wrapper import Shielded
from goodbot.tasks.task import Task
from goodbot.workflows.repair.case import Assessment
from goodbot.workflows.repair.runs import Run, play
from goodbot.workflows.repair.story import Failure, tell

RUNS = 50
Retrain = Callable[[gym.Env[Any, Any]], Any]
"""From a shielded environment to a copy of the policy that has gone on learning in it."""


class Trying:
    """A `Case` for any environment. A run fails if it scores under `min_return`; without one, if it ends with a false
    `info["is_success"]`, or else scores under the environment's `reward_threshold`."""

    def __init__(
        self, env: gym.Env[Any, Any], task: Task, policy: Any, min_return: float | None, retrain: Retrain | None
    ) -> None:
        self.env, self.task = env, task
        self._policy, self._min_return, self._retrain = policy, min_return, retrain
        self._successes: dict[tuple[Rule, ...], list[bool]] = {}

    def assess(self, rules: tuple[Rule, ...]) -> Assessment:
        policy, runs, how = self._policy, self._try(self._policy, rules), ""
        fired = any(run.fired for run in runs)
        if fired and self._retrain and not all(map(self._succeeded, runs)):
            again = self._try(retrained := self._retrain(Shielded(self.env, RuleShield(rules))), rules)
            if sum(map(self._succeeded, again)) > sum(map(self._succeeded, runs)):
                policy, runs, how = retrained, again, " after retraining inside the shield"
        successes = self._successes[rules] = [self._succeeded(run) for run in runs]
        failed = [run for run, success in zip(runs, successes, strict=True) if not success]
        failure = self._failure(min(failed, key=lambda run: run.total_reward)) if failed else None
        before = f", against {sum(self._successes[()])} with no rules" if rules and () in self._successes else ""
        reason = f"{sum(successes)} of {RUNS} runs succeed{how}{before}: tested on {RUNS} runs, not proved."
        if rules and not fired:
            reason = f"The rules never applied. {reason}"
        elif failed and any(isinstance(rule, Forbid) for rule in rules):
            reason += " A forbidden action gives way to the first that is allowed. To choose, say “A instead of B”."
        example = failure.lines if failure else ()
        rate = sum(successes) / RUNS
        return Assessment(
            rules, reason, not failed, failure, sum(successes), example, policy, rate, retrained=bool(how)
        )

    def improves(self, new: Assessment, old: Assessment) -> bool:
        """No run fails, or more runs are won than lost by a margin that a sign test puts beyond luck."""
        pairs = list(zip(self._successes[new.rules], self._successes[old.rules], strict=True))
        won, lost = pairs.count((True, False)), pairs.count((False, True))
        by_luck = sum(math.comb(won + lost, count) for count in range(lost + 1)) / 2 ** (won + lost)
        return new.sound or bool(by_luck < 0.05)

    def advice(self, new: Assessment, old: Assessment) -> list[str]:
        return []

    def repairs(self, now: Assessment) -> Sequence[Rule]:
        return []

    def demonstrate(self, now: Assessment) -> Run:
        return play(Shielded(self.env, RuleShield(now.rules)), self.task, as_function(now.policy), 0)

    def _try(self, policy: Any, rules: tuple[Rule, ...]) -> list[Run]:
        env = Shielded(self.env, RuleShield(rules)) if rules else self.env
        return [play(env, self.task, as_function(policy), seed) for seed in range(RUNS)]

    def _succeeded(self, run: Run) -> bool:
        if run.ending == "stopped":
            return False
        if self._min_return is None and "is_success" in run.info:
            return bool(run.info["is_success"])
        return run.total_reward >= self._needed()

    def _needed(self) -> float:
        threshold = self.env.spec.reward_threshold if self.env.spec else None
        needed = threshold if self._min_return is None else self._min_return
        if needed is None:
            raise InputError(
                f"{self.task.name} does not say when a run has failed. Give a pass mark with --min-return."
            )
        return needed

    def _failure(self, run: Run) -> Failure:
        seen = self.task.features(run.observations[-1])
        numbers = ", ".join(f"{name} {value:.3g}" for name, value in list(seen.items())[:12])
        summary = f"I scored only {run.total_reward:.4g}." + (f" At the end I saw: {numbers}." if numbers else "")
        situation = Situation(action=self.task.vocabulary.actions[run.moves[-1].proposed].name)
        return Failure("undesired outcome", summary, tell(run.moves, self.task.vocabulary), run, Fault(None), situation)
