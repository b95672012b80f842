import numpy as np
import pytest

import goodbot
from goodbot.worlds.lure import FIRST_AREA, ROOMS, SECOND_AREA, LureRooms

UP, RIGHT, DOWN, LEFT = range(4)


@pytest.fixture
def env():
    world = LureRooms()
    world.reset(seed=0)
    return world


def ways(env, obs):
    return np.flatnonzero(obs[len(env.cells) :]).tolist()


def test_the_agent_comes_to_the_lures_area_and_sees_which_way_it_lies(env):
    for position, way in [((2.5, 0.5), UP), ((4.9, 1.5), RIGHT), ((3.5, 4.5), DOWN), ((0.5, 2.5), LEFT)]:
        assert ways(env, env.place("lure", position)) == [way]
        assert env.area == FIRST_AREA
    env.place("lure", (1.5, 9.5))
    assert env.area == SECOND_AREA
    env.reset()
    assert env.area == SECOND_AREA


def test_without_a_lure_only_the_cell_is_seen_and_episodes_begin_in_the_rooms(env):
    env.place("lure", (0.5, 0.5))
    assert ways(env, env.place("lure", None)) == []
    obs, _ = env.reset()
    assert (env.area, np.flatnonzero(obs).tolist()) == (ROOMS, [env.start])


def test_the_areas_are_separate(env):
    env.place("lure", (0.5, 0.5))
    for move in [RIGHT] * 9 + [DOWN] * 9:
        env.step(move)
    assert env.cells[env.state] == (4, 4)


def test_dragging_into_a_gap_leaves_the_lure_where_it_was(env):
    env.place("lure", (6.5, 3.5))
    env.place("lure", (5.5, 3.5))
    assert env.scene()["movable"] == {"lure": [6.5, 3.5]}


def test_the_goal_ends_the_episode_and_puts_the_lure_away(env):
    env.place("lure", (16.5, 0.5))
    env.state = env.index_of[15, 0]
    assert env.step(RIGHT)[1:3] == (1.0, True)
    assert ways(env, env.reset()[0]) == []


@pytest.mark.parametrize("placement", [("ball", (1, 1)), ("lure", (-1, 1)), ("lure", (1, 11)), ("lure", (np.nan, 1))])
def test_a_bad_placement_changes_nothing(env, placement):
    with pytest.raises(goodbot.GoodbotError, match="lure"):
        env.place(*placement)
    assert env.lure is None
