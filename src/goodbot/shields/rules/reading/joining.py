"""What clauses lend to one another: a condition, an "instead of", or the verb of a list."""

from collections.abc import Iterator, Sequence

from goodbot.shields.rules.reading.grammar import Clause
from goodbot.shields.rules.reading.lexicon import Token
from goodbot.shields.rules.reading.patterns import UnclearError

CHOP = Token("CUT", text="cut")
_BANS = ("avoid", "ban", "ban action")
_IDLE = ("nothing", "remark", "mention", "before")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def joined(parsed: Sequence[Clause]) -> list[Clause]:
    """Clauses that each stand alone."""
    whole: list[Clause] = []
    pending = list(_with_cases(_with_old(parsed)))
    for place, clause in enumerate(pending):
        previous = whole[-1] if whole else None
        if clause.meaning == "likewise" or (clause.joint == "OR" and clause.meaning != "remark"):
            clause = _completed(clause, previous, pending[place + 1 :])
        elif "no" in clause.parts and clause.parts["no"].text == "not" and previous and previous.meaning == "cut":
            clause = clause._replace(parts={"what": clause.parts["what"], "cut": previous.parts.get("cut", CHOP)})
        whole.append(clause)
    return whole


def _with_old(parsed: Sequence[Clause]) -> Iterator[Clause]:
    """An "instead of" that stands alone belongs to the next instruction."""
    old = None
    for clause in parsed:
        if clause.meaning == "in place of" and old is None:
            old = clause.parts["old"]
            if old.tag == "PLACE" and clause.case is None:
                clause, old = clause._replace(case=Token("HAZARD", old, old.text)), None
            if clause.case:
                yield clause._replace(meaning="case", parts={})
        elif old is None or clause.meaning in (*_IDLE, "case"):
            yield clause
        elif "old" not in clause.parts and clause.meaning in (("act",) if old.tag == "ACTION" else ("use", "cut")):
            yield clause._replace(parts={**clause.parts, "old": old})
            old = None
        else:
            break
    if old:
        raise UnclearError(f"I could not tell what to do instead of “{old.text}”.")


def _with_cases(parsed: Iterator[Clause]) -> list[Clause]:
    """A condition that comes first holds to the end of its sentence. None is ever dropped."""
    result: list[Clause] = []
    standing, used = None, True
    for clause in parsed:
        case = _otherwise(result) if clause.case and clause.case.tag == "OTHERWISE" else clause.case
        if clause.joint == "END" and used:
            standing = None
        if case and standing and not used:
            case = _both(standing, case)
        if case and (clause.leads or clause.meaning == "case"):
            standing, used = case, False
        elif case and case.tag == "WHERE" and result and clause.joint != "END":
            _lend_back(result, clause, case)
        if clause.meaning != "case":
            result.append(clause._replace(case=case or standing))
            used = used or clause.meaning not in _IDLE
    if standing and not used:
        if standing.tag != "NOTE":
            raise UnclearError("I could not tell what to do in that case.")
        result.append(Clause("nothing", {}, "END", standing))
    return result


def _both(first: Token, second: Token) -> Token:
    if first.tag == second.tag == "WHERE":
        return Token("WHERE", first.value + second.value)
    if first.tag == "NOTE":
        return second
    raise UnclearError("I could not tell how those two conditions go together. Give one at a time.")


def _otherwise(before: list[Clause]) -> Token:
    case = before[-1].case if before else None
    if case is None or case.tag != "WHERE" or len(case.value) > 1 or case.value[0].test not in _OPPOSITE:
        raise UnclearError("I could not tell what “otherwise” leaves. Give its condition too.")
    return Token("WHERE", (case.value[0].model_copy(update={"test": _OPPOSITE[case.value[0].test]}),))


def _lend_back(before: list[Clause], clause: Clause, case: Token) -> None:
    """In "never go up or down when…" the condition covers both. After "and" it might or might not."""
    for place in reversed(range(len(before))):
        earlier = before[place]
        if earlier.case or earlier.meaning in _IDLE or clause.joint == "END":
            return
        if clause.joint != "OR":
            if clause.meaning in (earlier.meaning, "likewise") or clause.meaning == "act":
                raise UnclearError("I could not tell how much the condition covers. Put it first.")
            return
        before[place], clause = earlier._replace(case=case), earlier


def _completed(clause: Clause, previous: Clause | None, later: Sequence[Clause]) -> Clause:
    """A list shares one verb. "Or" goes on with a ban, but offers a choice otherwise."""
    negative = previous is not None and previous.meaning in _BANS
    ending = next((each for each in later if each.meaning != "likewise"), None)
    banned_at_end = ending is not None and "banned" in ending.parts and ending.joint == "AND"
    if ending and banned_at_end and clause.meaning == "likewise" and (negative or clause.joint != "AND"):
        return clause._replace(meaning="avoid" if clause.parts["what"].tag == "PLACE" else "ban", case=ending.case)
    if clause.joint == "OR" and not negative:
        raise UnclearError("That gives me a choice. Name one thing to do.")
    if clause.meaning != "likewise":
        if clause.meaning not in ("act", "use", "cut") or "old" in clause.parts:
            return clause
        if clause.meaning == "act":
            return clause._replace(meaning="ban action")
        if "new" not in clause.parts:
            raise UnclearError("I could not tell what not to do.")
        return clause._replace(meaning="ban", parts=clause.parts | {"what": clause.parts["new"]})
    what, listing = clause.parts["what"], clause.joint in ("AND", "OR")
    listing |= clause.joint == "COMMA" and bool(later) and later[0].meaning == "likewise"
    if previous and listing and negative:
        verb = {key: token for key, token in previous.parts.items() if key == "cut"}
        meaning = "avoid" if what.tag == "PLACE" else "ban"
        return clause._replace(meaning=meaning, parts={**verb, "what": what}, case=clause.case or previous.case)
    if previous and listing and previous.meaning in ("use", "cut") and what.tag == "THING":
        return clause._replace(meaning=previous.meaning, parts={**previous.parts, "new": what})
    if clause.case and clause.case.tag == "LACK" and what.tag == "THING" and not previous:
        return clause._replace(meaning="use", parts={"new": what})
    raise UnclearError(f"I could not tell what to do about “{what.text}”.")
