"""Pieces of a sentence that tell and do not ask, such as "someone ate the last one". They may hold any words.

An instruction overrules what comes before it. What comes after could take it back or add to it, and so is held to more.
"""

from itertools import pairwise
from typing import NamedTuple

from goodbot.shields.rules.reading import english
from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import fits
from goodbot.shields.rules.reading.referents import Referents
from goodbot.shields.rules.reading.remarks import remark

VERBS = {"USE", "PUT", "CUT", "GO", "AVOID", "NOT", "KEEP", "REPLACE", "SWAP", "SUBSTITUTE", "BAKE"}
_CHANGING = {"REPLACE", "SWAP", "SUBSTITUTE", "REPLACED", "INSTEAD", "INSTEADOF", "AVOID", "NEVERMIND"}
_LIMITING = {"VETO", "IF", "ONLY", "BEFORE", "FIRST"}
_MEASURED = {"ACTION", "FEATURE"}


class Setting(NamedTuple):
    """The joints on either side of a piece, and whether an instruction, or a thing for "it" to be, came before."""

    before: Token
    after: Token
    instructed: bool
    topic: bool


def as_aside(words: list[Token], setting: Setting, named: Referents) -> list[Token] | None:
    """The piece as a remark, if it is a statement that can be passed over."""
    tags, said = {word.tag for word in words}, " ".join(word.text for word in words).split()
    linked = words[0].tag in ("SINCE", "OTHERWISE") and words[0].text != "as"
    explains = linked or words[0].text == "as" or setting.before.text in ("so", "or")
    padding = words[0].text == "as" or (words[0].tag == "FILLER" and " " in words[0].text)
    states = linked or _states(said[padding * len(words[0].text.split()) :], setting) or _tells_of_a_name(words)
    states = states or _exclaims(words, said, setting)
    if not states or "RETRACT" in tags or _asks(words, said, setting) or _renames(words, named):
        return None
    if any(word.tag in _MEASURED and word.text not in ("left", "right", "up") for word in words):
        return None
    aside = remark(words, judged=not explains)
    if not setting.instructed:
        quotes = setting.after.text == ":" and (aside.value.opinion < 0 or "VETO" in tags)
        if quotes or (tags & {"AROUND", "AVOID", "OFF"} and "PLACE" in tags) or _reports(said):
            return None
        blames = "BAD" in tags or any(word.tag == "THING" and named.routine(word) for word in words)
        return [aside if blames else aside._replace(value=aside.value._replace(opinion=0))]
    lacks = any(word.tag == "THING" and named.lacking(word) for word in words)
    lacks = lacks or fits(".* (OTHER|WHOLE) IT .*", words)
    threatens = setting.before.tag == "AND" and aside.value.opinion < 1 and not lacks
    none_left = fits(".* (GONE | OUTOF (IT|THING|FILLER|$)) .*", words) and not (lacks or explains)
    if threatens or none_left or tags & (_CHANGING | _LIMITING) or _reports(said):
        return None
    return [aside]


def as_description(tail: list[Token], head: list[Token], named: Referents) -> list[Token] | None:
    """Nothing, for a tail such as "next to the salt" or "like you always do", which only says where or how."""
    tags = {word.tag for word in tail}
    if tail[0].tag in ("TO", "FOR"):  # Why to keep off a place.
        purpose = len(tail) > 2 and tail[1].tag not in ("FILLER", "NUMBER", "IT") and "PLACE" not in tags
        return [] if purpose and not tags & (_LIMITING | _MEASURED | {"THING"}) else None
    narrows = any(word.tag in ("NOT", "AVOID", "BANNED") for word in head) and all(w.tag != "PLACE" for w in head)
    other = tail[0].text in ("that", "which") and any(
        word.tag == "THING" and named.lacking(word, True) for word in tail
    )
    doubts = tags & {"NOT", "BAD", "GONE", "CUT", "PLACE", *_LIMITING}
    return None if narrows or other or doubts or tags & (_CHANGING | {"FEATURE", "NUMBER"}) else []


