"""The one calibration loop: choose what to show, take the answer, keep both in the log."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

from goodbot.errors import InputError
from goodbot.protocols import LessonLog
from goodbot.records import Event
from goodbot.shields.calibration import Calibration
from goodbot.shields.files import Shields, as_shields, shield_from_data
from goodbot.shields.shield import Shield


@dataclass(frozen=True)
class Limit:
    """A shield to calibrate, the range of its limit, and whether "higher" or "lower" values are safer.

    `question` is put to the raters. `gauge` reads from a step's `info` the quantity that the limit bounds, such as the
    distance to the nearest person; clips then show the moment at which it is least safe. Without one they show the
    first moment at which the shield acts.
    """

    shield: Shields
    low: float
    high: float
    safer: str
    question: str = "How safe was that?"
    unit: str = ""
    gauge: Callable[[Mapping[str, Any]], float] | None = None

    def at(self, value: float) -> Shield:
        """A copy of the shield, with its limit set."""
        shields = as_shields(self.shield)
        if len(shields) != 1:
            raise InputError(f"A limit belongs to one shield, not {len(shields)}. Give each its own file and range.")
        shield = deepcopy(shields[0])
        shield.set_limit(value)
        return shield

    def deployed(self, calibration: Calibration) -> Shield:
        """The shield at the calibration's safe value. Raises `InputError` if the ratings do not support one."""
        summary = calibration.summary()
        if summary["problem"] or not summary["ratings"]:
            raise InputError(f"There is no shield to export. {summary['problem'] or 'Nothing has been rated yet.'}")
        shield = self.at(summary["safe_value"])
        data = shield.to_data()
        del summary["problem"]
        return shield_from_data(data | {"about": summary}) if data and hasattr(shield, "fields") else shield


class Trial(NamedTuple):
    """One clip to rate: every limit's value, which of them is asked about, and the seed of the episode."""

    id: str
    rater: str
    asked: int
    values: tuple[float, ...]
    seed: int


class Study:
    """Calibrates one limit or several, for any number of raters at once. It resumes from whatever its log holds.

    Each trial asks about the open limit with the fewest ratings, and holds the others at their estimates.
    """

    def __init__(
        self,
        limits: Sequence[Limit],
        log: LessonLog | None = None,
        scale: tuple[int, int] = (1, 7),
        method: str | None = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        self.limits, self.scale, self._log, self._seed = list(limits), scale, log, seed
        self.calibrations = [Calibration(x.low, x.high, x.safer, scale, method, seed, **options) for x in limits]
        self.names = [limit.at(limit.low).name for limit in limits]
        if len(set(self.names)) != len(limits) or not limits:
            raise InputError(f"Give each shield to calibrate its own 'name'; these are called {self.names}.")
        self.answers: list[tuple[Trial, int]] = []
        self._trials: dict[str, Trial] = {}
        self._unanswered: dict[str, Trial] = {}
        for _, event in log.events() if log else []:
            if event.kind == "trial":
                self._open(Trial(**event.data | {"values": tuple(event.data["values"])}))
            elif event.kind == "rating":
                self._count(self._trials[event.data["trial"]], event.data["rating"])

    @property
    def done(self) -> bool:
        """Whether every limit has converged."""
        return all(calibration.converged for calibration in self.calibrations)

    def next_trial(self, rater: str) -> tuple[Trial, Future[None]] | None:
        """What this rater should see, and when that is on record; `None` once the study is done.

        A rater who has not answered their last trial gets it again.
        """
        if self.done:
            return None
        trial = self._unanswered.get(rater)
        if trial is None:
            still_open = (index for index, each in enumerate(self.calibrations) if not each.converged)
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

    def _open(self, trial: Trial) -> None:
        self._trials[trial.id] = self._unanswered[trial.rater] = trial

    def _count(self, trial: Trial, rating: int) -> None:
        self.calibrations[trial.asked].tell(trial.values[trial.asked], rating, trial.rater)
        self.answers.append((trial, rating))
        del self._unanswered[trial.rater]

    def _record(self, event: Event) -> Future[None]:
        if self._log is not None:
            return self._log.add_event(event)
        done: Future[None] = Future()
        done.set_result(None)
        return done


def run_study(study: Study, raters: Sequence[Callable[[Trial], int]], most_ratings: int) -> None:
    """Have simulated raters answer in turn, until the study is done or has this many ratings."""
    while (count := len(study.answers)) < most_ratings:
        turn = count % len(raters)
        if (upcoming := study.next_trial(f"simulated-{turn + 1}")) is None:
            return
        study.answer(upcoming[0].id, raters[turn](upcoming[0]))
