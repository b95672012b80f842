"""`Calibration`: the estimators, in the user's own units."""

import math
from collections.abc import Hashable, Iterable
from copy import copy
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from goodbot.errors import InputError
from goodbot.shields.calibration.answers import Answers, Estimator, Finding
from goodbot.shields.calibration.lecture import Lecture, Normal, Round
from goodbot.shields.calibration.ordinal import Ordinal

METHODS = ("ordinal", "lecture")
SAFE_SHARE = 0.9


class Calibration:
    """Learns the value, from `low` to `high`, at which the mean rating is "fine".

    The lowest rating of `scale` is "very unsafe", its middle "fine" and its highest "too cautious". `safer` says which
    values are safer: "higher" for a distance, "lower" for a speed. The default method has converged once its 95%
    interval is at most `tolerance` of the range wide. The lecture's works in rounds of ten ratings, from `start`.
    Everything reported depends only on these settings and on the ratings told, in their order.
    """

    def __init__(
        self,
        low: float,
        high: float,
        safer: str = "higher",
        scale: tuple[float, float] = (1, 7),
        method: str | None = None,
        seed: int = 0,
        *,
        tolerance: float = 0.1,
        start: float | None = None,
    ) -> None:
        if not _rising(low, high):
            raise InputError(f"A range needs two finite numbers, the lower first, not {low!r} and {high!r}.")
        if not _rising(*scale):
            raise InputError(f"A scale is its lowest and highest rating, such as (1, 7), not {scale!r}.")
        if safer not in ("higher", "lower"):
            raise InputError(f"Say whether 'higher' or 'lower' values are safer, not {safer!r}.")
        if method not in (None, *METHODS):
            raise InputError(f"There is no calibration method {method!r}. Choose {' or '.join(METHODS)}.")
        if start is not None and not low <= start <= high:
            raise InputError(f"The start must be from {low:g} to {high:g}, not {start}.")
        if seed < 0:
            raise InputError(f"A seed is 0 or more, not {seed}.")
        self.low, self.high, self.safer, self.scale = float(low), float(high), safer, (scale[0], scale[1])
        self.method, self.seed, self.tolerance = method or METHODS[0], seed, _fraction(tolerance, "The tolerance")
        self._least_safe, self._span = (low, high - low) if safer == "higher" else (high, low - high)
        self._start = 0.5 if start is None else (start - self._least_safe) / self._span
        self._values: list[float] = []
        self._ratings: list[float] = []
        self._raters: list[int] = []
        self._rater_numbers: dict[Hashable, int] = {None: 0}
        self._state: tuple[Answers, Estimator] | None = None
        self._pooled: Ordinal | None = None

    def ask(self) -> float:
        """The value to show next."""
        return self._value(self._estimator.ask())

    def tell(self, value: float, rating: float, rater: Hashable = None) -> None:
        """Add a rating of any value. Name the `rater` when there are several, so that their differences count."""
        self.tell_many([value], [rating], [rater])

    def tell_many(self, values: ArrayLike, ratings: ArrayLike, raters: Iterable[Hashable] | None = None) -> None:
        """Add many ratings, or none if any is refused."""
        try:
            shown, given = np.asarray(values, dtype=np.float64), np.asarray(ratings, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"Values and ratings must be numbers ({error}).") from None
        names = [None] * shown.size if raters is None else list(raters)
        if not shown.shape == given.shape == (len(names),):
            raise InputError("Give one value, one rating and at most one rater for each answer.")
        if not np.isfinite(shown).all():
            raise InputError(f"A rated value must be a finite number, not {shown[~np.isfinite(shown)][0]}.")
        if (off := ~((given >= self.scale[0]) & (given <= self.scale[1]))).any():
            raise InputError(f"The rating {given[off][0]:g} is off the scale {self.scale[0]:g}-{self.scale[1]:g}.")
        numbers = self._rater_numbers
        self._raters += [numbers.setdefault(name, len(numbers)) for name in names]
        self._values += shown.tolist()
        self._ratings += given.tolist()
        self._state = None

    def after(self, ratings: int) -> Self:
        """A calibration that has been told only the first so many of this one's ratings."""
        earlier = copy(self)
        earlier._values, earlier._ratings = self._values[:ratings], self._ratings[:ratings]
        earlier._raters, earlier._state = self._raters[:ratings], None
        earlier._rater_numbers = dict(list(self._rater_numbers.items())[: max(earlier._raters, default=0) + 1])
        return earlier

    @property
    def ratings(self) -> int:
        """How many ratings have been told."""
        return len(self._ratings)

    @property
    def estimate(self) -> float:
        """Where the mean rating is fine. About half of all answers call this value unsafe: deploy `safe_value`."""
        return self._value(self._estimator.estimate)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The part of the range that holds the true value of `estimate` with this probability."""
        low, high = sorted(map(self._value, self._estimator.interval(_fraction(level, "An interval's level"))))
        return low, high

    def safe_value(self, share: float = SAFE_SHARE) -> float:
        """The value that this share of answers rate fine or safer, or the range's safest if none in it gets so many."""
        return self._value(self._estimator.safe_position(_fraction(share, "A share"))[0])

    @property
    def converged(self) -> bool:
        """Whether there are ratings enough. Never while there is a `problem`."""
        return self._finding == "converged"

    @property
    def needs_raters(self) -> bool:
        """Whether the interval is wide only because so few people were asked, and others might differ from them."""
        answers, _ = self._fitted()
        if self.method == "lecture" or self._finding != "open" or len(self._rater_numbers) < 3:
            return False
        self._pooled = self._pooled or Ordinal(answers._replace(rater=answers.rater * 0), self.tolerance, self.seed)
        return self._pooled.finding == "converged"

    @property
    def problem(self) -> str | None:
        """Why the estimate should not be used, when the answers point outside the range or run the wrong way."""
        outside = "The limit is outside the range: answers call even {:g} {}. Widen the range on that side."
        opposite = "lower" if self.safer == "higher" else "higher"
        return {
            "reversed": f"The answers run against the stated direction: they call {opposite} values safer. "
            "Check `safer`, and that the scale's first end means very unsafe.",
            "all_unsafe": outside.format(self._value(1), "unsafe"),
            "all_cautious": outside.format(self._value(0), "too cautious"),
        }.get(self._finding)

    def summary(self, share: float = SAFE_SHARE) -> dict[str, Any]:
        """The result as plain data. `safe_share` is below `share` if no value in the range is safe enough."""
        position, reached = self._estimator.safe_position(_fraction(share, "A share"))
        return {
            "estimate": self.estimate,
            "interval": list(self.interval()),
            "safe_value": self._value(position),
            "safe_share": reached,
            "ratings": self.ratings,
            "raters": len(self._rater_numbers) - 1,
            "converged": self.converged,
            "problem": self.problem,
            "method": self.method,
        }

    @property
    def rounds(self) -> list[Round]:
        """The lecture method's distributions at the start and after each round. The default method has no rounds."""

        def in_units(normal: Normal) -> Normal:
            return Normal(self._value(normal.mean), normal.sd * abs(self._span))

        rounds = getattr(self._estimator, "rounds", [])
        return [Round(in_units(human), in_units(shield), kl) for human, shield, kl in rounds]

    @property
    def _finding(self) -> Finding:
        answers, estimator = self._fitted()
        return "reversed" if answers.run_backwards() else estimator.finding

    @property
    def _estimator(self) -> Estimator:
        return self._fitted()[1]

    def _fitted(self) -> tuple[Answers, Estimator]:
        if self._state is None:
            lowest, highest = self.scale
            answers = Answers(
                # A value many ranges away says no more than one a few ranges away, and would strain the arithmetic.
                np.clip((np.array(self._values) - self._least_safe) / self._span, -4, 5),
                (2 * np.array(self._ratings) - lowest - highest) / (highest - lowest),
                np.array(self._raters, dtype=np.int64),
                int(highest - lowest) + 1 if lowest % 1 == highest % 1 == 0 else None,
            )
            lecture = self.method == "lecture"
            estimator = Lecture(answers, self._start) if lecture else Ordinal(answers, self.tolerance, self.seed)
            self._state, self._pooled = (answers, estimator), None
        return self._state

    def _value(self, position: float) -> float:
        return float(min(max(self._least_safe + position * self._span, self.low), self.high))


def _rising(*ends: Any) -> bool:
    return len(ends) == 2 and all(isinstance(end, Real) for end in ends) and 0 < ends[1] - ends[0] < math.inf


def _fraction(number: float, what: str) -> float:
    if not 0 < number < 1:
        raise InputError(f"{what} is between 0 and 1, such as 0.9, not {number}.")
    return number
