"""What `goodbot calibrate` saves and prints."""

import json
import sys
from pathlib import Path
from typing import Any

from goodbot.errors import InputError
from goodbot.shields.calibration import Calibration
from goodbot.shields.files import save_shield
from goodbot.workflows.calibrate.limit import Limit, verdict, why_no_shield


def report(
    limits: list[Limit],
    calibrations: list[Calibration],
    extras: dict[str, Any],
    out: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Save the shield and the plot where they were asked for, and print the figures with `extras`."""
    obstacle = next(filter(None, map(why_no_shield, calibrations)), None)
    if out and not obstacle:
        save_shield([limit.deployed(each) for limit, each in zip(limits, calibrations, strict=True)], out)
    if plot:
        from goodbot.experiments.calibrate.plots import plot_calibrations

        plot_calibrations(dict(zip([x.name for x in limits] or ["value"], calibrations, strict=True)), plot)
    summaries = [each.summary() | ({"safe_value": None} if each.problem else {}) for each in calibrations]
    if as_json:
        several = {"limits": {x.name: each for x, each in zip(limits, summaries, strict=False)}} if limits[1:] else {}
        print(json.dumps(summaries[0] | several | extras | {"shield": str(out) if out and not obstacle else None}))
        for line in (*extras["notes"], *filter(None, (each.problem for each in calibrations))):
            print(line, file=sys.stderr)
    else:
        for index, (calibration, summary) in enumerate(zip(calibrations, summaries, strict=True)):
            _print(limits[index] if limits else None, summary, verdict(calibration))
        for note in extras["notes"]:
            print(note)
        for name, path in (("Policy", extras.get("policy")), ("Shield", None if obstacle else out)):
            if path:
                print(f"{name}: {path}")
    if out and obstacle:
        raise InputError(f"Nothing was written to {out}. {obstacle}")


def _print(limit: Limit | None, summary: dict[str, Any], verdict: str) -> None:
    words = limit.words if limit else "{:.4g}".format
    raters = f" from {summary['raters']} rater{'s' * (summary['raters'] > 1)}" if summary["raters"] else ""
    print(f"{f'{limit.name}: ' if limit else ''}{summary['ratings']} ratings{raters}. {verdict}")
    if summary["ratings"] and not summary["problem"]:
        print(f"  Fine on average at  {words(summary['estimate'])}")
        print(f"  95% interval        {' to '.join(map(words, summary['interval']))}")
        print(
            f"  Safe value          {words(summary['safe_value'])}: {summary['safe_share']:.0%} rate it fine or safer"
        )
