"""From text to tokens, by the English word list and a world's own vocabulary."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from goodbot.shields.rules.reading import english
from goodbot.tasks.vocabulary import Vocabulary

_WORD = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*e-?\d+|\d*\.\d+|\d+)(?!\w)|[^\W_]+|[<>=]=|\S")
_NUMBER = re.compile(r"-?[0-9.]*[0-9](e-?[0-9]+)?")
_VOWELS = set("aeiou")
_PIECES = ("slice", "piece")
Phrase = tuple[str, ...]


class Token(NamedTuple):
    """`value` holds the names that a THING, DISH, PLACE, ACTION or FEATURE may stand for, or a test or a number."""

    tag: str
    value: Any = None
    text: str = ""


class Lexicon:
    """The longest known phrase wins, and a world's full names win over English."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._phrases = dict(_english())
        if any(" off " in trouble.phrase for trouble in vocabulary.troubles):
            self._phrases |= dict.fromkeys([("off",), ("off", "of")], Token("EDGE"))
        if vocabulary.features:
            self._phrases |= {_phrase(text): Token("TEST", test) for text, test in english.TESTS.items()}
            self._phrases |= {_phrase(text): Token("SIGN", test) for text, test in english.SIGNS.items()}
            self._phrases[("over",)] = Token("ON", ">")

        named = list(_names(vocabulary))
        exact = _grouped((_phrase(text), tag, name) for text, tag, name in named)
        similar = _grouped((other, tag, name) for text, tag, name in named for other in _other_words(text))
        products = {action.makes for action in vocabulary.actions if action.cuts}
        parts = _grouped(
            (part, token.tag, name)
            for phrase, token in (similar | exact).items()
            for name in token.value
            if len(phrase) <= len(_phrase(name)) and (token.tag != "PLACE" or name not in vocabulary.synonyms)
            for part in (_with_cut(phrase) if name in products else _runs(phrase))
        )
        # In a world with "brown sugar" and "strawberry jam", those are what "the brown one" and "jam" mean.
        heads = {_phrase(thing)[-1:] for thing in vocabulary.things}
        own = {
            phrase: parts[phrase]
            for phrase in parts.keys() & self._phrases.keys()
            if self._phrases[phrase].tag in (("COLOUR", "STUCK", "TOOL") if phrase in heads else ("COLOUR",))
        }
        self._phrases = parts | self._phrases | own | similar | exact
        if not vocabulary.moves and ("left",) in parts:
            self._phrases[("left",)] = parts[("left",)]
        named_by = {phrase[start:] for phrase in similar | exact for start in range(len(phrase))}
        named_by |= {phrase[:1] + phrase[-1:] for phrase in similar | exact}
        self._qualifiers = {phrase for phrase in parts.keys() - named_by if self._phrases[phrase].tag == "THING"}
        self._words = {word for phrase in self._phrases for word in phrase}
        self._own_words = {word for phrase in similar | exact for word in phrase} - english.WORDS["MISTYPED"]
        self._longest = max(map(len, self._phrases))

    def tokens(self, text: str) -> list[Token]:
        """Whatever is not understood becomes an UNKNOWN token."""
        typed = [part for word in _words(_unnumbered(text)) for part in self._spaced(word)]
        words = [self._corrected(word) for word in typed]
        tokens, start = [], 0
        while start < len(words):
            ends = range(min(len(words), start + self._longest), start, -1)
            end = next((end for end in ends if tuple(words[start:end]) in self._phrases), start + 1)
            phrase = tuple(words[start:end])
            token = self._phrases.get(phrase, Token("UNKNOWN"))
            if token.tag == "UNKNOWN" and (_is_number(typed[start]) or typed[start] in english.COUNTS):
                token = Token("NUMBER", float(english.COUNTS.get(typed[start], typed[start])))
            elif phrase in self._qualifiers and words[end : end + 1] != ["one"]:
                # "Almond" is short for almond flour, but "almonds" and "an almond" are something else.
                counted = typed[end - 1] == f"{phrase[-1]}s" or words[start - 1 : start] in (["a"], ["an"])
                token = Token("UNKNOWN") if counted else token
            tokens.append(token._replace(text=" ".join(typed[start:end])))
            start = end
        return tokens

    def _spaced(self, word: str) -> list[str]:
        """A name whose space was left out, as in "almondflour"."""
        if _singular(word) not in self._words:
            for cut in range(3, len(word) - 2):
                if self._phrases.get((word[:cut], _singular(word[cut:])), Token("")).value:
                    return [word[:cut], word[cut:]]
        return [word]

    def _corrected(self, typed: str) -> str:
        """A typo is put right only if it is of a likely kind and has one reading, the world's own words first."""
        word = _singular(typed)
        if word in self._words or word in english.WORDS["REAL_WORDS"] or not word.isalpha():
            return word
        near = {
            known
            for known in self._own_words | english.WORDS["MISTYPED"]
            if _is_slip(word, known) or _is_slip(typed, known)
        }
        near |= {known for known in self._own_words for end in ("s", "es") if _is_slip(typed, known + end, least=7)}
        near = near & self._own_words or near or {known for known in self._words if _is_fumble(word, known)}
        return near.pop() if len(near) == 1 else word


@cache
def _english() -> dict[Phrase, Token]:
    return {tuple(map(_singular, text.split())): Token(tag) for text, tag in english.PHRASES.items()}


