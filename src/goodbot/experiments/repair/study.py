"""`goodbot reproduce repair`: the curves, and a verdict on each of the lecture's claims and on ours."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import polars as pl

from goodbot.experiments.parallel import run_all
from goodbot.experiments.plots import draw_curves, panels, save
from goodbot.experiments.repair.curves import FEEDBACK, NO_SHIELD, OURS, PENALTY, SHIELD, WRONG, begin, recover
from goodbot.experiments.verdicts import Verdict, estimate
from goodbot.shields.rules import Forbid
from goodbot.worlds.kitchen.files import load_design

EPISODES = 250
_LAST = 50


def reproduce(out: Path, quick: bool = False) -> list[Verdict]:
    """Run each kitchen 10 times, or twice, and write the table and the plot."""
    runs = list(product(FEEDBACK, range(2 if quick else 10), [EPISODES]))
    table = pl.DataFrame([episode for run in run_all(recover, runs, "Retraining", quick) for episode in run])
    _plot(table, out / "repair-curves")
    return [*_about_curves(table), *_about_checks()]


def _plot(table: pl.DataFrame, path: Path) -> None:
    figure, axes = panels("Recovery in the changed kitchen (means of 5 episodes, 95% bands)", len(FEEDBACK), 2)
    smooth = table.group_by(
        "kitchen", "condition", "run", episode=(pl.col("episode") - 1) // 5 * 5 + 1, maintain_order=True
    ).agg(pl.col("reward", "success").mean())
    for kitchen, top, bottom in zip(FEEDBACK, axes, axes[len(FEEDBACK) :], strict=False):
        rows = smooth.filter(kitchen=kitchen)
        draw_curves(top, rows, "episode", "reward", "condition", title=kitchen, xlabel="")
        draw_curves(bottom, rows, "episode", "success", "condition", xlabel="episode after the correction")
        bottom.set_ylim(-0.03, 1.03)
    figure.legend(*axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    for panel in axes:
        panel.legend().remove()
    save(figure, path, table)


def _about_curves(table: pl.DataFrame) -> Iterator[Verdict]:
    runs = table.group_by("kitchen", "condition", "run", maintain_order=True).agg(
        lost=(~pl.col("success")).sum(),
        late=pl.col("success").tail(_LAST).mean(),
        first=pl.col("success").first(),
        failed=pl.col("failed").sum(),
    )

    def of(kitchen: str, condition: str, column: str) -> pl.Series:
        return runs.filter(kitchen=kitchen, condition=condition)[column].cast(float)

    for kitchen in FEEDBACK:
        first, lost = of(kitchen, OURS, "first"), of(kitchen, OURS, "lost").sum()
        evidence = f"first episode: {first.sum():.0f} of {len(first)} runs; {lost:.0f} episodes lost afterwards"
        claim = f"{kitchen}: a checked rule and a new plan succeed on the first episode after the correction"
        yield Verdict(claim, first.min() == 1, evidence, {"first_episode_success": first.mean()})

        met, unshielded = of(kitchen, SHIELD, "failed").sum(), of(kitchen, NO_SHIELD, "failed").sum()
        late = estimate(of(kitchen, SHIELD, "late"))
        evidence = (
            f"the failure recurs in {met:.0f} episodes with the shield and {unshielded:.0f} without; "
            f"success in the last {_LAST}: {late}"
        )
        figures = {"recurrences": met, "without_shield": unshielded, "late_success": late}
        yield Verdict(
            f"{kitchen}: shielding always corrects the failure", met == 0 and late.mean > 0.9, evidence, figures
        )

        for other, claim in (NO_SHIELD, "none"), (WRONG, "wrong feedback"):
            shielded, rival = of(kitchen, SHIELD, "lost"), of(kitchen, other, "lost")
            evidence = f"episodes lost of {EPISODES}: {estimate(shielded)} against {estimate(rival)}"
            figures = {"shield": estimate(shielded), "other": estimate(rival)}
            quicker = estimate(rival - shielded).low > 0
            yield Verdict(
                f"{kitchen}: retraining is quicker with the shield than with {claim}", quicker, evidence, figures
            )

    plain, penalised = (estimate(of("coffee", condition, "late")) for condition in (NO_SHIELD, PENALTY))
    never = of("coffee", NO_SHIELD, "lost").min() == EPISODES
    evidence = f"success in the last {_LAST} episodes: {plain}"
    yield Verdict("coffee: without the shield the robot never succeeds", never, evidence, {"late_success": plain})
    evidence = f"success in the last {_LAST} episodes: {penalised} with the carpet penalty, {plain} without"
    needed = penalised.low > plain.high
    yield Verdict(
        "coffee: with no shield, the task needs an engineered reward", needed, evidence, {"penalty": penalised}
    )


def _about_checks() -> Iterator[Verdict]:
    answers = {kitchen: begin(kitchen).consider(said[WRONG]) for kitchen, said in FEEDBACK.items()}
    evidence = " ".join(f"“{FEEDBACK[kitchen][WRONG]}”: {answer.reason}" for kitchen, answer in answers.items())
    refused = all(answer.status == "rejected" and answer.example for answer in answers.values())
    yield Verdict("the check rejects the wrong feedback before any retraining", refused, evidence)

    squares = [Forbid(square=(row + 1, column + 1)) for row, column in load_design("coffee").changed.coverings]
    answer = begin("coffee").consider(squares)
    warnings = [note for note in answer.notes if note.startswith("Warning")]
    evidence = f"banning the carpet's {len(squares)} squares by position is {answer.status}. {' '.join(warnings)}"
    holds = answer.status == "accepted" and bool(warnings)
    yield Verdict("coffee: incorrect feedback can give a solution that does not generalise", holds, evidence.strip())
