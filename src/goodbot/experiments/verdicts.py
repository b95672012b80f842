"""Claims judged from data, and the intervals that they are judged by."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds in this run. `evidence` is one line with the figures, and `figures` has them as data."""

    claim: str
    holds: bool
    evidence: str
    figures: dict[str, Any] = field(default_factory=dict)
    simulated: bool = True
    """Whether the people behind the result were simulated."""


class Estimate(NamedTuple):
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        mean, low, high = (f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}" for number in self)
        return f"{mean} [{low}, {high}]"


def estimate(samples: ArrayLike) -> Estimate:
    """Student's interval for the mean of independent runs. One run alone has an interval of no width."""
    values = np.asarray(samples, dtype=np.float64)
    mean, runs = float(values.mean()), len(values)
    half = float(stdtrit(runs - 1, 0.975) * values.std(ddof=1) / np.sqrt(runs)) if runs > 1 else 0.0
    return Estimate(mean, mean - half, mean + half)


def share(outcomes: ArrayLike) -> Estimate:
    """Wilson's interval for the share of independent runs that succeed, which is sound even if all or none do."""
    values = np.asarray(outcomes, dtype=np.float64)
    mean, prior = float(values.mean()), float(ndtri(0.975)) ** 2 / len(values)
    half = math.sqrt(prior * mean * (1 - mean) + prior**2 / 4)
    return Estimate(mean, max(0.0, (mean + prior / 2 - half) / (1 + prior)), (mean + prior / 2 + half) / (1 + prior))


def write_verdicts(verdicts: Iterable[Verdict], path: Path) -> None:
    """Write `[{claim, holds, ...}]` as JSON."""
    rows = [asdict(verdict) | {"holds": bool(verdict.holds)} for verdict in verdicts]
    text = json.dumps(rows, indent=2, ensure_ascii=False, default=lambda value: np.asarray(value).tolist())
    path.write_text(text + "\n", encoding="utf-8")
