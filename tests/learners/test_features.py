import numpy as np
import pytest
from gymnasium import spaces

import goodbot
from goodbot import Press, Step
from goodbot.learners.features import make_features
from goodbot.spaces import vectorizer

SPACES = {
    "discrete": spaces.Discrete(5, start=-2),
    "huge discrete": spaces.Discrete(10**12),
    "multi-discrete": spaces.MultiDiscrete([[3, 4], [5, 2]], start=[[1, 0], [-2, 0]]),
    "huge multi-discrete": spaces.MultiDiscrete([1000] * 8),
    "multi-binary": spaces.MultiBinary([2, 3]),
    "box": spaces.Box(-1, 1, (2,)),
    "scalar box": spaces.Box(0, 1, ()),
    "unbounded": spaces.Box(-np.inf, np.inf, (4,)),
    "half-bounded": spaces.Box(0, np.inf, (2,)),
    "constant number": spaces.Box(np.float32([0, 1]), np.float32([1, 1])),
    "integer box": spaces.Box(0, 9, (3,), np.int32),
    "image": spaces.Box(0, 255, (48, 48, 3), np.uint8),
    "tuple": spaces.Tuple([spaces.Discrete(32), spaces.Discrete(11), spaces.Discrete(2)]),
    "nested": spaces.Dict(door=spaces.Discrete(3), body=spaces.Tuple([spaces.Box(-5, 5, (2,)), spaces.MultiBinary(2)])),
}


def encoded(space, obs, kind="auto"):
    features = make_features(space, kind)
    indices, values = np.zeros((1, len(features.values)), np.uint32), features.values[None].copy()
    features.encode(vectorizer(space)(obs), indices, values, 0)
    assert indices.max() < features.size
    return np.bincount(indices[0], values[0], features.size)


@pytest.mark.parametrize("kind", ["auto", "joint", "separate"])
@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_features_are_in_range_and_have_unit_length(space, kind):
    space.seed(0)
    for _ in range(2):
        assert np.linalg.norm(encoded(space, space.sample(), kind)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_two_observations_can_be_taught_opposite_actions(space):
    space.seed(3)
    pair = space.sample(), space.sample()
    learner = goodbot.make_learner(space, spaces.Discrete(2), "coach", trace=0.0)
    for number in range(40):
        obs = pair[number % 2]
        action = learner.act(obs)
        learner.observe(Step(obs, action, 0.0, obs, False, False, float(number)))
        learner.hear(Press(1.0 if action == number % 2 else -1.0, float(number), step=number))
    assert [learner.act(obs) for obs in pair] == [0, 1]


@pytest.mark.parametrize(
    ("bound", "points"), [(1, (0.3, 0.32, -0.7)), (np.inf, (0.02, 0.021, -0.03)), (np.inf, (90, 95, 3))]
)
def test_near_observations_share_more_than_far_ones_at_any_scale(bound, points):
    here, near, far = (encoded(spaces.Box(-bound, bound, (2,)), [point, point]) for point in points)
    assert here @ near > here @ far + 0.3


def test_a_number_beyond_its_bounds_counts_as_at_the_edge():
    box = SPACES["box"]
    assert np.array_equal(encoded(box, [1e30, -7]), encoded(box, [1, -1]))


def test_joint_features_of_discrete_numbers_are_a_table():
    space = spaces.MultiDiscrete([3, 4])
    table = np.array([encoded(space, cell, "joint") for cell in np.ndindex(3, 4)])
    assert np.array_equal(table @ table.T, np.eye(12))


@pytest.mark.parametrize("space", [spaces.Text(5), spaces.Sequence(spaces.Discrete(2)), spaces.Dict()])
def test_an_unsupported_space_is_refused(space):
    with pytest.raises(goodbot.GoodbotError, match=r"not supported|empty"):
        goodbot.make_learner(space, spaces.Discrete(2), "coach")
