"""Heed on a bank whose sightings two actions sweep left and right. Every person here is simulated."""

import gymnasium as gym
import numpy as np
import pytest

import goodbot
from goodbot import Press, Step
from goodbot.errors import InputError
from goodbot.learners.heed.banks import memory
from goodbot.learners.heed.banks.mirrors import find_mirror
from goodbot.learners.heed.fit import LIKENESS, chances
from goodbot.worlds.robot.driving import Action
from goodbot.worlds.robot.simulated import SimulatedTurtleBot

STAY, LEFT, GO, RIGHT = range(4)
TURNS = (0, 0.1, 0, -0.1)
NOWHERE = 5.0


def sees(place, row=9, rows=2):
    return np.tile(np.exp(-(((np.linspace(-1, 1, row) - place) * row / 2) ** 2)), rows).astype(np.float32)


def wander(turns, seed, steps=200):
    """Places and actions, with each action held for a few steps."""
    rng, place = np.random.default_rng(seed), 0.0
    for action in rng.integers(len(turns), size=steps // 5).repeat(5).tolist():
        yield place, action
        place = place + turns[action] if abs(place) < 1 else rng.uniform(-0.9, 0.9)


def mirror_of(observations, actions):
    match = np.eye(max(actions) + 1, dtype=np.float32)[list(actions)]
    return find_mirror(np.array(observations) > 0.1, match, np.zeros(len(match), np.bool_))


def show(learner, place, action, value=0.0, ends=True):
    now_s = float(learner.steps_seen)
    learner.observe(Step(sees(place), action, 0.0, sees(place), ends, False, now_s))
    if value:
        learner.hear(Press(value, now_s + 0.5, step=learner.steps_seen - 1))


def after_wandering(turns=TURNS):
    learner = goodbot.make_learner(gym.spaces.Box(0, 1, (18,)), gym.spaces.Discrete(4))
    for place, action in wander(turns, 0):
        learner.observe(Step(sees(place), action, 0.0, sees(place), False, False, None))
    return learner


def teach(learner, wishes, rounds=2):
    for _ in range(rounds):
        for place, wish in wishes.items():
            for action in range(4):
                show(learner, place, action, 1.0 if action == wish else -1.0)
    return learner


def does(learner, *places):
    return learner.predict(np.array([sees(place) for place in places]), deterministic=True)[0].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_rows_and_twins_are_found_in_any_layout(seed):
    rng = np.random.default_rng(seed)
    row, rows, turns = int(rng.integers(6, 17)), int(rng.integers(1, 5)), rng.permutation(TURNS)
    places, actions = zip(*wander(turns, seed, 400), strict=True)
    assert mirror_of([sees(place, row, rows) for place in places], actions) == (row, *np.flatnonzero(turns))


@pytest.mark.parametrize("turns", [(0, 0, 0), (0, 0.1, 0), (0.1, 0.1, 0), (0.15, -0.01, 0)])
def test_actions_that_are_not_each_others_opposites_give_no_mirror(turns):
    places, actions = zip(*wander(turns, 0, 600), strict=True)
    assert mirror_of([sees(place) for place in places], actions) is None


def test_detectors_that_flicker_give_no_mirror():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        assert mirror_of(rng.random((300, 24)) < 0.25, rng.integers(5, size=300)) is None


def test_a_row_is_not_guessed_from_one_end_of_it():
    places = -0.9 + 0.1 * np.array([0, 1, 2, 3, 2, 1] * 10)
    actions = [LEFT, LEFT, LEFT, RIGHT, RIGHT, RIGHT] * 10
    assert mirror_of([sees(place, 20, 1) for place in places], actions) is None


def test_two_items_in_view_never_make_two_rows_pass_for_one():
    found = set()
    for seed in range(60):
        rng, env = np.random.default_rng(seed), SimulatedTurtleBot(frames_per_step=6)
        env.reset(seed=seed)
        observations, actions = [], rng.integers(5, size=35).repeat(3)
        for scene in actions.reshape(-1, 15):
            for item in ("ball", "cylinder"):
                obs = env.place(item, env.room.point_at(rng.uniform(-0.6, 0.6), rng.uniform(0.35, 1.8)))
            observations += [obs, *[env.step(action)[0] for action in scene][:-1]]
        found.add(mirror_of(observations, actions))
    assert found == {None, (7, Action.LEFT, Action.RIGHT)}


@pytest.mark.parametrize("frames_per_step", [1, 6])
def test_the_robots_mirror_is_found(frames_per_step):
    env = SimulatedTurtleBot(frames_per_step=frames_per_step)
    env.reset(seed=0)
    env.place("cylinder", None)
    observations = [env.place("ball", env.room.point_at(0, 1.2))]
    turns = [Action.LEFT, Action.RIGHT, Action.FORWARD, Action.RIGHT, Action.LEFT, Action.BACK] * 2
    actions = np.repeat(turns, 24 // frames_per_step)
    observations += [env.step(action)[0] for action in actions[:-1]]
    assert mirror_of(observations, actions) == (7, Action.LEFT, Action.RIGHT)


@pytest.mark.parametrize(("turns", "mirrored"), [(TURNS, True), ((0, 0, 0, 0), False)])
def test_a_lesson_on_one_side_serves_the_other(turns, mirrored):
    learner = teach(after_wandering(turns), {-0.7: LEFT, 0.0: GO})
    assert does(learner, -0.7, 0.0) == [LEFT, GO]
    assert (does(learner, 0.7) == [RIGHT]) == mirrored


@pytest.mark.parametrize("wish", [STAY, LEFT, GO])
def test_a_few_presses_overrule_the_mirror(wish):
    learner = teach(teach(after_wandering(), {-0.7: LEFT, 0.0: GO}, rounds=10), {0.7: wish}, rounds=3)
    assert does(learner, -0.7, 0.0, 0.7) == [LEFT, GO, wish]


def test_between_two_opposite_turns_it_does_neither(monkeypatch):
    learner = after_wandering()
    for place, action in [(0.0, GO), (-0.25, LEFT), (0.25, RIGHT)] * 3 + [(-0.25, LEFT), (0.25, RIGHT)] * 12:
        show(learner, place, action, 1.0)
    assert does(learner, -0.25, 0.0, 0.25) == [LEFT, GO, RIGHT]
    monkeypatch.setattr(memory, "RIVALRY", 0.0)
    assert does(learner, 0.0)[0] in (LEFT, RIGHT)


def test_turns_that_are_both_right_still_beat_what_was_blamed():
    learner = after_wandering()
    for action in [STAY, LEFT, GO, RIGHT] * 8:
        show(learner, 0.0, action, 1.0 if action in (LEFT, RIGHT) else -1.0)
    assert does(learner, 0.0)[0] in (LEFT, RIGHT)


@pytest.mark.parametrize("place", [0.0, NOWHERE])
def test_praise_for_a_turn_counts_where_the_view_is_its_own_mirror_image(place):
    learner = after_wandering()
    for _ in range(10):
        show(learner, place, LEFT, 1.0)
        assert does(learner, place) == [LEFT]


def test_with_nothing_in_view_it_keeps_turning_as_it_was_taught():
    learner = teach(after_wandering(), {-0.7: LEFT, 0.0: GO}, rounds=5)
    for action, value in [(STAY, -1.0), (GO, -1.0)] + [(LEFT, 1.0)] * 4:
        show(learner, NOWHERE, action, value)
    assert does(learner, NOWHERE) == [LEFT]


def test_a_robot_that_can_only_turn_learns_too():
    learner = goodbot.make_learner(gym.spaces.Box(0, 1, (18,)), gym.spaces.Discrete(2))
    for place, action in wander((0.1, -0.1), 0):
        show(learner, place, action, ends=False)
    show(learner, -0.7, 0, 1.0)
    assert does(learner, -0.7, 0.7) == [0, 1]


def test_a_mask_holds_between_two_turns():
    learner = teach(after_wandering(), {-0.2: LEFT, 0.2: RIGHT})
    mask = np.array([False, True, False, True])
    assert {learner.act(sees(0.0), mask) for _ in range(50)} <= {LEFT, RIGHT}


def test_the_fit_and_the_beliefs_have_the_mirrored_prior():
    store = teach(after_wandering(), {-0.7: LEFT, 0.0: GO, 0.5: STAY})._memory
    slots, rows, weights = np.arange(store.filled), store.rows, store.weights
    for _ in range(300):
        store.visit(slots)
    size = weights.dense.size
    numbered = np.arange(size).reshape(4, -1)
    images = np.r_[0, 9:0:-1, 18:9:-1]
    mirror = np.zeros((size, size))
    mirror[numbered[:, :19], numbered[[STAY, RIGHT, GO, LEFT]][:, images]] = 1
    prior = (np.eye(size) + LIKENESS * mirror) * np.tile(weights.dense_variances, 4)

    def objective():
        chance, ratio = chances(weights, rows, slots, 4), np.exp(rows.evidence[slots] + rows.silence[slots])
        penalty = weights.dense.ravel() @ np.linalg.solve(prior, weights.dense.ravel()) / 2
        return rows.weight[slots] @ np.log(chance * ratio + 1 - chance) - penalty

    top, best = objective(), weights.dense.copy()
    for nudge in np.random.default_rng(0).multivariate_normal(np.zeros(best.size), prior, 20):
        weights.dense[:] = best + 0.03 * nudge.reshape(best.shape)
        assert objective() < top

    linear = numbered[:, :19].ravel()
    dense = (rows.match[slots, :, None] * rows.dense[slots, None, :19]).reshape(len(slots), -1)
    precisions, pulls = store.beliefs.sites[slots].T
    covariance = np.linalg.inv(np.linalg.inv(prior[np.ix_(linear, linear)]) + dense.T * precisions @ dense)
    for features in rows.dense[slots[::5]]:
        asked = np.kron(np.eye(4), features[:19])
        exact = [asked @ covariance @ (pulls @ dense), np.sqrt((asked @ covariance @ asked.T).diagonal())]
        np.testing.assert_allclose(store.beliefs.about(features), exact, atol=1e-4)


def test_a_saved_learner_goes_on_with_its_mirror(tmp_path):
    learner = teach(after_wandering(), {0.0: GO})
    learner.save(tmp_path / "lesson.safetensors")
    loaded = goodbot.load_learner(tmp_path / "lesson.safetensors")
    assert does(teach(loaded, {-0.7: LEFT}), 0.7) == [RIGHT]
    assert loaded.snapshot() == teach(learner, {-0.7: LEFT}).snapshot()


def test_the_mirror_outlasts_a_lesson_without_turns_and_goes_with_an_undo():
    learner = after_wandering()
    before = learner.snapshot()
    teach(learner, {0.0: GO}).new_lesson()
    assert does(teach(learner, {0.0: GO, -0.7: LEFT}), 0.7) == [RIGHT]
    learner.restore(before)
    assert learner._memory.mirror is None


@pytest.mark.parametrize("mirror", [(0, 1, 3), (-9, 1, 3), (4, 1, 3), (9, 1, 4), (9, -1, 3), (9, 3, 3)])
def test_a_mirror_that_cannot_be_is_refused(mirror):
    learner = teach(after_wandering(), {-0.7: LEFT})
    learner._memory._mirror[:] = mirror
    with pytest.raises(InputError, match="damaged"):
        after_wandering().restore(learner.snapshot())


def test_a_bank_that_turns_out_to_be_dense_drops_its_mirror():
    learner = teach(after_wandering(), {-0.7: LEFT})
    assert learner._memory.mirror
    for now_s in range(1000, 1080):
        learner.observe(Step(1 - sees(0.0), GO, 0.0, 1 - sees(0.0), True, False, now_s))
        learner.hear(Press(1.0, now_s + 0.5))
    assert learner._memory.mirror is None
