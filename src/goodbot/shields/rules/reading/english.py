"""The English that is the same in every world. The long lists are in english.toml."""

import tomllib
from itertools import product
from pathlib import Path


def _phrases(text: str) -> list[str]:
    choices = ([word.split("/") for word in entry.split()] for entry in text.split(","))
    return [" ".join(filter(None, words)) for entry in choices for words in product(*entry)]


_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
PHRASES = {phrase: tag for tag, text in _FILE["tags"].items() for phrase in _phrases(text)}
PHRASES |= dict.fromkeys(",()", "COMMA")
WORDS = {name: frozenset(_phrases(text)) for name, text in _FILE["words"].items()}
SYNONYMS = [_phrases(group) for group in _FILE["synonyms"]["groups"]]
COUNTS = {"twice": 2, "two": 2, "three": 3, "four": 4, "five": 5}

TESTS = {
    phrase: test
    for test, text in {
        ">": ">, /rises above, greater/more/higher/larger/bigger/faster than, exceeds, beyond",
        "<": "<, /drops/sinks/dips below/under, less/lower/smaller/slower than",
        ">=": ">=, ≥, at least, greater than or equal to, no less than",
        "<=": "<=, ≤, at most, less than or equal to, no more than",
        "=": "=, ==, equals, equal to, exactly",
    }.items()
    for phrase in _phrases(text)
}
SIGNS = {"positive": ">", "negative": "<", "zero": "="}

DIRECTIONS = {
    "up": ("north", "upward", "upwards"),
    "down": ("south", "downward", "downwards"),
    "left": ("west",),
    "right": ("east",),
}

CUTS = (
    "chopped",
    "sliced",
    "diced",
    "minced",
    "grated",
    "pre cut",
    "pre chopped",
    "pre sliced",
    "pre diced",
    "precut",
    "prechopped",
    "presliced",
)

CONTRACTIONS = {
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\bif you can not\b": "if you do not",  # "If you can" alone is only politeness.
    r"\bwon'?t\b": "will not",
    r"\b(do|does|did|is|are|should|must|could|would|have|has)n'?t\b": r"\1 not",
    r"\b(there|it|that)'s\b|\b(there)s\b": r"\1\2 is",
    r"\blet'?s\b": "let us",
    r"\bi'?m\b": "i am",
    r"(?<=\w)'s\b": " is",
    r"\bu\b": "you",
    r"\b(?:ur|your )self\b": "yourself",
    r"\bso (?:that )?you will not\b": "so you do not",
    r"\b(\w+)[ -]free (route|path|way)\b": r"\2 without \1",
    r"\bwhere ([\w ]{1,30}?) (?:would|should|usually|normally) (?:go|goes|be)\b": r"instead of \1",
    r"\b(than|above|below|under|over|exceeds) zero\b": r"\1 0",
    r"\bdo'nt\b|\bdon t\b": "do not",
    r"\bpast (?=-?\.?\d)": "above ",
    r"\b(?:up|down|left|right) and (?=a?round)": "",
    r"\b(?:as long as|so long as|provided|once) (?=you (?:chop|cut|slice|dice) it)": "if ",
    r"\bcutted\b": "cut",
    r"\baway form\b": "away from",
    r"\bdo not stop(?=[,.!])|^(?:never ?mind|look)(?=[,.!] \w)": " ",
    r"\bshould of\b": "should have",
    r"\b(that|what)s\b": r"\1 is",
    r"\b1 ?: ?1\b|\bone[ -](?:to|for)[ -]one\b": " ",
    r"\byoure\b": "you are",
    r"\byoull\b": "you will",
    r"\b(?:take|run) (it|[\w ]{1,24}?) (?:through|under) the (?:knife|(?:cutting|chopping) board)\b": r"cut \1",
    r"\b(?:take|bring|carry|put) ([\w ]{1,24}?) (?:over )?(?:to|on) the (?:cutting|chopping) board\b": r"cut \1",
    r"\b(?:make|get|have) (it|them|one) (?:chopped|cut|sliced|diced)\b": r"cut \1",
    r"\bgive ([\w ]{1,30}?) a (?:try|go|shot|chance)\b": r"try \1",
    r"\bgive ([\w ]{1,30}?) a (?:wide berth|miss)\b": r"avoid \1",
    r"\bgive ([\w ]{1,30}?) a (?:quick |good |rough )?chop\b": r"chop \1",
    r"\bneither\b([\w ]{1,60}) (?:is|are) (safe|allowed|ok|okay)\b": r"\1 is not \2",
    r"\b(a|good|great|fine) stand[ -]in\b": r"\1 standin",
    r"\bshould not have (?:driven|gone|walked|stepped|moved|rolled)\b": "should not go",
    r"\b(if you|should have) (stay|avoid|walk)ed\b": r"\1 \2",
    r"\b(if you) used\b": r"\1 use",
    r"\b((?:make sure|ensure) [\w ]{1,40}?) (?:is|are) (chopped|cut|sliced|diced)\b": r"\1 must be \2",
    r"\bw/o\b": "without",
    r"\bw/": "with ",
    r"-+>|=>|(?<=[a-z]) > (?=[a-z]{3})(?!zero)": " → ",
    r"[:;]-?[)d](?!\w)|\ufe0f": " ",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
}
