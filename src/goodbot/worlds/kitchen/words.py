"""A kitchen's vocabulary, in an order that its training and changed layouts share."""

from goodbot.tasks.vocabulary import Action, Trouble, Vocabulary, move
from goodbot.worlds.kitchen.layout import DIRECTIONS, Design


def kitchen_vocabulary(design: Design) -> Vocabulary:
    """Jobs come in the order of the recipes, which is the order in which the robot prefers to do them."""
    layouts = design.training, design.changed
    shelved = sorted({item for layout in layouts for item in layout.items.values()})
    things: dict[str, None] = {}
    jobs: list[Action] = []

    def include(thing: str) -> None:
        if thing in things:
            return
        things[thing] = None
        if thing in shelved or not (thing in design.chopped or thing in design.training.baked):
            jobs.append(Action(f"fetch {thing}", f"Fetching {thing}", "fetch", thing))
        if raw := design.chopped.get(thing):
            include(raw)
            verb, doing = _cut(design, thing)
            jobs.append(Action(f"{verb} {raw}", f"{doing} {raw}", verb, raw, _steps(design, raw), thing))
        if thing in design.training.baked:
            for item in (item for layout in layouts for choices in layout.baked[thing] for item in choices):
                include(item)
            jobs.append(Action(f"bake {thing}", f"Baking {thing}", "bake", thing, _preparation(design, thing), thing))

    for dish in dict.fromkeys(design.orders):
        for item in (item for layout in layouts for choices in layout.recipes[dish] for item in choices):
            include(item)
        jobs.append(Action(f"deliver {dish}", f"Delivering {dish}", "deliver", dish))
    for thing in (*shelved, *(product for product, raw in design.chopped.items() if raw in shelved)):
        include(thing)

    coverings = sorted({name for layout in layouts for name in layout.coverings.values()})
    troubles = [
        *(Trouble(f"no {x}", "missing", f"look for {x} when there is none", f"There was no {x}.", x) for x in things),
        *(Trouble(f"{x} not on tray", "outcome", f"cook without {x}", f"I had no {x} on my tray.") for x in things),
        *(Trouble(f"{x} left out", "outcome", f"serve a dish without {x}", f"The dish had no {x}.") for x in things),
        Trouble("too far", "far", "reach for what is too far away", "It was out of reach."),
        *(Trouble(x, "outcome", f"drive onto the {x}", f"I got stuck on the {x}.") for x in coverings),
    ]
    if not design.drives:
        return Vocabulary(tuple(jobs), tuple(troubles), tuple(things), synonyms=design.synonyms)
    actions = (*jobs, *map(move, DIRECTIONS))
    return Vocabulary(actions, tuple(troubles), tuple(things), ("row", "column"), design.synonyms, layouts[0].shape)


def _steps(design: Design, thing: str, making: tuple[str, ...] = ()) -> tuple[str, ...]:
    """How to come by a thing in the changed kitchen: fetch it if it is there, and otherwise make it."""
    if thing not in design.changed.items.values() and thing not in making:
        if raw := design.chopped.get(thing):
            return *_steps(design, raw, (*making, thing)), f"{_cut(design, thing)[0]} {raw}"
        if thing in design.changed.baked:
            return *_preparation(design, thing, making), f"bake {thing}"
    return (f"fetch {thing}",) if thing not in making else ()


def _preparation(design: Design, baked: str, making: tuple[str, ...] = ()) -> tuple[str, ...]:
    stocked = set(design.changed.items.values())
    chosen = (min(choices, key=lambda item: item not in stocked) for choices in design.changed.baked[baked])
    return tuple(step for item in chosen for step in _steps(design, item, (*making, baked)))


def _cut(design: Design, product: str) -> tuple[str, str]:
    """Every cut is "chop", unless one item is cut in several ways."""
    several = list(design.chopped.values()).count(design.chopped[product]) > 1
    cut = product.split()[0] if several else "chopped"
    return "chop" if cut == "chopped" else cut[:-1], f"{cut[:-2].capitalize()}ing"
