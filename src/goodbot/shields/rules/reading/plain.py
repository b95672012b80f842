"""The commonest instructions in any word order: use this, cut this, keep off that, never use this.

Every word must still be known, and negations are counted, so an unknown verb or a second "not" leaves a piece unread.
"""

from goodbot.shields.rules.reading import english
from goodbot.shields.rules.reading.asides import Setting
from goodbot.shields.rules.reading.joining import CHOP
from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import fits, matched
from goodbot.shields.rules.reading.referents import Referents

IT, USE, AVOID = Token("IT", text="it"), Token("USE", text="use"), Token("AVOID", text="avoid")
_NAMES = ("THING", "PLACE", "DISH", "ACTION", "FEATURE")
_ANY = "IT|DISH|TOOL|ON|TO|WITH|FOR|OF|HERE|ASIDE|SIDE|OTHER|INSTEAD|FIRST|ROUTE|GO|USE|RESUME|DELIVER|BAKE|FROM"
_SWAPPING = "INSTEAD|INSTEADOF|REPLACE|SWAP|SUBSTITUTE|REPLACED|EQUALS"
_COOKING = f"({_ANY}|{_SWAPPING}|THING|PUT|SERVE|WHOLE|LEFTOVER|THAT|MANNER|CUT|PASSIVE|FINE|GOOD|GONE|ARROW)+"
_COOKING += f"(BEFORE ({_ANY}|PUT|SERVE)*)?"
_REMOVING = ".* (THING GONE | FROM (DISH|TOOL|IT)) .*"
_WAY = f"({_ANY}|KEEP|FLOOR|SQUARE|SEE|CROSS|STUCK|GOOD|FINE|ONLY|SHELF|MANNER)*"
_GETTING = "(GO|USE|KEEP|IT|TO|FOR|ROUTE|HERE|STUCK|GOOD|FINE|WITH|SEE|CROSS|FIRST)*"
_PLACE = (
    "(IT|OF|COLOUR|SHELF|SQUARE|SIDE)* what:PLACE "
    "(IT|OF|ON|SQUARE|FLOOR|SHELF|SIDE|ASIDE|HERE|INSTEAD|LEFTOVER|ROUTE|DISH|TOOL|WITH|TO|DELIVER|SEE|GO|FIRST)*"
)
_KEEPING_OFF = (
    f"{_WAY} (AROUND|OFF|AVOID) {_PLACE} ((INSTEADOF|NOT) (GO|CROSS|ON|IT)+)?",
    f"{_WAY} (NOT|STOP(?!ON)|AVOID|BANNED|danger:BAD) {_GETTING} (ON|CROSS|EDGE|GO TO|GO WITH) {_PLACE}",
    "(GO|USE|CROSS|ON|IT|DELIVER|DISH|WITH)* what:PLACE (SQUARE|FLOOR|IT)* "
    "(BANNED | danger:BAD | NOT $ | NOT (GOOD|FINE|FOR|TO? GO|CROSS)+) (FOR|TO|GO|ON|CROSS|ROUTE|SQUARE|IT|HERE)*",
    f"{_GETTING} (NOT|AVOID) (GO|CROSS)+ (ON|TO)? what:IT HERE? | what2:AVOID",
)
_DOING_WITHOUT = (
    "(IT? NOT (TO|USE|PUT|BAKE (IT|DISH)? WITH)* | AVOID (USE|PUT)?) (IT|OF)* what:THING ((ON|FOR) IT? DISH?)?"
    "| what2:THING NOT (GO|PUT) ON? (IT|DISH)+"
)
_LACKING = "(THING|IT|EXISTS|USE|SEE|OF|ON|LEFTOVER|HERE|SHELF|ASIDE|TOOL)*"
_MOVING_ON = "((GO|KEEP|ON|TO|OTHER|ONLY|GOOD)* (ROUTE|FLOOR|MANNER|SQUARE|ASIDE|TOOL))+ INSTEAD? ONLY?"


