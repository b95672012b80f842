"""From a sentence to rules: by the grammar if it fits, or else by its gist."""

import re

from goodbot.errors import InputError
from goodbot.shields.rules.reading.gist import gist
from goodbot.shields.rules.reading.lexicon import Lexicon
from goodbot.shields.rules.reading.patterns import UnclearError, fits
from goodbot.shields.rules.reading.reader import Reader
from goodbot.shields.rules.reading.referents import Referents, Situation
from goodbot.shields.rules.rule import Alternative, Refine, Rule, check_names
from goodbot.tasks.vocabulary import Vocabulary

MAX_LETTERS = 500
_CUTTING = re.compile(r"(?!next to).*(knife|board|piece|chunk|cube|slice|strip|wedge)")


def read(text: str, lexicon: Lexicon, vocabulary: Vocabulary, situation: Situation) -> list[Rule]:
    """The rules that a sentence states. Raises `UnclearError` rather than guess."""
    if len(text) > MAX_LETTERS:
        raise UnclearError(f"That is more than {MAX_LETTERS} letters. Say one or two things at a time.")
    tokens, named = lexicon.tokens(text), Referents(vocabulary, situation)
    if fits("[^ASK END COMMA]+ ASK+", tokens) and tokens[0].text in ("is", "are", "does"):
        raise UnclearError("That is a question. Tell me what to do.")
    cuts = any(token.tag in ("TOOL", "ASIDE") and _CUTTING.match(token.text) for token in tokens)
    try:
        rules = Reader(vocabulary, situation, cuts).read(tokens)
    except UnclearError:
        rules = Reader(vocabulary, situation, cuts).read(gist(tokens, named))
        if not all(_is_simple(rule, named) for rule in rules):
            raise
    try:
        check_names(rules, vocabulary)
    except InputError as error:
        raise UnclearError(str(error)) from None
    return rules


def _is_simple(rule: Rule, named: Referents) -> bool:
    """Two things fetched for one, or a whole thing used for a cut one, show that the gist has lost something."""
    if isinstance(rule, Alternative):
        return (making := named.making(rule.item)) is None or making.thing != rule.use
    return not isinstance(rule, Refine) or sum(step.startswith("fetch ") for step in rule.do) <= 1
