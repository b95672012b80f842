"""How many corrections the sentence reader understands, and whether it ever takes one the wrong way.

The sentences and their meanings in sentences/ are model-written. Those in held_out.tsv, over a third, were written
without sight of the reader. This prints only their totals, so that they can stay out of its development.
"""

import csv
from collections import Counter
from functools import cache
from pathlib import Path

from targets import Targets, arguments

from goodbot.api.repairing import Job
from goodbot.shields.rules import Alternative, Forbid
from goodbot.shields.rules.reading.patterns import UnclearError

HERE = Path(__file__).parent


@cache
def session_in(world):
    files = (folder / f"{world}.toml" for folder in (HERE.parent / "examples", HERE / "sentences" / "kitchens"))
    policy = (lambda obs: 0) if world == "CartPole-v1" else None
    return Job(next(filter(Path.exists, files), world), policy).begin()


def shorthand(rule):
    """A rule as the files write it. A refinement's trouble is spelt out only when it is a missing item."""
    if isinstance(rule, Alternative):
        return f"alternative: {rule.item} > {rule.use}"
    where = ", ".join(f"{each.feature} {each.test} {each.value:g}" for each in rule.where)
    where = where and f" if {where}"
    if isinstance(rule, Forbid):
        return f"forbid: {rule.action or rule.item or rule.outcome or 'square {} {}'.format(*rule.square)}{where}"
    subject = rule.when[3:] if (rule.when or "").startswith("no ") else rule.action
    return f"refine{f' {subject}' if subject else ''}: {', '.join(rule.do)}{where}"


def score(name):
    """Yields each row with its outcome (understood, refused, missed or wrong) and what was read."""
    with (HERE / "sentences" / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            try:
                read = " + ".join(map(shorthand, session_in(row["world"]).read(row["sentence"])))
                yield row, "understood" if read == row["meaning"] else "wrong", read
            except UnclearError as unclear:
                yield row, "refused" if row["meaning"] == "unclear" else "missed", str(unclear)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="leave out the held-out sentences")
    options, targets = parser.parse_args(), Targets()
    for name in ["development"] if options.development else ["development", "held_out"]:
        results = list(score(name))
        for row, outcome, read in results:
            if name == "development" and outcome in (["wrong"] if options.quick else ["missed", "wrong"]):
                print(f"{outcome}: {row['sentence']!r} in {row['world']}: {read}")
        counts = Counter(outcome for _, outcome, _ in results)
        clear = sum(row["meaning"] != "unclear" for row, _, _ in results)
        targets.at_least(
            f"{name}: understood, {counts['understood']} of {clear}", 100 * counts["understood"] / clear, 90, "%"
        )
        targets.at_most(f"{name}: taken the wrong way, of {len(results)}", counts["wrong"], 0)
    targets.finish()