def content(words: list[Token]) -> list[Token]:
    """The words that bear on the meaning."""
    plain = english.WORDS["PLAIN"]
    return [word for word in words if word.tag != "FILLER" and (word.tag in _NAMES or word.text not in plain)]


def as_instruction(words: list[Token], setting: Setting, named: Referents) -> list[Token] | None:
    """The piece in its simplest words, if it is one of these instructions. One that adds nothing has no words."""
    core = content(words)
    if setting.after.tag == "ASK" and words[0].text in english.WORDS["FINITE"] - {"would", "will"}:
        return None
    if fits(f"IF {_LACKING} (NOT|GONE|OUTOF|BANNED) {_LACKING}", core) or _says_finished(core):
        things = [word for word in core if word.tag == "THING"]
        return [core[0], Token("NOT"), *(things[:1] or [IT])] if all(map(named.lacking, things)) else None
    for parts in (matched(pattern, core) for pattern in _KEEPING_OFF):
        if parts and ("danger" not in parts or parts["danger"].text in english.WORDS["DANGERS"]):
            return [AVOID, parts["what"] if parts["what"].value else IT]
    has = any(word.text in ("have", "has") for word in words)
    if not has and (parts := matched(_DOING_WITHOUT, core)):
        return [Token("NOT", text="no"), parts["what"]]
    if parts := matched("WHOLE? what:THING (FINE|GOOD|BAKE THING)? IF cut:CUT IT FIRST?", core):
        return [parts["cut"], parts["what"]]
    if fits(_MOVING_ON, core):
        return []
    if not fits(_COOKING, core) or fits(_REMOVING, core) or any(word.text in ("out", "used") for word in core):
        return None
    return _cooking(words, setting, named)


def _says_finished(core: list[Token]) -> bool:
    return fits("IF THING .", core) and core[-1].text in ("over", "finish", "end", "done")


def _cooking(words: list[Token], setting: Setting, named: Referents) -> list[Token] | None:
    """To use or to cut the one thing that is named, besides what is missing and where it goes."""
    core = content(words)
    if (found := _things(core, named)) is None:
        return None
    new, old = found
    tags = {word.tag for word in core}
    swaps = bool(tags & {*_SWAPPING.split("|"), "GONE"}) or (old and "FOR" in tags)
    if tags & {"CUT", "PASSIVE"} or (new and named.raw(new) and old and "BAKE" in tags and not swaps):
        stated = any(word.text in ("is", "are", "already", "been") for word in words[1:])
        if stated and fits("(WHOLE|IT)* (THING|IT) .*", core) and "PASSIVE" not in tags:
            return None
        return [next((word for word in core if word.tag == "CUT"), CHOP), new or IT]
    if new is None:
        if fits("(USE|PUT) IT .* | IT FINE", core):
            return [USE, IT] if setting.topic else None
        return [] if fits("(USE|PUT|BAKE|DELIVER|SERVE|RESUME) .*", core) and not (old or swaps) else None
    praised = tags & {"FINE", "GOOD"} and not setting.instructed
    urged = swaps or praised or tags & {"USE", "PUT", "BAKE"} or fits("DISH WITH THING", core)
    return [USE, new] if urged and not named.routine(new) and (swaps or not old) else None


def _things(core: list[Token], named: Referents) -> tuple[Token | None, bool] | None:
    """The new thing, and whether the missing one is named. `None` if there are two, or they are the other way round."""
    new, old, link = None, False, ""
    joined = any(word.tag in ("WITH", "TO") for word in core)
    for word in core:
        if word.tag != "THING":
            link = link if word.tag in ("IT", "WHOLE", "OF") else word.tag
        elif named.lacking(word, strictly=True) and (len(word.value) == 1 or link in ("FOR", "INSTEADOF", "EQUALS")):
            old = True
        elif not (link in ("ON", "TO", "WITH") and named.routine(word)):
            replaced = link in ("INSTEADOF", "EQUALS") or (link == "FOR" and old)
            if replaced or (link in ("REPLACE", "SWAP", "SUBSTITUTE") and joined) or (new and new.value != word.value):
                return None
            new = word
    return new, old
