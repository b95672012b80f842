"""A second, freer reading of a sentence that fits no pattern. Each piece is cut down to what the grammar knows.

A piece is kept if it fits already. Otherwise it must be a plain instruction (`plain.py`), an aside (`asides.py`), or
one of those with a tail. If any piece is none of these, there is no gist.
"""

from collections.abc import Iterator
from itertools import islice

from goodbot.shields.rules.reading import english
from goodbot.shields.rules.reading.asides import VERBS, Setting, as_aside, as_description
from goodbot.shields.rules.reading.grammar import clauses
from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import UnclearError, fits
from goodbot.shields.rules.reading.plain import AVOID, IT, USE, as_instruction, content
from goodbot.shields.rules.reading.referents import Referents
from goodbot.shields.rules.reading.remarks import JOINTS

_COMMA, _END = Token("COMMA", text=","), Token("END", text=".")
_IDLE = {"nothing", "remark", "mention", "case", "likewise", "in place of"}
_ENDINGS = ".* (THING|PLACE|DISH|IT|GONE|LEFTOVER|INSTEAD|ASIDE|HERE|TOOL|CUT|FINE|FIRST|AROUND)"
_MOST_TAILS = 3
_ANOTHER_WAY = ".* (?<!NOT)(KEEP|GO|USE) (ON|TO)? (FLOOR | SQUARE | OTHER ROUTE) .*"


def gist(tokens: list[Token], named: Referents) -> list[Token]:
    """Raises `UnclearError` if some piece can be neither read nor passed over."""
    result: list[Token] = []
    ends = [place for place, token in enumerate(tokens) if token.tag in JOINTS]
    start, instructed, aside = 0, False, None
    for end in [*ends, len(tokens)]:
        before, after = tokens[start - 1] if start else _END, tokens[end] if end < len(tokens) else _END
        topic = any(token.tag == "THING" and not named.lacking(token, strictly=True) for token in tokens[:start])
        words, setting = tokens[start:end], Setting(before, after, instructed, topic)
        if any(word.tag == "AND" for word in words):
            piece = as_aside(words, setting, named)
        else:
            piece = _bare(tokens, start, end, setting, named) or _reduced(words, setting, named)
        if piece is None and aside and before.tag == "AND":  # "It is soft and moist."
            piece = as_aside(tokens[aside[0] : end], aside[1]._replace(after=after), named)
        if piece is None and after.tag == "AND":  # "Water and wheels don't mix."
            continue
        if piece is None:
            clauses(words)  # The grammar can usually say which word is at fault.
            raise UnclearError(f"I could not make a rule out of “{' '.join(word.text for word in words)}”.")
        result += [*piece, after]
        aside = (start, setting) if fits("REMARK", piece) else None
        start, instructed = end + 1, instructed or _instructs(piece, named)
    if not instructed and fits(_ANOTHER_WAY, content(tokens)) and any(token.tag == "PLACE" for token in tokens):
        result += [AVOID, IT]  # "The carpet stops you, so keep to the floor."
    if all(token.tag in ("REMARK", *JOINTS) for token in result):
        return tokens  # Nothing was gained, and the grammar's own objection says more.
    return result


def _bare(tokens: list[Token], start: int, end: int, setting: Setting, named: Referents) -> list[Token] | None:
    """A word alone. A name is the topic of what follows, or else the answer if something points to that."""
    core, later = content(tokens[start:end]), content(tokens[end:])
    refuses = [token.text for token in tokens[start:end]] == ["do", "not"] and not setting.instructed
    if refuses and any(token.tag == "PLACE" for token in tokens[:start]):
        return [AVOID, IT]
    if fits("CUT", core) and any(token.tag == "THING" for token in later):
        return [*core, IT]
    if not fits("(WHOLE|IT)* (THING|PLACE) IT?", core) or setting.before.tag in ("AND", "OR"):
        return None
    name = next(word for word in core if word.value)
    if setting.instructed:  # "Take the other flour, the almond one."
        again = start > 1 and tokens[start - 2].tag == "THING" and set(name.value) < set(tokens[start - 2].value)
        return [USE, name] if again and setting.before.tag == "COMMA" else None
    if setting.after.tag not in ("AND", "OR") and any(token.tag in ("IT", "CUT", "AROUND") for token in later):
        return [Token("EXISTS"), name]
    lack = any(token.tag == "THING" and named.lacking(token) for token in tokens[:start])
    asked = any(token.text in ("please", "pls", "plz", "maybe") for token in tokens) or lack or named.akin(name)
    alone = name.tag == "THING" and all(token.tag in JOINTS for token in later) and not named.routine(name)
    states = "IT" not in {word.tag for word in core} and any(word.text in ("is", "are") for word in tokens[start:end])
    return [USE, name] if asked and alone and not states else None


