"""Heed's state: exact replay, snapshots, files, bounds, and odd input."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

import goodbot
from goodbot import Press, Step
from goodbot.errors import InputError
from goodbot.learners.files import pack, unpack
from goodbot.learners.heed import memory
from goodbot.learners.heed.fit import KINSHIP, PUSH_VARIANCE, chances

OBSERVATIONS = [
    spaces.Discrete(7, start=3),
    spaces.Discrete(10**6),
    spaces.Box(-np.inf, np.inf, (3,)),
    spaces.Box(0, 255, (24, 24, 3), np.uint8),
    spaces.MultiBinary(20),
    spaces.Box(0, 1, (30,)),
    spaces.Tuple([spaces.Discrete(32), spaces.Discrete(11), spaces.Discrete(2)]),
    spaces.Dict(place=spaces.MultiDiscrete([4, 5]), speed=spaces.Box(2, 2, (1,))),
]
ACTIONS = [spaces.Discrete(1), spaces.Discrete(5, start=-2), spaces.Box(-1, 3, (2,))]
EVENTS = st.lists(
    st.tuples(st.sampled_from([0, 0.03, 1, 500]), st.sampled_from([None, 0, -1, 1, 4, -1e6])), max_size=25
)


def fresh(room):
    return goodbot.make_learner(room.env.observation_space, room.env.action_space)


def test_it_is_the_default():
    assert goodbot.make_learner(spaces.Discrete(2), spaces.Discrete(2)).method == "heed"


@settings(max_examples=60)
@given(st.sampled_from(OBSERVATIONS), st.sampled_from(ACTIONS), EVENTS, st.integers(0, 24))
def test_any_lesson_goes_on_exactly_from_a_snapshot(observations, actions, events, cut):
    learner, copy = (goodbot.make_learner(observations, actions) for _ in range(2))
    observations.seed(0)
    now_s = -100.0
    for number, (gap_s, value) in enumerate(events):
        obs, now_s = observations.sample(), now_s + gap_s
        action = learner.act(obs)
        assert actions.contains(action)
        if number == cut % len(events):
            copy.restore(learner.snapshot())
        for each in (learner, copy):
            each.observe(Step(obs, action, 0.0, obs, gap_s == 500, False, now_s if number % 7 else None))
            if value is not None:
                assert np.isfinite(each.hear(Press(value, now_s + 0.02)).weights).all()
    assert copy.snapshot() == learner.snapshot()
    assert np.isfinite(learner.trainer_estimate()).all()


def test_replay_without_acting_is_exact_and_survives_a_file(classroom, drift, diagonal, replay, tmp_path):
    room = classroom(drift(), diagonal)
    room.teach(60).save(tmp_path / "heed.safetensors")
    saved_at = len(room.events)
    room.judge = lambda obs, action: -diagonal(obs, action)
    taught = room.teach(60).snapshot()
    assert replay(fresh(room), room.events).snapshot() == taught
    assert replay(goodbot.load_learner(tmp_path / "heed.safetensors"), room.events[saved_at:]).snapshot() == taught


def test_a_full_memory_stops_growing_and_keeps_the_steps_of_a_rare_place(classroom, drift, diagonal, monkeypatch):
    monkeypatch.setattr(memory, "_MOST_ARCHIVED", 300)
    space = spaces.Box(-10, 10, (2,))
    shift = np.array([6.0, 0.0], dtype=np.float32)
    env = gym.wrappers.TransformObservation(drift(), lambda obs: obs - shift, space)
    room = classroom(env, lambda obs, action: 1.0 if action == 1 else -1.0, hz=5)
    room.teach(30)
    env.func, room.judge = lambda obs: obs, diagonal
    full = len(room.teach(700).snapshot())
    learner = room.teach(300)
    assert len(learner.snapshot()) < full + 100
    assert diagonal.agreement(learner) > 0.85
    assert (learner._memory.numbers[:, 0] < -4).sum() > 10


def test_the_fit_is_at_the_top_of_its_objective(classroom):
    room = classroom("MountainCar-v0", lambda obs, action: 1.0 if action == 2 * (obs[1] > 0) else -1.0)
    store = room.teach(25)._memory
    slots, rows, weights = np.arange(store.filled), store.rows, store.weights
    for _ in range(300):
        store.visit(slots)
    effects, pushing = weights.effects.T, np.zeros(weights.dense.shape)
    pushing[:, 1:3] = effects
    assert np.abs(effects).max() > 0.5
    kin = KINSHIP * effects @ effects.T
    kin += (1 - kin.trace() / 2) * np.eye(3)
    prior = np.kron(kin, np.diag(weights.dense_variances)) + PUSH_VARIANCE * np.outer(pushing, pushing)

    def objective():
        chance, ratio = chances(weights, rows, slots, 3), np.exp(rows.evidence[slots] + rows.silence[slots])
        penalty = weights.dense.ravel() @ np.linalg.solve(prior, weights.dense.ravel()) / 2
        return rows.weight[slots] @ np.log(chance * ratio + 1 - chance) - penalty

    top, best = objective(), weights.dense.copy()
    for nudge in np.random.default_rng(0).multivariate_normal(np.zeros(best.size), prior, 20):
        weights.dense[:] = best + 0.03 * nudge.reshape(best.shape)
        assert objective() < top


def test_a_masked_action_is_never_chosen(classroom, drift):
    learner = classroom(drift(actions=3), lambda obs, action: 1.0 if action == 0 else -1.0).teach(60)
    obs, mask = np.zeros(2), np.array([0, 1, 1])
    assert learner.predict(obs, deterministic=True)[0] == 0
    assert learner.probabilities(obs, mask)[0] == 0
    assert 0 not in {learner.act(obs, mask) for _ in range(50)}


@pytest.mark.parametrize("world", ["goodbot/FourRooms-v0", "Taxi-v4", "FrozenLake-v1"])
def test_the_table_of_a_grid_is_never_stale(classroom, world):
    room = classroom(world, lambda obs, action: 1.0 if action == obs % 4 else -1.0)
    copy, states = fresh(room), range(0, room.env.observation_space.n, 3)
    for _ in range(30):
        copy.restore(room.teach(steps=3).snapshot())
        np.testing.assert_array_equal(*([each.probabilities(s) for s in states] for each in (room.learner, copy)))
        one_by_one = [copy.probabilities(state, np.ones(room.env.action_space.n)) for state in states]
        np.testing.assert_allclose([room.learner.probabilities(state) for state in states], one_by_one)


@pytest.mark.parametrize(
    ("name", "value"),
    [("person.slots", 30000), ("memory.sizes", 10**6), ("memory.w_dense", np.nan), ("map.after", 10**6)],
)
def test_a_damaged_snapshot_is_refused_and_changes_nothing(classroom, name, value):
    learner = classroom("goodbot/FourRooms-v0", lambda obs, action: -1.0).teach(5)
    before = learner.snapshot()
    header, arrays = unpack(before)
    arrays[name].fill(value)
    with pytest.raises(InputError, match="damaged"):
        learner.restore(pack(header, arrays))
    assert learner.snapshot() == before


def test_unbounded_actions_are_refused():
    with pytest.raises(InputError, match="finite bounds"):
        goodbot.make_learner(spaces.Discrete(2), spaces.Box(-np.inf, np.inf, (1,)))
