import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot.errors import InputError
from goodbot.shields.files import save_shield
from goodbot.shields.rules import Alternative, Condition, Forbid, Refine, RuleShield
from goodbot.shields.rules.rule import find_conflict
from goodbot.worlds.kitchen.env import Kitchen

CHOP = Refine(when="no chopped tomato", do=("fetch tomato", "chop tomato"))
ALMOND = Alternative(item="wheat flour", use="almond flour")
LEANING = (Condition(feature="pole angle", test=">", value=0),)


def executed(kitchen, rules, *proposals):
    env, names = goodbot.Shielded(kitchen, RuleShield(rules)), kitchen.action_names
    env.reset()
    return [names[env.step(names.index(name))[4]["executed_action"]] for name in proposals]


def random_steps(env, count):
    """The observation before each random proposal, and the `info` after it."""
    obs, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=count).tolist():
        after, _, terminated, truncated, info = env.step(action)
        yield obs, info
        obs = env.reset()[0] if terminated or truncated else after


def test_a_refinement_plays_all_its_steps_and_then_gives_way():
    done = executed(Kitchen("salad"), [CHOP], "fetch chopped tomato", "fetch plate", "fetch plate")
    assert done == ["fetch tomato", "chop tomato", "fetch plate"]


def test_an_alternative_is_used_only_when_the_item_is_missing():
    assert executed(Kitchen("cake"), [ALMOND], "fetch wheat flour") == ["fetch almond flour"]
    assert executed(Kitchen("cake", changed=False), [ALMOND], "fetch wheat flour") == ["fetch wheat flour"]


@pytest.mark.parametrize("max_states", [10_000, 5], ids=["whole model", "model cut short"])
def test_a_random_policy_never_meets_a_forbidden_outcome(max_states):
    def stuck(env):
        return sum(info.get("trouble") == "carpet" for _, info in random_steps(env, 1000))

    assert stuck(Kitchen("coffee")) > 0
    assert (
        stuck(goodbot.Shielded(Kitchen("coffee", max_states=max_states), RuleShield([Forbid(outcome="carpet")]))) == 0
    )


def test_a_step_is_masked_if_it_leads_where_the_rules_leave_no_way_on():
    lake = gym.make("FrozenLake-v1", desc=["SFG", "FHH"], is_slippery=False)
    env = goodbot.Shielded(lake, RuleShield([Forbid(outcome="hole"), Forbid(action="move up")]))
    env.reset()
    assert env.action_masks().tolist() == [True, False, True, False]  # Down is a pocket whose only way out is up.


def test_with_no_model_a_condition_on_an_observation_replaces_an_action():
    shield = RuleShield([Refine(action="push left", where=LEANING, do=("push right",))])
    steps = list(random_steps(goodbot.Shielded(gym.make("CartPole-v1"), shield), 300))
    assert {info["executed_action"] for obs, info in steps if obs[2] > 0} == {1}
    assert all(info["executed_action"] == info["proposed_action"] for obs, info in steps if obs[2] <= 0)


def test_when_everything_is_forbidden_the_episode_stops():
    env = goodbot.Shielded(
        gym.make("CartPole-v1"), RuleShield(Forbid(action=f"push {way}") for way in ("left", "right"))
    )
    env.reset(seed=0)
    *_, truncated, info = env.step(0)
    assert truncated
    assert "shield_stop" in info


def test_rules_survive_their_file(tmp_path):
    rules = (CHOP, ALMOND, Forbid(square=(2, 3)), Forbid(action="push left", where=LEANING))
    save_shield(RuleShield(rules), tmp_path / "rules.json")
    assert goodbot.load_shield(tmp_path / "rules.json").rules == rules


def test_a_rule_that_could_never_fire_is_refused():
    with pytest.raises(InputError, match="names the item 'wheat flour'"):
        goodbot.Shielded(Kitchen("salad"), RuleShield([ALMOND]))
    with pytest.raises(InputError, match="exactly one of"):
        RuleShield([{"kind": "forbid"}])


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [
        (Forbid(item="almond flour"), True),
        (Alternative(item="wheat flour", use="rice"), True),
        (Refine(when="no wheat flour", do=("fetch rice",)), True),
        (Forbid(item="wheat flour"), False),
    ],
)
def test_conflicts_are_found_in_either_order(other, conflicts):
    vocabulary = Kitchen("cake").task.vocabulary
    assert [bool(find_conflict(pair, vocabulary)) for pair in ([ALMOND, other], [other, ALMOND])] == [conflicts] * 2
