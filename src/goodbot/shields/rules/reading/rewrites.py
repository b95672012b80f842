"""Before clauses are matched: noun phrases and conditions become single tokens, and words that only give colour go."""

from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import Parts, Rewrite, UnclearError, rewritten
from goodbot.shields.rules.rule import Condition

OBJECT = "(THING|IT|DISH)"
_JOINT = "AND|OR|THEN|COMMA|END|ASK"
_START, _BREAK = f"(^|(?<={_JOINT}))", f"({_JOINT}|$)"
_AVOID = Token("AVOID", text="leave out")
_COMMA = Token("COMMA")
_MOST_REPEATS = 10


def simplified(tokens: list[Token]) -> list[Token]:
    """Applies each rewrite in turn."""
    tokens = [token for token in tokens if token.tag != "FILLER"]
    for place, token in enumerate(tokens[1:], 1):  # On a grid, "no eggs left" has nothing to do with moving.
        if token.text == "left" and tokens[place - 1].tag == "THING":
            tokens[place] = Token("LEFTOVER", text="left")
    if len(tokens) > 1 and tokens[0].text == "no" and tokens[1].tag in ("COMMA", "END"):
        tokens = tokens[1:]
    for pattern, rewrite in _REWRITES:
        tokens = rewritten(pattern, rewrite, tokens)
    return tokens


def _drop(parts: Parts) -> list[Token]:
    return []


def _keep(parts: Parts) -> list[Token]:
    return list(parts.values())


def _become(*tags: str) -> Rewrite:
    """Tokens with these tags, the first of which has the words of whatever was captured."""
    return lambda parts: [
        Token(tag, text="" if place else " ".join(part.text for part in parts.values()))
        for place, tag in enumerate(tags)
    ]


def _about(tag: str) -> Rewrite:
    """One token that holds the captured thing."""
    return lambda parts: [Token(tag, thing := parts.get("thing", Token("IT")), thing.text)]


def _qualified(parts: Parts) -> list[Token]:
    """The text keeps the qualifier, which later helps to tell which thing is meant."""
    thing = parts["thing"]
    return [thing._replace(text=f"{parts['how'].tag.lower()} {thing.text}")]


def _one_name(parts: Parts) -> list[Token]:
    """Two pieces of a name, as in "push to the left" and "the angle of the pole"."""
    first, second = parts["a"], parts["b"]
    if not (names := tuple(name for name in first.value if name in second.value)):
        raise UnclearError(f"I do not know what “{first.text} {second.text}” means here.")
    return [Token(first.tag, names, f"{first.text} {second.text}")]


def _onto(parts: Parts) -> list[Token]:
    """To "drive where there is mud" is to drive onto it, but "when there is mud" is a condition."""
    link = parts["link"]
    return [link._replace(tag="ON") if link.text == "where" else link]


def _repeated(parts: Parts) -> list[Token]:
    times = parts["times"].value
    if times not in range(1, _MOST_REPEATS + 1):
        raise UnclearError(f"I can repeat a step up to {_MOST_REPEATS} times.")
    return [parts["action"], Token("THEN")] * (int(times) - 1) + [parts["action"]]


def _just_one(parts: Parts) -> list[Token]:
    if parts["count"].value != 1:
        raise UnclearError("My tray holds one of each thing.")
    return [parts["thing"]]


def _condition(parts: Parts) -> list[Token]:
    feature, test = parts["feature"], parts.get("test", Token("TEST", "="))
    if len(feature.value) > 1:
        raise UnclearError(f"“{feature.text}” could be {' or '.join(feature.value)}.")
    if test.value is None:
        raise UnclearError(f"I could not tell what to compare {feature.text} with.")
    value = parts["number"].value if "number" in parts else 0.0
    return [Token("COMPARISON", (Condition(feature=feature.value[0], test=test.value, value=value),), feature.text)]


def _square_or_both(parts: Parts) -> list[Token]:
    both = parts["a"].value + parts["b"].value
    place = {each.feature: int(each.value) for each in both if each.test == "=" and each.value.is_integer()}
    if place.keys() == {"row", "column"}:
        return [Token("SQUARE", both, f"row {place['row']} column {place['column']}")]
    return [Token("COMPARISON", both, parts["a"].text)]


def _where(parts: Parts) -> list[Token]:
    if parts["a"].value is None:
        raise UnclearError("I could not tell which square you mean. Give its row and column.")
    return [Token("WHERE", tuple(condition for part in parts.values() for condition in part.value))]


