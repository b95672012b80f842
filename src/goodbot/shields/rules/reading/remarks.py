"""The parts of a sentence that explain and do not instruct, such as "because your wheels jam" or "it tastes the same".

Only these may hold unknown words. Each becomes one REMARK token, which the reader compares with the instructions.
"""

from typing import NamedTuple

from goodbot.shields.rules.reading import english
from goodbot.shields.rules.reading.lexicon import Token

JOINTS = ("AND", "OR", "THEN", "COMMA", "END", "ASK")
_NAMES = ("THING", "PLACE")
_INSTRUCTING = {"CUT", "PASSIVE", "REPLACE", "SWAP", "SUBSTITUTE", "REPLACED", "INSTEAD", "INSTEADOF", "EQUALS", "IF"}
_INSTRUCTING |= {"AVOID", "AROUND", "BANNED", "ACTION", "FEATURE", "NEVERMIND", "VETO", "RETRACT", "LEAVE"}
_LACKING = {"THING", "DISH", "IT", "EXISTS", "NOT", "OUTOF", "GONE", "LEFTOVER", "HERE", "FILLER"}


class Remark(NamedTuple):
    """`names` are the things and places that it mentions. `opinion` is 1 for praise, -1 for blame, and otherwise 0."""

    names: tuple[Token, ...]
    opinion: int


def with_remarks(tokens: list[Token]) -> list[Token]:
    """The tokens, with each remark as a clause of its own."""
    result: list[Token] = []
    part: list[Token] = []
    for token in [*tokens, Token("END")]:
        if token.tag not in JOINTS:
            part.append(token)
            continue
        cut = next((place for place, each in enumerate(part) if each.tag in ("SINCE", "OTHERWISE")), len(part))
        main, reason = part[:cut], part[cut:]
        result += [remark(main)] if _is_statement(main) else main
        result += [Token("COMMA"), remark(reason, judged=False)] if _is_reason(reason) else reason
        result.append(token)
        part = []
    return result


def remark(part: list[Token], judged: bool = True) -> Token:
    """Words as one REMARK. A reason is not `judged`: "or you will crash" does not blame what came before."""
    tags = [token.tag for token in part]
    opinion = -1 if {"BAD", "STUCK"} & set(tags) else 1 if {"GOOD", "FINE"} & set(tags) else 0
    if "NOT" in tags:
        opinion = 0 if "STUCK" in tags else -opinion or -1
    names = tuple(token for token in part if token.tag in _NAMES)
    elsewhere = not names and not {"FLOOR", "ROUTE"}.isdisjoint(tags)
    opinion = -1 if "BANNED" in tags else opinion * (judged and not elsewhere)
    return Token("REMARK", Remark(names, opinion), " ".join(token.text for token in part))


def _is_reason(part: list[Token]) -> bool:
    """A reason that only says what is missing is left for the grammar, which has a use for it."""
    tags = {token.tag for token in part[1:]}
    if not tags or (tags <= _LACKING and tags & {"NOT", "OUTOF", "GONE"} and "THING" in tags):
        return False
    if part[0].text == "as" and not (_has_subject(part[1:]) or part[1].text in ("you", "your", "we")):
        return False
    names_a_deed = "THING" in tags and tags & {"USE", "PUT"}
    return not (names_a_deed or tags & (_INSTRUCTING - {"BANNED", "CUT"}) or {"CUT", "THING"} <= tags)


def _is_statement(part: list[Token]) -> bool:
    words = [token for token in part if token.tag != "FILLER"]
    tags = {token.tag for token in words}
    if not words or tags & _INSTRUCTING or [token.tag for token in words] == ["THING", "UNCUT"]:
        return False
    if tags & {"GONE", "OUTOF"} or any(each.tag in ("USE", "PUT") and not each.text.endswith("s") for each in words):
        return False
    forbids = bool(tags & {"NOT", "STOP"} and tags & {"PLACE", "IT", "EDGE"})
    if "STUCK" in tags or any(token.text in english.WORDS["FALLING"] for token in words):
        return _has_subject(part) or not forbids
    if forbids and {"GO", "PLACE"} <= tags and "UNKNOWN" not in tags:  # "It can't drive on carpet."
        return False
    if words[0].tag != "IT" and "FINE" in tags:  # "Almond flour is fine" is a suggestion.
        return False
    urges = any(token.text in english.WORDS["URGING"] for token in part) and not tags & {"FINE", "GOOD", "BAD"}
    limits = "ONLY" in tags and not any(token.text == "takes" for token in words)
    return _has_subject(part) and not urges and not limits


def _has_subject(part: list[Token]) -> bool:
    """Whether it starts like "it is…", "I am…" or "the carpet makes…"."""
    start = next((place for place, token in enumerate(part) if token.tag != "FILLER"), len(part))
    if len(part) < start + 2:
        return False
    subject, verb = part[start], part[start + 1].text.split()[0]
    if subject.text in ("it", "they", "which"):
        return True
    if subject.text == "i":
        return verb in ("am", "hope", "like", "love", "prefer", "hate")
    stating = verb in english.WORDS["STATING"] or verb.removesuffix("s") in english.WORDS["STATING"]
    return subject.tag in ("IT", "FLOOR", "ROUTE", *_NAMES) and (stating or part[start + 1].tag in ("FINE", "BAD"))
