"""Reading a study's file, and assigning people."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodbot.api.studying import checked_plan
from goodbot.errors import InputError
from goodbot.workflows.study.assignment import assign, balanced_orders
from goodbot.workflows.study.plan import EXAMPLE, Plan

TEXT = EXAMPLE.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("episodes = 5", "epsiodes = 5", "tasks.2.epsiodes: there is no such key. Write 'episodes'"),
        ('verb = "repair"', 'verb = "fix"', "tasks.4.verb"),
        ('rooms.method = "coach"', 'room.method = "coach"', "conditions.coach: there is no task 'room'"),
        ('rooms.method = "coach"', 'rooms.verb = "repair"', "a condition cannot change this"),
        ('name = "salad"', 'name = "rooms"', "two are named 'rooms'"),
        ("expect = 2", "expect = 9", "nobody could answer '9'"),
        ('after = "rooms"', 'after = "room"', "questions.understood.after"),
        ('completion_code = "GOODBOT1"', "prolific = true", "Prolific needs this key"),
        ("minutes = 3\ncounterbalance = true", "minutes = 3", "Mark two or more"),
        ("minutes = 3\ncounterbalance", "counterbalance", "could not go on"),
        ('title = "Teaching robots"', "title = “Teaching robots”", "is not valid TOML.* straight quotes"),
        ("practice = true", "practice = True", "in lower case"),
        ("practice = true", 'env_args.slip = "False"', "tasks.1.env_args.slip: in quotes this is text"),
        ("minutes = 1\n", "minutes = true\n", "tasks.1.minutes"),
        ('rooms.method = "coach"', 'method = "coach"', "say which task this changes"),
        ('"goodbot/RussellNorvig-v0"', '"Cartpole-v1"', "the task practice cannot run.* Did you mean CartPole-v1"),
        ('rooms.method = "heed"', 'rooms.method = "head"', "the task rooms in the condition heed .* 'heed'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_served(tmp_path, old, new, message):
    assert old in TEXT
    (tmp_path / "study.toml").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        checked_plan(tmp_path / "study.toml")


def test_a_file_saved_on_windows_is_the_same_study(tmp_path):
    (tmp_path / "study.toml").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    assert Plan.read(tmp_path / "study.toml").file == Plan.read(EXAMPLE).file


@pytest.mark.parametrize("count", range(2, 8))
def test_each_task_comes_in_each_place_and_after_each_other_equally_often(count):
    orders = balanced_orders(count)
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (count * (count - 1), 1)


@given(st.integers(1, 5), st.integers(2, 4), st.integers(0, 1000))
def test_every_block_holds_each_condition_and_each_condition_gets_each_order(conditions, movable, seed):
    tasks = [
        {"name": f"t{number}", "verb": "teach", "world": "W", "minutes": 1, "counterbalance": number > 0}
        for number in range(1 + movable)
    ]
    names = {f"c{number}": {} for number in range(conditions)}
    plan = Plan({"title": "T", "consent": "C", "seed": seed, "tasks": tasks, "conditions": names}, EXAMPLE.parent)
    people = [assign(plan, slot) for slot in range(conditions * len(balanced_orders(movable)))]
    for start in range(0, len(people), conditions):
        assert {person.condition for person in people[start : start + conditions]} == names.keys()
    assert len({(person.condition, *person.task_order) for person in people}) == len(people)
    assert {person.task_order[0] for person in people} == {"t0"}


def test_blocks_are_shuffled():
    plan = Plan.read(EXAMPLE)
    assert {assign(plan, slot).condition for slot in range(0, 40, 2)} == {"heed", "coach"}
