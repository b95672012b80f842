"""The grid-world experiments of the COACH papers (MacGlashan et al., 2016 and 2017), with simulated trainers."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from goodbot.experiments.coach import environment_reward, five_episodes, lure, strategies, three_trainers, unlearning
from goodbot.experiments.coach.contest import Contest
from goodbot.experiments.parallel import run_all
from goodbot.experiments.verdicts import Verdict

EXPERIMENTS = (environment_reward, five_episodes, lure, three_trainers, unlearning, strategies)
# This one takes as long as all the others together, so it starts first.
_LONGEST = three_trainers


def reproduce(out: Path, quick: bool = False) -> list[Verdict]:
    """Write each experiment's plot and table, and the searches behind them, into a folder."""
    order = sorted(EXPERIMENTS, key=lambda experiment: experiment is not _LONGEST)
    jobs = [(experiment.reproduce, out.resolve(), quick) for experiment in order]
    results = dict(zip(order, run_all(_run, jobs, "COACH's experiments", quick), strict=True))
    verdicts, searches = zip(*(results[experiment] for experiment in EXPERIMENTS), strict=True)
    pl.concat(searches, how="diagonal").write_csv(out / "coach-searches.csv")
    return [verdict for part in verdicts for verdict in part]


def _run(
    experiment: Callable[[Contest, Path], list[Verdict]], out: Path, quick: bool
) -> tuple[list[Verdict], pl.DataFrame]:
    contest = Contest(quick)
    return experiment(contest, out), contest.searches()