def _reduced(words: list[Token], setting: Setting, named: Referents, cuts: int = _MOST_TAILS) -> list[Token] | None:
    """One piece as the grammar knows it, cut at no more than `cuts` places."""
    core, meanings = content(words), _meanings(words)
    if not core:
        return []
    if fits("ACTION", core):  # "On the left or right."
        return None
    listed = meanings == {"likewise"} and setting.instructed and words[0].text not in english.WORDS["SUBJECTS"]
    if meanings - {"remark", "likewise"} or listed:
        return words
    if any(word.tag == "RETRACT" for word in words):
        return None
    if _meanings(core) & {"ban", "avoid", "ban action", "act"} and "remark" not in meanings:
        return core
    if words[0].text == "so that":
        return _reduced(words[1:], setting._replace(before=Token("THEN", text="so")), named, cuts)
    if (instruction := as_instruction(words, setting, named)) is not None:
        return instruction
    if cuts and (parted := _with_tail(words, setting, named, cuts)) is not None:
        return parted
    return as_aside(words, setting, named) or (words if meanings and not fits("PLACE", core) else None)


def _with_tail(words: list[Token], setting: Setting, named: Referents, cuts: int) -> list[Token] | None:
    """The piece as a head and a tail, at the first place where both can be read."""
    for place, describes in islice(_tails(words), _MOST_TAILS):
        head, link = _reduced(words[:place], setting._replace(after=_COMMA), named, cuts=0), words[place].tag
        if head is None or _meanings(head) == {"likewise"}:
            continue
        if (link == "IF" and not head) or (link not in VERBS and fits("REMARK", head)):
            continue
        if describes:
            tail = as_description(words[place:], head, named)
        else:
            later = Setting(_COMMA, setting.after, setting.instructed or _instructs(head, named), topic=True)
            tail = _reduced(words[place:], later, named, cuts - 1)
        if tail is not None:
            return [*head, _COMMA, *tail]
    return None


def _tails(words: list[Token]) -> Iterator[tuple[int, bool]]:
    """Where a tail may start, and whether it only describes. If not, it is a reason or a clause that was run on."""
    describing = tuple(f"{start} " for start in english.WORDS["DESCRIBING"])
    for place, word in enumerate(words):
        head, text = content(words[:place]), " ".join(each.text for each in words[place:]) + " "
        if head and word.tag in ("SINCE", "OTHERWISE", "IF"):
            yield place, False
        elif not fits(_ENDINGS, head):
            continue
        elif text.startswith(describing) or (word.tag in ("TO", "FOR") and head[-1].tag == "PLACE"):
            if not fits("PUT .*", head):  # "Put it next to the oven" is not to use it.
                yield place, True
        elif _runs_on(head[-1], words[place - 1], word):
            yield place, False


def _runs_on(last: Token, before: Token, word: Token) -> bool:
    """Whether a word starts a statement or an order. It does not in "cut it" or "the tomato can go"."""
    if word.text.split()[0] in english.WORDS["RUNNING_ON"]:
        return last.tag != "CUT"
    orders = word.tag in VERBS and not word.text.endswith(("ing", "s")) and last.tag not in ("IT", "TOOL")
    return orders and (before.tag != "FILLER" or before.text in ("just", "please", "pls"))


def _instructs(piece: list[Token], named: Referents) -> bool:
    core = content(piece)
    return bool(_meanings(piece) - _IDLE) and not (fits("NOT THING", core) and named.lacking(core[1]))


def _meanings(words: list[Token]) -> set[str]:
    """What the grammar makes of a piece by itself: nothing, if it does not fit."""
    try:
        return {clause.meaning for clause in clauses(words)}
    except UnclearError:
        return set()
