"""What the estimators are given and what they conclude, in units that hide the range, direction and scale."""

from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Finding: TypeAlias = Literal["open", "converged", "reversed", "all_unsafe", "all_cautious"]
FEWEST_ANSWERS = 10
"""Nothing is concluded from fewer."""


class Answers(NamedTuple):
    """Positions from 0 (least safe) to 1, ratings from -1 through 0 (fine) to 1, and raters from 1 (0: unnamed).

    `points` is how many whole numbers the scale has, or `None` if its ends are not whole.
    """

    position: NDArray[np.float64]
    rating: NDArray[np.float64]
    rater: NDArray[np.int64]
    points: int | None

    def run_backwards(self) -> bool:
        """Whether ratings fall, beyond reasonable doubt, as the position rises."""
        count = len(self.rating)
        if count < FEWEST_ANSWERS or np.ptp(self.rating) == 0 or np.ptp(self.position) < 1e-9:
            return False
        correlation = np.corrcoef(self.position, self.rating)[0, 1]
        return bool(correlation < np.tanh(-2.6 / np.sqrt(count - 3)))


class Estimator(Protocol):
    """The state of knowledge after some answers, in positions."""

    @property
    def estimate(self) -> float: ...

    @property
    def finding(self) -> Finding: ...

    def interval(self, level: float) -> tuple[float, float]: ...

    def safe_position(self, share: float) -> tuple[float, float]: ...

    def ask(self) -> float: ...
