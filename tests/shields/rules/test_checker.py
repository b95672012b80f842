import gymnasium as gym
import pytest

from goodbot.shields.rules import Alternative, Forbid, Refine, guard
from goodbot.shields.rules.checker import Fault, check_rules
from goodbot.tasks.describing import describe
from goodbot.worlds.kitchen.env import Kitchen

CHOP = Refine(when="no chopped tomato", do=("fetch tomato", "chop tomato"))
CARPET = Forbid(outcome="carpet")


def check(task, trouble, *rules):
    vocabulary = task.vocabulary
    return check_rules(task, rules, [Fault(vocabulary.troubles[vocabulary.trouble_numbers[trouble]])])


@pytest.mark.parametrize(
    ("kitchen", "trouble", "rules", "verdict", "steps"),
    [
        ("salad", "no chopped tomato", [], "recurs", 0),
        ("salad", "no chopped tomato", [CHOP], "passes", 6),
        ("salad", "no chopped tomato", [CHOP, Forbid(item="plate")], "cut off", 0),
        ("cake", "no wheat flour", [Alternative(item="wheat flour", use="almond flour")], "passes", 6),
        ("cake", "no wheat flour", [Alternative(item="wheat flour", use="salt")], "unfinished", 0),
        ("coffee", "carpet", [CARPET], "passes", 11),
        ("coffee", "carpet", [Forbid(square=(4, 4))], "recurs", 0),
        ("coffee", "carpet", [CARPET, Forbid(square=(2, 4))], "cut off", 0),
    ],
)
def test_cases_worked_by_hand(kitchen, trouble, rules, verdict, steps):
    result = check(Kitchen(kitchen).task, trouble, *rules)
    assert (result.verdict, result.steps, bool(result.example)) == (verdict, steps, verdict != "passes")


def test_a_counter_example_really_happens():
    env = Kitchen("coffee")
    example = check(env.task, "carpet", Forbid(square=(4, 4))).example
    assert [env.step(move.executed)[4].get("trouble") for move in example] == [None, None, "carpet"]


@pytest.mark.parametrize(("lake", "failure_probability"), [("4x4", 3 / 17), ("8x8", 0)])
def test_slippery_ice_gets_the_least_failure_probability(lake, failure_probability):
    result = check(describe(gym.make("FrozenLake-v1", map_name=lake)), "hole", Forbid(outcome="hole"))
    assert result.verdict == "passes"
    assert result.failure_probability == pytest.approx(failure_probability, abs=1e-6)


def test_verdicts_agree_with_brute_force_on_random_kitchens(benchmark_module):
    results = [result for seed in range(80) for result in benchmark_module("repair_agreement").compare(seed)]
    assert {verdict for verdict, _ in results} == {"passes", "recurs", "cut off", "unfinished"}
    assert not [difference for _, difference in results if difference]


def test_brute_force_notices_a_checker_that_ignores_bans(benchmark_module, monkeypatch):
    monkeypatch.setattr(guard.RuleTables, "_forbid", lambda *_: None)
    compare = benchmark_module("repair_agreement").compare
    assert any(difference for seed in range(80) for _, difference in compare(seed))
