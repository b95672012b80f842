"""The one calibration loop: choose what to show, take the answer, keep both in the log."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from goodbot.errors import InputError
from goodbot.protocols import NOTHING_TO_SAVE, LessonLog
from goodbot.records import Event
from goodbot.shields.calibration import Calibration
from goodbot.shields.calibration.answers import FEWEST_ANSWERS
from goodbot.shields.shield import Shield
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.scales import page_labels

MAX_RATINGS = 500


class Trial(NamedTuple):
    """One clip to rate: every limit's value, which of them is asked about, and the seed of the episode."""

    id: str
    rater: str
    asked: int
    values: tuple[float, ...]
    seed: int


class Study:
    """Calibrates one limit or several, for any number of raters at once. It resumes from whatever its log holds.

    Each trial asks about the open limit with the fewest ratings, and holds the others at their estimates. A limit is
    open until it has converged or has `max_ratings`. When only more people would help, it stays open to newcomers
    alone. With `exact`, only `max_ratings` closes it. `options` go to each `Calibration`.
    """

    def __init__(
        self,
        limits: Sequence[Limit],
        log: LessonLog | None = None,
        scale: tuple[int, int] = (1, 7),
        method: str | None = None,
        seed: int = 0,
        max_ratings: int = MAX_RATINGS,
        exact: bool = False,
        **options: Any,
    ) -> None:
        self.limits, self.scale, self.log, self._seed = list(limits), scale, log, seed
        self.labels, self._max_ratings, self._exact = page_labels(scale), max_ratings, exact
        self.calibrations = [Calibration(x.low, x.high, x.safer, scale, method, seed, **options) for x in limits]
        self.names = [limit.name for limit in limits]
        if len(set(self.names)) != len(limits) or not limits:
            raise InputError(f"Give each shield to calibrate its own 'name'; these are called {self.names}.")
        self.answers: list[tuple[Trial, int]] = []
        self.given: defaultdict[str, Counter[int]] = defaultdict(Counter)
        """How many answers each rater has given about each limit."""
        self._trials: dict[str, Trial] = {}
        self._unanswered: dict[str, Trial] = {}
        for _, event in log.events() if log else []:
            if event.kind == "trial":
                self._open(Trial(**event.data)._replace(values=tuple(event.data["values"])))
            elif event.kind == "rating":
                self._count(self._trials[event.data["trial"]], event.data["rating"])

    def next_trial(self, rater: str) -> tuple[Trial, Future[None]] | None:
        """What this rater should see, and when that is on record; `None` once they have said enough.

        A rater who has not answered their last trial gets it again.
        """
        if not (still_open := self._open_to(rater)):
            return None
        trial = self._unanswered.get(rater)
        if trial is None:
            asked = min(still_open, key=lambda index: self.calibrations[index].ratings)
            values = tuple(each.ask() if i == asked else each.estimate for i, each in enumerate(self.calibrations))
            trial = Trial(uuid.uuid4().hex, rater, asked, values, self._seed * 1_000_000 + len(self._trials))
            self._open(trial)
        return trial, self._record(Event("trial", trial._asdict(), f"trial-{trial.id}"))

    def answer(self, trial_id: str, rating: int) -> Future[None]:
        """Count a trial's first answer. The future completes once it is durable."""
        if trial_id not in self._trials:
            raise InputError("That clip belongs to another calibration. Reload the page.")
        trial = self._trials[trial_id]
        if self._unanswered.get(trial.rater) == trial:
            self._count(trial, rating)
        data = {
            "shield": self.names[trial.asked],
            "value": trial.values[trial.asked],
            "rating": rating,
            "rater": trial.rater,
            "trial": trial.id,
        }
        return self._record(Event("rating", data, f"rating-{trial.id}"))

    def shields(self) -> list[Shield]:
        """Each shield at its safe value."""
        return [limit.deployed(each) for limit, each in zip(self.limits, self.calibrations, strict=True)]

    def _open_to(self, rater: str) -> list[int]:
        return [
            index
            for index, each in enumerate(self.calibrations)
            if each.ratings < self._max_ratings
            and (
                self._exact
                or not (each.converged or (self.given[rater][index] >= FEWEST_ANSWERS and each.needs_raters))
            )
        ]

    def _open(self, trial: Trial) -> None:
        self._trials[trial.id] = self._unanswered[trial.rater] = trial

    def _count(self, trial: Trial, rating: int) -> None:
        self.calibrations[trial.asked].tell(trial.values[trial.asked], rating, trial.rater)
        self.answers.append((trial, rating))
        self.given[trial.rater][trial.asked] += 1
        del self._unanswered[trial.rater]

    def _record(self, event: Event) -> Future[None]:
        return NOTHING_TO_SAVE if self.log is None else self.log.add_event(event)


def run_study(study: Study, raters: Sequence[Callable[[Trial], int]]) -> None:
    """Have simulated raters answer in turn, until the study is done."""
    while upcoming := study.next_trial(f"simulated-{(turn := len(study.answers) % len(raters)) + 1}"):
        study.answer(upcoming[0].id, raters[turn](upcoming[0]))