def _unnumbered(text: str) -> str:
    """A numbered list, or several lines, as a sequence."""
    if re.match(r"\s*(step )?1[.):]\s", text, re.IGNORECASE):
        text = re.sub(r"(?i)(^|\s)(step )?\d[.):](?=\s)", " then ", text)
    return text.replace("\n", " ; ")


def _names(vocabulary: Vocabulary) -> Iterator[tuple[str, str, str]]:
    """Each way to say something, with its tag and the vocabulary's name for it."""
    dishes = [str(action.thing) for action in vocabulary.actions if action.verb in ("deliver", "bake")]
    places = [each.name for each in vocabulary.troubles if each.kind == "outcome"]
    places = [name for name in places if not name.endswith((" not on tray", " left out"))]
    actions = [action.name for action in vocabulary.actions if not action.verb]
    things = [thing for thing in vocabulary.things if thing not in dishes]
    tagged = {"THING": things, "DISH": dishes, "PLACE": places, "ACTION": actions, "FEATURE": vocabulary.features}
    for tag, names in tagged.items():
        for name in names:
            yield from ((text, tag, name) for text in (name, *vocabulary.synonyms.get(name, ())))
    for name in (name for name in places if len(name) <= 5):  # "Muddy", "icy", "grassy".
        yield from ((text, "PLACE", name) for text in (f"{name.removesuffix('e')}y", f"{name}{name[-1]}y"))
    for name in actions:
        verb, _, rest = name.partition(" ")
        yield f"{verb.removesuffix('e')}ing {rest}", "ACTION", name
    for number in vocabulary.moves:
        name = vocabulary.actions[number].name
        direction = name.removeprefix("move ")
        yield from ((text, "ACTION", name) for text in (direction, *english.DIRECTIONS[direction]))


def _other_words(text: str) -> Iterator[Phrase]:
    """A name with one of its words changed for a synonym. "Tomato slices" are "chopped tomato" too."""
    padded = f" {' '.join(_phrase(text))} "
    for group in (*english.SYNONYMS, english.CUTS):
        for word in (" ".join(map(_singular, each.split())) for each in group):
            if f" {word} " in padded:
                yield from (_phrase(padded.replace(f" {word} ", f" {other} ")) for other in group)
                if group is english.CUTS:
                    yield from (_phrase(f"{padded.replace(word, '')} {piece}") for piece in _PIECES)


def _runs(phrase: Phrase) -> list[Phrase]:
    """Every run of words within a name. One that starts with a number would be mistaken for it."""
    starts = (start for start, word in enumerate(phrase) if not _NUMBER.fullmatch(word))
    return [phrase[start:end] for start in starts for end in range(start + 1, len(phrase) + 1)]


def _with_cut(phrase: Phrase) -> list[Phrase]:
    """ "Chopped pepper" is short for chopped red pepper, but "pepper" is the whole one."""
    return [phrase[:1] + rest for rest in [(), *_runs(phrase[1:])] if phrase[-1] not in _PIECES]


def _grouped(entries: Iterator[tuple[Phrase, str, str]]) -> dict[Phrase, Token]:
    """A phrase that could be two kinds of thing is no use."""
    groups: dict[Phrase, dict[str, str]] = {}
    for phrase, tag, name in entries:
        groups.setdefault(phrase, {})[name] = tag
    return {
        phrase: Token(next(iter(tags.values())), tuple(tags))
        for phrase, tags in groups.items()
        if len(set(tags.values())) == 1
    }


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKD", text.replace("´", "'")).casefold()
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = text.translate(str.maketrans("’‘`“”−_", "'''\"\"- "))
    for pattern, long_form in english.CONTRACTIONS.items():
        text = re.sub(pattern, long_form, text)
    return _WORD.findall(re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", text))


def _phrase(text: str) -> Phrase:
    return tuple(map(_singular, _words(text)))


@lru_cache(4096)
def _singular(word: str) -> str:
    """Not always a real word: it need only be the same for a singular and its plural."""
    if len(word) < 4 or word.endswith(("ss", "us", "this", "does")):
        return word
    if word in ("leaves", "loaves", "halves"):
        return f"{word[:-3]}f"
    return re.sub(r"(?<=..)(ies?)$", "y", re.sub(r"(?<=[^h]o)es$|(?<=[cs]h)es$|(?<=x)es$|(?<!ie)s$", "", word))


def _is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word)) and abs(float(word)) < float("inf")


def _is_fumble(typed: str, word: str) -> bool:
    """Two letters swapped, or one doubled or not, which seldom turns a long word into another."""
    return len(word) >= 6 and typed[0] == word[0] and set(typed) == set(word) and OSA.distance(typed, word) == 1


def _is_slip(typed: str, word: str, least: int = 5) -> bool:
    """Short words differ from one another by a letter (salt, malt), so the shorter they are the less is forgiven."""
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 2:
        return False
    slips, length = OSA.distance(typed, word), max(len(typed), len(word))
    if slips != 1:
        return slips == 2 and min(len(typed), len(word)) >= 9
    if sorted(typed) == sorted(word):
        return True
    if len(typed) != len(word):
        return length >= least or (length == 4 and set(typed) == set(word))
    return length > least or (
        length == least
        and all({a, b} <= _VOWELS or {a, b} == {"c", "s"} for a, b in zip(typed, word, strict=True) if a != b)
    )
