from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodbot.errors import InputError
from goodbot.worlds.kitchen.env import Kitchen
from goodbot.worlds.kitchen.files import load_design, parse_design

PIZZA = (Path(__file__).parents[3] / "examples" / "pizza.toml").read_text(encoding="utf-8")
LEVEL = "--t-l-\n/    o\n*    p\n------\n\nOnionSalad\n\n1 2\n3 1\n"


@pytest.fixture
def load(tmp_path):
    def load_(text, encoding="utf-8"):
        (tmp_path / "mine.txt").write_bytes(text.encode(encoding))
        return load_design(tmp_path / "mine.txt")

    return load_


def test_a_level_gives_its_map_recipe_and_first_start(load):
    layout = load(LEVEL).changed
    assert layout.start == (2, 1)
    assert layout.items == {(0, 2): "tomato", (0, 4): "lettuce", (1, 5): "onion", (2, 5): "plate"}
    assert layout.recipes == {
        "onion salad": (("chopped tomato",), ("chopped lettuce",), ("chopped onion",), ("plate",))
    }


@pytest.mark.parametrize("text", [LEVEL, PIZZA])
def test_windows_line_ends_and_stray_space_change_nothing(load, text):
    assert load(text.replace("\n", " \r\n") + "\r\n", "utf-8-sig") == load(text)


@pytest.mark.parametrize(
    ("text", "obstacle"),
    [
        (LEVEL.replace("/    o\n*    p", "/ -  o\n* -  p").replace("--t-l-", "---tl-"), "cannot reach the tomato"),
        (LEVEL.replace("o\n", "-\n"), "there is no chopped onion"),
        (LEVEL.replace("OnionSalad", "Salad\nSalad"), "too little of something"),
    ],
)
def test_a_level_that_one_cook_cannot_finish_says_why(load, text, obstacle):
    task = Kitchen(load(text)).task
    assert not task.model.hopeful[0]
    assert obstacle in task.obstacle()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has 1 part"),
        (LEVEL.replace("OnionSalad", "Soup"), "'Soup' is no recipe"),
        (LEVEL.replace("1 2", "0 0"), "not a floor square"),
        (LEVEL.replace("--t", "--x"), "Row 1, column 3 of the map has 'x'"),
        (PIZZA.replace("@", " "), "0 robots"),
        (PIZZA.replace("[recipes]", "[recipe]"), "Write 'recipes'"),
        (PIZZA.replace('"dough"\n', '"dough\n'), "not valid TOML"),
        (PIZZA.replace('["dough"', '["pastry"'), "A recipe names 'pastry'"),
        (PIZZA.replace('["dough"', '["dough", "dough"'), "lists an item twice"),
        (PIZZA.replace('remove = ["mozzarella"', 'remove = ["ham"'), "changed.remove names 'ham'"),
        (PIZZA.replace('h = "anchovy"', '"*" = "anchovy"'), "already has a meaning"),
        (PIZZA + 'map = "#@#"', "Make them equal"),
        (PIZZA.replace("####*####", "#" * 101), "at most 100 squares"),
        ("#" * 100_001, "over 100 kB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_file_gets_one_line_that_names_it_and_the_cause(load, text, cause):
    with pytest.raises(InputError, match=rf"^[^\n]*mine\.txt[^\n]*{cause}[^\n]*$"):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="not UTF-8"):
        load(f"# Crème brûlée\n{PIZZA}", "cp1252")


@given(st.integers(0, len(LEVEL)), st.text("-/*tp \n12@", max_size=2))
def test_a_damaged_level_is_refused_or_can_be_explored(place, typed):
    with suppress(InputError):
        env = Kitchen(parse_design(LEVEL[:place] + typed + LEVEL[place + 1 :], "level"))
        assert env.task.model.exact
        assert env.task.model.index(env.reset()[0]) == 0
