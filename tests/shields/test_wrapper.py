import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

import goodbot
from goodbot.errors import InputError
from goodbot.shields.shield import Objection, Shield

CAP = {"kind": "action_limit", "index": 0, "high": 0.7}


class Recorder(gym.Env):
    """Keeps what really ran."""

    observation_space = spaces.Box(-1, 1, (1,))

    def __init__(self, action_space=None):
        self.action_space, self.ran = action_space or spaces.Box(-1, 1, (2,)), []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.obs = self.np_random.uniform(-1, 1, 1).astype(np.float32)
        return self.obs, {}

    def step(self, action):
        self.ran.append((self.obs, action))
        self.obs = self.np_random.uniform(-1, 1, 1).astype(np.float32)
        return self.obs, 0.0, False, False, {"shield_rule": "the world's own"}


def started(shields, space=None, **options):
    env = goodbot.Shielded(Recorder(space), shields, **options)
    env.reset(seed=0)
    return env


def limit(**fields):
    return {"kind": "action_limit", **fields}


def test_reports_what_was_proposed_and_what_ran():
    env, action = started(CAP | {"name": "engine"}), np.float32([0.9, -0.5])
    info = env.step(action)[4]
    assert info["shield_rule"] == "engine"
    np.testing.assert_allclose([info["proposed_action"], info["executed_action"]], [[0.9, -0.5], [0.7, -0.5]], 1e-6)
    assert action[0] == np.float32(0.9)
    assert env.step(np.float32([0.1, 0.1]))[4]["shield_rule"] is None


def test_counts_how_often_each_rule_steps_in():
    env = started([CAP | {"name": "engine"}, limit(name="side", index=1, low=0)])
    for action in ([0.9, 0], [0.9, -1], [0, -1], [0, 0], [np.nan, 0]):
        env.step(action)
    env.reset()
    assert env.interventions() == (5, {"engine": 2, "side": 2, "invalid_action": 1}, 1)


bounds = st.floats(-1, 1)
limits = st.builds(
    lambda index, ends, when: limit(index=index, low=min(ends) - 1e-6, high=max(ends) + 1e-6, **when),
    st.integers(0, 1),
    st.tuples(bounds, bounds),
    st.just({}) | st.builds(lambda below: {"when": {"index": 0, "below": below}}, bounds),
)


@given(
    st.lists(limits, min_size=1, max_size=3), st.lists(st.tuples(st.floats(), st.floats()), min_size=5), st.booleans()
)
def test_no_executed_action_breaks_a_limit(shields, actions, nested):
    env = Recorder()
    for each in shields if nested else [shields]:
        env = goodbot.Shielded(env, each, fallback=[0, 0])
    env.reset(seed=0)
    for action in actions:
        _, _, _, truncated, info = env.step(np.array(action))
        assert truncated == ("executed_action" not in info)
    for obs, action in env.unwrapped.ran:
        assert np.isfinite(action).all()
        for shield in shields:
            applies = "when" not in shield or float(obs[0]) < shield["when"]["below"]
            is_fallback = "when" in shield and not action.any()
            assert not applies or is_fallback or shield["low"] <= float(action[shield["index"]]) <= shield["high"]


@given(st.lists(st.tuples(bounds, st.floats(-5, 5)), min_size=1))
def test_a_changed_limit_binds_the_next_step(turns):
    env = started(CAP)
    for cap, action in turns:
        env.set_limit(cap)
        env.step([action, 0])
        assert float(env.unwrapped.ran[-1][1][0]) == pytest.approx(min(action, cap), abs=1e-6)
        assert float(env.unwrapped.ran[-1][1][0]) <= cap


@pytest.mark.parametrize(
    ("shields", "action"),
    [(CAP, [np.nan, 0]), (CAP, [0, np.inf]), ([limit(index=0, high=0.1), limit(index=0, low=0.5)], [0.3, 0])],
)
def test_nan_and_contradictions_stop_the_episode(shields, action):
    env = started(shields)
    _, _, terminated, truncated, info = env.step(action)
    assert (terminated, truncated, env.unwrapped.ran) == (False, True, [])
    assert "no fallback" in info["shield_stop"]


def test_a_fallback_runs_unless_a_limit_forbids_it():
    assert started(CAP, fallback=[0, 0]).step([np.nan, 0])[4]["executed_action"].tolist() == [0, 0]
    assert "shield_stop" in started(CAP, fallback=[1, 0]).step([np.nan, 0])[4]


def test_a_replacement_from_a_users_shield_is_checked_too():
    class Helpful(Shield):
        def check(self, obs, action):
            return Objection("helpful", [0.9, 0.0]) if action[1] > 0 else None

    assert started([CAP, Helpful()]).step([0, 1])[4]["executed_action"][0] <= 0.7


def test_masks_combine_with_the_worlds_own():
    world = Recorder(spaces.Discrete(4, start=1))
    world.action_masks = lambda: np.array([False, True, True, True])
    env = goodbot.Shielded(world, limit(high=3))
    env.reset(seed=0)
    assert env.action_masks().tolist() == [False, True, True, False]
    assert env.step(4)[4]["executed_action"] == 3


def test_taxis_mask_is_narrowed():
    own = gym.make("Taxi-v4").reset(seed=1)[1]["action_mask"]
    mask = goodbot.Shielded(gym.make("Taxi-v4"), limit(low=1)).reset(seed=1)[1]["action_mask"]
    assert own[0] == 1
    assert mask.tolist() == [0, *own[1:]]


def test_multi_discrete_masks():
    env = started(limit(index=1, high=0), spaces.MultiDiscrete([2, 3]))
    assert env.action_masks().tolist() == [True, True, True, False, False]
    assert env.step([1, 2])[4]["executed_action"].tolist() == [1, 0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("world", "shield"),
    [("Pendulum-v1", CAP), ("Taxi-v4", limit(high=3)), ("goodbot/Crowd-v0", {"kind": "min_distance", "distance": 1})],
)
def test_passes_check_env(world, shield):
    env = goodbot.Shielded(gym.make(world), shield)
    check_env(env, skip_render_check=True)
    assert env.spec.make().shields[0].to_data() == env.shields[0].to_data()


@pytest.mark.parametrize(
    "vector", [gym.vector.SyncVectorEnv, lambda makers: gym.vector.AsyncVectorEnv(makers, context="spawn")]
)
def test_vector_environments(vector):
    envs = vector([lambda: goodbot.Shielded(gym.make("Pendulum-v1"), CAP)] * 2)
    envs.reset(seed=0)
    envs.call("set_limit", 0.5)
    info = envs.step(np.float32([[2], [0.25]]))[4]
    envs.close()
    assert info["executed_action"].tolist() == [[0.5], [0.25]]
    assert info["shield_rule"].tolist() == ["action_limit", None]


@pytest.mark.parametrize(
    ("shield", "cause"),
    [
        (limit(index=2, high=0), "indices"),
        (limit(low=85), "own units"),
        ({"kind": "min_distance", "distance": 1}, "vx"),
    ],
)
def test_a_shield_that_does_not_fit_is_refused(shield, cause):
    with pytest.raises(InputError, match=cause):
        started(shield)


def test_assigning_a_limit_changes_what_is_enforced_and_saved():
    env = started(CAP)
    env.shields[0].limit = 0.25
    assert env.step([1, 0])[4]["executed_action"][0] == env.get_limit() == env.shields[0].to_data()["high"] == 0.25


def test_a_whole_vector_environment_is_refused():
    with pytest.raises(InputError, match="each one"):
        goodbot.Shielded(gym.vector.SyncVectorEnv([Recorder]), CAP)
