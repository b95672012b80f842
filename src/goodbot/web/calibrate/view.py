"""Clips and results as the page shows them."""

from typing import Any

from goodbot.protocols import Drawable
from goodbot.shields.calibration import Calibration
from goodbot.web.camera import jpeg
from goodbot.workflows.calibrate.clips import Studio
from goodbot.workflows.calibrate.limit import Limit, verdict, why_no_shield
from goodbot.workflows.calibrate.study import Study, Trial
from goodbot.worlds.making import render

CATCHING_UP = 30
"""At most this many past estimates are worked out at once, as after a resume."""


class Projector:
    """Films a world's own scenes, or else its pictures."""

    def __init__(self, studio: Studio) -> None:
        self._studio, self._world = studio, studio.env.unwrapped

    def clip(self, trial: Trial) -> tuple[dict[str, Any], bytes]:
        """A message with scenes, or with the sizes of the JPEGs that come end to end beside it."""
        world, studio = self._world, self._studio
        drawn = isinstance(world, Drawable)
        clip = studio.film(trial, world.scene if isinstance(world, Drawable) else lambda: jpeg(render(studio.env)))
        frames = {"scenes": clip.frames} if drawn else {"sizes": list(map(len, clip.frames))}
        message = {"type": "clip", "trial": trial.id, "frames_per_s": clip.frames_per_s, "moment": clip.moment}
        return message | frames, b"" if drawn else b"".join(clip.frames)


class Results:
    """Each limit's estimate and interval, now and after each earlier rating."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._histories: list[list[tuple[float, ...]]] = [[] for _ in study.limits]

    def message(self) -> dict[str, Any]:
        study = self._study
        limits = [
            self._limit(index, *pair) for index, pair in enumerate(zip(study.limits, study.calibrations, strict=True))
        ]
        obstacle = next(filter(None, map(why_no_shield, study.calibrations)), None)
        if not obstacle and not all(shield.to_data() for shield in study.shields()):
            obstacle = "This shield exists only as code. Finish, and your program gets it."
        return {"type": "results", "limits": limits, "obstacle": obstacle}

    def _limit(self, index: int, limit: Limit, calibration: Calibration) -> dict[str, Any]:
        history, now = self._histories[index], calibration.ratings
        last = int(history[-1][0]) if history else -1
        for count in reversed(range(now, last, -max(1, -(-(now - last) // CATCHING_UP)))):
            then = calibration if count == now else calibration.after(count)
            history.append((count, then.estimate, *then.interval()))
        summary = calibration.summary()
        return summary | {
            "name": self._study.names[index],
            "range": (limit.low, limit.high),
            "history": history,
            "answers": [(trial.values[index], rating) for trial, rating in self._study.answers if trial.asked == index],
            "verdict": verdict(calibration),
            "words": [
                limit.words(value) for value in (summary["estimate"], *summary["interval"], summary["safe_value"])
            ],
        }
