"""From text to tokens, by the English word list and a world's own vocabulary."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from goodbot.shields.rules.reading import english
from goodbot.tasks.vocabulary import Vocabulary

_WORD = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*e-?\d+|\d*\.\d+|\d+)(?!\w)|[^\W_]+|[<>=]=|\S")
_NUMBER = re.compile(r"-?[0-9.]*[0-9](e-?[0-9]+)?")
_VOWELS = set("aeiou")
Phrase = tuple[str, ...]


class Token(NamedTuple):
    """`value` holds the names that a THING, DISH, PLACE, ACTION or FEATURE may stand for, or a test or a number."""

    tag: str
    value: Any = None
    text: str = ""


class Lexicon:
    """The longest known phrase wins, and a world's full names win over English."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._phrases: dict[Phrase, Token] = {_phrase(text): Token(tag) for text, tag in english.PHRASES.items()}
        if vocabulary.features:
            self._phrases |= {_phrase(text): Token("TEST", test) for text, test in english.TESTS.items()}
            self._phrases |= {_phrase(text): Token("SIGN", test) for text, test in english.SIGNS.items()}
            self._phrases[("over",)] = Token("ON", ">")
        common = {word for phrase in self._phrases for word in phrase}

        named = list(_names(vocabulary))
        exact = _grouped((_phrase(text), tag, name) for text, tag, name in named)
        similar = _grouped((other, tag, name) for text, tag, name in named for other in _other_words(text))
        parts = _grouped(
            (phrase[start:end], token.tag, name)
            for phrase, token in (similar | exact).items()
            for name in token.value
            if len(phrase) <= len(_phrase(name)) and (token.tag != "PLACE" or name not in vocabulary.synonyms)
            for start in range(len(phrase))
            for end in range(start + 1, len(phrase) + 1)
            if not _NUMBER.fullmatch(phrase[start])
        )
        self._phrases = parts | self._phrases | similar | exact
        if not vocabulary.moves and ("left",) in parts:
            self._phrases[("left",)] = parts[("left",)]
        self._words = {word for phrase in self._phrases for word in phrase}
        self._own_words = self._words - common
        self._longest = max(map(len, self._phrases))

    def tokens(self, text: str) -> list[Token]:
        """Filler is dropped. Whatever is not understood becomes an UNKNOWN token."""
        typed = _words(text)
        words = [self._corrected(word) for word in typed]
        tokens, start = [], 0
        while start < len(words):
            ends = range(min(len(words), start + self._longest), start, -1)
            end = next((end for end in ends if tuple(words[start:end]) in self._phrases), start + 1)
            token = self._phrases.get(tuple(words[start:end]), Token("UNKNOWN"))
            if token.tag == "UNKNOWN" and _is_number(typed[start]):
                token = Token("NUMBER", float(typed[start]))
            if token.tag != "FILLER":
                tokens.append(token._replace(text=" ".join(typed[start:end])))
            start = end
        return tokens

    def _corrected(self, typed: str) -> str:
        """A typo is put right only if it is of a likely kind and has one reading, the world's own words first."""
        word = _singular(typed)
        if word in self._words or word in english.REAL_WORDS or not word.isalpha():
            return word
        near = {known for known in self._words if _is_slip(word, known) or _is_slip(typed, known)}
        near |= {known for known in self._own_words for end in ("s", "es") if _is_slip(typed, known + end, least=7)}
        near = near & self._own_words or near
        return near.pop() if len(near) == 1 else word


def _names(vocabulary: Vocabulary) -> Iterator[tuple[str, str, str]]:
    """Each way to say something, with its tag and the vocabulary's name for it."""
    dishes = [str(action.thing) for action in vocabulary.actions if action.verb == "deliver"]
    places = [each.name for each in vocabulary.troubles if each.kind == "outcome"]
    places = [name for name in places if not name.endswith((" not on tray", " left out"))]
    actions = [action.name for action in vocabulary.actions if not action.verb]
    things = [thing for thing in vocabulary.things if thing not in dishes]
    tagged = {"THING": things, "DISH": dishes, "PLACE": places, "ACTION": actions, "FEATURE": vocabulary.features}
    for tag, names in tagged.items():
        for name in names:
            yield from ((text, tag, name) for text in (name, *vocabulary.synonyms.get(name, ())))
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
        for word in group:
            if f" {word} " in padded:
                yield from (_phrase(padded.replace(f" {word} ", f" {other} ")) for other in group)
                if group is english.CUTS:
                    yield from (_phrase(f"{padded.replace(word, '')} {piece}") for piece in ("slice", "piece"))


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


def _singular(word: str) -> str:
    """Not always a real word: it need only be the same for a singular and its plural."""
    if len(word) < 4 or word.endswith(("ss", "us", "this", "does")):
        return word
    return re.sub(r"(?<=..)(ies?)$", "y", re.sub(r"(?<=[^h]o)es$|(?<=[cs]h)es$|(?<=x)es$|(?<!ie)s$", "", word)).replace(
        "leave", "leaf"
    )


def _is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word)) and abs(float(word)) < float("inf")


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
        length == least and all({a, b} <= _VOWELS for a, b in zip(typed, word, strict=True) if a != b)
    )
