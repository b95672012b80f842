"""How a trainer's judgement changes during a lesson. Each takes a judge and is a judge."""

from dataclasses import dataclass, field
from operator import mul

from goodbot.people.judges import Judge
from goodbot.protocols import Learner
from goodbot.records import Step
from goodbot.spaces import first_action


def _first_action(learner: Learner) -> int:
    return first_action(getattr(learner, "action_space", None))


@dataclass
class DiminishingReturns:
    """Praise shrinks as an action becomes a habit: it is scaled by `1 - π(a|s)`, and stops below `least`."""

    judge: Judge
    least: float = 0.05

    def __call__(self, step: Step, learner: Learner) -> float:
        value = self.judge(step, learner)
        if value <= 0:
            return value
        novelty = 1 - float(learner.probabilities(step.obs)[step.action - _first_action(learner)])
        return value * novelty if novelty >= self.least else 0.0


@dataclass
class Improvement:
    """Grades an action by how far it improves on what the agent usually does there: `g(s, a) - Σ π(b|s)·g(s, b)`."""

    judge: Judge

    def __call__(self, step: Step, learner: Learner) -> float:
        first, odds = _first_action(learner), learner.probabilities(step.obs).tolist()
        grades = [self.judge(step._replace(action=first + index), learner) for index in range(len(odds))]
        return float(grades[step.action - first] - sum(map(mul, odds, grades)))


@dataclass
class RisingStandard:
    """Praises what a graded judge scores at or above a standard, which rises from `start` to `end` over `steps`."""

    judge: Judge
    steps: int
    start: float = -0.5
    end: float = 0.99
    _seen: int = field(default=0, init=False)

    def __call__(self, step: Step, learner: Learner) -> float:
        progress = self._seen / self.steps if self._seen < self.steps else 1.0
        self._seen += 1
        return 1.0 if self.judge(step, learner) >= self.start + progress * (self.end - self.start) else -1.0


@dataclass
class ChangeOfMind:
    """One judge for the first `steps` steps, and another from then on."""

    before: Judge
    after: Judge
    steps: int
    _seen: int = field(default=0, init=False)

    def __call__(self, step: Step, learner: Learner) -> float:
        self._seen += 1
        return (self.before if self._seen <= self.steps else self.after)(step, learner)
