"""`goodbot calibrate`."""

import re
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from goodbot.cli.options import (
    DEFAULT_DATA,
    Data,
    EnvArg,
    Json,
    New,
    NoBrowser,
    Policy,
    Port,
    Seed,
    assignments,
    require_writable,
    working,
)
from goodbot.errors import InputError

if TYPE_CHECKING:
    from goodbot.shields.calibration import Calibration
    from goodbot.workflows.calibrate.limit import Limit


def _option(metavar: str, words: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=words, **more)


def command(
    world: Annotated[str | None, typer.Argument(metavar="[WORLD]", help="crowd, lander or an environment.")] = None,
    shield: Annotated[list[Path] | None, _option("FILE", "A shield to calibrate. May be repeated.")] = None,
    low: Annotated[list[float] | None, _option("N", "The lowest value to try, for each shield.")] = None,
    high: Annotated[list[float] | None, _option("N", "The highest value to try, for each shield.")] = None,
    safer: Annotated[list[str] | None, _option("higher|lower", "Which values are safer, for each shield.")] = None,
    question: Annotated[list[str] | None, _option("TEXT", "What raters are asked, for each shield.")] = None,
    scale: Annotated[str | None, _option("A-B", "From very unsafe to too cautious. On the page, 1-7.")] = None,
    method: Annotated[str | None, _option("M", "ordinal (the default) or lecture.")] = None,
    tolerance: Annotated[float, _option("SHARE", "Stop once the interval is this share of the range.")] = 0.1,
    max_ratings: Annotated[int, _option("N", "Stop at this many ratings of a shield.", min=1)] = 500,
    policy: Policy = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train on whenever the limit changes.")] = False,
    train_steps: Annotated[int | None, _option("N", "With no --policy: decisions that PPO trains for.", min=1)] = None,
    env_arg: EnvArg = None,
    simulated: Annotated[bool, typer.Option("--simulated", help="Have simulated raters answer.")] = False,
    ratings: Annotated[Path | None, _option("FILE", "Read ratings from a CSV, TSV or Excel file.")] = None,
    value_column: Annotated[str | None, _option("C", "File: the column of the values shown.")] = None,
    rating_column: Annotated[str | None, _option("C", "File: the column of the ratings.")] = None,
    rater_column: Annotated[str | None, _option("C", "File: the column that says who rated.")] = None,
    clip: Annotated[list[str] | None, _option("C=VALUE", "File: a column of ratings of one value. Repeat it.")] = None,
    labels: Annotated[str | None, _option("A,B,C", "File: the scale's words, from very unsafe up.")] = None,
    only: Annotated[list[str] | None, _option("C=TEXT", "File: use only the rows with this cell.")] = None,
    sheet: Annotated[str | None, _option("NAME", "File: the workbook's sheet.")] = None,
    decimal: Annotated[str | None, _option(".|,", "File: the decimal mark, where it is ambiguous.")] = None,
    out: Annotated[Path | None, _option("FILE", "Where to save the shield.")] = None,
    plot: Annotated[Path | None, _option("FILE.png", "Plot how the estimate moved.")] = None,
    as_json: Json = False,
    new: New = False,
    seed: Seed = 0,
    data: Data = DEFAULT_DATA,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Find the limit that people rate as safe, and save it as a shield."""
    from goodbot.cli.calibrate_result import report

    ranges = {"low": low, "high": high, "safer": safer, "question": question}
    for path in filter(None, (out, plot)):
        require_writable(path)
        if ratings and path.resolve() == ratings.resolve():
            raise InputError(f"That would overwrite the ratings in {path}. Name another file.")
    if ratings is not None:
        from goodbot.workflows.calibrate.surveys import read_ratings

        if simulated or retrain or policy or any(len(each or ()) > 1 for each in (shield, low, high, safer)):
            raise InputError("A file of ratings calibrates one limit, with no --simulated, --policy or --retrain.")
        words = re.split(r"[;|]" if re.search(r"[;|]", labels) else ",", labels) if labels else ()
        layout: dict[str, Any] = {"clips": _clips(clip), "rater_column": rater_column, "only": _pairs(only, "--only")}
        layout |= {"labels": words, "sheet": sheet, "decimal": decimal}
        found = read_ratings(ratings, value_column, rating_column, _scale(scale), **layout)
        limits, calibration = _from_file(found, world, shield, ranges, method, tolerance, out)
        report(limits, [calibration], {"notes": found.notes}, out, plot, as_json)
        return
    if world is None or any((value_column, rating_column, rater_column, clip, labels, only, sheet, decimal)):
        raise InputError("Give a WORLD, such as crowd, or else a file with --ratings FILE and its columns.")

    from goodbot.api import calibrating
    from goodbot.api.casting import Cast
    from goodbot.store.log import Log
    from goodbot.workflows.calibrate.limit import why_no_shield
    from goodbot.workflows.calibrate.presets import simulated_limit
    from goodbot.workflows.calibrate.training import STEPS

    limits = _limits(world, shield, ranges)
    cast = Cast(world, limits, policy, assignments(env_arg, "--env-arg"), retrain, train_steps or STEPS, seed)
    with closing(cast), Log(data) as log:
        options: dict[str, Any] = {"tolerance": tolerance, "max_ratings": max_ratings, "simulated": simulated}
        study, studio = calibrating.begin(cast, log, _scale(scale) or (1, 7), method, resume=not new, **options)
        if simulated:
            with working("Simulated raters are answering"):
                calibrating.simulate(study, studio, calibrating.panels_for(limits, "simulated", study.scale, seed))
        else:
            calibrating.serve_calibration(study, studio, log, port, not no_browser)
        if not any(map(why_no_shield, study.calibrations)):
            cast.deployed([each.safe_value() for each in study.calibrations])
            out = out or log.folder / f"shield-{study.log.facts.id}.json"  # type: ignore[union-attr]
    truths = [limit.words(simulated_limit(limit)) for limit in limits]
    notes = [f"The raters were simulated, and find {' and '.join(truths)} fine."] if simulated else []
    policy_file = str(cast.policy_file) if cast.policy_file and cast.policy_file.exists() else None
    report(
        limits, study.calibrations, {"simulated": simulated, "notes": notes, "policy": policy_file}, out, plot, as_json
    )


def _limits(world: str | None, shields: list[Path] | None, ranges: dict[str, Any]) -> "list[Limit]":
    from goodbot.workflows.calibrate.presets import limits_for

    count = len(shields or [None])
    for name, values in ranges.items():
        if values and len(values) != count:
            raise InputError(f"Give --{name} once for each shield, in their order: {count}, not {len(values)}.")
    return [
        limits_for(world, file, **{name: values[index] for name, values in ranges.items() if values})[0]
        for index, file in enumerate(shields or [None])
    ]


def _from_file(
    found: Any,
    world: str | None,
    shields: list[Path] | None,
    ranges: dict[str, Any],
    method: str | None,
    tolerance: float,
    out: Path | None,
) -> "tuple[list[Limit], Calibration]":
    """The limit to export, if there is a shield, and the file's calibration."""
    low, high, safer = ((ranges[name] or [None])[0] for name in ("low", "high", "safer"))
    if world and not shields:
        own = _limits(world, None, {})[0]
        own.check_units(found.values)
        safer = safer or own.safer
    elif out and not shields:
        raise InputError("--out needs the shield whose limit was rated. Give it with --shield FILE, or name its WORLD.")
    if safer is None:
        raise InputError("Say which values are safer: --safer higher, as for a distance, or lower, as for a speed.")
    calibration = found.calibration(safer, low, high, method, tolerance)
    ranges = {"low": [calibration.low], "high": [calibration.high], "safer": [safer]}
    return _limits(world, shields, ranges) if world or shields else [], calibration


def _scale(text: str | None) -> Any:
    if text is None:
        return None
    ends = re.fullmatch(r"\s*([+-]?\d+(?:\.\d+)?)\s*(?:[-–:,]|\.\.|to)\s*([+-]?\d+(?:\.\d+)?)\s*", text)
    if not ends or float(ends[1]) == float(ends[2]):
        raise InputError(f"A scale runs from very unsafe to too cautious, such as 1-7, 0-100 or 5-1, not {text!r}.")
    return tuple(float(end) if "." in end else int(end) for end in ends.groups())


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    """A column's name may itself hold an equals sign."""
    pairs = {name: value for name, _, value in (text.rpartition("=") for text in texts or [])}
    if "" in pairs or len(pairs) < len(texts or []):
        raise InputError(f"{option} takes COLUMN=VALUE, once for each column.")
    return pairs


def _clips(texts: list[str] | None) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in _pairs(texts, "--clip").items()}
    except ValueError as error:
        raise InputError(f"--clip takes COLUMN=NUMBER, such as Q1=0.5, once for each column ({error}).") from None
