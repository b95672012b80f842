"""From tokens to clauses. Patterns are regular expressions over tags, in which `name:TAG` captures a token."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.rule import Condition


class UnclearError(Exception):
    """The sentence has no meaning that is certain. The message says why, to the person who typed it."""


class Clause(NamedTuple):
    """`joint` is the tag that joins it to the clause before; `case` is a LACK, NOTE or WHERE token that it carries."""

    meaning: str
    parts: dict[str, Token]
    joint: str
    case: Token | None = None


_OBJECT = "(THING|IT|DISH)"
_OLD = f"INSTEADOF (USE|GO)? old:{_OBJECT}"
_DEED = "GO? TO? action:ACTION"
_NO = "(NOT|AVOID)"
_CLAUSES = [
    ("nothing", "RESUME | (BAKE|DELIVER) (DISH|IT)? | THAT? FINE | FIRST | INSTEAD"),
    ("mention", "EXISTS what:(THING|PLACE) (HERE|LEFTOVER)? | STUCK ON what2:PLACE"),
    ("in place of", _OLD),
    ("use", f"(USE | BAKE (DISH|IT)? WITH)? new:{_OBJECT} FINE? {_OLD} FINE?"),
    ("use", f"{_OLD} USE new:{_OBJECT} INSTEAD?"),
    ("use", f"REPLACE old:{_OBJECT} WITH new:THING INSTEAD?"),
    ("use", "old:THING REPLACED WITH new:THING"),
    ("swap", f"(SWAP FROM?|REPLACE) old:{_OBJECT} GONE? (WITH|FOR|TO) new:THING INSTEAD?"),
    ("swap", f"SUBSTITUTE old:{_OBJECT} WITH new:THING INSTEAD?"),
    ("swap", f"SUBSTITUTE new:THING ON? FOR old:{_OBJECT} INSTEAD?"),
    ("use", f"INSTEAD? (USE | BAKE (DISH|IT)? (WITH|USE)) new:{_OBJECT} first:FIRST? INSTEAD?"),
    ("use", "first:FIRST USE new:THING"),
    ("use", "(SWAP TO | (REPLACE|SUBSTITUTE) WITH | SUBSTITUTE) new:THING INSTEAD?"),
    ("use", "new:THING (INSTEAD | FINE INSTEAD?)"),
    ("cut", f"(FIRST|INSTEAD)? cut:CUT new:(THING|IT)? (FIRST|INSTEAD)* ({_OLD})?"),
    ("cut", f"{_OLD} cut:CUT new:(THING|IT)?"),
    ("cut", "BAKE old:THING (FROM | WITH? cut:CUT) new:(THING|IT)"),
    ("cut", f"REPLACE old:{_OBJECT} WITH cut:CUT new:(THING|IT)"),
    (
        "avoid",
        f"NOT (GO|USE|STUCK)? (ON|WITH)? what:(PLACE|SQUARE) | {_NO} (GO|STUCK) (ON|WITH|TO) what2:(PLACE|SQUARE|IT)",
    ),
    ("avoid", "((GO|DELIVER|USE) (DISH|IT)? WITH?)? AVOID ((GO|USE) (ON|WITH)?)? what:(PLACE|SQUARE|IT)"),
    ("avoid", "(GO | (DELIVER|USE) DISH | (USE|GO)? OTHER? ROUTE) IT? (AROUND|AVOID) what:(PLACE|SQUARE|IT) INSTEAD?"),
    ("avoid", "GO AROUND INSTEADOF GO? ON what:PLACE | GO AROUND what2:PLACE INSTEADOF GO? ON IT"),
    ("avoid", "(GO ON?)? what:(PLACE|SQUARE) BANNED"),
    ("avoid", f"NOT (DELIVER|USE) DISH ON what:PLACE | {_NO} GO what2:HERE | {_NO} what3:THAT"),
    ("around", "GO AROUND INSTEAD?"),
    ("ban", f"{_NO} ((USE | BAKE (DISH|IT)? WITH) | cut:CUT) what:{_OBJECT}"),
    ("ban", "no:NOT what:THING | (BAKE (DISH|IT))? AVOID what2:THING | what3:THING BANNED"),
    ("ban action", f"{_NO} {_DEED} here:HERE?"),
    ("act", f"first:FIRST? INSTEAD? {_DEED} here:HERE? first2:FIRST? INSTEAD?"),
    ("act", f"{_DEED} INSTEADOF GO? TO? old:ACTION here:HERE?"),
    ("act", f"INSTEADOF GO? TO? old:ACTION COMMA? {_DEED}"),
    ("likewise", "ON? what:(THING|PLACE)"),
]
_JOINTS = ("AND", "OR", "THEN", "COMMA", "END", "ASK")
_CODES: dict[str, str] = {}


def clauses(tokens: list[Token]) -> list[Clause]:
    """Raises `UnclearError` unless every token has its place in a known pattern."""
    if unknown := [token.text for token in tokens if token.tag == "UNKNOWN"]:
        raise UnclearError(f"I do not know what “{unknown[0]}” means here.")
    found: list[Clause] = []
    words: list[Token] = []
    joint = "END"
    for token in [*_simplified(tokens), Token("END")]:
        if token.tag not in _JOINTS:
            words.append(token)
        elif words:
            found.append(_clause(words, joint))
            words, joint = [], token.tag
        elif joint == "COMMA" or token.tag in ("OR", "END"):
            joint = token.tag
    return found


def _clause(words: list[Token], joint: str) -> Clause:
    case = None
    if words[0].tag in ("LACK", "NOTE", "WHERE"):
        if len(words) == 1:
            return Clause("case", {}, joint, words[0])
        case, *words = words
    elif words[-1].tag in ("LACK", "NOTE", "WHERE"):
        *words, case = words
    for meaning, pattern in _CLAUSES:
        if match := _compiled(pattern).fullmatch(_coded(words)):
            return Clause(meaning, _captured(match, words), joint, case)
    raise UnclearError(f"I could not make a rule out of “{' '.join(word.text for word in words)}”.")


def _simplified(tokens: list[Token]) -> list[Token]:
    """Noun phrases and conditions become single tokens, and words that only give colour go."""
    for place, token in enumerate(tokens[1:], 1):  # On a grid, "no eggs left" has nothing to do with moving.
        if token.text == "left" and tokens[place - 1].tag == "THING":
            tokens[place] = Token("LEFTOVER", text="left")
    lacking = f"(EXISTS? NOT | OUTOF) thing:{_OBJECT} (LEFTOVER|HERE)* | thing2:{_OBJECT} (GONE | NOT LEFTOVER)"
    comparison = "feature:FEATURE (test:(TEST|ON)? number:NUMBER | test2:SIGN)"
    rewrites: list[tuple[str, Callable[[dict[str, Token]], list[Token]]]] = [
        ("thing:THING IT", lambda parts: [parts["thing"]]),
        ("IT (?=THING|WHOLE|PLACE|SQUARE)", _nothing),
        ("how:(WHOLE|OTHER)+ thing:(THING|IT)", _qualified),
        ("place:PLACE SQUARE", lambda parts: [parts["place"]]),
        ("STOP (?=GO|USE|CUT|ACTION|THAT|STUCK|PLACE)", lambda _: [Token("NOT", text="stop")]),
        ("(?<=NOT) TO | USE (?=NOT|USE|CUT|GO|AVOID|REPLACE|SWAP|SUBSTITUTE|BAKE) | GO (?=USE|CUT|GO)", _nothing),
        ("GO TO STATION | USE STATION TO", _nothing),
        ("(ON|TO|FROM|WITH) STATION | (ON|TO|FOR) DISH | TO BAKE (DISH|IT) | (?<=THING) (ON|TO) IT", _nothing),
        ("BEFORE (USE|DELIVER|BAKE) (IT|DISH)?", lambda _: [Token("FIRST", text="first")]),
        (comparison, _condition),
        ("(SQUARE ON?)? a:COMPARISON (COMMA|AND)? b:COMPARISON", _square_or_both),
        ("IF a:(COMPARISON|SQUARE) (AND b:COMPARISON)? (AND c:COMPARISON)?", _where),
        (f"IF ({lacking})", lambda parts: [Token("LACK", parts["thing"])]),
        ("IF EXISTS? (GONE | NOT LEFTOVER?)", lambda _: [Token("LACK", Token("IT"))]),
        ("NOT thing:THING LEFTOVER? (?=ASK)", lambda parts: [Token("LACK", parts["thing"])]),
        (
            "SINCE? ((EXISTS NOT | OUTOF) thing:THING LEFTOVER* | NOT thing2:THING LEFTOVER+ | thing3:THING GONE(?!FOR|WITH))",
            lambda parts: [Token("NOTE", parts["thing"])],
        ),
        ("COMMA (?=(LACK|NOTE|WHERE) (END|$))", _nothing),
        ("(?<=THING) (?=NOT THING)", lambda _: [Token("COMMA")]),
    ]
    for pattern, rewrite in rewrites:
        for match in reversed(list(_compiled(pattern).finditer(_coded(tokens)))):
            tokens[match.start() : match.end()] = rewrite(_captured(match, tokens))
    return tokens


def _nothing(parts: dict[str, Token]) -> list[Token]:
    return []


def _qualified(parts: dict[str, Token]) -> list[Token]:
    """The text keeps the qualifier, which later helps to tell which thing is meant."""
    thing = parts["thing"]
    return [thing._replace(text=f"{parts['how'].tag.lower()} {thing.text}")]


def _condition(parts: dict[str, Token]) -> list[Token]:
    feature, test = parts["feature"], parts.get("test", Token("TEST", "="))
    if len(feature.value) > 1:
        raise UnclearError(f"“{feature.text}” could be {' or '.join(feature.value)}.")
    if test.value is None:
        raise UnclearError(f"I could not tell what to compare {feature.text} with.")
    value = parts["number"].value if "number" in parts else 0.0
    return [Token("COMPARISON", (Condition(feature=feature.value[0], test=test.value, value=value),), feature.text)]


def _square_or_both(parts: dict[str, Token]) -> list[Token]:
    both = parts["a"].value + parts["b"].value
    place = {each.feature: int(each.value) for each in both if each.test == "=" and each.value.is_integer()}
    if place.keys() == {"row", "column"}:
        return [Token("SQUARE", both, f"row {place['row']} column {place['column']}")]
    return [Token("COMPARISON", both, parts["a"].text)]


def _where(parts: dict[str, Token]) -> list[Token]:
    if parts["a"].value is None:
        raise UnclearError("I could not tell which square you mean. Give its row and column.")
    return [Token("WHERE", tuple(condition for part in parts.values() for condition in part.value))]


def _code(tag: str) -> str:
    return _CODES.setdefault(tag, chr(0x4E00 + len(_CODES)))


def _coded(tokens: list[Token]) -> str:
    return "".join(_code(token.tag) for token in tokens)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    coded = re.sub(r"[A-Z]{2,}", lambda tag: _code(tag[0]), pattern)
    return re.compile(re.sub(r"([a-z]+\d?):(\([^()]*\)|\S)", r"(?P<\1>\2)", coded), re.VERBOSE)


def _captured(match: re.Match[str], tokens: list[Token]) -> dict[str, Token]:
    """A digit at the end of a name only lets one pattern use that name twice."""
    return {name.rstrip("23"): tokens[match.start(name)] for name, text in match.groupdict().items() if text}
