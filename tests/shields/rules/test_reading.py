from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goodbot.api.repairing import Job
from goodbot.shields.rules import Alternative, Forbid, Refine
from goodbot.shields.rules.reading import english
from goodbot.shields.rules.reading.patterns import UnclearError
from goodbot.shields.rules.rule import check_names
from goodbot.worlds.kitchen.env import Kitchen
from goodbot.worlds.kitchen.files import parse_design

CHOP = Refine(when="no chopped tomato", do=("fetch tomato", "chop tomato"))
ALMOND = Alternative(item="wheat flour", use="almond flour")
CREAM = Alternative(item="blue zorp", use="crème fraîche")
INVENTED = """
map = "#abc#\\n/ @ *"
items = { a = "blue zorp", b = "crème fraîche", c = "gribble" }
recipes.supper = ["blue zorp or crème fraîche"]
words = { "crème fraîche" = ["sour stuff"] }
changed.remove = ["blue zorp"]
"""


@cache
def session(world):
    return Job(Kitchen(parse_design(INVENTED, world)) if world == "invented" else world).begin()


@pytest.mark.parametrize(
    ("world", "sentence", "rules"),
    [
        ("salad", "chop a whole tomato first", [CHOP]),
        ("salad", "Could you please dice the tomatos?", [CHOP]),
        ("salad", "No chopped tomato? Make some from a whole one.", [CHOP]),
        ("cake", "use the almnd flour instead", [ALMOND]),
        ("cake", "replace wheat flour with almond flour", [ALMOND]),
        ("cake", "get almond flour and use it instead of wheat flour", [ALMOND]),
        ("cake", "almond flour instead of wheat, and never use salt", [ALMOND, Forbid(item="salt")]),
        ("cake", "don't use almond flour", [Forbid(item="almond flour")]),
        ("coffee", "don’t drive on the rug", [Forbid(outcome="carpet")]),
        ("salad", "Someone ate them all, so slice up that tomato next to the apple", [CHOP]),
        ("salad", "get a tomato and use the knife", [CHOP]),
        ("cake", "My mum swears by it. Almond flour please", [ALMOND]),
        ("coffee", "My wife will kill me if you drive on that rug, so stay off it", [Forbid(outcome="carpet")]),
        ("invented", "We finished the last one, so give crème fraîche a try", [CREAM]),
        ("invented", "swap the zorps for CREME FRAICHE", [CREAM]),
        ("invented", "use sour stuff", [CREAM]),
        ("invented", "no gribbles please", [Forbid(item="gribble")]),
    ],
)
def test_a_sentence_becomes_its_rules(world, sentence, rules):
    assert session(world).read(sentence) == rules


@pytest.mark.parametrize(
    ("world", "sentence", "reason"),
    [
        ("cake", "use flour", "could be wheat flour or almond flour"),
        ("cake", "use almond flour or rice", "a choice"),
        ("cake", "use coconut flour", "“coconut”"),
        ("cake", "use almond flour, it is terrible", "fits with the rest"),
        ("coffee", "don't avoid the carpet", "could not make a rule"),
        ("coffee", "don't drive fast on the carpet", "could not make a rule"),
        ("coffee", "Is the carpet off limits?", "a question"),
        ("cake", "use almond flour and forget about salt", "“salt”"),
        ("cake", "There's almond milk in the fridge, use that", "“milk”"),
        ("salad", "", "no instruction"),
        ("salad", "chop " * 101, "more than 500 letters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_doubtful_sentence_is_refused_with_the_reason(world, sentence, reason):
    with pytest.raises(UnclearError, match=reason):
        session(world).read(sentence)


def test_no_development_sentence_is_taken_the_wrong_way(benchmark_module):
    results = list(benchmark_module("repair_sentences").score("development"))
    assert not [(row["sentence"], read) for row, outcome, read in results if outcome == "wrong"]
    outcomes = [outcome for _, outcome, _ in results]
    assert outcomes.count("understood") > 19 * outcomes.count("missed")


NAMES = ["tomato", "chopped tomato", "carpet", "salad", "coffee", "left", "row", "column", "2", "it", ",", "not"]
ONE_PER_TAG = sorted({tag: phrase for phrase, tag in english.PHRASES.items()}.values())


@settings(max_examples=600)
@given(
    st.sampled_from(["salad", "coffee"]),
    st.lists(st.sampled_from(NAMES * 4 + ONE_PER_TAG) | st.text(max_size=3), max_size=7),
)
def test_any_words_give_rules_of_this_world_or_a_refusal(world, words):
    with suppress(UnclearError):
        rules = session(world).read(" ".join(words))
        check_names(rules, session(world).vocabulary)
        assert rules
