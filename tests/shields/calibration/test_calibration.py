import numpy as np
import pytest
from scipy.special import ndtr

from goodbot import Calibration
from goodbot.errors import InputError
from goodbot.people.raters import SimulatedRater, panel
from goodbot.shields.calibration.lecture import Normal, Round, kl_divergence, next_round
from goodbot.shields.calibration.likelihood import Design, derivatives


def asked(calibration, raters, count):
    for turn in range(count):
        value, who = calibration.ask(), turn % len(raters)
        assert calibration.low <= value <= calibration.high
        calibration.tell(value, raters[who](value), who)
    return calibration


def test_the_lectures_round_worked_by_hand():
    # Guesses are 0.5 ± 3 · 0.2 / 2: 0.8, 0.8, 0.5, 0.5. The precisions are 25 and 4 / 0.15² = 1600 / 9.
    first = Round(Normal(0.5, 0.2), Normal(0.5, 0.2), np.inf)
    human, shield, _ = next_round(first, np.full(4, 0.5), np.array([-1, -1, 0, 0]), options=3)
    assert human == pytest.approx((0.65, 0.15))
    assert shield == pytest.approx(((12.5 + 0.65 * 1600 / 9) / (25 + 1600 / 9), (25 + 1600 / 9) ** -0.5))
    assert next_round(first, np.full(4, 0.5), np.zeros(4), 3).human.sd == 0.05
    assert kl_divergence(Normal(1, 1), Normal(0, 2)) == pytest.approx(np.log(2) + 2 / 8 - 0.5)


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    position, category = rng.random(40), rng.integers(3, size=40)
    design = Design(position, np.zeros(40, np.int64), position, category, np.zeros(40, np.int64))

    def log_likelihood(p):
        level, noise = np.interp(position, [0, 1], p[:2]), np.exp(p[2] + p[3] * (position - 0.5))
        cuts = np.array([-np.inf, *p[4:], np.inf])
        chance = ndtr((cuts[category + 1] - level) / noise) - ndtr((cuts[category] - level) / noise)
        return np.log(0.9 * chance + 0.1 / 3).sum()

    at = np.array([-1, 1, -0.7, 0.3, -0.4, 0.5])
    numeric = [(log_likelihood(at + step) - log_likelihood(at - step)) / 2e-6 for step in 1e-6 * np.eye(6)]
    assert derivatives(design, at, 2, np.zeros(1), np.array([0.1])).gradient == pytest.approx(numeric, rel=1e-5)


@pytest.mark.parametrize("method", [None, "lecture"])
@pytest.mark.parametrize(("safer", "reach"), [("higher", 4), ("lower", -4)])
def test_finds_the_limit_in_either_direction(method, safer, reach):
    calibration, raters = Calibration(10, 20, safer, (1, 5), method), panel(13, reach, 0, (1, 5))
    while not asked(calibration, raters, 10).converged:
        assert calibration.ratings < (400 if method == "lecture" else 100)
    assert calibration.estimate == pytest.approx(13, abs=0.5)
    assert (calibration.safe_value() - calibration.estimate) * reach > 0


def test_raters_who_ignore_the_value_never_converge():
    calibration = asked(Calibration(0, 1), panel(0.4, 0.4, 0, random=10), 60)
    assert not calibration.converged


def test_the_interval_covers_raters_with_heavy_tails():
    covered, widths = 0, []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        rater = SimulatedRater(rng.uniform(0.2, 0.8), 0.4, rng, noise=lambda rng: 0.2 * rng.standard_t(2))
        low, high = asked(Calibration(0, 1, seed=seed), [rater], 25).interval()
        covered += low <= rater.limit <= high
        widths.append(high - low)
    assert covered >= 18
    assert np.median(widths) < 0.2


