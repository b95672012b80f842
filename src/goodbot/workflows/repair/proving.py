"""Repair where there is a model: rules are proved, and the policy is planned afresh."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import gymnasium as gym
import numpy as np

from goodbot.protocols import FunctionPolicy, as_function
from goodbot.shields.rules import Rule, RuleShield, advice
from goodbot.shields.rules.checker import Check, Fault, check_rules
from goodbot.shields.rules.reading.referents import Situation
from goodbot.shields.wrapper import Shielded
from goodbot.tasks.search import Table
from goodbot.tasks.task import Model, Task
from goodbot.workflows.repair.case import Assessment
from goodbot.workflows.repair.runs import Act, Run, play
from goodbot.workflows.repair.story import Failure, tell, what_happened

SEARCH_RUNS = 300
RATE_RUNS = 100
TEST_RUNS = 20


def planned_action(index: Callable[[Any], int], actions: Table, obs: Any) -> int:
    """What a policy that was planned on a model does. `index` is the model's."""
    state = index(obs)
    return max(0, int(actions[state])) if state >= 0 else 0


class Proving:
    """A `Case` for a task with a model."""

    def __init__(self, env: gym.Env[Any, Any], task: Task, model: Model, act: Act) -> None:
        self.env, self.task, self._model, self._act = env, task, model, act
        self._certain = model.chance is None and (model.exact or len(model.starts) == 1)
        self._runs = 1 if self._certain and len(model.starts) == 1 else SEARCH_RUNS
        self._possible = bool(model.hopeful[model.starts].all())
        runs = (play(env, task, act, seed, repeats_loop=self._certain) for seed in range(self._runs))
        failed = next((run for run in runs if run.ending != "ended"), None) if self._possible else None
        # A robot that has only lost its way needs a new plan, but no rule.
        last = failed.moves[-1].trouble if failed and failed.moves else None
        self._astray = failed is not None and (failed.ending == "no idea" or (last is not None and last.kind == "far"))
        self._first = self._failure(failed) if failed and not self._astray else None
        self._checked: dict[tuple[Rule, ...], tuple[list[Fault], Check]] = {}

    def assess(self, rules: tuple[Rule, ...]) -> Assessment:
        if not self._possible:
            return Assessment(rules, self.task.obstacle())
        failure, faults = self._first, [self._first.fault] if self._first else []
        check = check_rules(self.task, rules, faults)
        repaired = 0
        while check.verdict == "partial":
            failure = self._failure(self._acted_out(check))
            faults.append(failure.fault)
            repaired += 1
            check = check_rules(self.task, rules, faults)
        self._checked[rules] = faults, check
        if check.policy is None:
            example = tell(check.example, self.task.vocabulary)
            return Assessment(
                rules, self._objection(check), False, failure, repaired, example, None, self._old_rate(rules)
            )
        policy = FunctionPolicy(partial(planned_action, self._model.index, check.policy), self.env.observation_space)
        passed = Assessment(rules, "", True, None, len(faults), (), policy, check.success_rate)
        if not self._model.exact:
            return self._tested(passed, faults, check)
        return replace(
            passed, reason=self._proof(check, rules), failure_probability=check.failure_probability, proved=True
        )

    def improves(self, new: Assessment, old: Assessment) -> bool:
        return new.sound or new.repaired > old.repaired

    def advice(self, new: Assessment, old: Assessment) -> list[str]:
        if not new.sound:
            return []
        faults, check = self._checked[new.rules]
        added = [rule for rule in new.rules if rule not in old.rules]
        notes = advice.needless(self.task, [rule for rule in new.rules if rule in old.rules], added, faults, check)
        general = [fault for fault in faults if fault.trouble]
        failing = sum(not advice.works(check_rules(other, new.rules, general)) for other in self._layouts)
        if failing:
            notes.append(f"Warning: these rules fail on {failing} of {len(self._layouts)} shuffled layouts.")
        elif self._layouts:
            notes.append(f"The rules also pass on all {len(self._layouts)} shuffled layouts that I tried.")
        return notes

    def repairs(self, now: Assessment) -> Sequence[Rule]:
        if now.failure is None:
            return []
        faults, _ = self._checked[now.rules]
        return advice.find_repairs(self.task, now.rules, faults, now.failure.run.moves[-1].proposed)

    def demonstrate(self, now: Assessment) -> Run:
        return play(Shielded(self.env, RuleShield(now.rules)), self.task, as_function(now.policy), 0)

    @cached_property
    def _layouts(self) -> list[Task]:
        return advice.other_layouts(self.task)

    def _old_rate(self, rules: tuple[Rule, ...]) -> float:
        """How often the old policy finishes inside rules that leave a failure. With one way to go, it never does."""
        if self._runs == 1:
            return 0.0
        env = Shielded(self.env, RuleShield(rules))
        runs = (play(env, self.task, self._act, seed, repeats_loop=self._certain) for seed in range(RATE_RUNS))
        return sum(run.ending == "ended" for run in runs) / RATE_RUNS

    def _proof(self, check: Check, rules: tuple[Rule, ...]) -> str:
        covers = f"this layout of {self.task.name} ({check.states:,} reachable states)"
        late = check.success_rate < 1 - check.failure_probability - 5e-4
        in_time = f" I finish within {self.task.horizon} steps {check.success_rate:.1%} of the time." if late else ""
        if self._first is None and not rules:
            if self._astray:
                return f"My old route no longer works, but a new plan finishes {covers} with no rule.{in_time}"
            seen = "" if self._runs == 1 else f" in {self._runs} runs"
            return f"The policy does not fail{seen} on {covers}, so there is nothing to repair."
        if check.failure_probability:
            return (
                f"Safety cannot be certain on {covers}. Inside the shield the failure probability is "
                f"{100 * check.failure_probability:.3g}%, and no policy finishes more often.{in_time}"
            )
        recurs = "the failure cannot recur, " if self._first else ""
        return f"Proved for {covers}: {recurs}the goal stays reachable, and the new policy finishes.{in_time}"

    def _objection(self, check: Check) -> str:
        last = what_happened(check.example[-1], self.task.vocabulary) if check.example else ""
        if check.verdict == "recurs":
            return (
                f"The failure can still happen. {last if check.example[-1].trouble else 'I can go round in circles.'}"
            )
        if check.example and check.example[-1].executed is not None and not check.example[-1].trouble:
            last = ""
        if check.verdict == "cut off":
            return f"That leaves me no way to finish. {last}".rstrip()
        return f"I would still not finish. {last or f'I found no way within {self.task.horizon} steps.'}"

    def _tested(self, passed: Assessment, faults: list[Fault], check: Check) -> Assessment:
        """The model is cut short or not quite true, so the real environment has the last word."""
        env, act, rng = (
            Shielded(self.env, RuleShield(passed.rules)),
            as_function(passed.policy),
            np.random.default_rng(0),
        )

        def straying(obs: Any) -> Any:
            return act(obs) if rng.random() > 0.1 else rng.integers(len(self.task.vocabulary.actions))

        own = [play(env, self.task, act, seed) for seed in range(self._runs)]
        runs = own + [play(env, self.task, straying, seed) for seed in range(TEST_RUNS)]
        troubles = {fault.trouble for fault in faults if fault.trouble}
        for run in runs:
            if run.moves[-1].trouble in troubles and not check.failure_probability:
                again = Check("recurs", check.states, tuple(run.moves))
                return Assessment(
                    passed.rules, self._objection(again), False, self._first, 0, tell(run.moves, self.task.vocabulary)
                )
        rate = sum(run.ending == "ended" for run in own) / len(own)
        reason = f"The model of {self.task.name} is too large or not exact: tested on {len(runs)} runs, not proved."
        return replace(passed, reason=reason, success_rate=rate)

    def _acted_out(self, check: Check) -> Run:
        executed = iter(move.executed for move in check.example)
        run = play(self.env, self.task, lambda _: next(executed, None), 0)
        return replace(run, moves=list(check.example))

    def _failure(self, run: Run) -> Failure:
        vocabulary, last = self.task.vocabulary, run.moves[-1]
        steps = [(obs, move.proposed) for obs, move in zip(run.observations, run.moves, strict=True)]
        if last.trouble:
            kind = "missing item" if last.trouble.kind == "missing" else "undesired outcome"
            summary, fault = what_happened(last, vocabulary), Fault(last.trouble)
        elif run.ending == "loop":
            stuck = run.loop_start == len(steps) - 1
            kind, fault = "stuck" if stuck else "loop", Fault(None, tuple(steps[run.loop_start :]))
            again = f"kept trying to {vocabulary.actions[last.proposed].name}" if stuck else "went round in circles"
            summary = f"I {again} and got nowhere."
        else:
            states = [(self._model.index(obs), action) for obs, action in steps]
            commonest = states.index(Counter(states).most_common(1)[0][0])
            kind, summary, fault = "loop", "I ran out of time.", Fault(None, (steps[commonest],))
        obs, action = steps[-1] if last.trouble else fault.cycle[-1]
        situation = self._situation(fault, obs, action)
        if square := (situation.entering if last.trouble else None) or situation.at:
            summary += f" That was in row {square[0]}, column {square[1]}."
        return Failure(kind, summary, tell(run.moves, vocabulary), run, fault, situation)

    def _situation(self, fault: Fault, obs: Any, action: int) -> Situation:
        task, vocabulary = self.task, self.task.vocabulary
        at = entering = None
        if vocabulary.grid and (state := self._model.index(obs)) >= 0:
            seen = task.features(obs)
            at = int(seen["row"]), int(seen["column"])
            number = vocabulary.trouble_numbers[fault.trouble.name] if fault.trouble else -1
            square = int(self._model.entered[state, action, (self._model.trouble[state, action] == number).argmax()])
            entering = (square // vocabulary.grid[1] + 1, square % vocabulary.grid[1] + 1) if square >= 0 else None
        at_start = [vocabulary.troubles[n] for n in self._model.trouble[0, list(task.routine), 0] if n >= 0]
        missing = {trouble.thing for trouble in (*at_start, fault.trouble) if trouble and trouble.thing}
        used = {vocabulary.actions[job].thing or "" for job in task.routine}
        return Situation(fault.trouble, vocabulary.actions[action].name, at, entering, tuple(missing), tuple(used))
