"""A fair comparison: each side gets as many candidate settings, tried on seeds that are never reported."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from goodbot.experiments.verdicts import Estimate, estimate
from goodbot.learners.registry import make_learner

FIRST_SEARCH_SEED = 10_000
QUICK_RUNS = 10

# A policy gradient's step has no natural scale. A regression's is at most 1.
POLICY_STEPS = (0.05, 0.15, 0.5, 1.5, 5.0, 15.0)
VALUE_STEPS = (0.02, 0.05, 0.1, 0.2, 0.5, 1.0)

PAPER_COACH = {"delay_steps": 0, "long_trace": None, "preference_limit": None}
"""One trace, feedback about the last action, and no bound on the preferences."""
PRESSES_ONLY = {"delay_steps": 0, "reward_weight": 0.0}


class Contender(NamedTuple):
    """A method with its fixed settings, and the values to try for the others."""

    name: str
    method: str
    settings: Mapping[str, Any]
    search: Mapping[str, Sequence[Any]] = {}

    def candidates(self) -> list[dict[str, Any]]:
        """Every choice of the searched settings."""
        return [dict(zip(self.search, values, strict=True)) for values in product(*self.search.values())]

    def given(self, **settings: Any) -> "Contender":
        """The same contender with these settings fixed, and nothing left to search."""
        return self._replace(settings={**self.settings, **settings}, search={})

    def learner(self, env: gym.Env[Any, Any], seed: int) -> Any:
        """A new learner."""
        return make_learner(env.observation_space, env.action_space, self.method, seed=seed, **self.settings)


Measures = Mapping[str, ArrayLike]
Run = Callable[[Contender, int], Measures]
"""Teaches a contender with a seed, and gives columns: one value for each episode, or one for the run."""


class Contest:
    """Runs the comparisons, and remembers every search."""

    def __init__(self, quick: bool = False) -> None:
        self._quick = quick
        self._searches: list[dict[str, Any]] = []

    def seeds(self, runs: int) -> range:
        """The seeds to report."""
        return range(min(runs, QUICK_RUNS) if self._quick else runs)

    def tune(
        self, title: str, contenders: Sequence[Contender], run: Run, score: Callable[[Any], Any], runs: int
    ) -> list[Contender]:
        """Each contender with the candidate whose mean score is highest."""
        if len({len(contender.candidates()) for contender in contenders}) > 1:
            raise ValueError("Every contender must have as many candidates as the others.")
        seeds, tuned = range(FIRST_SEARCH_SEED, FIRST_SEARCH_SEED + (2 if self._quick else runs)), []
        for contender in contenders:
            candidates = contender.candidates()
            scores = [np.mean([score(run(contender.given(**one), seed)) for seed in seeds]) for one in candidates]
            best = int(np.argmax(scores))
            tuned.append(contender.given(**candidates[best]))
            search = {"experiment": title, "learner": contender.name, "first_seed": seeds[0], "runs": len(seeds)}
            self._searches += [
                {**search, "settings": json.dumps(one), "score": float(scores[place]), "chosen": place == best}
                for place, one in enumerate(candidates)
            ]
        return tuned

    def play(self, contenders: Sequence[Contender], run: Run, runs: int, **labels: str) -> pl.DataFrame:
        """The rows of every reported run, after columns for the labels, the learner and the seed."""
        tables = []
        for contender in contenders:
            results = [run(contender, seed) for seed in self.seeds(runs)]
            rows = max(np.size(column) for column in results[0].values())
            columns = {name: np.concatenate([np.resize(one[name], rows) for one in results]) for name in results[0]}
            keys = {**labels, "learner": contender.name, "seed": np.repeat(self.seeds(runs), rows)}
            tables.append(pl.DataFrame({**keys, **columns, "simulated": True}))
        return pl.concat(tables)

    def searches(self) -> pl.DataFrame:
        """Every candidate that was tried, with its score."""
        return pl.DataFrame(self._searches)


def by_episode(episodes: Any) -> dict[str, Any]:
    """A trial's episodes as columns."""
    return {"episode": np.arange(len(episodes)) + 1, **{name: episodes[name] for name in episodes.dtype.names}}


def per_run(table: pl.DataFrame, measure: str, learner: str) -> pl.Series:
    """A learner's mean of a measure in each run, in the order of the seeds."""
    return table.filter(learner=learner).group_by("seed").agg(pl.mean(measure)).sort("seed")[measure]


def gap(table: pl.DataFrame, measure: str, learner: str, other: str) -> Estimate:
    """By how much one learner's mean exceeds another's, with runs paired by seed."""
    return estimate(per_run(table, measure, learner) - per_run(table, measure, other))


def means(table: pl.DataFrame, measure: str) -> dict[str, Estimate]:
    """Each learner's mean over runs."""
    return {name: estimate(per_run(table, measure, name)) for name in table["learner"].unique(maintain_order=True)}


def listed(estimates: Mapping[str, Estimate]) -> str:
    """Named estimates as part of a line of evidence."""
    return ", ".join(f"{name} {value}" for name, value in estimates.items())
