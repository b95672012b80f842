import polars as pl
import pytest
from scipy import stats

from goodbot.experiments.plots import bands
from goodbot.experiments.verdicts import estimate, share

SAMPLES = [1.0, 4.0, 2.5, 9.0, 3.0]


def test_means_and_bands_have_students_interval():
    low, high = stats.ttest_1samp(SAMPLES, 0).confidence_interval()
    assert estimate(SAMPLES) == pytest.approx((3.9, low, high))
    band = bands(pl.DataFrame({"line": "a", "y": SAMPLES}), "y", ["line"])
    assert band.select("mean", "low", "high").row(0) == pytest.approx((3.9, low, high))


@pytest.mark.parametrize("successes", [0, 7, 30])
def test_shares_have_wilsons_interval(successes):
    interval = stats.binomtest(successes, 30).proportion_ci(method="wilson")
    assert share([True] * successes + [False] * (30 - successes))[1:] == pytest.approx(interval, abs=1e-9)