@pytest.mark.parametrize("scale", [(1, 7), (1, 4), (0, 100)])
def test_nine_answers_in_ten_accept_the_safe_value(scale):
    rater = SimulatedRater(0.4, 0.4, np.random.default_rng(0), scale)
    values = np.linspace(0, 1, 1500)
    calibration = Calibration(0, 1, scale=scale)
    calibration.tell_many(values, [rater(value) for value in values])
    value = calibration.safe_value(0.9)
    assert np.mean([rater(value) >= sum(scale) / 2 for _ in range(4000)]) == pytest.approx(0.9, abs=0.035)


@pytest.mark.parametrize(
    ("limit", "reach", "words"), [(1.4, 0.4, "even 1 unsafe"), (-0.4, 0.4, "too cautious"), (0.4, -0.4, "against")]
)
def test_says_when_the_answers_do_not_fit_the_question(limit, reach, words):
    calibration = Calibration(0, 1)
    for _ in range(5):
        assert not asked(calibration, panel(limit, reach, calibration.ratings), 10).converged
    assert words in calibration.problem


def test_two_raters_who_differ_leave_the_interval_wide():
    rng = np.random.default_rng(0)
    calibration, raters = Calibration(0, 1), [SimulatedRater(limit, 0.4, rng) for limit in (0.4, 0.55)]
    while not asked(calibration, raters, 2).needs_raters:
        assert calibration.ratings < 90
    low, high = calibration.interval()
    assert low < 0.42 < 0.53 < high
    assert not calibration.converged


def test_thousands_of_raters_narrow_it():
    rng = np.random.default_rng(0)
    values, raters = rng.random(20_000), rng.integers(2000, size=20_000)
    ratings = np.clip(np.round(4 + 6 * (values - 0.3) + rng.normal(0, 1, 20_000)), 1, 7)
    calibration = Calibration(0, 1)
    calibration.tell_many(values, ratings, raters)
    low, high = calibration.interval()
    assert 0.285 < low < 0.3 < high < 0.315


@pytest.mark.parametrize("scale", [(0, 1), (1, 5), (0, 100)])
@pytest.mark.parametrize("power", [1, 2])
def test_skewed_answers_give_the_same_limits_in_any_units(scale, power):
    rng = np.random.default_rng(0)

    def answers(values):
        feeling = np.clip(0.5 * np.log(values) + 0.3 - rng.exponential(0.3, len(values)), -1, 1)
        return np.round(np.interp(feeling, (-1, 1), scale))

    values = rng.lognormal(0.2, 0.5, 4000)
    calibration = Calibration(0, values.max() ** power, scale=scale)
    calibration.tell_many(values**power, answers(values))
    at_low, at_high, at_safe = (
        answers(np.full(20_000, value ** (1 / power))) for value in (*calibration.interval(), calibration.safe_value())
    )
    assert at_low.mean() < np.mean(scale) < at_high.mean() < at_low.mean() + 0.3 * np.ptp(scale)
    assert np.mean(at_safe >= np.mean(scale)) == pytest.approx(0.9, abs=0.025)


def test_answers_that_split_cleanly_place_the_limit():
    values = np.linspace(0, 5, 200)
    calibration = Calibration(0, 5)
    calibration.tell_many(values, np.where(values > 1, 7, 1))
    low, high = calibration.interval()
    assert 0.5 < low < 1 < high < 1.5


def test_the_result_depends_only_on_the_ratings():
    calibration = asked(Calibration(0, 1), panel(0.4, 0.4, 0), 12)
    earlier = calibration.summary()
    assert asked(calibration, panel(0.4, 0.4, 1, size=12), 12).after(12).summary() == earlier


@pytest.mark.parametrize(("value", "rating"), [(0.5, 8), (0.5, np.nan), (np.inf, 4), ("near", 4)])
def test_a_bad_rating_changes_nothing(value, rating):
    calibration = Calibration(0, 1)
    with pytest.raises(InputError):
        calibration.tell(value, rating)
    assert calibration.ratings == 0
