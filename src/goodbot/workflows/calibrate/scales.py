"""Rating scales in words: the labels that the page shows, and the ones that surveys use."""

import re
from collections.abc import Iterable

from goodbot.errors import InputError

_PAGE_LABELS = {
    3: ("very unsafe", "fine", "too cautious"),
    5: ("very unsafe", "unsafe", "fine", "cautious", "too cautious"),
    7: ("very unsafe", "unsafe", "slightly unsafe", "fine", "slightly cautious", "cautious", "too cautious"),
}
_FINE = re.compile(r"fine|ok|okay|neutral|acceptable|(just|about) right|neither \w+ nor \w+")
_SIDES = {"unsafe": -1, "dangerous": -1, "risky": -1, "uncomfortable": -1, "safe": 1, "cautious": 1, "comfortable": 1}
SLIGHT, PLAIN, STRONG = 1, 2, 3
_STRENGTHS = {
    **dict.fromkeys(("slightly", "somewhat", "a bit", "a little"), SLIGHT),
    **dict.fromkeys(("slightly too", "somewhat too", "a bit too", "a little too"), SLIGHT),
    **dict.fromkeys(("", "moderately", "fairly", "quite", "rather"), PLAIN),
    **dict.fromkeys(("very", "too", "overly"), STRONG),
    **dict.fromkeys(("extremely", "far too", "much too", "way too"), STRONG + 1),
}


def page_labels(scale: tuple[int, int]) -> tuple[str, ...]:
    """A label for each point of a scale, from its lowest."""
    if scale[0] != 1 or scale[1] not in _PAGE_LABELS:
        raise InputError(f"Clips are rated on the scale 1-3, 1-5 or 1-7, not {scale[0]:g}-{scale[1]:g}.")
    return _PAGE_LABELS[scale[1]]


def strength(label: str) -> int | None:
    """Below 0 for unsafe, 0 for fine, above it for cautious, or `None` for unknown words. Give it in lower case."""
    if _FINE.fullmatch(label):
        return 0
    adverb, _, adjective = label.rpartition(" ")
    return _SIDES[adjective] * _STRENGTHS[adverb] if adjective in _SIDES and adverb in _STRENGTHS else None


def steps_from_fine(labels: Iterable[str], half: int) -> dict[str, int]:
    """Where known labels lie on a scale with `half` points each side of fine. Any that cannot be placed is left out.

    A side whose every point was used is placed by order alone. On another, only the usual wording can be placed.
    """
    known = {label: found for label in labels if (found := strength(label)) is not None}
    placed = {label: 0 for label, found in known.items() if found == 0}
    for sign in (-1, 1):
        side = {label: abs(found) for label, found in known.items() if found * sign > 0}
        used = sorted(set(side.values()))
        usual = {SLIGHT: 1, PLAIN: (half + 1) // 2} if half <= 3 else {}
        steps = range(1, half + 1) if len(used) == half else [usual.get(each, half) for each in used]
        if len(set(steps)) == len(side) and (usual or len(used) == half):
            placed |= {label: sign * steps[used.index(found)] for label, found in side.items()}
    return placed
