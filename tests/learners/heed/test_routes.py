"""In a small discrete world Heed prefers actions that lead somewhere, but the person's word comes first."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import goodbot
from goodbot import Press, Step
from goodbot.learners.heed.maps import ENDING
from goodbot.learners.heed.routes import GIVING_UP, penalties

LEFT, RIGHT, CELLS = 0, 1, 8


class Corridor:
    """A learner that is shown moves along a row of cells, ten seconds apart. The last cell ends the episode."""

    def __init__(self):
        self.learner = goodbot.make_learner(gym.spaces.Discrete(CELLS), gym.spaces.Discrete(2))

    def show(self, cell, action, value=0.0, to=None):
        to, now_s = max(0, cell + 2 * action - 1) if to is None else to, 10.0 * self.learner.steps_seen
        self.learner.observe(Step(cell, action, 0.0, to, to == CELLS - 1, False, now_s))
        if value:
            self.learner.hear(Press(value, now_s, step=self.learner.steps_seen - 1))

    def walk(self, last_value):
        for cell in range(CELLS - 1):
            self.show(cell, RIGHT, last_value * (cell == CELLS - 2))

    def policy(self):
        return self.learner.predict(np.arange(CELLS - 1), deterministic=True)[0].tolist()


@pytest.mark.parametrize(("at_the_end", "taken"), [(1.0, RIGHT), (-1.0, LEFT)])
def test_one_slip_does_not_cut_a_route_whose_end_was_praised(at_the_end, taken):
    corridor = Corridor()
    corridor.walk(at_the_end)
    corridor.show(3, LEFT)
    corridor.show(3, RIGHT, -1.0)
    assert corridor.policy()[3] == taken


def test_an_ending_that_was_blamed_is_avoided():
    corridor = Corridor()
    corridor.walk(-1.0)
    assert corridor.policy()[-1] == LEFT


def test_a_circle_that_the_person_praises_is_kept():
    corridor = Corridor()
    corridor.walk(1.0)
    for _ in range(2):
        corridor.show(2, RIGHT, 1.0)
        corridor.show(3, LEFT, 1.0)
    assert corridor.policy()[2:4] == [RIGHT, LEFT]


def test_one_praise_for_staying_put_beats_the_untried():
    corridor = Corridor()
    corridor.show(0, LEFT, 1.0)
    assert corridor.policy()[0] == LEFT


def test_an_ending_that_a_praising_person_let_pass_is_not_sought():
    corridor = Corridor()
    corridor.walk(0.0)
    for cell, action in [(6, LEFT), (4, LEFT), (3, RIGHT)]:
        corridor.show(cell, action)
    for _ in range(3):
        corridor.show(5, LEFT, 1.0)
    assert corridor.policy()[6] == LEFT


def test_a_praised_action_is_not_forgotten_while_a_mask_forbids_it():
    learner = goodbot.make_learner(gym.spaces.Discrete(2), gym.spaces.Discrete(2))
    for number, (action, mask) in enumerate([(0, None)] * 10 + [(1, np.array([0, 1]))] * 3):
        learner.observe(Step(0, action, 0.0, 1, True, False, 10.0 * number, mask=mask))
        learner.hear(Press(1.0, 10.0 * number + 0.4))
    assert learner.probabilities(0)[0] > 0.9


def test_whole_numbers_that_stray_from_their_box_count_as_its_edge():
    learner = goodbot.make_learner(gym.spaces.Box(0, 4, (2,), np.int64), gym.spaces.Discrete(3))
    learner.observe(Step(np.array([0, 5]), 2, 0.0, np.array([-1, 9]), False, False, 0.0, chosen_by="person"))
    assert learner.probabilities(np.array([0, 4])).tolist() == learner.probabilities(np.array([0, 7])).tolist()
    assert learner.probabilities(np.array([0, 4])).argmax() == 2


def test_it_learns_nothing_from_a_finished_episode_without_presses():
    corridor = Corridor()
    corridor.walk(0.0)
    assert [corridor.learner.probabilities(cell).tolist() for cell in range(CELLS)] == [[0.5, 0.5]] * CELLS


@pytest.mark.parametrize(("slippery", "trusted"), [(False, True), (True, False)])
def test_a_map_is_trusted_only_if_actions_lead_where_they_did(classroom, slippery, trusted):
    room = classroom(gym.make("FrozenLake-v1", is_slippery=slippery), lambda obs, action: 1.0 if action else -1.0)
    assert room.teach(30)._map.is_reliable == trusted


def test_four_rooms_is_taught_in_two_minutes_whatever_the_world_pays():
    def finishes(seed):
        env = gym.wrappers.TransformReward(gym.make("goodbot/FourRooms-v0"), lambda reward: -reward)
        learner = goodbot.teach(env, trainer="simulated", seed=seed, minutes=2)
        obs, _ = env.reset(seed=seed)
        for _ in range(30):
            obs, _, terminated, *_ = env.step(learner.predict(obs, deterministic=True)[0].item())
            if terminated:
                return True
        return False

    assert sum(map(finishes, range(5))) >= 4


@settings(max_examples=100)
@given(st.integers(0, 2**32))
def test_a_route_bends_any_policy_by_a_bounded_amount_and_never_through_a_bar(seed):
    rng = np.random.default_rng(seed)
    preferences, said = rng.normal(0, 3, (2, 6, 3)).astype(np.float32)
    after, barred = rng.integers(ENDING, 6, (6, 3), dtype=np.int32), rng.random((6, 3)) < [0, 0.3, 0.3]
    preferences[barred] = -1e4
    chosen = (preferences - penalties(preferences, said, after, barred, seed % 2)).argmax(axis=1)
    assert (preferences.max(axis=1) - preferences[np.arange(6), chosen] <= GIVING_UP).all()
