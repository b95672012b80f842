"""What is calibrated: a shield, and the range in which its limit is sought."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from statistics import median
from typing import Any

from goodbot.errors import InputError
from goodbot.shields.calibration import Calibration
from goodbot.shields.calibration.answers import FEWEST_ANSWERS
from goodbot.shields.calibration.calibration import SAFE_SHARE
from goodbot.shields.declared import DeclaredShield
from goodbot.shields.files import Shields, as_shields
from goodbot.shields.shield import Shield


@dataclass(frozen=True)
class Limit:
    """A shield to calibrate, the range of its limit, and whether "higher" or "lower" values are safer.

    `question` is put to the raters. `gauge` reads from a step's `info` the quantity that the limit bounds, such as the
    distance to the nearest person; clips then show the moment at which it is least safe. Without one they show the
    shield acting. `words` puts a value into words for the operator.
    """

    shield: Shields
    low: float
    high: float
    safer: str
    question: str = "How safe was that?"
    gauge: Callable[[Mapping[str, Any]], float] | None = None
    words: Callable[[float], str] = "{:.3g}".format

    @property
    def name(self) -> str:
        """The shield's name."""
        return self.at(self.low).name

    def at(self, value: float) -> Shield:
        """A copy of the shield, with its limit set."""
        shields = as_shields(self.shield)
        if len(shields) != 1:
            raise InputError(f"A limit belongs to one shield, not {len(shields)}. Give each its own file and range.")
        shield = deepcopy(shields[0])
        shield.set_limit(value)
        return shield

    def check_units(self, values: Iterable[float]) -> None:
        """Refuse values far outside the range. A cap of 85, meant as a percentage, would never limit anything."""
        usual, reach = median(values), 2 * (self.high - self.low)
        if not self.low - reach <= usual <= self.high + reach:
            raise InputError(
                f"The values rated are around {usual:g}, but the limit {self.name!r} runs from {self.words(self.low)} "
                f"to {self.words(self.high)}. Convert them to its units, or give a shield of your own with --shield."
            )

    def deployed(self, calibration: Calibration) -> Shield:
        """The shield at the calibration's safe value. Raises `InputError` if the ratings do not support one."""
        if obstacle := why_no_shield(calibration):
            raise InputError(f"There is no shield to export. {obstacle}")
        shield = self.at(calibration.safe_value())
        if isinstance(shield, DeclaredShield):
            shield.fields = shield.fields.model_copy(update={"about": calibration.summary()})
        return shield


def why_no_shield(calibration: Calibration) -> str | None:
    """Why these ratings cannot be deployed, if they cannot."""
    if calibration.ratings < FEWEST_ANSWERS:
        return f"A shield needs at least {FEWEST_ANSWERS} ratings, and there are {calibration.ratings}."
    return calibration.problem


def verdict(calibration: Calibration) -> str:
    """In a sentence or two, how far the result can be trusted."""
    if calibration.problem:
        return calibration.problem
    wanted = "raters" if calibration.needs_raters else "ratings"
    state = "Converged." if calibration.converged else f"Not converged: more {wanted} would narrow the interval."
    share = calibration.summary()["safe_share"]
    if share >= SAFE_SHARE or calibration.ratings < FEWEST_ANSWERS:
        return state
    return f"{state} Even the safest value in the range is fine or safer in only {share:.0%} of answers."
