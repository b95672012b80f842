"""Deep TAMER and Deep COACH, on numbers and on pictures."""

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot import Press

METHODS = ["deep-tamer", "deep-coach"]


def picture(point):
    column, row = ((point + 1) * 12).round().astype(int)
    pixels = np.zeros((32, 32, 3), dtype=np.uint8)
    pixels[row : row + 8, column : column + 8, 0] = 255
    return pixels


@pytest.mark.parametrize("method", METHODS)
def test_it_learns_from_numbers_but_not_from_shuffled_presses(classroom, drift, diagonal, replay, method):
    room = classroom(drift(), diagonal, method=method)
    assert diagonal.agreement(room.teach(150)) > 0.8
    values = iter(np.random.default_rng(0).choice([-1.0, 1.0], 1000))
    shuffled = [Press(next(values), event.at_s) if isinstance(event, Press) else event for event in room.events]
    control = goodbot.make_learner(room.env.observation_space, room.env.action_space, method)
    assert diagonal.agreement(replay(control, shuffled)) < 0.8


@pytest.mark.parametrize("method", [*METHODS, None])
def test_it_learns_from_pictures(classroom, drift, wish, method):
    def judge(pixels, action):
        return 1.0 if action == (pixels[:, 16:].sum() > pixels[:, :16].sum()) else -1.0

    env = gym.wrappers.TransformObservation(drift(), picture, gym.spaces.Box(0, 255, (32, 32, 3), np.uint8))
    learner, pictures = classroom(env, judge, method=method).teach(150), np.array([*map(picture, wish.POINTS)])
    assert np.mean([*map(judge, pictures, learner.predict(pictures, deterministic=True)[0])]) > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_learner_goes_on_exactly(classroom, drift, diagonal, replay, method, tmp_path):
    room = classroom(drift(), diagonal, method=method)
    room.teach(10).save(tmp_path / "deep.safetensors")
    saved_at = len(room.events)
    taught = room.teach(10).snapshot()
    assert replay(goodbot.load_learner(tmp_path / "deep.safetensors"), room.events[saved_at:]).snapshot() == taught
