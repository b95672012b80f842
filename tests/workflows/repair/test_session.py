from pathlib import Path

import pytest

from goodbot.api.repairing import Job, say_all
from goodbot.errors import InputError
from goodbot.shields.rules import Forbid, RuleShield
from goodbot.store.log import Log
from goodbot.store.tables import read_tables
from goodbot.worlds.kitchen.env import Kitchen

PIZZA = Path(__file__).parents[3] / "examples" / "pizza.toml"


def test_the_failure_is_told_step_by_step():
    failure = Job("sandwich").begin().now.failure
    assert failure.kind == "missing item"
    assert list(map(str, failure.lines)) == [
        "1) Fetching sliced bread",
        "2) Fetching ketchup",
        "3) Fetching salad slice",
        "4) Fetching chopped onion  <- failed",
    ]


@pytest.mark.parametrize(
    ("policy", "kind"),
    [(lambda obs: 1, "undesired outcome"), (lambda obs: 3, "stuck"), (lambda obs: 2 * (obs < 36), "loop")],
)
def test_each_kind_of_failure_is_detected_and_has_a_repair(policy, kind):
    session = Job("CliffWalking-v1", policy).begin()
    assert session.now.failure.kind == kind
    assert session.consider(session.candidates[:1]).status == "accepted"


def test_nothing_takes_effect_before_it_is_confirmed():
    session = Job("cake").begin()
    answer = session.consider("use almond flour")
    assert (answer.status, session.now.rules, session.now.success_rate) == ("accepted", (), 0)
    session.confirm(answer.understood)
    assert (session.now.failure, session.now.proved, session.now.success_rate) == (None, True, 1)


def test_a_wrong_answer_gets_a_counter_example_and_cannot_be_confirmed():
    session = Job("cake").begin()
    answer = session.consider("use salt instead")
    assert answer.status == "rejected"
    assert [line.text for line in answer.example[-2:]] == ["Fetching salt (by the rule)", "Baking cake"]
    with pytest.raises(InputError, match="does not pass"):
        session.confirm(answer.understood)


def test_an_unclear_answer_gets_the_repairs_that_pass():
    session = Job("cake").begin()
    answer = session.consider("do better")
    assert answer.status == "unclear"
    assert session.words(answer.candidates) == ["When there is no wheat flour, use almond flour instead."]


def test_a_needless_step_is_pointed_out():
    assert (
        "The step “fetch apple” is not needed."
        in Job("salad").begin().consider("get an apple, then chop a tomato").notes
    )


def test_only_a_rule_that_does_not_generalise_gets_a_warning():
    session = Job("coffee").begin()
    by_position = session.consider([Forbid(square=(row, column)) for row in (3, 4, 5) for column in (4, 5)])
    assert by_position.status == "accepted"
    assert by_position.notes[-1].startswith("Warning: these rules fail on")
    assert session.consider("avoid the carpet").notes == (
        "The rules also pass on all 8 shuffled layouts that I tried.",
    )


def test_rules_accumulate_over_failures_and_can_be_removed():
    session = Job(PIZZA).begin()
    assert "meet another" in say_all(session, ["use cheddar instead"]).reason
    assert "no sliced mushroom" in session.now.failure.summary
    say_all(session, ["slice a mushroom"])
    assert (len(session.now.rules), session.now.success_rate) == (2, 1)
    session.remove(session.now.rules[0])
    assert "no mozzarella" in session.now.failure.summary


def test_a_later_answer_is_checked_against_saved_rules():
    first = Job("cake").begin()
    say_all(first, ["use almond flour"])
    session = Job("cake", shield=first.shield).begin()
    for sentence in "never use almond flour", "use rice instead":
        assert "conflicts with" in say_all(session, [sentence]).reason
    assert say_all(session, ["never use salt"]).status == "accepted"
    with pytest.raises(InputError, match="conflicts with"):
        Job("cake", shield=[first.shield, RuleShield([Forbid(item="almond flour")])]).begin()


def test_beyond_the_limit_on_states_a_rule_is_tested_and_not_proved():
    session = Job(Kitchen("salad", max_states=100)).begin()
    assert say_all(session, ["chop a tomato"]).reason.endswith("tested on 21 runs, not proved.")
    assert (session.now.proved, session.now.success_rate) == (False, 1)


def test_the_log_keeps_each_act_once_and_resumes_only_the_same_job(tmp_path):
    with Log(tmp_path) as log:
        session = Job("cake").begin(log)
        for _ in range(2):
            answer = session.consider("use almond flour", "said")
        session.confirm(answer.understood, "agreed")
    assert read_tables(tmp_path)["corrections"]["act"].to_list() == ["answered", "confirmed"]
    with Log(tmp_path) as log:
        assert Job("cake").begin(log, resume=True).now.rules == answer.understood
        assert Job("cake", lambda obs: 0).begin(log, resume=True).now.rules == ()
