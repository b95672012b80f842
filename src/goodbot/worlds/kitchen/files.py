"""Kitchen files: goodbot's own, in TOML, and gym-cooking's levels."""

import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from goodbot.documents import Fields, parse_toml, read_document
from goodbot.errors import InputError
from goodbot.worlds.kitchen.layout import BOARD, HATCH, OVEN, Design, Ingredients, Layout

SHIPPED = ("salad", "cake", "coffee", "sandwich")
MAX_BYTES = 100_000
MAX_SIDE = 100
_STATIONS = {"/": BOARD, "^": OVEN, "*": HATCH}
_FLOOR, _COUNTER, _ROBOT = " .", "-#", "@"
_CUTS = ("chopped", "sliced", "diced", "minced", "grated")
_LEVEL_ITEMS = {"t": "tomato", "l": "lettuce", "o": "onion", "p": "plate"}
_LEVEL_RECIPES = {
    "simpletomato": ("tomato dish", ["tomato"]),
    "simplelettuce": ("lettuce dish", ["lettuce"]),
    "salad": ("salad", ["tomato", "lettuce"]),
    "onionsalad": ("onion salad", ["tomato", "lettuce", "onion"]),
}


def _tidy(name: str) -> str:
    if not re.search(r"[^\W_]", name):
        raise ValueError("a name needs a letter")
    return " ".join(name.lower().split())


Name = Annotated[str, Field(max_length=200), AfterValidator(_tidy)]
Symbol = Annotated[str, Field(min_length=1, max_length=1)]
Dishes = dict[Name, Annotated[list[Name], Field(min_length=1)]]


class _Changes(Fields):
    map: str | None = None
    remove: list[Name] = Field(default=[])
    recipes: Dishes = Field(default={})
    baked: Dishes = Field(default={})


class _File(Fields):
    version: Literal[1] = 1
    map: str
    items: dict[Symbol, Name]
    recipes: Annotated[Dishes, Field(min_length=1)]
    baked: Dishes = Field(default={})
    orders: list[Name] = Field(default=[])
    chop: list[Name] = Field(default=[])
    floors: dict[Symbol, Name] = Field(default={"~": "carpet"})
    words: dict[Name, list[Name]] = Field(default={})
    changed: _Changes = _Changes()


def load_design(source: str | PathLike[str]) -> Design:
    """A shipped kitchen by name, or the kitchen in a file."""
    path = Path(__file__).with_name(f"{source}.toml") if source in SHIPPED else Path(source)
    return read_document(path, lambda text: parse_design(text, path.stem), MAX_BYTES)


def parse_design(text: str, name: str) -> Design:
    """The kitchen in a file's text. Only TOML has an equals sign."""
    file = _File.checked(parse_toml(text) if "=" in text else _read_level(text))
    if taken := (file.items.keys() | file.floors.keys()) & {*_STATIONS, *_FLOOR, *_COUNTER, _ROBOT}:
        raise InputError(f"The symbol {min(taken)!r} already has a meaning on the map. Choose another.")
    if shared := file.items.keys() & file.floors.keys():
        raise InputError(f"The symbol {min(shared)!r} stands for both an item and a floor. Choose another.")
    changes = file.changed
    training = _layout(file, file.map, _Changes())
    changed = _layout(file, changes.map or file.map, changes)
    if changed.shape != training.shape:
        raise InputError(
            f"The changed map is {changed.shape} squares, and the first {training.shape}. Make them equal."
        )
    wanted = {
        item
        for layout in (training, changed)
        for dish in (*layout.recipes.values(), *layout.baked.values())
        for choices in dish
        for item in choices
    }
    shelved = set(file.items.values())
    chopped = {f"chopped {item}": item for item in file.chop}
    for product in sorted(wanted | shelved):
        cut, _, item = product.partition(" ")
        if cut in _CUTS and item in shelved:
            chopped[product] = item
    things = shelved | chopped.keys() | file.baked.keys()
    for where, used, known in (
        ("A recipe", wanted, things),
        ("chop", file.chop, shelved),
        ("changed.remove", changes.remove, shelved),
        ("changed.recipes", changes.recipes, file.recipes),
        ("changed.baked", changes.baked, file.baked),
        ("orders", file.orders, file.recipes),
        ("words", file.words, things | file.recipes.keys() | set(file.floors.values())),
    ):
        if unknown := set(used) - set(known):
            raise InputError(f"{where} names {min(unknown)!r}, which is none of: {', '.join(sorted(known))}.")
    synonyms = {thing: tuple(words) for thing, words in file.words.items()}
    return Design(name, training, changed, tuple(file.orders or file.recipes), chopped, synonyms)


