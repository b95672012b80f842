"""The grid-world experiments of the COACH papers (MacGlashan et al., 2016 and 2017), with simulated trainers."""

from pathlib import Path

from goodbot.experiments.coach import environment_reward, five_episodes, lure, strategies, three_trainers, unlearning
from goodbot.experiments.coach.contest import Contest
from goodbot.experiments.progress import progress_bar
from goodbot.experiments.verdicts import Verdict

EXPERIMENTS = (environment_reward, five_episodes, lure, three_trainers, unlearning, strategies)


def reproduce(out: Path, quick: bool = False) -> list[Verdict]:
    """Write each experiment's plot and table, and the searches behind them, into a folder."""
    contest, verdicts = Contest(quick), []
    with progress_bar("COACH's experiments") as advance:
        for done, experiment in enumerate(EXPERIMENTS):
            advance(done, len(EXPERIMENTS))
            verdicts += experiment.reproduce(contest, out)
    contest.searches().write_csv(out / "coach-searches.csv")
    return verdicts
