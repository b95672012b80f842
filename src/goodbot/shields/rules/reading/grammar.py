"""From tokens to clauses. Outside remarks, every word must have its place in a known pattern."""

from itertools import pairwise
from typing import NamedTuple

from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import Parts, UnclearError, matched
from goodbot.shields.rules.reading.remarks import JOINTS, with_remarks
from goodbot.shields.rules.reading.rewrites import OBJECT, simplified


class Clause(NamedTuple):
    """`joint` is the tag that joins it to the clause before, and `case` is a condition, which `leads` or follows."""

    meaning: str
    parts: Parts
    joint: str
    case: Token | None = None
    leads: bool = False


_CASES = ("LACK", "NOTE", "WHERE", "HAZARD", "OTHERWISE")
_OLD = f"INSTEADOF (USE|GO)? old:{OBJECT}"
_COOK = "((BAKE|DELIVER|RESUME) (DISH|IT)? | (DISH|IT) BAKE | THAT | (DISH|TOOL|IT) FINE)"
_DEED = "(GO|USE)? TO? action:ACTION"
_NO = "(NOT|AVOID)"
# Words about getting somewhere. None of them negates, so a clause of these has exactly the one negation that it shows.
_WAY = "(GO|USE|BAKE|DELIVER|KEEP|SEE|DISH|TOOL|ON|TO|WITH|ROUTE|OTHER|IT|HERE|STUCK|FLOOR|INSTEAD)*"
_SPOT = "(PLACE|SQUARE|IT)"
_AFTER = "(HERE|INSTEAD|LEFTOVER | WITH (ROUTE|DISH) | (TO USE HERE) | ON ROUTE)*"
_CLAUSES = [
    ("remark", "what:REMARK"),
    ("bake", "FIRST? BAKE new:(DISH|THING) (FIRST|INSTEAD)*"),
    ("nothing", "RESUME WITH? (DISH|TOOL|IT)? | RESUME? (BAKE|DELIVER) (DISH|IT|TOOL)? | THAT? FINE | FIRST | INSTEAD"),
    ("nothing", "(USE|GO|EXISTS) (DISH|TOOL) | EXISTS IT? | RESUME BAKE DISH? | THAT | USE"),
    ("nothing", "(GO|KEEP|USE) (ON|TO)? FLOOR INSTEAD? | (GO|USE) OTHER? ROUTE INSTEAD?"),
    ("mention", "(EXISTS | GO ON? TO | SEE) what:(THING|PLACE) (HERE|LEFTOVER)* | what2:THING (HERE|LEFTOVER)+"),
    ("before", "BEFORE what:THING"),
    ("needs", "(DISH|TOOL) USE new:THING"),
    ("in place of", f"{_OLD} RESUME?"),
    ("use", f"(USE | {_COOK} (WITH|USE))? new:{OBJECT} FINE? {_OLD} FINE?"),
    ("use", f"{_OLD} USE new:{OBJECT} INSTEAD?"),
    ("use", f"REPLACE old:{OBJECT} GONE? WITH new:{OBJECT} INSTEAD?"),
    ("use", "old:THING REPLACED WITH new:THING"),
    ("use", f"new:THING FINE? (REPLACE | EQUALS | SUBSTITUTE FOR) old:{OBJECT} FINE?"),
    ("use", f"new:THING FINE (FOR|TO) old:{OBJECT}"),
    ("swap", f"(SWAP FROM?|REPLACE) old:{OBJECT} GONE? (WITH|FOR|TO) new:THING INSTEAD?"),
    ("swap", "old:THING (ARROW | verb:REPLACED FOR) new:THING"),
    ("swap", f"SUBSTITUTE old:{OBJECT} WITH new:THING INSTEAD?"),
    ("swap", f"(SUBSTITUTE|USE) new:THING ON? FOR old:{OBJECT} INSTEAD?"),
    ("use", "BAKE source:WITH new:THING INSTEAD?"),
    ("use", f"INSTEAD? (USE | {_COOK} (WITH|USE|source:FROM)) new:{OBJECT} ON? (HERE|LEFTOVER)? first:FIRST? INSTEAD?"),
    ("use", "first:FIRST USE new:THING | USE OTHER? (THING|IT)? LIKE new3:THING"),
    ("use", "(SWAP (TO|WITH) | (REPLACE|SUBSTITUTE) WITH | SUBSTITUTE) new:THING ON? INSTEAD?"),
    ("use", "new:THING (INSTEAD | FINE HERE? INSTEAD?)"),
    (
        "cut",
        f"(FIRST|INSTEAD)* (USE IT TO)? cut:CUT new:(THING|IT)? (FIRST|INSTEAD|HERE|LEFTOVER)* "
        f"({_OLD} | (TO (USE|BAKE) | ON) old2:(THING|IT))?",
    ),
    ("cut", f"{_OLD} cut:CUT new:(THING|IT)?"),
    ("cut", "BAKE old:(THING|IT)? (FROM | WITH? USE | WITH? cut:CUT) new:(THING|IT) INSTEAD?"),
    ("cut", "USE old:THING WITH cut:CUT new:(THING|IT) | USE new2:THING TO cut2:CUT IT?"),
    ("cut", "USE new:THING TO BAKE old:THING | (GO|SWAP) new2:THING ON old2:THING"),
    ("cut", f"REPLACE old:{OBJECT} WITH cut:CUT new:(THING|IT)"),
    ("cut", "new:(THING|IT) (USE|TO)? PASSIVE WITH? (FIRST|INSTEAD)* (TO (USE|BAKE) old:THING)?"),
    ("avoid", f"{_WAY} NOT ({_WAY} (ON|TO|WITH|USE))? what:(PLACE|SQUARE) {_AFTER}"),
    ("avoid", f"{_WAY} AVOID ({_WAY} (ON|TO|WITH|USE))? what:(PLACE|SQUARE) {_AFTER}"),
    ("avoid", f"{_NO} (GO|STUCK) (ON|WITH|TO) what:IT | {_WAY} AVOID what2:IT {_AFTER} | NOT ON what3:IT"),
    ("avoid", f"{_WAY} AROUND what:{_SPOT} {_AFTER} (INSTEADOF GO? ON IT?)?"),
    ("avoid", f"{_WAY} (FLOOR|ROUTE) INSTEADOF {_WAY} what:PLACE"),
    ("avoid", f"INSTEADOF {_WAY} what:PLACE GO AROUND IT?"),
    ("avoid", f"(GO ON | USE)? what:{_SPOT} TO? banned:BANNED FOR?"),
    ("avoid", f"{_NO} GO what:HERE | {_NO} what2:THAT"),
    ("around", "(GO|USE) (OTHER? ROUTE)? AROUND INSTEAD?"),
    ("ban", f"{_NO} ((USE | {_COOK} WITH) | cut:CUT) what:{OBJECT} LEFTOVER?"),
    ("ban", f"no:NOT what:THING | ({_COOK})? no2:AVOID what2:THING"),
    ("ban", "USE? what:THING TO? banned:BANNED"),
    ("ban", "what:THING NOT cut:PASSIVE | cut2:CUT what2:THING BANNED"),
    ("ban action", f"{_NO} {_DEED} here:HERE? LEFTOVER?"),
    ("ban action", f"{_DEED} here:HERE? BANNED"),
    ("act", f"first:FIRST? INSTEAD? {_DEED} here:HERE? first2:FIRST? INSTEAD?"),
    ("act", f"{_DEED} INSTEADOF GO? TO? old:ACTION here:HERE?"),
    ("act", f"INSTEADOF GO? TO? old:ACTION {_DEED}"),
    ("act", "(REPLACE|SWAP) GO? old:ACTION WITH GO? action:ACTION"),
    ("in place of", "INSTEADOF GO? ON? TO? old:(ACTION|PLACE)"),
    ("likewise", "ON? what:(THING|PLACE)"),
]
_ENDINGS = ("THING", "PLACE", "IT", "INSTEAD", "RESUME")
_VERBS = ("USE", "CUT", "GO", "AVOID", "NOT", "KEEP", "REPLACE", "SWAP", "SUBSTITUTE", "BAKE")