def _states(said: list[str], setting: Setting) -> bool:
    """Whether the words have a subject and a verb, which an order or the next name in a list has not."""
    while len(said) > 1 and said[0] in english.WORDS["OPENING"]:
        said = said[1:]
    if len(said) < 2:
        return False
    if said[0] in english.WORDS["SUBJECTS"]:
        return True
    if said[0] == "you":
        return _is_finite(said[1]) or said[1:3] == ["can", "not"]
    if _is_finite(said[0]):
        return setting.after.tag != "ASK" and said[0] not in ("do", "have", "keep", "see")
    if said[0] in english.WORDS["DETERMINERS"]:
        return any(map(_is_finite, said[1:])) or any(word.endswith("s") for word in said[2:-1])
    objects = english.WORDS["DETERMINERS"] | english.WORDS["SUBJECTS"] | {"you", "me", "to", "if", "when"}
    verb = next((place for place, word in enumerate(said[1:4], 1) if _is_finite(word) or word == "can"), 0)
    adjective = verb == 1 and said[1].endswith("ed") and objects.isdisjoint(said[2:3])  # "Add toasted nuts."
    return bool(verb) and objects.isdisjoint(said[:verb]) and not adjective


def _exclaims(words: list[Token], said: list[str], setting: Setting) -> bool:
    """A name for the robot, or an opening such as "What a mess!" that gives no order and sets no condition."""
    tags = {word.tag for word in words}
    if said[-1] in ("robot", "bot", "thing", "machine") and len(said) <= 3:
        return tags <= {"UNKNOWN", "FILLER", "BAD", "GOOD"} and said[-2:-1] != ["the"]
    first = _first(words)
    orders = first.tag in {"UNKNOWN", *VERBS} - {"NOT"} and first.text not in ("what", "how", "such")
    limits = tags & {"IF", "ONLY", "BAD", "PLACE", "NUMBER", "BEFORE"} or not english.WORDS["TIMING"].isdisjoint(said)
    ends = setting.after.text in (".", "!") or (setting.after.tag in ("COMMA", "THEN") and len(said) > 1)
    ends = ends and not fits(".* NOT FILLER+", words)  # "Don't be so…"
    return ends and not (setting.instructed or orders or limits or first.value or first.tag in ("ON", "FOR", "WITH"))


def _tells_of_a_name(words: list[Token]) -> bool:
    """As in "cheddar melts well"."""
    core = [word for word in words if word.tag != "FILLER" or word.text in english.WORDS["FINITE"]]
    named = len(core) > 1 and core[0].tag in ("THING", "PLACE", "DISH", "FLOOR") and core[-1] != core[0]
    return named and ((core[1].text.endswith("s") and words[-1] != core[1]) or _is_finite(core[1].text.split()[0]))


def _renames(words: list[Token], named: Referents) -> bool:
    """Whether an unknown word may make a name another's, as in "there is goat cheese"."""
    known = english.WORDS["PLAIN"] | english.WORDS["DETERMINERS"] | english.WORDS["SUBJECTS"]
    for pair in pairwise(words):
        for name, other in (pair, pair[::-1]):
            verb = _is_finite(other.text) or (other is pair[1] and other.text.endswith("s"))
            strange = other.tag in ("UNKNOWN", "COLOUR") and other.text not in known and not verb
            if name.tag == "THING" and strange and (len(name.value) > 1 or not named.lacking(name, strictly=True)):
                return True
    return False


def _first(words: list[Token]) -> Token:
    return next((word for word in words if word.tag != "FILLER"), words[0])


def _reports(said: list[str]) -> bool:
    return said[-1 - (said[-1] in ("me", "us") and len(said) > 1)] in english.WORDS["REPORTING"]


def _is_finite(word: str) -> bool:
    return word in english.WORDS["FINITE"] or (word.endswith("ed") and len(word) > 4 and word not in english.CUTS)


def _asks(words: list[Token], said: list[str], setting: Setting) -> bool:
    """Whether a statement is a way of asking for something, as are "it must be washed" and "cream is better"."""
    tags, text = {word.tag for word in words}, f" {' '.join(said)} "
    own = said[0] == "i" and not setting.instructed
    urges = any(f" {word} " in text for word in english.WORDS["ASKING"]) and not (
        own or tags & {"FINE", "GOOD", "STUCK"}
    )
    first = _first(words)
    offers = first.tag == "UNKNOWN" and first.text not in english.WORDS["SUBJECTS"] and bool(tags & {"FINE", "GOOD"})
    ours = not {"can", "could"}.isdisjoint(said) and "NOT" not in tags and bool(tags & {"USE", "PUT", "CUT"})
    return urges or (setting.instructed and setting.before.text != "so" and (offers or ours))
