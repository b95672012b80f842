import json
import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter1d

from goodbot.errors import InputError
from goodbot.worlds.robot.camera import Camera
from goodbot.worlds.robot.driving import Action, Velocity
from goodbot.worlds.robot.features import BALL, SCALES, SHAPE, Target, Vision
from goodbot.worlds.robot.room import SIDE_M, Room
from goodbot.worlds.robot.simulated import SimulatedTurtleBot


def room_with(**sightings):
    room = Room()
    for item, sighting in sightings.items():
        room.place(item, room.point_at(*sighting))
    return room


def pixels_of(room, label, at_s=0.0):
    return int((Vision().labels(Camera(0, 320, 240).picture(room, at_s)) == label).sum())


def test_it_is_a_gymnasium_environment():
    check_env(gym.make("goodbot/TurtleBot-v0", render_mode="rgb_array").unwrapped)


def test_it_drives_at_the_papers_speeds():
    env = SimulatedTurtleBot()
    env.reset(seed=0)
    start, heading = env.room.position, env.room.heading_rad
    for action in [Action.BACK] * 300 + [Action.LEFT] * 60:
        env.step(action)
    assert math.dist(start, env.room.position) == pytest.approx(1.0, abs=0.01)
    assert env.room.heading_rad - heading == pytest.approx(1.0, abs=0.02)


def test_skipping_unseen_frames_changes_no_observation():
    slow, quick = SimulatedTurtleBot(), SimulatedTurtleBot(frames_per_step=6)
    slow.reset(seed=3)
    quick.reset(seed=3)
    for action in np.random.default_rng(0).integers(5, size=40):
        np.testing.assert_array_equal([slow.step(action)[0] for _ in range(6)][-1], quick.step(action)[0])


@pytest.mark.parametrize("action", [5, -1, 1.5, None, np.zeros(2)])
def test_an_unknown_action_is_refused(action):
    with pytest.raises(InputError, match="0 to 4"):
        SimulatedTurtleBot().step(action)


def test_items_can_be_moved_and_removed_and_outlast_an_episode():
    env = SimulatedTurtleBot("follow")
    env.reset(seed=0)
    assert not env.place("ball", None).any()
    assert env.place("cylinder", env.room.point_at(0, 1)).reshape(SHAPE)[1].any()
    spot = env.room.items["cylinder"]
    env.reset()
    assert json.loads(json.dumps(env.scene()))["movable"] == {"ball": None, "cylinder": list(spot)}
    with pytest.raises(InputError, match="no 'cube'"):
        env.place("cube", (1, 1))


@given(st.floats(-1, 1), st.floats(0, 9), st.sampled_from(["ball", "cylinder"]))
def test_the_robot_passes_through_nothing(bearing, distance, item):
    room = room_with(**{item: (bearing, distance)})
    for _ in range(600):
        room.drive(Velocity(0.3, 0), 1 / 30)
        assert room.sight(item).distance_m > 0.22
    assert all(0 < coordinate < SIDE_M for coordinate in (*room.position, *room.items[item]))


@pytest.mark.parametrize("distance", [1.0, 2.0])
def test_the_ball_is_drawn_in_perspective(distance):
    focal_pixels = 160 / math.tan(math.radians(69 / 2))
    disc = math.pi * (focal_pixels * 0.07 / distance) ** 2
    assert pixels_of(room_with(ball=(0, distance)), 1) == pytest.approx(disc, rel=0.06)


def test_the_cylinder_hides_a_ball_behind_it_but_not_one_in_front():
    assert pixels_of(room_with(ball=(0, 1.5), cylinder=(0, 0.8)), 1) == 0
    assert pixels_of(room_with(ball=(0, 0.8), cylinder=(0, 1.5)), 1) == pixels_of(room_with(ball=(0, 0.8)), 1) > 0


def test_light_and_noise_change_the_picture_but_hardly_the_features():
    room, camera = room_with(ball=(0.2, 0.8), cylinder=(-0.3, 1.2)), Camera(1)
    pictures = np.array([camera.picture(room, float(second)) for second in range(60)])
    assert np.ptp(pictures.mean(axis=(1, 2, 3))) > 40
    assert np.diff(pictures[0, :10, 0, 0].astype(float)).std() > 2
    one_pixel = 1 / (12 * 9) / SCALES[0]
    assert np.ptp([Vision().features(picture) for picture in pictures], axis=0).max() <= one_pixel


def test_the_features_are_the_papers_pipeline():
    vision = Vision(exclusive=False)
    picture = Camera(0).picture(room_with(ball=(0.3, 0.6), cylinder=(-0.2, 1.4)), 0.0)
    channels = np.array([vision.labels(picture) == label for label in (1, 2)])
    pooled = channels.reshape(2, 8, 9, 8, 12).mean(axis=(2, 4))
    units = np.minimum(pooled[:, None] / np.array(SCALES)[:, None, None], 1)
    papers = np.stack([units[..., start : start + 2].max(axis=(2, 3)) for start in range(7)], axis=-1)
    np.testing.assert_allclose(vision.features(picture), papers.ravel(), atol=1e-6)
    around = maximum_filter1d(papers, 3, axis=2, mode="constant")
    exclusive = np.maximum(papers - np.pad(around[:, 1:], [(0, 0), (0, 1), (0, 0)]), 0)
    np.testing.assert_allclose(Vision().features(picture), exclusive.ravel(), atol=1e-6)


@pytest.mark.parametrize(("bearing", "distance", "scale", "window"), [(0.52, 0.5, 2, 0), (-0.55, 2.0, 0, 6)])
def test_the_strongest_feature_says_where_the_ball_is(bearing, distance, scale, window):
    features = Vision().features(Camera(0).picture(room_with(ball=(bearing, distance)), 0.0))
    assert np.unravel_index(features.argmax(), SHAPE) == (0, scale, window)


def test_a_wider_ball_counts_as_further_at_the_same_apparent_size():
    picture = Camera(0).picture(room_with(ball=(0.09, 0.7)), 0.0)
    usual, wide = (Vision(ball).features(picture).reshape(SHAPE)[0, 2].max() for ball in (BALL, Target(BALL[0], 0.2)))
    assert wide < 0.7 * usual
