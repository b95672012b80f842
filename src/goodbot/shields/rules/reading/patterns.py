"""Regular expressions over tags, in which `name:TAG` captures a token. Digits let a pattern use a name twice."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count

from goodbot.shields.rules.reading.lexicon import Token

Parts = dict[str, Token]
Rewrite = Callable[[Parts], list[Token]]
_CODES: dict[str, str] = {}
_FREE = count(0x4E00)


class UnclearError(Exception):
    """The sentence has no meaning that is certain. The message says why, to the person who typed it."""


def matched(pattern: str, tokens: list[Token]) -> Parts | None:
    """What the pattern captures, if it matches all of the tokens."""
    match = _compiled(pattern).fullmatch(_coded(tokens))
    return _captured(match, tokens) if match else None


def fits(pattern: str, tokens: list[Token]) -> bool:
    return matched(pattern, tokens) is not None


def rewritten(pattern: str, rewrite: Rewrite, tokens: list[Token]) -> list[Token]:
    """The tokens, with each match replaced by what `rewrite` makes of its captures."""
    result = list(tokens)
    for match in reversed(list(_compiled(pattern).finditer(_coded(tokens)))):
        result[match.start() : match.end()] = rewrite(_captured(match, tokens))
    return result


def _code(tag: str) -> str:
    return _CODES.get(tag) or _CODES.setdefault(tag, chr(next(_FREE)))


def _coded(tokens: list[Token]) -> str:
    return "".join(_code(token.tag) for token in tokens)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    coded = re.sub(r"[A-Z]{2,}", lambda tag: _code(tag[0]), pattern)
    return re.compile(re.sub(r"([a-z]+\d?):(\([^()]*\)|\S)", r"(?P<\1>\2)", coded), re.VERBOSE)


def _captured(match: re.Match[str], tokens: list[Token]) -> Parts:
    return {name.rstrip("2345"): tokens[match.start(name)] for name, text in match.groupdict().items() if text}