_LACKING = (
    f"(EXISTS? NOT USE? | OUTOF | GONE) thing:{OBJECT} (LEFTOVER|HERE|ASIDE)* | thing2:{OBJECT} (GONE | NOT LEFTOVER)"
)
_STATED_LACK = (
    f"(EXISTS NOT | (?<!THING) OUTOF) thing:{OBJECT} (LEFTOVER|HERE|ASIDE)* | NOT thing2:(THING|DISH) (LEFTOVER|ASIDE)+"
    f"| thing3:{OBJECT} (GONE | NOT LEFTOVER) (?!FOR|WITH) | EXISTS (GONE | NOT LEFTOVER) | SINCE NOT thing4:THING"
)
_REWRITES: list[tuple[str, Rewrite]] = [
    # "Don't drive fast on the carpet" is no ban on the carpet.
    (f"a:NOT [^{_JOINT}]* b:MANNER", _become("UNKNOWN")),
    ("MANNER | ASBEFORE THING", _drop),
    # Names.
    ("a:ACTION (TO|IT|FEATURE)? b:ACTION", _one_name),
    ("a:FEATURE OF? b:FEATURE | a2:THING OF b2:THING", _one_name),
    (
        "a:(THING|PLACE) IT | a2:THING SIDE SHELF? | a3:PLACE OF? SHELF | a4:THING EXISTS (?=END|COMMA)",
        _keep,
    ),
    ("(?<=REPLACE|SWAP|SUBSTITUTE|INSTEADOF|FOR) GONE (?=THING) | (?<=GONE) (FROM|ON) SHELF | COMMA (?=LIKE)", _drop),
    ("(IT OF? | OF) (?=THING|WHOLE|OTHER|PLACE|SQUARE|COLOUR) | COLOUR (?=PLACE)", _drop),
    ("how:(WHOLE|OTHER)+ thing:(THING|IT)", _qualified),
    ("place:PLACE (SQUARE|FLOOR|ROUTE) | SQUARE (WITH|IT|IF EXISTS)? place2:PLACE (ON IT)?", _keep),
    ("(?<=KEEP ON|KEEP TO) a:SQUARE (?!ON|FEATURE)", _become("FLOOR")),
    ("verb:BAKE thing:THING dish:DISH", lambda parts: [parts["verb"], parts["dish"], Token("WITH"), parts["thing"]]),
    ("count:NUMBER thing:THING", _just_one),
    ("action:ACTION (IT|ON)? SQUARE (?!ON|FEATURE)", _keep),
    ("action:ACTION times:NUMBER (SQUARE|TIMES)?", _repeated),
    # Verbs.
    (f"a:(PUT|SERVE|BAKE) b:{OBJECT} c:ON d:(SHELF|PLACE) | a2:GO b2:IT c2:ON d2:TOOL", _become("UNKNOWN")),
    ("a:USE b:THING c:TO d:SHELF (?=END|$)", _become("UNKNOWN")),
    (
        "(LEAVE|KEEP) (what:(THING|PLACE|IT) (ALONE | GONE | OUTOF (IT|DISH)) | what2:THING OFF (IT|DISH)?)",
        lambda parts: [_AVOID, parts["what"]],
    ),
    (f"{_START} TO (USE|BAKE) thing:THING (?=COMMA|CUT|USE) | {_START} thing2:THING UNCUT", _about("NOTE")),
    (f"{_START} SINCE? FOR thing:THING (?=COMMA)", _about("NOTE")),
    ("IF thing:THING UNCUT", _about("LACK")),
    (f"ONLY (?=(GO|USE|KEEP)? ON? FLOOR) | {_START} TO (?=USE|CUT)", _drop),
    ("(?<=EXISTS NOT) CUT (?=THING) | (?<=OUTOF) CUT (?=THING)", _drop),
    ("a:PUT", _become("USE")),
    (f"(?<=USE THING|USE IT) a:SINCE (?=THING {_BREAK})", _become("FOR")),
    ("a:SERVE", _become("DELIVER")),
    ("a:HOLD (?=THING)", _become("AVOID")),
    ("a:CROSS (?=THING)", _become("USE")),
    (f"(?<=NOT) a:GO EDGE (?={_BREAK})", _become("THAT")),
    ("ONLY? a:GO ONLY? IF EXISTS NOT (?=PLACE)", _become("AVOID")),
    ("(?<=GO) link:IF EXISTS? (?=PLACE)", _onto),
    (f"(?<=PLACE) (SEE | ON FLOOR) (?={_BREAK}) | (?<=THING) OFF SHELF", _drop),
    ("a:CROSS ON? | a2:GO EDGE", _become("GO", "ON")),
    ("(?<=NOT GO) a:ACTION (?=PLACE)", _become("ON")),
    ("a:EDGE", _become("OFF")),
    ("a:STOP (?=GO|USE|CUT|ACTION|THAT|STUCK|PLACE) | a2:BANNED (TO | (?=ON))", _become("NOT")),
    ("(?<=NOT) TO | USE (?=NOT|USE|CUT|GO|AVOID|REPLACE|SWAP|SUBSTITUTE|BAKE|KEEP) | GO (?=USE|CUT|GO)", _drop),
    (f"{_START} (GO AND | IT) (?=USE|CUT|GO|AVOID|NOT|KEEP|REPLACE|SWAP|SUBSTITUTE)", _drop),
    ("(KEEP|USE) (ROUTE|DISH)? a:OFF | AROUND a2:INSTEADOF GO? ON", _become("AVOID")),
    # Where, with what and what for.
    ("(?<!NOT) (USE|GO TO) TOOL TO (?=CUT)", _drop),
    ("(?<=THING|IT) USE TOOL | IT? (ON|TO|FROM|WITH|FOR) (TOOL|SHELF)+ (OF SHELF)? | IT? ASIDE", _become("ASIDE")),
    ("(?<!SWAP) (ON|TO|FOR) DISH TOOL? | (TO|IF) ((BAKE|DELIVER|SEE) (DISH|IT|TOOL|HERE) | USE DISH)", _drop),
    (f"(IF|FOR) IT? (GO|BAKE|DELIVER) DISH? ASIDE? (?={_BREAK})", _drop),
    (f"(?<=THING) (ON|TO) IT | (?<=USE IT) ((ON|TO|WITH) THING)+ | TO (AVOID|NOT) STUCK (?={_BREAK})", _drop),
    ("BEFORE (GO TO?)? USE thing:THING", lambda parts: [_COMMA, Token("BEFORE"), parts["thing"], _COMMA]),
    ("BEFORE (USE|DELIVER|BAKE|RESUME) (IT|DISH)? ASIDE? | (?<=THING|IT) BEFORE (?=END|$)", _become("FIRST")),
    ("(?<=PLACE) WITH (?=GO|USE|KEEP) | (?<=ACTION) TO (?=AVOID|GO AROUND)", _become("AND")),
    # Conditions.
    ("feature:FEATURE (GO|USE)? (test:(TEST|ON)? number:NUMBER | test2:SIGN)", _condition),
    ("(SQUARE ON?)? a:COMPARISON (COMMA|AND)? b:COMPARISON", _square_or_both),
    ("IF ON? a:(COMPARISON|SQUARE) (AND b:COMPARISON)? (AND c:COMPARISON)?", _where),
    ("(IF | (?<=ACTION) INSTEADOF) (EXISTS | SEE | GO (ON|TO))? thing:PLACE (ASIDE|HERE)*", _about("HAZARD")),
    (f"USE thing:THING IF (EXISTS IT? | IT? LEFTOVER | EXISTS IT? LEFTOVER) {_BREAK}* OTHERWISE", _about("LACK")),
    (f"IF ({_LACKING}) | IF EXISTS? (GONE | OUTOF | NOT LEFTOVER?) (?={_BREAK}|USE|CUT)", _about("LACK")),
    ("(NOT|OUTOF) thing:THING LEFTOVER? (?=ASK)", _about("LACK")),
    (f"SINCE? ({_STATED_LACK}) | NEVERMIND thing5:THING", _about("NOTE")),
    # Joints.
    ("COMMA (?=(LACK|NOTE|WHERE|HAZARD) COMMA? (END|$)) | COMMA (?=INSTEADOF (THING|IT) (END|$))", _drop),
    ("^ (?=THING COMMA? NOT THING END* $)", _become("USE")),
    ("(?<=THING) (?=NOT THING)", _become("COMMA")),
    ("ARROW (?!THING)", _become("THEN")),
    (
        "verb:(REPLACE|SWAP|SUBSTITUTE) a:THING b:(WITH|FOR) c:THING COMMA? d:(AND|COMMA) (?=THING (WITH|FOR) THING)",
        lambda parts: [*parts.values(), parts["verb"]],
    ),
]