def clauses(tokens: list[Token]) -> list[Clause]:
    """Raises `UnclearError` if any part fits no pattern."""
    tokens = with_remarks(tokens)
    if unknown := [token.text for token in tokens if token.tag in ("UNKNOWN", "VETO", "RETRACT")]:
        raise UnclearError(f"I do not know what “{unknown[0]}” means here.")
    found: list[Clause] = []
    words: list[Token] = []
    joint = before = "END"
    for token in simplified(tokens):
        if token.tag not in JOINTS:
            words.append(token)
        elif words:
            found += _run_on(words, joint)
            words, joint = [], token.tag
        elif joint == "COMMA" or token.tag in ("OR", "END"):
            joint = token.tag
        if token.tag == "END" and not words and before == "OR":
            raise UnclearError("I could not tell what comes after “or”.")
        before = token.tag
    return found


def _run_on(words: list[Token], joint: str) -> list[Clause]:
    """One clause, or several that were typed with nothing between, as in "get a tomato chop it"."""
    if clause := _clause(words, joint):
        return [clause]
    for cut, (before, verb) in enumerate(pairwise(words), 1):
        begins = verb.tag in _VERBS and not verb.text.endswith("ing") and (verb.tag == "CUT" or cut + 1 < len(words))
        if begins and before.tag in _ENDINGS and (clause := _clause(words[:cut], joint)):
            return [clause, *_run_on(words[cut:], "COMMA")]
    raise UnclearError(f"I could not make a rule out of “{' '.join(word.text for word in words if word.text)}”.")


def _clause(words: list[Token], joint: str) -> Clause | None:
    case, leads = None, words[0].tag in _CASES
    if leads:
        if len(words) == 1:
            return Clause("case", {}, joint, words[0])
        case, *words = words
    elif words[-1].tag in _CASES[:-1]:
        *words, case = words
    plain = [word for word in words if word.tag != "ASIDE"]
    if plain != words and [word.tag for word in plain] in ([], ["GO"]):
        return Clause("nothing", {}, joint, case, leads)
    for meaning, pattern in _CLAUSES:
        if (parts := matched(pattern, plain)) is not None:
            # "Don't chop it on the table" is no ban on chopping.
            narrowed = meaning.startswith("ban") and plain != words
            return None if narrowed else Clause(meaning, parts, joint, case, leads)
    return None
