import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import goodbot
from goodbot.people.planning import FiniteWorld
from goodbot.worlds.grids import FourRooms, GridWorld, RussellNorvig

UP, RIGHT, DOWN, LEFT = range(4)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FourRooms", {}),
        ("FourRooms", {"coordinates": True}),
        ("RussellNorvig", {}),
        ("DogGrid", {}),
        ("LureRooms", {}),
    ],
)
def test_passes_check_env(name, options):
    check_env(gym.make(f"goodbot/{name}-v0", render_mode="rgb_array", **options).unwrapped)


def test_value_iteration_gives_russell_and_norvigs_utilities_and_policy():
    env = RussellNorvig()
    published = {
        (0, 0): (0.811558, RIGHT), (1, 0): (0.867808, RIGHT), (2, 0): (0.917808, RIGHT),
        (0, 1): (0.761558, UP), (2, 1): (0.660274, UP),
        (0, 2): (0.705308, UP), (1, 2): (0.655308, LEFT), (2, 2): (0.611416, LEFT), (3, 2): (0.387925, LEFT),
    }  # fmt: skip
    values = FiniteWorld.of(env).optimal_values(1.0)
    for cell, (utility, action) in published.items():
        assert values[env.index_of[cell]].max() == pytest.approx(utility, abs=1e-6)
        assert values[env.index_of[cell]].argmax() == action


def test_four_rooms_has_104_cells_and_a_shortest_path_of_20():
    env = FourRooms()
    assert env.observation_space.n == 104
    assert FiniteWorld.of(env).optimal_values(0.9)[env.start].max() == pytest.approx(0.9**19)


def test_the_straight_way_across_the_dog_grid_costs_six():
    env = gym.make("goodbot/DogGrid-v0")
    env.reset()
    assert [env.step(RIGHT)[1:3] for _ in range(7)] == [(-1, False)] * 6 + [(5, True)]


def test_steps_are_drawn_from_the_model():
    env, ends = RussellNorvig(), []
    env.reset(seed=0)
    for _ in range(4000):
        env.reset()
        ends.append(env.cells[env.step(UP)[0]])
    shares = [ends.count(cell) / len(ends) for cell in [(0, 1), (1, 2), (0, 2)]]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.02)
    assert all(sum(p for p, *_ in outcomes) == pytest.approx(1) for row in env.P.values() for outcomes in row.values())


def test_the_time_limit_truncates():
    env = FourRooms(time_limit=2)
    env.reset()
    assert [env.step(LEFT)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_the_scene_and_the_picture_follow_the_agent():
    env = FourRooms(render_mode="rgb_array")
    env.reset()
    before = env.render()
    env.step(np.int64(UP))
    assert env.scene()["agent"] == [0, 9]
    assert {row // 32 for row in np.nonzero(env.render() != before)[0]} == {9, 10}


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: GridWorld(["S.", "."], {}), "one length"),
        (lambda: GridWorld(["..G"], {}), "exactly one S"),
        (lambda: FourRooms(slip=2), "slip"),
        (lambda: FourRooms(time_limit="long"), "time_limit"),
        (lambda: FourRooms().step(4), "actions are"),
        (lambda: FourRooms().step(0.5), "actions are"),
    ],
)
def test_bad_input_is_named(mistake, cause):
    with pytest.raises(goodbot.GoodbotError, match=cause):
        mistake()
