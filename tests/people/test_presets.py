import numpy as np
import pytest

from goodbot import Step
from goodbot.people.presets import REAL
from goodbot.people.trainer import SimulatedTrainer

STEPS, STEP_S = 60_000, 0.5


def log_statistics(habits):
    """What a log would show that files each press under the step on screen, with half of the steps right."""
    right = np.random.default_rng(0).random(STEPS) < 0.5
    trainer = SimulatedTrainer(lambda step, learner: 1.0 if step.action else -1.0, habits)
    steps = (Step(0, action, 0.0, 0, False, False, number * STEP_S) for number, action in enumerate(right))
    presses = [press for number, step in enumerate(steps) for press in trainer.watch(number, step, None)]
    on_screen = [int(press.at_s / STEP_S) for press in presses]
    counts = np.bincount(on_screen, minlength=STEPS)[:STEPS]
    total = np.bincount(on_screen, [press.value for press in presses], STEPS)[:STEPS]
    return {
        "steps with feedback": np.mean(counts > 0),
        "of those, with several presses": np.mean(counts[counts > 0] > 1),
        "sign agrees with this step": np.mean(((total > 0) == right)[total != 0]),
        "sign agrees with the step before": np.mean(((total > 0) == np.roll(right, 1))[total != 0]),
        "blame for a wrong step": np.mean(total[~right] < 0),
        "praise for a right step": np.mean(total[right] > 0),
    }


def test_the_real_preset_has_the_statistics_of_the_crowd_workers_logs():
    statistics = log_statistics(REAL)
    assert list(statistics.values()) == pytest.approx([0.13, 0.18, 0.70, 0.72, 0.11, 0.07], abs=0.015), statistics