def _layout(file: _File, drawing: str, changes: _Changes) -> Layout:
    rows = [row.rstrip() for row in drawing.splitlines() if row.strip()]
    width = max(map(len, rows), default=0)
    if max(len(rows), width) > MAX_SIDE:
        raise InputError(f"A map is at most {MAX_SIDE} squares each way. Make it smaller.")
    # Editors strip the spaces that end a line, so a short row ends in floor.
    symbols = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row.ljust(width))}
    known = {*_STATIONS, *_FLOOR, *_COUNTER, _ROBOT, *file.items, *file.floors}
    for (row, column), symbol in symbols.items():
        if symbol not in known:
            raise InputError(
                f"Row {row + 1}, column {column + 1} of the map has {symbol!r}. Use one of {''.join(sorted(known))!r}."
            )
    starts = [square for square, symbol in symbols.items() if symbol == _ROBOT]
    if len(starts) != 1:
        raise InputError(f"The map has {len(starts)} robots. Mark the one square where it starts with {_ROBOT}.")
    items, coverings, stations = (
        {square: legend[symbol] for square, symbol in symbols.items() if symbol in legend}
        for legend in (file.items, file.floors, _STATIONS)
    )
    return Layout(
        shape=(len(rows), width),
        start=starts[0],
        floor=frozenset(square for square, symbol in symbols.items() if symbol in _FLOOR + _ROBOT).union(coverings),
        coverings=coverings,
        stations=stations,
        items={square: item for square, item in items.items() if item not in changes.remove},
        recipes={dish: _ingredients(dish, parts) for dish, parts in (file.recipes | changes.recipes).items()},
        baked={dish: _ingredients(dish, parts) for dish, parts in (file.baked | changes.baked).items()},
    )


def _ingredients(dish: str, parts: list[str]) -> Ingredients:
    choices = tuple(tuple(part.split(" or ")) for part in parts)
    items = [item for choice in choices for item in choice]
    if len(set(items)) < len(items):
        raise InputError(f"{dish!r} lists an item twice, but the robot's tray holds one of each. List it once.")
    return choices


def _read_level(text: str) -> dict[str, object]:
    """A gym-cooking level: a map, recipe names and starting squares, with empty lines between the three."""
    sections = [section.splitlines() for section in re.split(r"\n\s*\n", text.strip("\r\n").rstrip())]
    if len(sections) != 3:
        raise InputError(
            f"A gym-cooking level has a map, recipes and starts with empty lines between, but this has {len(sections)} "
            "part(s). For goodbot's own format, see docs/kitchens.md."
        )
    rows, names, starts = sections
    recipes, orders = {}, []
    for name in names:
        if name.strip().lower() not in _LEVEL_RECIPES:
            raise InputError(f"{name!r} is no recipe. Use SimpleTomato, SimpleLettuce, Salad or OnionSalad.")
        dish, vegetables = _LEVEL_RECIPES[name.strip().lower()]
        recipes[dish] = [*(f"chopped {vegetable}" for vegetable in vegetables), "plate"]
        orders.append(dish)
    start = re.fullmatch(r"\s*(\d{1,9})\s+(\d{1,9})\s*", starts[0])
    x, y = map(int, start.groups()) if start else (0, len(rows))
    if y >= len(rows) or rows[y][x : x + 1] != " ":
        raise InputError(f"The start {starts[0]!r} is not a floor square. Give it as x y, counted from 0.")
    rows[y] = rows[y][:x] + _ROBOT + rows[y][x + 1 :]
    return {"map": "\n".join(rows), "items": _LEVEL_ITEMS, "recipes": recipes, "orders": orders}
