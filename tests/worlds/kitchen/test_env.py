import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from goodbot.errors import InputError
from goodbot.tasks.search import LOST, WON
from goodbot.worlds.kitchen.env import Kitchen
from goodbot.worlds.kitchen.files import SHIPPED

FAILURES = {"salad": "no chopped tomato", "cake": "no wheat flour", "coffee": "carpet", "sandwich": "no chopped onion"}


def do(env, *names):
    return [env.step(env.action_names.index(name)) for name in names][-1]


def by_habit(env):
    """The `info` of the step that ends the trained policy's run, or first goes wrong."""
    obs, _ = env.reset()
    while True:
        obs, _, terminated, truncated, info = env.step(env.task.habit(obs))
        if terminated or truncated or "trouble" in info:
            return info


@pytest.mark.parametrize("name", SHIPPED)
def test_the_trained_policy_succeeds_where_it_was_trained_and_fails_after_the_change(name):
    trained, changed = Kitchen(name, changed=False), Kitchen(name)
    check_env(changed, skip_render_check=True)
    assert (trained.observation_space, trained.action_space) == (changed.observation_space, changed.action_space)
    assert by_habit(trained) == {"is_success": True}
    assert by_habit(changed)["trouble"] == FAILURES[name]


def test_the_registered_id_takes_a_kitchen():
    assert "bake cake" in gym.make("goodbot/Kitchen-v0", kitchen="cake").unwrapped.action_names


def test_a_cake_by_hand():
    env = Kitchen("cake")
    assert do(env, "fetch egg", "bake cake")[1:] == (
        -0.04,
        False,
        False,
        {"is_success": False, "trouble": "sugar not on tray"},
    )
    do(env, "fetch sugar", "fetch almond flour", "bake cake", "fetch plate")
    assert sorted(env.scene()["tray"]) == ["cake", "plate"]
    assert do(env, "deliver cake")[1:] == (1.0, True, False, {"is_success": True})


def test_a_wrong_dish_ends_the_episode():
    _, reward, terminated, _, info = do(Kitchen("salad"), "fetch plate", "deliver salad")
    assert (reward, terminated, info["trouble"]) == (-1.0, True, "chopped lettuce left out")


def test_a_robot_that_drives_must_be_beside_its_job_and_stays_stuck_on_the_carpet():
    env = Kitchen("coffee")
    assert do(env, "move right", "fetch coffee")[4]["trouble"] == "too far"
    stuck = do(env, "move right")[0]
    obs, _, terminated, _, info = do(env, "move left")
    assert (obs.tolist(), terminated, info["trouble"]) == (stuck.tolist(), False, "carpet")


def test_an_action_out_of_range_is_refused():
    with pytest.raises(InputError, match="actions are 0 to"):
        Kitchen("salad").step(99)


@given(st.sampled_from(SHIPPED), st.lists(st.integers(0, 99), max_size=30))
def test_the_model_is_true_of_the_environment(name, numbers):
    env = Kitchen(name)
    model, obs = env.task.model, env.reset()[0]
    for action in (number % env.action_space.n for number in numbers):
        expected = model.next[model.index(obs), action, 0]
        obs, reward, _, _, info = env.step(action)
        if expected in (WON, LOST):
            assert (reward == 1, "trouble" in info) == (expected == WON, expected == LOST)
            break
        assert model.index(obs) == expected
