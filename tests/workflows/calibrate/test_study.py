import numpy as np
import pytest

from goodbot.api.casting import Cast
from goodbot.errors import InputError
from goodbot.people.raters import SimulatedRater
from goodbot.store.log import Log
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.presets import CROWD
from goodbot.workflows.calibrate.study import Study, Trial, run_study


def test_an_answer_counts_once_and_a_study_resumes(tmp_path):
    with Log(tmp_path) as log:
        study = Study([CROWD.limit], log.start("calibrate", "crowd", {}))
        first, second = (study.next_trial(rater)[0] for rater in "ab")
        assert study.next_trial("a")[0] == first
        study.answer(first.id, 6)
        study.answer(first.id, 1)
        with pytest.raises(InputError, match="off the scale"):
            study.answer(second.id, 8)
    with Log(tmp_path) as log:
        resumed = Study([CROWD.limit], log.open(1))
        assert resumed.answers == [(first, 6)]
        assert resumed.calibrations[0].summary() == study.calibrations[0].summary()
        assert resumed.next_trial("b")[0] == second


def test_raters_are_let_go_when_only_more_people_would_help():
    study, rng = Study([CROWD.limit]), np.random.default_rng(0)
    raters = [SimulatedRater(limit, 0.6, rng) for limit in (0.9, 1.1)]
    run_study(study, [lambda trial, rater=rater: rater(trial.values[0]) for rater in raters])
    assert len(study.answers) < 100
    assert not study.calibrations[0].converged
    assert study.next_trial("newcomer")


def test_a_timid_policy_is_pushed_until_an_action_limit_shows():
    limit = Limit({"kind": "action_limit", "high": 1}, 0.2, 1.9, "lower", gauge=lambda info: info["executed_action"][0])
    studio = Cast("Pendulum-v1", [limit], policy=lambda obs: [0.3]).studio([])
    takes = [studio.choose(Trial("", "", 0, (cap,), 0)) for cap in (0.25, 1.5)]
    assert [(take.gain, take.shown) for take in takes] == [(1, 0.25), (8, 1.5)]


@pytest.mark.parametrize("distance", [0.6, 1.0, 1.6])
def test_a_clip_shows_the_distance_that_is_asked_about(distance):
    cast = Cast("crowd", [CROWD.limit])
    clip = cast.studio([]).film(Trial("", "", 0, (distance,), 3), cast.env.unwrapped.scene)
    scene = clip.frames[clip.moment]
    nearest = min(np.hypot(*np.subtract(person, scene["robot"])[:2]) for person in scene["people"])
    assert nearest == pytest.approx(distance, abs=0.06)
    assert len(clip.frames) / clip.frames_per_s == 5
